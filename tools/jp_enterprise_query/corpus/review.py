"""What a person settled in a matched list: on its review sheet, or by typing in our columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.amounts import is_blank
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.messages import Message, labels

# With their Japanese headings.
HEADINGS = {
    "row": "行番号",
    "choice": "選択",
    "your_name": "リストの名称",
    "your_address": "リストの住所",
    "candidate": "候補の商号",
    "candidate_address": "候補の所在地",
    "closed": "閉鎖日",
    "corporate_number": "法人番号",
    "reason": "根拠",
}
COMMAND, FOUND = Message("Command"), Message("Found")  # labels on the About sheet
MARK = "○"
STATUS_LABELS = labels("matched", "ambiguous", "none")
CHOSEN, RULED_OUT = Message("chosen by hand"), Message("ruled out by hand")

KEPT = Message("number kept from the file")  # typed over ours, or else the company has moved since
# Users' files hold these, so they are read whatever becomes of the translation.
_AS_STORED: dict[str, str] = {
    COMMAND: "コマンド",
    FOUND: "該当件数",
    CHOSEN: "手動で選択",
    RULED_OUT: "手動で該当なしと確定",
    KEPT: "ファイルに記載の法人番号を採用",
    "matched": "一致",
    "ambiguous": "要確認",
    "none": "該当なし",
}
_YES = (MARK, "◯", "〇", "◎", "●", "✓", "✔", "☑", "レ", "o", "1", "y", "yes", "ok", "true", "はい")
_NO = ("", "×", "✕", "✖", "☐", "-", "0", "n", "no", "ng", "false", "いいえ")  # x may be either
_IS_CHOSEN = {fold_text(mark): mark in _YES for mark in (*_YES, *_NO)}
_NEEDED = ("row", "choice", "corporate_number")


class EarlierRow(NamedTuple):
    """A row's cells in our columns, and its choice on the review sheet."""

    match: str = ""
    corporate_number: str = ""
    registered_name: str = ""
    registered_address: str = ""
    reason: str = ""
    candidates: str = ""
    row: str = ""
    choice: str | None = None

    @property
    def by_hand(self) -> str | None:
        """The number that a person settled on. It is blank if they ruled every company out."""
        if self.choice is not None:
            return self.choice
        was_open = status_in(self.match) in ("ambiguous", "none", "")
        was_edited = was_open == bool(self.corporate_number)
        was_settled = self.reason.startswith((*spellings(CHOSEN), *spellings(RULED_OUT)))
        return self.corporate_number if was_edited or was_settled else None


def status_in(cell: str) -> str:
    """The status in a cell of the `match` column, which may be in Japanese."""
    statuses = (status for status, label in STATUS_LABELS.items() if cell in spellings(label))
    return next(statuses, cell.lower())


def spellings(words: str) -> tuple[str, str]:
    return words, _AS_STORED[words]


def earlier_row(
    row: Sequence[str], added: Mapping[str, int], choices: Mapping[str, str]
) -> EarlierRow:
    cells = {name: row[n].strip() for name, n in added.items() if name in EarlierRow._fields}
    filled = {name: text for name, text in cells.items() if not is_blank(text)}
    found = EarlierRow(**filled, choice=None)
    choice, typed = choices.get(found.row), found.by_hand
    if choice is not None and typed and number_in(typed) != number_in(choice):
        raise BadRequest(
            "Row {row} has a number typed in, and another choice on the review sheet. Clear one of "
            "them.",
            row=found.row,
        )
    return found._replace(choice=choice)


def is_about_sheet(table: Sequence[Sequence[str]]) -> bool:
    """Whether it is the sheet on which a workbook of ours says how it was made."""
    return table[0][0] in spellings(COMMAND) and len(table[0]) == 2


def is_review_sheet(table: Sequence[Sequence[str]]) -> bool:
    return {*_NEEDED, "candidate"} <= _columns(table[0]).keys()


def read_choices(tables: Iterable[Sequence[Sequence[str]]]) -> dict[str, str]:
    """By row number, the corporate number that was marked. It is blank for "none of these"."""
    choices: dict[str, str] = {}
    for row, number in (marked for table in tables for marked in _marked(table)):
        if choices.setdefault(row, number) != number:
            raise BadRequest(
                "Row {row} has two choices on the review sheet. Keep one {mark}.",
                row=row,
                mark=MARK,
            )
    return choices


def _marked(table: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    columns = _columns(table[0])
    for cells in table[1:]:
        row, mark, number = (cells[columns[name]].strip() for name in _NEEDED)
        if (is_chosen := _IS_CHOSEN.get(fold_text(mark))) is None:
            raise BadRequest(
                "Row {row} is marked {written!r} on the review sheet. Write {mark} to choose a "
                "line, and leave the others blank.",
                row=row,
                written=mark[:20],
                mark=MARK,
            )
        if is_chosen:
            yield row, number


def _columns(header: Sequence[str]) -> dict[str, int]:
    return {
        name: n
        for name, japanese in HEADINGS.items()
        for n, heading in enumerate(header)
        if heading in (name, japanese)
    }
