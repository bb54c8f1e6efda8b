"""One address out of the columns over which many lists spread it."""

import re

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.japanese.address_labels import without_preamble
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.municipalities import place_key

# The parts after the city. They have columns of their own, but are no fields.
TOWN, STREET = "(town)", "(street)"

_NO_CITY = ("不明", "その他", "未設定", "未入力")


def join_address(values: dict[str, Value]) -> None:
    town, street = str(values.pop(TOWN, "")), str(values.pop(STREET, ""))
    if values.get("city") in _NO_CITY:
        del values["city"]
    prefecture, city = str(values.get("prefecture", "")), str(values.get("city", ""))
    if address := str(values.get("address", "")):
        address = _within(prefecture, city, address) if city else address
        for part in (town, street):
            if part not in address:
                address += part
        values["address"] = address
    elif rest := town + street.removeprefix(town):
        values["address"] = _within(prefecture, city, rest) if city else prefecture + rest


def _within(prefecture: str, city: str, address: str) -> str:
    """The address with the city in front, unless it names a city itself."""
    city = city.removeprefix(prefecture)
    # Further on, a city's name may be a building's: 西小路4-6-1箕面市役所内.
    if city in re.split(r"\d", without_preamble(address)[0], maxsplit=1)[0]:
        return address
    start, bare = prefecture + city, address.removeprefix(prefecture)
    own, stated = parse_address(address, prefecture), parse_address(start)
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
