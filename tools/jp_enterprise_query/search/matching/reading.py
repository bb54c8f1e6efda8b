"""The file that is given to `company match`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jp_enterprise_query.corpus.headers import shown_as_header
from jp_enterprise_query.corpus.migrations import columns_in_command
from jp_enterprise_query.corpus.output_columns import is_matched, remembered_in
from jp_enterprise_query.corpus.review import (
    HEADINGS,
    is_about_sheet,
    is_review_sheet,
    read_choices,
)
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import AND, Message, counted, joined
from jp_enterprise_query.search.matching.rematch import notes_on_choices
from jp_enterprise_query.search.matching.sheet import Sheet, blocks, find_sheet, is_heading
from jp_enterprise_query.tables.archives import display_name
from jp_enterprise_query.tables.decoding import encoding_named
from jp_enterprise_query.tables.reader import read_tables
from jp_enterprise_query.tables.rows import ListPlace, Row, Table, without_protection


@dataclass(eq=False)
class _Read:
    table: Table
    rows: list[Row]

    @cached_property
    def cells(self) -> list[list[str]]:
        return [row.cells for row in self.rows]


def read_sheet(
    path: Path, named: Mapping[str, str], encoding: str | None = None, *, to_give_back: bool = False
) -> tuple[Sheet, list[str]]:
    """The first table of a file that lists companies, and notes on what else the file holds.

    With `to_give_back`, the list of a workbook has its `place` there.
    """
    codec = encoding_named(encoding)
    read = [_Read(t, list(t.rows)) for t in read_tables(path, is_heading, lambda _: codec)]
    ours = [each for each in read if is_review_sheet(each.cells) or is_about_sheet(each.cells)]
    lists = sorted((t for t in read if t not in ours), key=lambda each: not is_matched(each.cells))
    remembered = remembered_in(lists[0].cells).named if lists else {}
    if not (named or remembered):
        commands = (each.cells[0][1] for each in ours if is_about_sheet(each.cells))
        named = columns_in_command(" ".join(commands))
    for each in lists:
        if not (sheet := find_sheet(each.cells, named)):
            continue
        is_given_back = to_give_back and bool(each.table.sheet) and path.is_file()
        reviews = [its.cells for its in ours if is_review_sheet(its.cells)]
        place = _place_of(path, sheet, each, lists, ours) if is_given_back else None
        sheet = replace(sheet, choices=read_choices(reviews), place=place)
        notes = [*_notes_on(sheet, each.rows), *notes_on_choices(sheet)]
        if place and any(len(review[0]) > len(HEADINGS) for review in reviews):
            notes.append(Message("The review sheet is made anew, without the columns you added."))
        notes += (
            Message("{sheet} was not matched.", sheet=other.table.name)
            for other in lists
            if other is not each and (not place or find_sheet(other.cells, {}))
        )
        rows = [sheet.rows[n] for n in sheet.company_rows()]
        if sheet.added and path.suffix.lower() != ".xlsx":
            rows = [[*map(without_protection, row)] for row in rows]
        return replace(sheet, rows=rows), notes
    named = {**remembered, **named}
    file, wanted = display_name(path), joined(map(repr, named.values()), AND)
    problem = (
        Message("{file} has no column {wanted}.", file=file, wanted=wanted)
        if named
        else Message("{file} has no column of company names or corporate numbers.", file=file)
    )
    raise BadRequest(
        "{problem} Its first row is: {first}\nGive --name-column or --number-column a header, or a "
        "position counted from 1.",
        problem=problem,
        first=shown_as_header(read[0].cells[0]),
    )


def _place_of(
    path: Path, sheet: Sheet, its: _Read, theirs: list[_Read], ours: list[_Read]
) -> ListPlace:
    first = len(its.rows) - len(sheet.rows)
    return ListPlace(
        path,
        its.table.sheet,
        header=its.rows[first - 1].line if first else None,
        rows=[its.rows[first + n].line for n in sheet.company_rows()],
        first_column=its.table.first_column,
        their_sheets=[each.table.sheet for each in theirs],
        our_sheets=[each.table.sheet for each in ours],
    )


def _notes_on(sheet: Sheet, rows: Sequence[Row]) -> Iterator[str]:
    damaged = [row for row in rows if row.problem][:5]
    yield from (
        Message("Line {line} cannot be read: {problem}.", line=row.line, problem=row.problem)
        for row in damaged
    )
    if not sheet.place and (titles := len(rows) - len(sheet.rows) - 1) > 0:
        yield Message("The match leaves out {rows} above the header.", rows=counted(titles, "row"))
    if not sheet.place and (totals := len(sheet.rows) - len(sheet.company_rows())):
        yield Message("The match leaves out {rows} of totals.", rows=counted(totals, "row"))
    if any(block.headings != sheet.headings for block in blocks(sheet)):
        yield Message(
            "The sheet holds several lists, and only the first one's columns were read. Put "
            "them under one header."
        )
