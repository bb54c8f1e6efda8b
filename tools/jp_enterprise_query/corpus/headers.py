"""Which field a header or label stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from jp_enterprise_query.corpus.address_parts import CHOME, HOUSE, PARTS, STREET, THIRD_LINE, TOWN
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.amounts import SCOPE_WORDS, is_foreign_money, read_unit, scope_of
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.units import UNIT, UNSTATED, unit_in
from jp_enterprise_query.messages import Message, joined

CAPITAL = "capital_yen"
SCOPES = {"employees": "employees_scope", "revenue_yen": "revenue_scope"}  # whose figure each is

_PARTS = {
    TOWN: ("町域", "町域名", "町名", "町字", "大字", "町丁目", "町名丁目", "town"),
    CHOME: ("丁目",),
    STREET: (
        "番地以下",
        "町名番地",
        "丁目番地等",
        "丁目番地",
        "番地",
        "番",
        "地番",
        "番地号",
        "住所2",
        "所在地2",
        "street",
    ),
    HOUSE: ("号", "枝番"),
    THIRD_LINE: ("住所3", "所在地3"),
}
_ADDRESS_FIELDS = ("address", "postal_code", "prefecture", "city", *PARTS)
# Where a header's note starts: 資本金(万円), 資本金_千円, 資本金千円, 従業員数※必須, 従業員数/単体.
_NOTE = re.compile(rf"[(\[【<※*/_:\n]|漢字| ?(?:in |単位)?{UNIT}")
# Notes that leave a header its meaning, unlike those of 従業員数(男性) and 住所(工場).
_HARMLESS_NOTE = re.compile(
    rf"(?:{UNIT}|[人名]|単位|必須|任意|13桁|西暦|和暦|本社|本店|単体|単独|漢字|合?計|全体"
    r"|(?:[0-9]|令和|平成)[0-9年月日末期./-]*(?:現在|時点)|of|in|[\W_])*"
)
_BILLING = re.compile(r"^billing|[(\[]?請求先[)\]]?")  # the only address that a CRM may have
_BILLING_RANK = 50
_GROUP_RANK = 40  # a company's own figure comes before its group's


@dataclass(frozen=True, slots=True)
class Column:
    header: str
    field: str | None  # None for a column that is kept as an extra
    yen_unit: int = UNSTATED
    rank: int = 0  # of several columns for one field, the lowest is read
    is_unit_in_doubt: bool = False  # then only a cell with a unit of its own is read
    title_unit: str = ""  # of an own column: the 千円 that a title gives to its bare figures


class Headers(NamedTuple):  # a tuple, since it is hashed for every cell of a labelled file
    """The schema's aliases, and what the user adds with --map and --capital-unit."""

    mapped: tuple[tuple[str, str], ...] = ()
    capital_unit: int = UNSTATED

    @classmethod
    def from_flags(cls, mappings: Iterable[str], capital_unit: str | None) -> "Headers":
        mapped = []
        for mapping in mappings:
            header, _, name = mapping.replace("＝", "=").rpartition("=")
            if not header or _key(name) not in _aliases():
                raise BadRequest(
                    "<map> takes HEADER=FIELD, not {mapping!r}. The fields are {fields}, "
                    "description.",
                    mapping=mapping,
                    fields=joined(load_schema().front_matter),
                )
            mapped.append((header, _aliases()[_key(name)][0]))
        if (unit := read_unit(capital_unit) if capital_unit else UNSTATED) is None:
            raise BadRequest(
                "<capital_unit> takes 円, 千円, 万円 or 百万円, not {unit!r}.", unit=capital_unit
            )
        return cls(tuple(mapped), unit)

    def column(self, header: str) -> Column:
        return _column(self, header)

    def is_label(self, header: str) -> bool:
        return len(header) < 100 and self.column(header).field is not None

    def have(self, field: str, cells: Iterable[str]) -> bool:
        """Whether one of these cells is a header of the field. Most rows are ruled out at once."""
        starts = [cell[:200] for cell in cells]
        letters = _key("|".join(starts))
        may_have = any(name in letters for name in _names_of(self, field))
        return may_have and any(self.column(start).field == field for start in starts)

    def is_mapped(self, header: str) -> bool:
        return any(_key(header) == _key(named) for named, _ in self.mapped)

    def unmatched(self, written: Iterable[str]) -> list[str]:
        """The headers that --map names but that are not among `written`."""
        keys = {_key(header[:200]) for header in written} if self.mapped else set()
        return [named for named, _ in self.mapped if _key(named) not in keys]


