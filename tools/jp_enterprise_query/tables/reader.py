"""Rows out of any file: text or workbook, plain or packed, on disk or in a pipe."""

import re
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import chain, dropwhile, islice
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.tables import archives, delimited, limits
from jp_enterprise_query.tables.delimited import IsLabel, Line, labelled_rows
from jp_enterprise_query.tables.lines import read_lines
from jp_enterprise_query.tables.rows import Table

_HEAD_ROWS = 10  # among which a header is expected
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 1_000_000
_DECLARED_DELIMITER = re.compile(r'"?sep=([^"\w])"?[,;\t]*', re.IGNORECASE)  # Excel's `sep=;`


def read_tables(
    path: Path, is_label: IsLabel = lambda _: False, encoding: str | None = None
) -> Generator[Table, None, None]:
    """One table for each text or sheet in a file that has any rows; `-` is standard input.

    Rows stream from the open file: read them inside the loop over the tables. `is_label` says
    whether a word names a field, which tells labelled lines and headers from other text.
    """
    found = False
    for content in archives.contents(path):
        for table in tables_in(content, is_label, encoding):
            if first := list(islice(table.rows, _HEAD_ROWS)):
                if max(len(row.cells) for row in first) > limits.COLUMNS:
                    raise BadRequest(
                        "{file} has over {limit:,} columns. Give a table with one company a line.",
                        file=table.name,
                        limit=limits.COLUMNS,
                    )
                found = True
                yield replace(table, rows=chain(first, table.rows))
    if not found:
        raise BadRequest(
            "{file} is empty: it has no rows. Check that it is the right file, and complete.",
            file=archives.display_name(path),
        )


def tables_in(
    content: archives.Text | archives.Workbook,
    is_label: IsLabel,
    encoding: str | None = None,
) -> Iterator[Table]:
    if isinstance(content, archives.Workbook):
        from jp_enterprise_query.tables.xlsx import read_sheets  # openpyxl takes 0.2 s to load

        return read_sheets(content)
    return iter([_text_table(content, is_label, encoding)])


def _text_table(text: archives.Text, is_label: IsLabel, encoding: str | None) -> Table:
    numbered = enumerate(read_lines(text.name, text.stream, encoding), 1)
    lines = dropwhile(lambda entry: not entry[1], numbered)
    sample = _sample(lines)
    delimiter = None
    if sample and (declared := _DECLARED_DELIMITER.fullmatch(sample[0][1])):
        delimiter, sample = declared[1], sample[1:]
    if delimited.is_labelled(sample, is_label):
        return Table(text.name, "labelled", labelled_rows(chain(sample, lines)), text.progress)
    layout = delimited.cell_layout(sample, is_label, delimiter)
    return Table(text.name, "cells", layout.rows(chain(sample, lines)), text.progress)


def _sample(lines: Iterator[Line]) -> list[Line]:
    sample = []
    size = 0
    for entry in islice(lines, _SAMPLE_LINES):
        sample.append(entry)
        size += len(entry[1])
        if size > _SAMPLE_CHARACTERS and len(sample) > 10:
            break
    return sample
