"""The file that is given to `company match`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.archives import display_name
from jp_enterprise_query.files.decoding import encoding_named
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.files.spreadsheets import without_protection
from jp_enterprise_query.files.tables import read_tables
from jp_enterprise_query.search.matching.blocks import blocks
from jp_enterprise_query.search.matching.earlier import notes_on_choices
from jp_enterprise_query.search.matching.entries import Sheet, find_sheet, is_heading
from jp_enterprise_query.search.matching.review import is_about_sheet, is_review_sheet, read_choices
from jp_enterprise_query.wording import AND, Message, counted, joined


def read_sheet(
    path: Path, named: Mapping[str, str], encoding: str | None = None
) -> tuple[Sheet, list[str]]:
    """The first table of a file that lists companies, and notes on what else the file holds."""
    codec = encoding_named(encoding)
    rows = {
        table.name: list(table.rows) for table in read_tables(path, is_heading, lambda _: codec)
    }
    tables = {name: [row.cells for row in its] for name, its in rows.items()}
    lists = [
        name for name, its in tables.items() if not (is_review_sheet(its) or is_about_sheet(its))
    ]
    for name in lists:
        if sheet := find_sheet(tables[name], named):
            notes = list(_notes_on(sheet, rows[name]))
            sheet = replace(sheet, choices=read_choices(filter(is_review_sheet, tables.values())))
            if sheet.added and path.suffix.lower() != ".xlsx":
                sheet = replace(sheet, rows=[[*map(without_protection, r)] for r in sheet.rows])
            notes += notes_on_choices(sheet)
            return sheet, notes + [
                Message("{sheet} was not matched.", sheet=other) for other in lists if other != name
            ]
    file, wanted = display_name(path), joined(map(repr, named.values()), AND)
    problem = (
        Message("{file} has no column {wanted}.", file=file, wanted=wanted)
        if named
        else Message("{file} has no column of company names or corporate numbers.", file=file)
    )
    first = ", ".join(next(iter(tables.values()))[0])[:200]
    raise BadRequest(
        "{problem} Its first row is: {first}\nGive --name-column or --number-column a header, or a "
        "position counted from 1.",
        problem=problem,
        first=first,
    )


def _notes_on(sheet: Sheet, rows: Sequence[Row]) -> Iterator[str]:
    damaged = [row for row in rows if row.problem][:5]
    yield from (
        Message("Line {line} cannot be read: {problem}.", line=row.line, problem=row.problem)
        for row in damaged
    )
    if (titles := len(rows) - len(sheet.rows) - 1) > 0:
        yield Message("The match leaves out {rows} above the header.", rows=counted(titles, "row"))
    if any(block.headings != sheet.headings for block in blocks(sheet)):
        yield Message(
            "The sheet holds several lists, and only the first one's columns were read. Put "
            "them under one header."
        )
