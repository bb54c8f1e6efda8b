"""One company a line: `法人番号：… | 企業名：… | 事業内容：…`."""

import re
from collections import Counter
from dataclasses import dataclass

from jp_enterprise_query.corpus.headers import Column, Headers
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.cells import read_cells
from jp_enterprise_query.ingest.records import Record

# A label is short, is no sentence, and its colon is not that of https:// or 10:30.
_LABEL = re.compile(r"(\|\s{0,9}([^\W\d][^|:：。、「」]{0,29})(?:：|:(?!//)))")
_WIDE_LABEL = re.compile(_LABEL.pattern.replace(r"\|", "｜").replace("[^|", "[^｜"))
_ALWAYS_LABELS = frozenset(["アクティビティ数", "カテゴリID"])  # of enterprises_all.md


@dataclass(frozen=True)
class Labelled:
    source: str
    headers: Headers
    own_labels: frozenset[str]  # the file's labels that name no field

    @classmethod
    def learnt_from(cls, sample: list[Row], source: str, headers: Headers) -> "Labelled":
        """`| 注：` in a description is text, unless this file uses 注 as a label."""
        lines = [labels for row in sample if (labels := set(labels_of(row)))]
        seen = Counter(label for labels in lines for label in labels)
        usual = frozenset(label for label, count in seen.items() if count * 2 > len(lines))
        return cls(source, headers, usual | _ALWAYS_LABELS)

    def number_text(self, row: Row) -> str:
        line = row.cells[0]
        # The number nearly always comes first, and then the rest need not be looked at.
        for text in (line[: max(0, line.find("|", 12))], line):
            for column, value in self._cells(text):
                if column.field == "corporate_number":
                    return value.strip()
        return ""

    def read(self, row: Row, today: str) -> Record:
        return read_cells(self._cells(row.cells[0]), self.source, today)

    def _cells(self, line: str) -> list[tuple[Column, str]]:
        parts = _split(line)
        columns: dict[str, Column] = {}
        texts: list[list[str]] = []
        key = ""
        for written, label, text in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            column = self.headers.column(label)
            in_prose = key == "description" and not column.field and label not in self.own_labels
            if in_prose or (column.field or label) in columns:
                texts[-1] += (written, text)
            else:
                key = column.field or label
                columns[key] = column
                texts.append([text])
        return list(zip(columns.values(), map("".join, texts), strict=True))


def labels_of(row: Row) -> list[str]:
    return _split(row.cells[0])[2::3]


def _split(line: str) -> list[str]:
    """For each label: as written with its pipe and colon, bare, and the text that follows."""
    line = line.strip().removeprefix("- ").removeprefix("* ").removeprefix("|").removesuffix(" |")
    if "｜" in line and "|" not in line:
        return _WIDE_LABEL.split("｜" + line.strip("｜"))
    return _LABEL.split("|" + line)
