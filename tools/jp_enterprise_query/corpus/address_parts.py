"""One address out of the columns over which many lists spread it."""

import re
from collections.abc import Iterable, Iterator
from functools import reduce

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.japanese.addresses import parse_address, without_preamble
from jp_enterprise_query.japanese.municipalities import place_key
from jp_enterprise_query.japanese.streets import street_key

# The parts after the city. They have columns of their own, but are no fields.
PARTS = TOWN, CHOME, STREET, HOUSE, THIRD_LINE = (
    "(town)",
    "(chome)",
    "(street)",
    "(house)",
    "(line_3)",
)

_NO_CITY = ("不明", "その他", "未設定", "未入力")
# What Excel makes of the lots 3-2-1 and 2-1. Which of them was typed cannot be told.
_DATE = re.compile(
    r"(?:(?:19|20)\d\d(?:/\d\d?/\d\d?|-[01]\d-[0-3]\d)|\d\d?/\d\d?/\d{4})(?: 0?0:00(?::00)?)?"
    r"|(?:\d+年)?\d\d?月(?:\d\d?日)?|(?:\d\d?-)?"
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:-\d+)?"
)
_ONLY_NUMBERS = re.compile(r"(?:\d|[-－−ー‐の号]|丁目|番地?)+")


def is_a_date(part: str) -> bool:
    return bool(_DATE.fullmatch(part))


def stray_parts(columns: Iterable[tuple[str, str | None]]) -> Iterator[int]:
    """The positions, among headers and their fields, of a 番 or 号 that follows no address."""
    before: set[str | None] = set()
    for n, (header, field) in enumerate(columns):
        follows = (STREET,) if field == HOUSE else ("address", "city", *PARTS)
        if (field == HOUSE or header == "番") and before.isdisjoint(follows):
            yield n
        else:
            before.add(field)


def join_address(values: dict[str, Value]) -> None:
    if values.keys().isdisjoint(("city", *PARTS)):  # as in most rows
        return
    town, chome, street, house, line = (str(values.pop(part, "")) for part in PARTS)
    if values.get("city") in _NO_CITY:
        del values["city"]
    prefecture, city = str(values.get("prefecture", "")), str(values.get("city", ""))
    address = str(values.get("address", ""))
    block = _block("" if (town or address).endswith("丁目") else chome, street, house)
    if address:
        address = _within(prefecture, city, address) if city else address
        values["address"] = reduce(continued, (town, block, line), address)
    elif rest := reduce(continued, (block.removeprefix(town), line), town):
        values["address"] = _within(prefecture, city, rest) if city else prefecture + rest


def continued(address: str, part: str) -> str:
    """The address with its next part, unless it has that already."""
    if not part or _repeats(part, address):
        return address
    # A space keeps 3-2-1 apart from 5F, B1 and 三井ビル.
    runs_on = part[0].isnumeric() or part[0].isupper() or part[0].islower()
    return address + " " * (runs_on and address[-1:].isdecimal()) + part


def _repeats(part: str, address: str) -> bool:
    if not _ONLY_NUMBERS.fullmatch(part):
        return part in address
    if address.endswith("丁目") and "丁目" not in part:  # 3丁目 and then lot 3
        return False
    numbers = re.escape(street_key(part))
    return bool(re.search(rf"(?<![\d-]){numbers}(?:-|$)", street_key(address))) or (
        not part.isdecimal() and bool(re.search(rf"(?<!\d){re.escape(part)}(?!\d)", address))
    )


def _block(chome: str, street: str, house: str) -> str:
    """3, 2 and 1 are 3丁目2-1."""
    chome = "" if chome == "0" else chome + "丁目" * chome.isnumeric()
    if house.strip("0") and street:
        street += "-" * (street[-1].isnumeric() and house[0].isnumeric()) + house
    return street if "丁目" in street else chome + street


def _within(prefecture: str, city: str, address: str) -> str:
    """The address with the city in front, unless it names a city itself."""
    city = city.removeprefix(prefecture)
    # Further on, a city's name may be a building's: 西小路4-6-1箕面市役所内.
    if city in re.split(r"\d", without_preamble(address)[0], maxsplit=1)[0]:
        return address
    start, bare = prefecture + city, address.removeprefix(prefecture)
    own, stated = parse_address(address, prefecture, is_stated=True), parse_address(start)
    if own.city and own.prefecture and own.prefecture in address:
        return address
    # 清水町 is a part of 沼津市 as well as a town of its own, and 関金町 was one before 倉吉市.
    name = bare.removesuffix(own.rest).strip()
    may_be_a_part = name.endswith(("町", "村")) or own.rest[:1].isdecimal()
    is_the_city = not may_be_a_part or place_key(stated.city or "").endswith(place_key(name))
    if own.city and own.city == stated.city and is_the_city:  # 府中町 under 安芸郡府中町
        return start + own.rest
    is_ward = parse_address(start + bare).city != stated.city  # 中央区 is one of 浜松市
    is_current = place_key(name)[-2:] in place_key(own.city or "")  # unlike 国分市 in 国分市場
    is_elsewhere = own.city and is_current and not is_ward and not may_be_a_part
    return address if is_elsewhere else start + bare
