"""The request to match a list, and the columns and sheets that the list comes back with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from jp_enterprise_query.corpus import review
from jp_enterprise_query.corpus.output_columns import ADDED, ADDED_LAST, REMEMBERED, added_fields
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import SEMICOLON, Language, Message, joined
from jp_enterprise_query.render.spreadsheets import Cell, Grid, Worksheet
from jp_enterprise_query.search.matching.headings import more_address
from jp_enterprise_query.search.matching.matcher import Match
from jp_enterprise_query.search.matching.reading import read_sheet
from jp_enterprise_query.search.matching.rematch import settle
from jp_enterprise_query.search.matching.report import INPUT, SHOWN_CANDIDATES, report, review_lines
from jp_enterprise_query.search.matching.sheet import Sheet
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.context import RequestContext
from jp_enterprise_query.service.output.answer import Answer
from jp_enterprise_query.service.output.columns import Column
from jp_enterprise_query.service.output.presenter import Presenter
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.tables.rows import ListPlace

_MOST_REVIEWED = 100_000  # lines


@dataclass(frozen=True)
class MatchList:
    file: Path
    columns: Mapping[str, str] = field(default_factory=dict)  # the header of each field named
    encoding: str | None = None
    limit: int | None = None  # None for every row
    offset: int = 0
    output: Output = Output()

    operation = "match"

    def answer(self, context: RequestContext) -> Answer:
        paging = Paging(limit=self.limit, offset=self.offset, all=self.limit is None)
        presenter = Presenter(context, paging, self.output, made_from=self.file)
        asked = [column for column in presenter.named or () if column.name != "description"]
        if asked != (presenter.named or []) and "all" not in (self.output.fields or ()):
            raise BadRequest("For descriptions, give the result to company-search --ids.")
        view, searcher, is_workbook = presenter.view(), context.searcher, presenter.format == "xlsx"
        sheet, notes = read_sheet(self.file, self.columns, self.encoding, to_give_back=is_workbook)
        if sheet.place:
            notes += _notes_on_dropped(sheet.place)
        matches = searcher.match(sheet.entries, most_candidates=SHOWN_CANDIDATES)
        matches = settle(searcher.index, sheet, matches)
        is_private = context.caller.is_a_model and not self.output.out
        shown = [n for n in range(len(sheet.headings)) if not is_private or sheet.tells_company(n)]
        page = report(sheet, matches, view, shown)
        notes += (*searcher.freshness.notes(), *page.notes)
        if len(shown) < len(sheet.headings) - len(sheet.added):
            notes.append(Message("The list's other columns are private. --out keeps them."))
        sheets: list[Grid] = []
        if is_workbook:
            sheets, more = _review(sheet, matches, page, presenter.language)
            notes += more
        ours = _our_columns(asked, presenter.has_japanese_headings)
        if presenter.format in ("json", "jsonl"):
            columns = [Column(INPUT, INPUT), *ours]
        else:
            columns = _beside_theirs(sheet, ours, presenter)
            hidden = {f"{INPUT}.{n}" for n in range(len(sheet.headings)) if n not in shown}
            columns = [column for column in columns if column.name not in hidden]
        give_back = partial(_give_back, sheet, columns, page.offset) if sheet.place else None
        page = replace(page, notes=tuple(notes))
        answer = presenter.answer_with_columns(page, columns, "rows", sheets, give_back)
        context.outcome = f"{page.total} rows"
        return answer


def named_columns(
    name: str | None,
    address: Sequence[str] | None,
    postal_code: str | None,
    website: str | None,
    phone: str | None,
    number: str | None,
) -> dict[str, str]:
    """For `MatchList.columns`, from the headers that were given."""
    parts = enumerate(address or (), 1)
    named = {
        "name": name,
        **{more_address(n) if n > 1 else "address": header for n, header in parts},
        "postal_code": postal_code,
        "website": website,
        "phone": phone,
        "corporate_number": number,
    }
    return {field: header for field, header in named.items() if header}


def _our_columns(asked: Sequence[Column], is_japanese: bool) -> list[Column]:
    def of(names: Mapping[str, str]) -> Iterator[Column]:
        return (Column(n, h, is_always_shown=n == "corporate_number") for n, h in names.items())

    ours = [*of(ADDED), *(column for column in asked if column.name not in ADDED), *of(ADDED_LAST)]
    return ours if is_japanese else [column._replace(heading=column.name) for column in ours]


def _beside_theirs(sheet: Sheet, ours: Sequence[Column], presenter: Presenter) -> list[Column]:
    """The user's columns under their own headings, then ours, which give way on a clash.

    Those of ours that the list already has keep their place and their heading.
    """
    columns = [
        Column(f"{INPUT}.{n}", heading, is_always_shown=True)
        for n, heading in enumerate(sheet.headings)
    ]
    for n, its in added_fields(sheet.headings, sheet.remembered).items():
        column = Column(its.name, sheet.headings[n], its)
        columns[n] = column._replace(read=partial(_updated, column, n, sheet))
    new: list[Column] = []
    for column in ours:
        if (place := sheet.added.get(column.name)) is not None:
            columns[place] = column._replace(heading=sheet.headings[place])
        elif all(column.name != other.name for other in columns):
            while any(column.heading == other.heading for other in (*columns, *new)):
                column = column._replace(heading=f"{column.heading}_")
            new.append(column)
    late = [column.heading for column in new if sheet.place and "row" in sheet.added]
    remembered = sheet.remembered._replace(fields=[*sheet.remembered.fields, *late]).cell()
    [(name, japanese)] = REMEMBERED.items()
    is_japanese = ADDED["match"] in (
        c.heading.rstrip("_") for c in (*columns, *new) if c.name == "match"
    )
    memory = Column(name, japanese if is_japanese else name, read=lambda _: remembered)
    if (place := sheet.added.get(name)) is not None:
        columns[place] = memory._replace(heading=sheet.headings[place])
    last = [memory] if remembered and place is None and presenter.format != "table" else []
    place = len(columns) if sheet.place else sheet.added.get("row", len(columns))
    return [*columns[:place], *new, *columns[place:], *last]


def _notes_on_dropped(place: ListPlace) -> Iterator[str]:
    from jp_enterprise_query.tables.xlsx import what_is_dropped

    if dropped := what_is_dropped(place.file):
        yield Message("These could not be carried over: {what}.", what=joined(dropped, SEMICOLON))


def _give_back(
    sheet: Sheet,
    columns: Sequence[Column],
    offset: int,
    path: Path,
    grid: Grid,
    sheets: Sequence[Worksheet],
) -> None:
    """Write our cells of the grid into the user's workbook. With no header, it is a new sheet."""
    from jp_enterprise_query.render.own_workbook import AddedColumn, write_with_additions

    assert sheet.place
    if not sheet.place.header:
        write_with_additions(path, sheet.place, [], [grid, *sheets])
        return
    rows = list(zip(sheet.place.rows[offset:], sheet.rows[offset:], grid.rows, strict=False))
    added = []
    for n, column in enumerate(columns):
        if n >= len(sheet.headings):
            added.append(AddedColumn(None, column.heading, {line: new[n] for line, _, new in rows}))
        elif not column.name.startswith(INPUT):
            # What is the same stays, with its type, its format or its formula.
            cells = {line: new[n] for line, old, new in rows if old[n] != _as_read(new[n])}
            added.append(AddedColumn(n, column.heading, cells))
    write_with_additions(path, sheet.place, added, sheets)


