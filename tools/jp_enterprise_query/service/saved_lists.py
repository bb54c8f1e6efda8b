"""The requests about a saved list: keeping it, choosing its columns, matching and reviewing it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.personal import lists
from jp_enterprise_query.personal.lists import (
    STATES,
    JudgedRow,
    SavedList,
    change_list,
    find_list,
    judged_rows,
)
from jp_enterprise_query.search.matching.headings import IDENTIFIERS, more_address
from jp_enterprise_query.search.matching.reading import NoColumns, read_sheet, read_unheaded
from jp_enterprise_query.search.matching.report import SHOWN_CANDIDATES
from jp_enterprise_query.search.matching.sheet import Sheet, lasting_name
from jp_enterprise_query.service.context import Context
from jp_enterprise_query.service.service import plain_request, request

_SAMPLE_ROWS, QUEUE_ROWS = 5, 12

every_list = plain_request(lists.saved_lists)
saved_list = plain_request(find_list)
remove_list = plain_request(lists.remove_list, remembers=True)


class Preview(NamedTuple):
    saved: SavedList
    headings: Sequence[str]
    fields: Sequence[str]  # what each column is read as; blank if it is not read
    sample: Sequence[Sequence[str]]
    rows: int
    notes: Sequence[str]


class Review(NamedTuple):
    counts: Mapping[str, int]  # of the rows, by state
    state: str
    queue: Sequence[JudgedRow]  # some rows in that state, around `row`
    row: JudgedRow | None
    before: int | None = None  # the lines of its neighbours
    after: int | None = None
    reason: str = ""
    candidates: Sequence[Company] = ()
    companies: Mapping[str, Company] = {}  # of the queue's rows, by number


@request("match", remembers=True)
def add_list(_: Context, file: Path, encoding: str | None) -> SavedList:
    """A file that is no table is refused, and not kept."""
    _sheet(file, {}, encoding)
    return lists.add_list(file, encoding)


@request("match")
def preview(context: Context, called: str) -> Preview:
    saved = find_list(called)
    sheet, notes = _sheet(saved.file, saved.columns, saved.encoding)
    # Only the first part of an address has that name, but a person need not number the others.
    read = {n: "address" if f.startswith("address") else f for f, n in sheet.columns.items()}
    fields = [read.get(n, "") for n in range(len(sheet.headings))]
    sample = [
        [
            cell * (sheet.tells_company(n) or not context.caller.is_a_model)
            for n, cell in enumerate(row)
        ]
        for row in sheet.rows[:_SAMPLE_ROWS]
    ]
    return Preview(saved, sheet.headings, fields, sample, len(sheet.rows), notes)


def _sheet(file: Path, columns: Mapping[str, str], encoding: str | None) -> tuple[Sheet, list[str]]:
    try:
        return read_sheet(file, columns, encoding)
    except NoColumns:
        return read_unheaded(file, encoding), []


@request("match", remembers=True)
def choose_columns(_: Context, called: str, fields: Sequence[str]) -> None:
    """`fields` says what to read each column as, like a preview's."""
    columns = _named(saved := find_list(called), fields)
    read_sheet(saved.file, columns, saved.encoding)  # which checks them
    change_list(called, lambda now: replace(now, columns=columns))


@request("match", remembers=True)
def match_list(context: Context, called: str, progress: Progress = silent) -> None:
    lists.judge(find_list(called), context.searcher, progress)


def _named(saved: SavedList, fields: Sequence[str]) -> dict[str, str]:
    """What must be said beyond the headings, for the columns to be read so."""
    sheet, _ = _sheet(saved.file, {}, saved.encoding)
    wanted: dict[str, int] = {}
    for n, field in enumerate(fields[: len(sheet.headings)]):
        if field == "address" and (parts := sum(f.startswith(field) for f in wanted)):
            field = more_address(parts + 1)
        if field and wanted.setdefault(field, n) != n:
            raise BadRequest("Two columns are chosen for the same thing. Keep one of them.")
    if wanted.keys().isdisjoint(IDENTIFIERS):
        raise BadRequest("Choose the column of company names or corporate numbers.")
    if wanted == sheet.columns:
        return {}
    named = {field: lasting_name(sheet.headings, n) for field, n in wanted.items()}
    return dict.fromkeys(sheet.columns, "") | named


@request("match")
def review(context: Context, called: str, state: str | None, line: int = 0) -> Review | None:
    """The first row in a state from this line on. None if the list is yet to be matched."""
    searcher = context.searcher
    if (rows := judged_rows(find_list(called), searcher)) is None:
        return None
    counts = Counter(row.state for row in rows)
    if state not in STATES or (line and not counts[state]):  # its last row has just been decided
        state, line = next(filter(counts.get, STATES), "matched"), 0
    if not (rows := [row for row in rows if row.state == state]):
        return Review(counts, state, (), None)
    at = next((n for n, row in enumerate(rows) if row.line >= line), 0)
    row, queue = rows[at], rows[at - at % QUEUE_ROWS :][:QUEUE_ROWS]
    [match] = searcher.match([row.entry], most_candidates=1)
    offered = [*filter(None, dict.fromkeys([row.number, *row.candidates[: SHOWN_CANDIDATES - 1]]))]
    shown = searcher.show([*offered, *(each.number for each in queue if each.number)]).companies
    companies = {company.corporate_number: company for company in shown}
    row = row._replace(own_cells={}) if context.caller.is_a_model else row
    before, after = (rows[n].line if 0 <= n < len(rows) else None for n in (at - 1, at + 1))
    reason = match.reason if match.status == state else ""
    candidates = [companies[number] for number in offered if number in companies]
    return Review(counts, state, queue, row, before, after, reason, candidates, companies)


@request("match", remembers=True)
def choose(context: Context, called: str, key: str, number: str) -> None:
    """A blank number says that the row is none of the companies."""
    if number:
        [number], _ = context.searcher.look_up([number])

    def chosen(saved: SavedList) -> SavedList:
        is_repeated = saved.chosen.get(key) == number  # as by a key that is pressed twice
        return saved if is_repeated else replace(saved, choices=[*saved.choices, (key, number)])

    change_list(called, chosen)


@request("match", remembers=True)
def undo(context: Context, called: str) -> JudgedRow | None:
    """Take the latest choice back, and give its row."""
    keys = [key for key, _ in find_list(called).choices[-1:]]
    saved = change_list(called, lambda now: replace(now, choices=now.choices[:-1]))
    return next(
        (row for row in judged_rows(saved, context.searcher) or () if row.key in keys), None
    )
