"""A table as people lay it out: titles, one header row or two, ditto marks, and more headers."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile

from jp_enterprise_query.corpus.lists import is_second_header, is_unit, joined_header
from jp_enterprise_query.ingest.columns import NUMBER, Columns, is_header
from jp_enterprise_query.ingest.records import Candidate, RowReader
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import DITTO_MARKS, Row, without_dittos

# Given a header, the titles above it and the first rows below it.
ReaderFor = Callable[[list[str], Sequence[Row], Sequence[Row]], Columns]

_ROWS_AHEAD = 200
_TITLES_BETWEEN = 3
_NAMING = (NUMBER, "name")
_DITTO = re.compile("|".join(DITTO_MARKS))


def find_header(candidate: Candidate) -> int | None:
    """The position of the first row that has a column of corporate numbers."""
    if candidate.table.layout != "cells":
        return None
    rows = enumerate(candidate.sample)
    return next((position for position, row in rows if is_header(row, candidate.headers)), None)


def find_header_with(candidate: Candidate, *headers: str) -> int | None:
    """The same, if that row also has each of these folded headers."""
    if (position := find_header(candidate)) is None:
        return None
    written = {fold_text(cell).strip() for cell in candidate.sample[position].cells}
    return position if written.issuperset(headers) else None


def above_header(titles: Sequence[Row]) -> Iterator[Row]:
    """Those that are companies rather than titles, to be rejected."""
    for row in titles:
        if any(map(number_in, row.cells)):
            yield row._replace(problem=Message("this row stands above the header"))


def read_blocks(
    candidate: Candidate, first_header: int, reader_for: ReaderFor
) -> Iterator[tuple[RowReader, Row]]:
    """Each row with the reader of the last header above it."""
    headers, titles = candidate.headers, candidate.sample[:first_header]
    rows = chain(candidate.sample[first_header:], candidate.table.rows)
    ahead: deque[Row] = deque()
    between: deque[Row] = deque(maxlen=_TITLES_BETWEEN)
    above: list[str] = []
    reader, header = None, candidate.sample[first_header].cells
    while row := ahead.popleft() if ahead else next(rows, None):
        if reader and reader.number_text(row)[-5:].isdecimal():
            between.clear()
        elif (is_new_header := is_header(row, headers)) or is_unit(" ".join(row.cells)):
            ahead.extend(islice(rows, _ROWS_AHEAD - len(ahead)))
            if is_new_header:
                header = row.cells
            else:  # the same columns go on in another unit
                titles = [*titles[-_TITLES_BETWEEN:], row]
            names = [n for n, top in enumerate(header) if headers.column(top).field in _NAMING]
            if ahead and is_second_header(header, ahead[0].cells, names, headers.is_label):
                header = joined_header(header, ahead.popleft().cells, headers)
            below = list(takewhile(lambda row: not is_header(row, headers), ahead))
            is_first, reader = not reader, reader_for(header, [*titles, *between], below)
            yield from ((reader, stray) for stray in above_header(titles) if is_first)
            above = []
            between.clear()
            continue
        else:
            between.append(row)
        assert reader
        if _DITTO.search(row.text):
            row = row._replace(cells=[*without_dittos(above, row.cells)])
        above = row.cells
        yield reader, row
