"""Judges from its first lines how a text is laid out."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from jp_enterprise_query.files.splitting import RULE, Delimited, Line, Pipes

IsLabel = Callable[[str], bool]

_LABEL = re.compile(r"\s*(?:[-*+・•●|｜]|\d+[.)])?\s*([^:：|｜,\t]{1,40})[:：]")
_LABELLED_FIELD = re.compile(r"[|｜][^:：|｜]{1,40}[:：]")
_DATA = re.compile(r"\d{9}")  # rules out most rows as headers at once
_LONGEST_LABEL = 40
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
