"""Which field a header or label stands for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.amounts import read_unit
from jp_enterprise_query.japanese.folding import fold_text

STREET = "(street)"  # the part of an address after the city, in a column of its own
_STREET_HEADERS = ("番地以下", "町名番地", "丁目番地等", "番地", "street")
_FOREIGN_MONEY = re.compile("ドル|usd|\\$|ユーロ|eur|元|ウォン")


@dataclass(frozen=True, slots=True)
class Column:
    header: str
    field: str | None  # None for a column that is kept as an extra
    yen_unit: int = 1


class Headers(NamedTuple):  # a tuple, since it is hashed for every cell of a labelled file
    """The schema's aliases, and what the user adds with --map and --capital-unit."""

    mapped: tuple[tuple[str, str], ...] = ()
    yen_unit: int = 1

    @classmethod
    def from_flags(cls, mappings: Iterable[str], capital_unit: str | None) -> "Headers":
        mapped = []
        for mapping in mappings:
            header, _, name = mapping.replace("＝", "=").rpartition("=")
            if not header or not (field := _aliases().get(_key(name))):
                raise BadRequest(
                    f"--map takes HEADER=FIELD, not {mapping!r}. "
                    f"The fields are {', '.join(load_schema())}."
                )
            mapped.append((header, field))
        if not (unit := read_unit(capital_unit) if capital_unit else 1):
            raise BadRequest(
                f"--capital-unit takes 円, 千円, 万円 or 百万円, not {capital_unit!r}."
            )
        return cls(tuple(mapped), unit)

    def column(self, header: str) -> Column:
        return _column(self, header)

    def is_label(self, header: str) -> bool:
        return len(header) < 100 and self.column(header).field is not None

    def is_mapped(self, header: str) -> bool:
        return any(_key(header) == _key(named) for named, _ in self.mapped)

    def unmatched(self, written: Iterable[str]) -> list[str]:
        """The headers that --map names and these are not."""
        keys = {_key(header[:200]) for header in written} if self.mapped else set()
        return [named for named, _ in self.mapped if _key(named) not in keys]


@lru_cache(maxsize=4096)
def _column(headers: Headers, header: str) -> Column:
    header = header.strip()
    mapped = {_key(named): field for named, field in headers.mapped}
    noted = re.fullmatch(r"(.*?)[(\[【](.*)[)\]】]\W*", fold_text(header[:200]), re.DOTALL)
    stem, note = noted.groups() if noted else (header, "")
    field = mapped.get(_key(header)) or _aliases().get(_key(header))
    unit = read_unit(re.sub(r"単位\W*", "", note)) if note else None
    if not field and note:
        # 資本金(万円) and 従業員数(人) are those fields; 従業員数(男性) is something else.
        field = _aliases().get(_key(stem))
        is_harmless = re.fullmatch(r"(単位\W*)?(人|名)|必須|任意|13桁|西暦|本社|本店", note)
        if not (is_harmless or (unit and field == "capital_yen")) or _FOREIGN_MONEY.search(note):
            field = None
    if field == "capital_yen" and _key(header) == "capitalyen":
        unit = 1
    return Column(header, field, unit or headers.yen_unit)


def _key(header: str) -> str:
    return "".join(c for c in fold_text(header) if c.isalnum() or c == "〒")


@cache
def _aliases() -> dict[str, str]:
    aliases = dict.fromkeys(_STREET_HEADERS, STREET)
    for field in load_schema().values():
        aliases |= {_key(name): field.name for name in (field.name, field.label, *field.aliases)}
    return aliases


def join_address(values: dict[str, Value]) -> None:
    """Many lists give the prefecture, the city and the street a column each."""
    street = values.pop(STREET, "")
    if not (street or "prefecture" in values or "city" in values):
        return
    prefecture, city = str(values.get("prefecture", "")), str(values.get("city", ""))
    address = str(values.get("address", ""))
    if not address:
        address = prefecture + city.removeprefix(prefecture) + str(street)
    else:
        if city and city not in address:
            address = prefecture + city + address.removeprefix(prefecture)
        if str(street) not in address:
            address += str(street)
    if street or "address" in values:
        values["address"] = address
