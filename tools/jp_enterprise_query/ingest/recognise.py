"""Telling a file's format from its content."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.sources import EDINET, source_of_file
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.rows import Row, Table
from jp_enterprise_query.files.tables import read_tables
from jp_enterprise_query.ingest.columns import mapping_for
from jp_enterprise_query.ingest.labelled import Labelled, labels_of
from jp_enterprise_query.ingest.records import RowMapping
from jp_enterprise_query.ingest.register import Register, is_difference, is_register
from jp_enterprise_query.japanese.identifiers import number_in

_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Input:
    """A table's rows, past any title and header, and how to read them."""

    name: str
    mapping: RowMapping
    rows: Iterator[Row]
    progress: Callable[[], float]
    is_difference: bool = False

    def may_hide_a_company(self, row: Row) -> bool:
        """Whether a row without a number may be a company that an earlier edition numbered."""
        if self.mapping.source == EDINET:  # its people and foreign filers never have one
            return bool(row.problem)
        return len(row.cells) > 1 or _has_fields(row)


def inputs(path: Path, headers: Headers, notes: list[str]) -> Generator[Input, None, None]:
    """Each table of companies in a file. Its other tables are named in `notes`."""
    ignored: list[tuple[Table, list[Row]]] = []
    found = False
    for table in read_tables(path, headers.is_label):
        sample = list(islice(table.rows, _SAMPLE_ROWS))
        if recognised := _recognise(table, sample, source_of_file(path.name), headers):
            found = True
            notes += (
                f"{table.name} has no column {header}, so its --map changed nothing there"
                for header in headers.unmatched(_possible_headers(table, sample))
            )
            yield recognised
        else:
            ignored.append((table, sample))
    if not found:
        table, sample = ignored[0]
        widest = max(sample[:10], key=lambda row: len(row.cells))
        raise BadRequest(
            f"{table.name} has no column of corporate numbers among: "
            f"{', '.join(widest.cells)[:200]}\nName it with --map HEADER=corporate_number, or "
            "find the numbers first: company match FILE --out matched.csv"
        )
    notes += (f"{table.name} has no corporate numbers, and was left out" for table, _ in ignored)


def _recognise(table: Table, sample: list[Row], source: str, headers: Headers) -> Input | None:
    def starting_at(first: int, mapping: RowMapping, difference: bool = False) -> Input:
        strays = (
            row._replace(problem="this row stands above the header")
            for row in sample[:first]
            if any(map(number_in, row.cells))
        )
        rows = chain(strays, sample[first:], table.rows)
        return Input(table.name, mapping, rows, table.progress, difference)

    if table.layout == "labelled":
        labelled = Labelled.learnt_from(sample, source, headers)
        first = next(n for n, row in enumerate([*sample, None]) if not row or _has_fields(row))
        return starting_at(first if first < len(sample) else 0, labelled)
    for position, row in enumerate(sample):
        if is_register(row):
            # A damaged first row is a reject, unlike a title or a header that someone added.
            while position and sample[position - 1].cells[0].isdecimal():
                position -= 1
            return starting_at(position, Register(), is_difference(sample, Path(table.name).name))
        is_registers_header = position + 1 < len(sample) and is_register(sample[position + 1])
        if not is_registers_header and (mapping := mapping_for(row.cells, source, headers)):
            return starting_at(position + 1, mapping)
    return None


def _possible_headers(table: Table, sample: list[Row]) -> Iterator[str]:
    for row in sample:
        yield from labels_of(row) if table.layout == "labelled" else row.cells


def _has_fields(row: Row) -> bool:
    """Whether a labelled line is more than a title."""
    has_pipe = "|" in row.text or "｜" in row.text
    return has_pipe or bool(row.problem) or sum(map(str.isdecimal, row.text)) >= 13
