"""The columns that we write beside a company's fields, and how to know them when a file returns."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.schema import load_schema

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
