"""The file that is given to `company match`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jp_enterprise_query.corpus.lists import Sheets, cells_of, shown_as_header
from jp_enterprise_query.corpus.migrations import columns_in_command
from jp_enterprise_query.corpus.output_columns import (
    REVIEW_HEADINGS,
    TITLE_ROWS,
    remembered_in,
)
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.messages import AND, Message, counted, joined
from jp_enterprise_query.search.matching.rematch import notes_on_choices
from jp_enterprise_query.search.matching.sheet import Sheet, blocks, find_sheet, is_heading
from jp_enterprise_query.tables.archives import display_name
from jp_enterprise_query.tables.lines import encoding_named
from jp_enterprise_query.tables.reader import read_tables
from jp_enterprise_query.tables.rows import ListPlace, Row, without_protection


class NoColumns(BadRequest):
    """The file is a table, but nothing tells which column names the companies."""


def read_sheet(
    path: Path, named: Mapping[str, str], encoding: str | None = None, *, to_give_back: bool = False
) -> tuple[Sheet, list[str]]:
    """The first table of a file that lists companies, and notes on what else the file holds.

    With `to_give_back`, the list of a workbook has its `place` there.
    """
    sheets = Sheets(read_tables(path, is_heading, encoding_named(encoding)))
    lists = sheets.whole()
    first = cells_of(lists[0][1]) if lists else [[]]
    remembered = remembered_in(first).named
    if not (named or remembered) and sheets.about:
        named = columns_in_command(sheets.about[0][1])
    for table, written in lists:
        if not (sheet := find_sheet(cells_of(written), named)):
            continue
        place, top = None, len(written) - len(sheet.rows)
        if to_give_back and table.sheet and path.is_file():
            place = ListPlace(
                path,
                table.sheet,
                header=written[top - 1].line if top else None,
                rows=[written[top + n].line for n in sheet.company_rows],
                first_column=table.first_column,
                their_sheets=[each.sheet for each, _ in lists],
                our_sheets=sheets.our_names,
            )
        sheet = replace(sheet, choices=sheets.choices, place=place)
        notes = [*_notes_on(sheet, written), *notes_on_choices(sheet)]
        if place:
            from jp_enterprise_query.tables.xlsx import notes_on_a_copy

            notes += notes_on_a_copy(path)
        if place and any(len(review[0]) > len(REVIEW_HEADINGS) for review in sheets.reviews):
            notes.append(Message("The review sheet is made anew, without the columns you added."))
        notes += (
            Message("{sheet} was not matched.", sheet=other.name)
            for other, its in lists
            if other is not table and (not place or find_sheet(cells_of(its), {}))
        )
        rows = [sheet.rows[n] for n in sheet.company_rows]
        if sheet.added and path.suffix.lower() != ".xlsx":
            rows = [[*map(without_protection, row)] for row in rows]
        return sheet if rows == sheet.rows else replace(sheet, rows=rows), notes
    named = {**remembered, **named}
    file, wanted = display_name(path), joined(map(repr, filter(None, named.values())), AND)
    problem = (
        Message("{file} has no column {wanted}.", file=file, wanted=wanted)
        if named
        else Message("{file} has no column of company names or corporate numbers.", file=file)
    )
    raise NoColumns(
        "{problem} Its first row is: {first}\nGive <name_column> or <number_column> a header, or "
        "a position counted from 1.",
        problem=problem,
        first=shown_as_header(first[0]),
    )


def read_unheaded(path: Path, encoding: str | None) -> Sheet:
    """A file with `NoColumns`, for a person to choose them. Its first full row may head it."""
    sheet, _ = read_sheet(path, {"name": "1"}, encoding)
    top = max(sheet.rows[:TITLE_ROWS], key=lambda row: sum(map(bool, row)), default=())
    heading = next((cell for cell in top if cell.strip() and not cell.isdecimal()), None)
    if heading and not any(legal_form_of(cell[:200]) or number_in(cell) for cell in top):
        sheet, _ = read_sheet(path, {"name": heading}, encoding)
    return replace(sheet, columns={})


def _notes_on(sheet: Sheet, rows: Sequence[Row]) -> Iterator[str]:
    damaged = [row for row in rows if row.problem][:5]
    yield from (
        Message("Line {line} cannot be read: {problem}.", line=row.line, problem=row.problem)
        for row in damaged
    )
    if not sheet.place and (titles := len(rows) - len(sheet.rows) - 1) > 0:
        yield Message("The match leaves out {rows} above the header.", rows=counted(titles, "row"))
    if not sheet.place and (totals := len(sheet.rows) - len(sheet.company_rows)):
        yield Message("The match leaves out {rows} of totals.", rows=counted(totals, "row"))
    if any(block.headings != sheet.headings for block in blocks(sheet)):
        yield Message(
            "The sheet holds several lists, and only the first one's columns were read. Put "
            "them under one header."
        )
