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
from jp_enterprise_query.search.matching.review import is_about, is_review, read_choices
from jp_enterprise_query.wording import counted


def read_sheet(
    path: Path, named: Mapping[str, str], encoding: str | None = None
) -> tuple[Sheet, list[str]]:
    """The first table of a file that lists companies, and notes on what else the file holds."""
    codec = encoding_named(encoding)
    rows = {
        table.name: list(table.rows) for table in read_tables(path, is_heading, lambda _: codec)
    }
    tables = {name: [row.cells for row in its] for name, its in rows.items()}
    lists = [name for name, its in tables.items() if not (is_review(its) or is_about(its))]
    for name in lists:
        if sheet := find_sheet(tables[name], named):
            notes = list(_notes_on(sheet, rows[name]))
            sheet = replace(sheet, choices=read_choices(filter(is_review, tables.values())))
            if sheet.added and path.suffix.lower() != ".xlsx":
                sheet = replace(sheet, rows=[[*map(without_protection, r)] for r in sheet.rows])
            notes += notes_on_choices(sheet)
            return sheet, notes + [f"{other} was not matched." for other in lists if other != name]
    wanted = " and ".join(map(repr, named.values())) or "of company names or corporate numbers"
    first = ", ".join(next(iter(tables.values()))[0])[:200]
    raise BadRequest(
        f"{display_name(path)} has no column {wanted}. Its first row is: {first}\n"
        "Give --name-column or --number-column a header, or a position counted from 1."
    )


def _notes_on(sheet: Sheet, rows: Sequence[Row]) -> Iterator[str]:
    damaged = [row for row in rows if row.problem][:5]
    yield from (f"Line {row.line} cannot be read: {row.problem}." for row in damaged)
    if (titles := len(rows) - len(sheet.rows) - 1) > 0:
        yield f"The match leaves out {counted(titles, 'row')} above the header."
    if any(block.headings != sheet.headings for block in blocks(sheet)):
        yield (
            "The sheet holds several lists, and only the first one's columns were read. "
            "Put them under one header."
        )