def _as_read(cell: Cell) -> str:
    return "" if cell is None else str(cell)


def _updated(column: Column, position: int, sheet: Sheet, hit: Hit) -> object:
    """Where we know nothing, what someone typed stays, unless the row is now another company."""
    if (value := column.value(hit)) is not None:
        return value
    earlier = hit.details[f"{INPUT}.{sheet.added['corporate_number']}"]
    was_matched = review.status_in(str(hit.details[f"{INPUT}.{sheet.added['match']}"])) == "matched"
    is_the_same = not was_matched or earlier == hit.company.corporate_number
    return (hit.details[f"{INPUT}.{position}"] or None) if is_the_same else None


def _review(
    sheet: Sheet, matches: Sequence[Match], page: Page, language: Language
) -> tuple[list[Grid], list[str]]:
    """The sheet of what needs a person, if anything does, and notes on it."""
    found = review_lines(sheet, matches, page, Message("(none of these)"))
    if not (lines := language.say_all(list(islice(found, _MOST_REVIEWED)))):
        return [], []
    name, choice = language.say(Message("Review")), list(review.HEADINGS).index("choice")
    while sheet.place and name in sheet.place.their_sheets:
        name += "_"
    headings = list(review.HEADINGS.values() if language.is_japanese else review.HEADINGS)
    shown = [n for n, key in enumerate(review.HEADINGS) if key != "closed"]
    notes: list[str] = [
        Message(
            "The sheet {name} has the open rows. Choose a line for each with {mark}, save the "
            "workbook, and match it again.",
            name=name,
            mark=review.MARK,
        )
    ]
    if next(found, None):
        notes.append(
            Message(
                "It stops at {limit:,} lines. The next match brings the others.",
                limit=_MOST_REVIEWED,
            )
        )
    return [Grid(name, headings, lines, shown, {choice: [review.MARK]}, is_ruled=True)], notes
