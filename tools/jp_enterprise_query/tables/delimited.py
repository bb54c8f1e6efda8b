"""Lines of text to rows: CSV and its relatives, Markdown tables, and labelled lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.lines import DamagedLine, UnendedLine
from jp_enterprise_query.tables.rows import Row, within_limit

Line = tuple[int, str]

RULE = re.compile(r"(?=.*(?:--|:-|-:))[\s|:+-]+")  # Markdown's |---|:-:|

_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_CORPORATE_NUMBER = re.compile(r"(?<!\d)\d{13}(?!\d)")
_STRAY_QUOTE: str = Message('a quote (") opens a cell and does not close it')

_CUT_OFF: str = Message("the file ends before this row does, so it may have been cut off")

_row = partial(tuple.__new__, Row)  # half the cost of Row(...)


IsLabel = Callable[[str], bool]

_LABEL = re.compile(r"\s*(?:[-*+・•●|｜]|\d+[.)])?\s*([^:：|｜,\t]{1,40})[:：]")
_LABELLED_FIELD = re.compile(r"[|｜][^:：|｜]{1,40}[:：]")
_DATA = re.compile(r"\d{9}")  # rules out most rows as headers at once
_LONGEST_LABEL = 40


def labelled_rows(lines: Iterable[Line]) -> Iterator[Row]:
    for number, line in lines:
        if isinstance(line, DamagedLine):
            yield within_limit(Row(number, [str(line)], str(line), line.problem))
        elif len(line) > limits.CELL_CHARACTERS:
            yield within_limit(Row(number, [line], line, None))
        elif line and not line.isspace():
            line = str(line)
            yield _row((number, [line], line, None))


def _problem(line: str, cells: list[str], header_width: int) -> str | None:
    if isinstance(line, UnendedLine) and len(cells) < header_width and any(cells):
        return _CUT_OFF
    return line.problem if isinstance(line, DamagedLine) else None


@dataclass(frozen=True)
class Pipes:
    """A Markdown table, or bare cells between pipes."""

    outer: bool
    width: int = 0  # the usual number of cells; 0 while it is unknown
    header_width: int = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for number, line in lines:
            cells = self._cells(line)
            if any(cells) and not RULE.fullmatch(line):
                problem = _problem(line, cells, self.header_width)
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
    header_width: int = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_CHARACTERS))
        feed, longest = _Feed(lines), limits.CELL_CHARACTERS
        reader = csv.reader(
            feed, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
        )
        while True:
            taken = feed.taken = []
            try:
                cells = next(reader, None)
            except csv.Error:
                cells = None
            if not taken:
                return
            number, text = taken[0]
            if cells == [] and type(text) is str:
                continue
            if cells and len(taken) == 1 and type(text) is str and len(text) <= longest:
                row = _row((number, cells, text, None))
            else:
                row = self._unusual_row(cells, feed)
            if row.cells[0].strip() or "".join(row.cells).strip() or row.problem:
                yield row

    def _unusual_row(self, cells: list[str] | None, feed: "_Feed") -> Row:
        """A row that is long, blank, damaged or unended, has line breaks, or that `csv` refused."""
        lines = [line for _, line in feed.taken]
        problem = None
        if cells is None or self._are_separate_rows(lines, cells):
            feed.put_back(feed.taken[1:])  # so that a stray quote costs only its own row
            del lines[1:]
            if not (cells := self._with_quotes_as_text(lines[0])):
                cells, problem = lines[0].split(self.delimiter), _STRAY_QUOTE
        problems = (_problem(line, cells, self.header_width) for line in lines)
        problem = next(filter(None, problems), problem)
        return within_limit(Row(feed.taken[0][0], cells or [""], str("\n".join(lines)), problem))

    def _with_quotes_as_text(self, line: str) -> list[str] | None:
        """Read a line such as `"匠" の技,東京`. None if a quoted cell is never closed."""
        delimiter = re.escape(self.delimiter)
        cell = rf'(?: *"((?>(?:[^"]|"")*))" *|([^{delimiter}]*)){delimiter}'
        found = re.findall(cell, line + self.delimiter)
        if any(bare.startswith('"') and bare.count('"') % 2 for _, bare in found):
            return None
        return [bare or quoted.replace('""', '"') for quoted, bare in found]

    def _are_separate_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether two stray quotes only happen to pair up around rows of their own."""
        delimiter, width = self.delimiter, self.width
        whole = [line for line in lines[1:] if line.count(delimiter) == width - 1]
        if not whole or lines[0].count(delimiter) < width - 1:
            return False
        return (
            len(cells) != width
            or any(map(_CORPORATE_NUMBER.search, whole))
            # A comma or two on each line of a real cell is chance; four in step are not.
            or (len(whole) == len(lines) - 1 and width > 2 and len(whole) * (width - 1) >= 4)
        )


