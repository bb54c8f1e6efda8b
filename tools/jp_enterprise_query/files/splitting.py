"""Lines to rows, once the layout is known. These loops run for every row of an import."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from jp_enterprise_query.files import limits
from jp_enterprise_query.files.decoding import DamagedLine
from jp_enterprise_query.files.rows import Row, within_limit

Line = tuple[int, str]

RULE = re.compile(r"(?=.*(?:--|:-|-:))[\s|:+-]+")  # Markdown's |---|:-:|

_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_CORPORATE_NUMBER = re.compile(r"(?<!\d)\d{13}(?!\d)")
_STRAY_QUOTE = 'a quote (") opens a cell and does not close it'

_row = partial(tuple.__new__, Row)  # half the cost of Row(...)


def labelled_rows(lines: Iterable[Line]) -> Iterator[Row]:
    for number, line in lines:
        if isinstance(line, DamagedLine):
            yield within_limit(Row(number, [str(line)], str(line), line.problem))
        elif len(line) > limits.CELL_CHARACTERS:
            yield within_limit(Row(number, [line], line, None))
        elif line and not line.isspace():
            yield _row((number, [line], line, None))


@dataclass(frozen=True)
class Pipes:
    """A Markdown table, or bare cells between pipes."""

    outer: bool
    width: int = 0  # the usual number of cells; 0 while it is unknown

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for number, line in lines:
            cells = self._cells(line)
            if any(cells) and not RULE.fullmatch(line):
                problem = line.problem if isinstance(line, DamagedLine) else None
                yield within_limit(Row(number, cells, str(line), problem))

    def _cells(self, line: str) -> list[str]:
        if "\\|" in line:
            cells = [cell.replace("\\|", "|") for cell in _UNESCAPED_PIPE.split(line)]
        else:
            cells = line.split("|")
        cells = [cell.strip() for cell in cells]
        # Without outer pipes, a leading one follows an empty first cell.
        if not cells[0] and (self.outer or len(cells) > self.width > 0):
            cells = cells[1:] if cells[-1] else cells[1:-1]
        return [_BREAK.sub("\n", cell) for cell in cells] if "<" in line else cells


@dataclass(frozen=True)
class Delimited:
    """CSV and its relatives."""

    delimiter: str
    padded: bool = False  # a space follows each delimiter, even before a quote
    width: int = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        return _QuotedReader(self, iter(lines)).rows()


class _QuotedReader:
    """Gives the csv module one line at a time, so that a stray quote costs only its own row."""

    def __init__(self, layout: Delimited, lines: Iterator[Line]) -> None:
        self._layout = layout
        self._lines = lines
        self._put_back: deque[Line] = deque()
        # The reader raises IndexError when it wants a second line: a quoted cell is open.
        self._slot: list[str] = []
        self._reader = csv.reader(
            iter(self._slot.pop, None),
            delimiter=layout.delimiter,
            skipinitialspace=layout.padded,
            strict=True,
        )
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_BYTES))

    def rows(self) -> Iterator[Row]:
        delimiter, longest = self._layout.delimiter, limits.CELL_CHARACTERS
        offer, reader, put_back = self._slot.append, self._reader, self._put_back
        while entry := put_back.popleft() if put_back else next(self._lines, None):
            number, line = entry
            if type(line) is not str or len(line) > longest:
                row = self._awkward_row(number, line)
            elif '"' not in line:
                row = _row((number, line.split(delimiter), line, None))
            else:
                offer(line)
                try:
                    row = _row((number, next(reader), line, None))
                except (IndexError, csv.Error):
                    row = self._awkward_row(number, line)
            if row.cells[0].strip() or "".join(row.cells).strip() or row.problem:
                yield row

    def _parse(self, text: str) -> list[str] | None:
        """The cells, or None if a quoted one is still open."""
        self._slot.append(text)
        try:
            return next(self._reader)
        except IndexError:
            return None

    def _awkward_row(self, number: int, line: str) -> Row:
        lines = [line]
        try:
            cells = self._parse(line)
        except csv.Error:
            cells = self._loosely_quoted(line)
        else:
            if cells is None:
                lines, cells = self._continued(line)
        problem = next((part.problem for part in lines if isinstance(part, DamagedLine)), None)
        if cells is None:
            cells, problem = line.split(self._layout.delimiter), problem or _STRAY_QUOTE
        return within_limit(Row(number, cells, str("\n".join(lines)), problem))

    def _loosely_quoted(self, line: str) -> list[str] | None:
        """Read a line where quotes are part of the text, as in `"匠" の技,東京`."""
        delimiter = re.escape(self._layout.delimiter)
        cell = rf'(?: *"((?:[^"]|"")*+)" *|([^{delimiter}]*)){delimiter}'
        found = re.findall(cell, line + self._layout.delimiter)
        if any(bare.startswith('"') and bare.count('"') % 2 for _, bare in found):
            return None
        return [bare or quoted.replace('""', '"') for quoted, bare in found]

    def _continued(self, first: str) -> tuple[list[str], list[str] | None]:
        """Follow an open quote over the next lines, and put them back if it proves a stray."""
        taken: list[Line] = []
        size = len(first)
        while len(taken) < limits.LINES_IN_A_ROW and size <= limits.LINE_BYTES:
            entry = self._put_back.popleft() if self._put_back else next(self._lines, None)
            if entry is None:
                break
            taken.append(entry)
            _, line = entry
            size += len(line)
            try:
                if '"' not in line or self._parse('"' + line) is None:
                    continue
            except csv.Error:
                break
            lines = [first, *(line for _, line in taken)]
            cells = self._parse("\n".join(lines))
            if cells is None or self._are_separate_rows(lines, cells):
                break
            return lines, cells
        self._put_back.extendleft(reversed(taken))
        return [first], None

    def _are_separate_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether two stray quotes only happen to pair up around rows of their own."""
        delimiter, width = self._layout.delimiter, self._layout.width
        whole = [line for line in lines[1:] if line.count(delimiter) == width - 1]
        if not whole or lines[0].count(delimiter) < width - 1:
            return False
        return (
            len(cells) != width
            or any(map(_CORPORATE_NUMBER.search, whole))
            # A comma or two on each line of a real cell is chance; four in step are not.
            or (len(whole) == len(lines) - 1 and width > 2 and len(whole) * (width - 1) >= 4)
        )
