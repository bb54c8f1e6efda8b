"""The sheet on which a person settles open rows: its lines, and the choices made on it."""

from collections.abc import Iterable, Iterator, Sequence

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.wording import Message, spellings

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

_YES = (MARK, "◯", "〇", "◎", "●", "✓", "✔", "☑", "レ", "o", "1", "y", "yes", "ok", "true", "はい")
_NO = ("", "×", "✕", "✖", "☐", "-", "0", "n", "no", "ng", "false", "いいえ")  # x may be either
_IS_CHOSEN = {fold_text(mark): mark in _YES for mark in (*_YES, *_NO)}
_NEEDED = ("row", "choice", "corporate_number")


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
