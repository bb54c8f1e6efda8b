"""A user's own list: a table under any header, or labelled lines. Its file's name names it."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, takewhile

from jp_enterprise_query.corpus.headers import Column, is_amount
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.blocks import above_header, find_header, read_blocks
from jp_enterprise_query.ingest.columns import (
    Columns,
    columns_of,
    notes_on_unused,
    unit_columns,
    with_row_units,
)
from jp_enterprise_query.ingest.labelled import Labelled, has_fields
from jp_enterprise_query.ingest.records import Candidate, Edition, Input
from jp_enterprise_query.ingest.sources.source import Source
from jp_enterprise_query.ingest.titles import date_in, unless_in_thousands, with_unit
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.wording import Message

UNNAMED = "file:"  # a pipe, or a file with only a date for a name

_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|md|markdown|xls[xm]?|zip|gz|xz|bz2|dat))+$")
# Only what is surely a date: 13101 is a city, and the 02 of 20260105_02 is a part.
_DATE = re.compile(
    r"(?<!\d)(?P<year>20[0-4]\d)(?:年度|"
    r"(?:(?P<mark>[-_.年]?)(?P<month>1[0-2]|0[1-9]|(?<!\d)[1-9])"
    r"(?:(?:(?P=mark)|月)(?P<day>[12]\d|3[01]|0[1-9]|(?<!\d)[1-9])"
    r"(?:[-_ t]?(?:[01]\d|2[0-3])(?:[-_.]?[0-5]\d){2}|(?:[01]\d|2[0-3])[0-5]\d)?"
    r")?)?(?!\d)[年月日]?)"
)
_VERSION = re.compile(
    r"(?<![a-z])v\d+(?:\.\d+)*|\(\d+\)|(?<!\d)1\d{9}(?:\d{3})?(?!\d)"
)  # or a time


class OwnList(Source):
    def __init__(self, name: str, date: str = "") -> None:
        self.name, self._date = name, date
        file = name.removeprefix(UNNAMED).strip()
        self.credit = Message("your file {file}", file=file) if file else Message("your file")

    @classmethod
    def of_file(cls, file_name: str) -> "OwnList":
        """list_2026-01.csv and list_v2.xlsx are both editions of `file:list`."""
        stem = unicodedata.normalize("NFC", re.split(r"[/\\]", file_name)[-1]).lower()
        stem, date = _EXTENSIONS.sub("", stem), ""
        # A year alone may say anything, as in founded_2019.
        if (found := _DATE.search(stem)) and found["month"]:
            with suppress(ValueError):
                date = read_date("/".join(filter(None, found.group("year", "month", "day"))))
        stem = _VERSION.sub("", _DATE.sub("", stem))
        return cls(UNNAMED + re.sub(r"[\W_]+", "_", stem).strip("_"), date)

    def recognise(self, candidate: Candidate) -> Input | None:
        if candidate.table.layout == "labelled":
            return self._labelled_lines(candidate)
        if (position := find_header(candidate)) is None:
            return None
        edition = self._edition(candidate, candidate.sample[:position])

        def reader_for(header: list[str], titles: Sequence[Row], rows: Sequence[Row]) -> Columns:
            columns = columns_of(header, candidate.headers)
            _add_notes(candidate, notes_on_unused(columns))
            units = unit_columns(columns)
            rows = [row._replace(cells=with_row_units(row.cells, units)) for row in rows]
            for n, column in enumerate(columns):
                cells = (row.cells[n] for row in rows if n < len(row.cells))
                columns[n] = _with_units(candidate, column, cells, titles, header)
            return Columns(self.name, edition.date, candidate.headers, tuple(columns), units)

        return Input(candidate.table, edition, read_blocks(candidate, position, reader_for))

    def _labelled_lines(self, candidate: Candidate) -> Input:
        sample = candidate.sample
        titles = list(takewhile(lambda row: not has_fields(row), sample))
        titles = titles if len(titles) < len(sample) else []
        edition, rows = self._edition(candidate, titles), sample[len(titles) :]
        reader = Labelled(self.name, edition.date, candidate.headers, rows)
        _add_notes(candidate, notes_on_unused(list(reader.columns.values())))
        cells = [cell for row in rows for cell in reader.cells(row.cells[0])]
        for label, column in reader.columns.items():
            texts = (text for its, text in cells if its == column)
            reader.columns[label] = _with_units(candidate, column, texts, titles, ())
        every_row = chain(above_header(titles), rows, candidate.table.rows)
        return Input(candidate.table, edition, ((reader, row) for row in every_row))

    def _edition(self, candidate: Candidate, titles: Sequence[Row]) -> Edition:
        return Edition(self.name, candidate.table.name, date_in(titles) or self._date)


def _with_units(
    candidate: Candidate,
    column: Column,
    cells: Iterable[str],
    titles: Sequence[Row],
    header: Sequence[str],
) -> Column:
    if is_amount(column.field) and not column.yen_unit:
        column, note = with_unit(column, cells, titles, header)
    else:
        column, note = unless_in_thousands(column, titles)
    _add_notes(candidate, [note] if note else [])
    return column


def _add_notes(candidate: Candidate, notes: Iterable[str]) -> None:
    for note in (f"{candidate.table.name}: " + note for note in notes):
        if note not in candidate.notes:
            candidate.notes.append(note)
