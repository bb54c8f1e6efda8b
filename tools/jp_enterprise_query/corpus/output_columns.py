"""What we write beside a company's fields, and how to read it when the file comes back."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.messages import Message, labels

# The columns of a search that are no field of a company, with their Japanese headings.
DETAILS = {
    "location": "住所",
    "score": "スコア",
    "excerpt": "該当箇所",
    "shared": "共通する語",
    "count": "企業数",
    "in_list": "リスト内の数",
    "in_list_share": "リスト内の割合",
    "month": "月",
    "kind": "種類",
    "change": "変更",
    "date": "公表日",
    "effective": "変更日",
    "before": "変更前",
    "after": "変更後",
    "source": "出典",
    "sources": "各項目の出典",
    "extra": "その他",
    "watch": "ウォッチ",
    "estimate_basis": "推定の根拠",
}
# Those that `company match` adds to a list.
ADDED = {
    "match": "照合結果",
    "corporate_number": "法人番号",
    "registered_name": "登記上の商号",
    "registered_address": "登記上の所在地",
    "closed": "閉鎖日",
    "successor": "承継先法人番号",
    "reason": "根拠",
    "candidates": "候補",
}
# These follow the columns of --fields. A row's number goes with it when someone sorts the sheet.
ADDED_LAST = {"row": "行番号", "duplicate_of": "重複元の行番号"}
REMEMBERED = {"columns_used": "照合に使った列"}  # only where there is something to remember

TITLE_ROWS = 20  # that may come before a header

_FEWEST = 4  # with fewer of these headings, the columns are the user's own
# People move these to the front. Any other heading before `match` is their own.
_MOVABLE = ("corporate_number", "registered_name", "registered_address")


class Remembered(NamedTuple):
    """What the next match cannot tell from the headings. Each row has it, to outlive any sort."""

    named: Mapping[str, str]  # by field, the heading or position that a flag gave
    fields: Sequence[str] = ()  # the headings of --fields that stand after all other columns

    def cell(self) -> str | None:
        every = {**self.named, "fields": self.fields} if self.fields else dict(self.named)
        return json.dumps(every, ensure_ascii=False) if every else None


NOTHING_REMEMBERED = Remembered({})


def added_columns(header: Sequence[str]) -> dict[str, int]:
    """The position of each, or nothing if the list was never matched."""
    # On a clash our heading got a trailing _, so the longest spelling is ours.
    in_order = sorted(enumerate(map(str.strip, header)), key=lambda column: len(column[1]))
    places = {heading.rstrip("_"): n for n, heading in in_order}
    is_japanese = places.get(ADDED["match"], -1) > places.get("match", -1)
    every = ADDED | ADDED_LAST | REMEMBERED
    headings = {name: ja if is_japanese else name for name, ja in every.items()}
    found = {name: places[heading] for name, heading in headings.items() if heading in places}
    if len(found) < _FEWEST or not {"match", "corporate_number"} <= found.keys():
        return {}
    return {name: n for name, n in found.items() if n >= found["match"] or name in _MOVABLE}


def is_matched(table: Sequence[Sequence[str]]) -> bool:
    return any(map(added_columns, table[:TITLE_ROWS]))


def remembered_in(table: Sequence[Sequence[str]]) -> Remembered:
    for top, header in enumerate(table[:TITLE_ROWS], 1):
        n = added_columns(header).get("columns_used")
        for cell in (row[n] for row in table[top:] if row[n:]) if n else ():
            with suppress(ValueError, AttributeError, TypeError, RecursionError):
                named = json.loads(cell)
                fields = [*map(str, named.pop("fields", ()))]
                return Remembered({field: str(its) for field, its in named.items()}, fields)
    return NOTHING_REMEMBERED


def added_fields(header: Sequence[str], remembered: Remembered) -> dict[int, Field]:
    """By position, the columns that --fields gave a matched list."""
    added, fields = added_columns(header), fields_by_heading()
    among = range(added.get("candidates", len(header)) + 1, added.get("row", len(header)))
    found = {}
    for n, heading in enumerate(header):
        is_ours = (n in among or heading in remembered.fields) and n not in added.values()
        if is_ours and (field := fields.pop(heading.rstrip("_"), None)):
            found[n] = field
    return found


def fields_by_heading() -> dict[str, Field]:
    """By the headings that we give them, in English and in Japanese."""
    return {h: field for field in load_schema().values() for h in (field.name, field.heading())}


def estimate_headings(field: Field) -> tuple[str, str]:
    return f"{field.name}_estimate", f"{field.label}(推定)"


def worked_out(header: Iterable[str]) -> set[str]:
    """If this heads an export of ours: its columns that we worked out, and that no source said."""
    schema, written = load_schema(), set(map(str.strip, header))
    telling = {heading for field in schema.estimated for heading in estimate_headings(field)}
    telling.update(*((name, DETAILS[name]) for name in ("excerpt", "shared", "estimate_basis")))
    derived = {heading for field in schema.derived for heading in (field.name, field.label)}
    has_all_fields = {"dr_score", schema["dr_score"].label} & written and derived & written
    if not (has_all_fields or telling & written):
        return set()
    others = ((name, DETAILS[name]) for name in ("score", "extra", "sources"))
    return written & telling.union(derived, *others)


# With their Japanese headings.
REVIEW_HEADINGS = {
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
COMMAND, FOUND = Message("Command"), Message("Found")  # start the About sheet, then and now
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
    from jp_enterprise_query.japanese.amounts import is_blank  # 1 ms that a search can spare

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
    return table[0][0] in (*spellings(FOUND), *spellings(COMMAND)) and len(table[0]) == 2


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
        for name, japanese in REVIEW_HEADINGS.items()
        for n, heading in enumerate(header)
        if heading in (name, japanese)
    }
