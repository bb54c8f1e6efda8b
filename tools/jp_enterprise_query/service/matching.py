"""The request to match a list, and the columns and sheets that the list comes back with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.spreadsheets import Grid
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.matching import review
from jp_enterprise_query.search.matching.added import ADDED, ADDED_LAST
from jp_enterprise_query.search.matching.earlier import settle, status_in
from jp_enterprise_query.search.matching.entries import Sheet
from jp_enterprise_query.search.matching.headings import more_address
from jp_enterprise_query.search.matching.matcher import Match
from jp_enterprise_query.search.matching.reading import read_sheet
from jp_enterprise_query.search.matching.report import INPUT, SHOWN_CANDIDATES, report, review_lines
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.context import RequestContext
from jp_enterprise_query.service.output.answer import Answer
from jp_enterprise_query.service.output.columns import Column
from jp_enterprise_query.service.output.presenter import Presenter
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.wording import Language, Message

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
        presenter, searcher = Presenter(context, paging, self.output), context.searcher
        asked = [column for column in presenter.named or () if column.name != "description"]
        if asked != (presenter.named or []) and "all" not in (self.output.fields or ()):
            raise BadRequest("For descriptions, give the result to company-search --ids.")
        view = presenter.view()
        sheet, notes = read_sheet(self.file, self.columns, self.encoding)
        matches = searcher.match(sheet.entries, most_candidates=SHOWN_CANDIDATES)
        matches = settle(searcher.index, sheet, matches)
        page = report(sheet, matches, view)
        notes += (*searcher.freshness.notes(), *page.notes)
        sheets: list[Grid] = []
        if presenter.format == "xlsx":
            sheets, more = _review(sheet, matches, page, presenter.language)
            notes += more
        ours = _our_columns(asked, presenter.has_japanese_headings)
        if presenter.format in ("json", "jsonl"):
            columns = [Column(INPUT, INPUT), *ours]
        else:
            columns = _beside_theirs(searcher.index, sheet, ours)
        answer = presenter.answer_with_columns(
            replace(page, notes=tuple(notes)), columns, "rows", sheets
        )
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


def _beside_theirs(index: Index, sheet: Sheet, ours: Sequence[Column]) -> list[Column]:
    """The user's columns under their own headings, then ours, which give way on a clash.

    Those of ours that the list already has keep their place and their heading.
    """
    columns = [
        Column(f"{INPUT}.{n}", heading, is_always_shown=True)
        for n, heading in enumerate(sheet.headings)
    ]
    for n, column in _earlier_fields(index, sheet):
        columns[n] = column
    new: list[Column] = []
    for column in ours:
        if (place := sheet.added.get(column.name)) is not None:
            columns[place] = column._replace(heading=sheet.headings[place])
        elif all(column.name != other.name for other in columns):
            while any(column.heading == other.heading for other in (*columns, *new)):
                column = column._replace(heading=f"{column.heading}_")
            new.append(column)
    place = sheet.added.get("row", len(columns))
    return [*columns[:place], *new, *columns[place:]]


def _earlier_fields(index: Index, sheet: Sheet) -> Iterator[tuple[int, Column]]:
    """The columns that --fields gave an earlier match."""
    fields = {name: f for f in index.schema.values() for name in (f.name, f.heading())}
    end = sheet.added.get("row", 0)
    for n in range(sheet.added.get("candidates", end) + 1, end):
        if (found := fields.pop(sheet.headings[n].rstrip("_"), None)) and found.name not in ADDED:
            column = Column(found.name, sheet.headings[n], found)
            yield n, column._replace(read=partial(_updated, column, n, sheet))


def _updated(column: Column, position: int, sheet: Sheet, hit: Hit) -> object:
    """Where we know nothing, what someone typed stays, unless the row is now another company."""
    if (value := column.value(hit)) is not None:
        return value
    earlier = hit.details[f"{INPUT}.{sheet.added['corporate_number']}"]
    was_matched = status_in(str(hit.details[f"{INPUT}.{sheet.added['match']}"])) == "matched"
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