class _Feed:
    """Lines for `csv`, which says neither how a row was written nor where a broken one ends."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.taken: list[Line] = []  # by the row that is being read
        self._lines = iter(lines)
        self._returned: list[Line] = []
        self._size = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self._size = self._size + len(self.taken[-1][1]) if self.taken else 0
        if len(self.taken) > limits.LINES_IN_A_ROW or self._size > limits.LINE_CHARACTERS:
            raise StopIteration
        self.taken.append(self._returned.pop() if self._returned else next(self._lines))
        return self.taken[-1][1] + "\n"

    def put_back(self, lines: list[Line]) -> None:
        self._returned += reversed(lines)


_ONE_COLUMN = Delimited("\x1f", width=1)  # a separator that no text contains


class _Fit(NamedTuple):
    """How well a layout explains the sample. The greater fit is the better."""

    labels: int  # known headings in one row
    regularity: int
    width: int
    rows: int  # of that width


def is_labelled(sample: Sequence[Line], is_label: IsLabel) -> bool:
    """Whether lines read `法人番号：… | 企業名：…`. A title such as `業種：SaaS` is not enough."""
    filled = [entry for entry in sample if entry[1].strip()]
    labelled = [
        (number, line)
        for number, line in filled
        if (found := _LABEL.match(line)) and is_label(found[1].strip())
    ]
    if not labelled:
        return False
    if not any(_LABELLED_FIELD.search(line) for _, line in labelled):
        return len(labelled) * 2 > len(filled)
    others = [
        (number, line)
        for number, line in filled
        if number > labelled[0][0] and not _LABELLED_FIELD.search(line)
    ]
    table_rows = max(_fit(layout, others, is_label).rows for layout in _candidates(others))
    return table_rows <= len(labelled)


def cell_layout(
    sample: Sequence[Line], is_label: IsLabel, delimiter: str | None = None
) -> Delimited | Pipes:
    """The layout that gives the most regular table, or that of a declared delimiter."""
    candidates = [Delimited(delimiter)] if delimiter else _candidates(sample)
    fits = [(layout, _fit(layout, sample, is_label)) for layout in candidates]
    layout, fit = max(fits, key=lambda pair: (pair[1].labels, pair[1].regularity))
    if not delimiter and not fit.labels:
        headed = any(_is_heading(line, is_label) for _, line in sample)
        if headed or not fit.regularity:
            return _ONE_COLUMN
    headers = (
        row.cells
        for row in reversed(list(layout.rows(sample)))
        if not _DATA.search(row.text) and sum(_is_heading(c, is_label) for c in row.cells) > 1
    )
    return replace(layout, width=fit.width, header_width=len(next(headers, ())) or fit.width)


def _candidates(sample: Sequence[Line]) -> list[Delimited | Pipes]:
    """Ties go to the first: a tab in every row is no accident, but a comma may be."""
    piped = [line.strip() for _, line in sample if "|" in line]
    outer = sum(line.startswith("|") for line in piped) * 2 > len(piped)
    pipes: Delimited | Pipes = Pipes(outer and piped[0].startswith("|"))
    if any(map(RULE.fullmatch, piped)):
        pipes = Pipes(next(filter(RULE.fullmatch, piped)).startswith("|"))
    elif not outer and any('|"' in line or '"|' in line for line in piped):
        pipes = Delimited("|")

    def delimited(delimiter: str) -> Delimited:
        padded = sum(line.count(f'{delimiter} "') for _, line in sample)
        tight = sum(line.count(f'{delimiter}"') for _, line in sample)
        return Delimited(delimiter, padded=padded > tight)

    return [delimited("\t"), pipes, delimited(";"), delimited(",")]


def _fit(layout: Delimited | Pipes, sample: Sequence[Line], is_label: IsLabel) -> _Fit:
    rows = list(layout.rows(sample))
    boxed = isinstance(layout, Pipes) and layout.outer
    split = [row for row in rows if len(row.cells) > 1 or (boxed and "|" in row.text)]
    if not split:
        return _Fit(0, 0, 1, 0)
    widths = Counter(len(row.cells) for row in split)
    width = max(widths, key=lambda width: (widths[width], width))
    usual = [row for row in split if len(row.cells) == width]
    labels = max(sum(_is_heading(cell, is_label) for cell in row.cells) for row in usual[:5])
    # Titles do not count against a layout. A name such as "Aoba Co., Ltd." does not make one.
    below_titles = sum(row.line >= usual[0].line for row in rows)
    is_table = len(split) * 2 > below_titles and (len(split) > 1 or len(rows) == 1 or width > 2)
    return _Fit(labels, len(split) + len(usual) if is_table else 0, width, len(usual))


def _is_heading(cell: str, is_label: IsLabel) -> bool:
    return 0 < len(cell) <= _LONGEST_LABEL and is_label(cell.strip())