@lru_cache(maxsize=4096)
def _column(headers: Headers, header: str) -> Column:
    header = header.strip()
    folded = fold_text(header[:200])
    found = _named(headers).get(_key(header)) or _by_parts(folded.removeprefix("漢字"))
    field, rank = found or _with_scope(folded) or (None, 0)
    if not field and (plainer := _BILLING.sub("", folded)) != folded:
        part, _ = _aliases().get(_key(plainer), (None, 0))
        field, rank = (part, _BILLING_RANK) if part in _ADDRESS_FIELDS else (None, 0)
    unit = unit_in(folded) or (headers.capital_unit if field == CAPITAL else UNSTATED)
    return Column(header, field, unit, rank)


@cache
def _named(headers: Headers) -> dict[str, tuple[str, int]]:
    return _aliases() | {_key(name): (field, 0) for name, field in headers.mapped}


@cache
def _names_of(headers: Headers, field: str) -> list[str]:
    return [name for name, (its_field, _) in _named(headers).items() if its_field == field]


def _by_parts(folded: str) -> tuple[str, int] | None:
    """The field of a header that is a field's name and a note."""
    if found := _aliases().get(_key(folded)):
        return found
    for start in _NOTE.finditer(folded):
        found, note = _aliases().get(_key(folded[: start.start()])), folded[start.start() :]
        part = _aliases().get(_key(note))
        if found and found[0] == "address" and part and part[0] in _ADDRESS_FIELDS:
            return part
        if found and _HARMLESS_NOTE.fullmatch(note) and not is_foreign_money(note):
            return found if is_amount(found[0]) or not unit_in(note) else None
    return None


def _with_scope(folded: str) -> tuple[str, int] | None:
    """The field of 連結売上高 or 従業員数(単体)."""
    plain, scopes = re.subn(SCOPE_WORDS, "", folded)
    if scopes == 1 and (found := _by_parts(plain.lstrip("()[]【】 "))) and found[0] in SCOPES:
        return found[0], _GROUP_RANK if scope_of(folded) == "連結" else found[1]
    return None


def is_amount(field: str | None) -> bool:
    return field in load_schema() and load_schema()[str(field)].is_amount


def advice_on_units(field: str | None) -> str:
    """How to say what the bare figures of an amount count."""
    if field == CAPITAL:
        return Message("Give <capital_unit>, such as 千円, 万円 or 円.")
    return Message(
        "Put the unit in its header, as in {label}(千円) or (円).",
        label=load_schema()[str(field)].label,
    )


def nearly_named(header: str) -> str | None:
    """The field whose name this header holds, or misses by a letter."""
    from difflib import get_close_matches

    key = _key(header[:200])
    names = [name for name in _aliases() if len(name) > (4 if name.isascii() else 1)]
    held = [name for name in names if name in key]
    close = held or get_close_matches(key, names, 1, 0.8 if len(key) > 3 else 0.65)
    return _aliases()[max(close, key=len)][0] if close else None


def _key(header: str) -> str:
    return re.sub(r"[^\w〒]|_", "", fold_text(header))


@cache
def _aliases() -> dict[str, tuple[str, int]]:
    """Each header's field and rank."""
    aliases = {name: (part, 0) for part, names in _PARTS.items() for name in names}
    for field in (field for field in load_schema().values() if not field.is_derived):
        names = (field.name, field.label, *field.aliases)
        aliases |= {_key(name): (field.name, 0) for name in names}
        aliases |= {_key(name): (field.name, rank) for rank, name in enumerate(field.loose, 1)}
    return aliases
