"""One company a line: `法人番号：… | 企業名：… | 事業内容：…`."""

import re
from collections import Counter
from collections.abc import Sequence

from jp_enterprise_query.corpus.headers import Column, Headers
from jp_enterprise_query.ingest.columns import NUMBER, read_cells
from jp_enterprise_query.ingest.records import Record
from jp_enterprise_query.japanese.amounts import is_blank
from jp_enterprise_query.tables.rows import Row

# A label is short, is no sentence, and its colon is not that of https:// or 10:30.
_LABEL = re.compile(r"(\|\s{0,9}([^\W\d][^|:：。、「」]{0,29})(?:：|:(?!//)))")
_WIDE_LABEL = re.compile(_LABEL.pattern.replace(r"\|", "｜").replace("[^|", "[^｜"))
_FIRST_NUMBER = re.compile(r"(\w{1,30})[:：] ?([0-9]{13}) \| ?\w{1,30}[:：]")
_ALWAYS_LABELS = frozenset(["アクティビティ数", "カテゴリID"])  # of enterprises_all.md


class Labelled:
    def __init__(self, source: str, date: str, headers: Headers, sample: Sequence[Row]) -> None:
        self._source, self._date, self._headers = source, date, headers
        lines = [labels for row in sample if (labels := dict.fromkeys(labels_of(row)))]
        seen = Counter(label for labels in lines for label in labels)
        # `| 注：` in a description is text, unless this file uses 注 as a label.
        self.columns = {
            label: column
            for label, count in seen.items()
            if (column := headers.column(label)).field or count * 2 > len(lines)
        }

    def number_text(self, row: Row) -> str:
        line = row.cells[0]
        # The number nearly always comes first, and then the rest need not be looked at.
        first = _FIRST_NUMBER.match(line)
        if (
            first
            and (column := self.columns.get(first[1]))
            and column.field == NUMBER
            and not column.rank
        ):
            return first[2]
        numbers = (value.strip() for column, value in self.cells(line) if column.field == NUMBER)
        return min((text for text in numbers if text.strip("-")), key=is_blank, default="")

    def may_be_a_company(self, row: Row) -> bool:
        return has_fields(row)

    def read(self, row: Row) -> Record:
        return read_cells(self.cells(row.cells[0]), self._source, self._date, self._headers)

    def cells(self, line: str) -> list[tuple[Column, str]]:
        """A line's values, with the best label for each field first."""
        parts = _split(line)
        columns: dict[object, Column] = {}
        texts: list[list[str]] = []
        in_prose = has_loose_labels = False
        for written, label, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            column = (known := self.columns.get(label)) or self._headers.column(label)
            key = (column.field, column.rank) if column.field else label
            if key in columns or (
                in_prose and not (known or column.field or label in _ALWAYS_LABELS)
            ):
                texts[-1] += (written, text)
            else:
                in_prose = column.field == "description"
                has_loose_labels |= column.rank > 0
                columns[key] = column
                texts.append([text])
        cells = list(zip(columns.values(), map("".join, texts), strict=True))
        return sorted(cells, key=lambda cell: cell[0].rank) if has_loose_labels else cells


def labels_of(row: Row) -> list[str]:
    return _split(row.cells[0])[2::3]


def has_fields(row: Row) -> bool:
    """Whether a line is more than a title."""
    has_pipe = "|" in row.text or "｜" in row.text
    return has_pipe or bool(row.problem) or sum(map(str.isdecimal, row.text)) >= 13


def _split(line: str) -> list[str]:
    """For each label: as written with its pipe and colon, bare, and the text that follows."""
    line = line.strip().removeprefix("- ").removeprefix("* ").removeprefix("|").removesuffix(" |")
    if "｜" in line and "|" not in line:
        return _WIDE_LABEL.split("｜" + line.strip("｜"))
    return _LABEL.split("|" + line)
