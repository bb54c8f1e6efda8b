"""How well a written address agrees with a company's, for matching and for joining alike."""

import re
from enum import IntEnum

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.name_evidence import Evidence
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.streets import (
    spells_street,
    street_key,
    town_key,
    with_grid_in_full,
    without_section,
)
from jp_enterprise_query.messages import Message

_WARD = re.compile(r"^\D{1,4}区")

ANOTHER_PREFECTURE, _ANOTHER_CITY = Message("another prefecture"), Message("another city")


class PlaceLevel(IntEnum):
    """How near the addresses are."""

    NONE = 0
    PREFECTURE = 1
    OTHER_TOWN = 2  # the same city, but the row names another part of it
    CITY = 3
    OTHER_BLOCK = 4  # the same town, but the row gives other numbers
    TOWN = 5
    BLOCK = 6


def is_elsewhere(place: Evidence) -> bool:
    return place.words in (ANOTHER_PREFECTURE, _ANOTHER_CITY)


def street_of(company: Company) -> str:
    return parse_address(company.text("address"), company.text("prefecture")).rest


def by_address(ours: Address, company: Company) -> Evidence:
    city, rest = company.text("city"), with_grid_in_full(ours.rest)
    apart = Evidence(PlaceLevel.PREFECTURE, _ANOTHER_CITY if ours.city else Message("prefecture"))
    # People leave out the city or its ward, and wards get redrawn: 浜松市中区 is now 中央区.
    if ours.prefecture != company["prefecture"] or (
        ours.city and _without_ward(ours.city) != _without_ward(city)
    ):
        return apart
    if not rest and ours.city == city:
        return Evidence(PlaceLevel.CITY, Message("city"))
    if ours.city != city:
        rest = _WARD.sub("", rest)
    theirs = street_of(company)
    is_the_same = street_key(rest) == street_key(theirs) != town_key(rest) != ""  # as most are
    if is_the_same or spells_street(rest, theirs, in_kyoto=city.startswith("京都市")):
        return Evidence(PlaceLevel.BLOCK, Message("address"))
    if street_key(rest) == street_key(without_section(theirs)) != town_key(rest):
        theirs = rest
    elif street_key(without_section(rest)) == street_key(theirs) != town_key(theirs):
        rest = theirs
    town, their_town = town_key(rest), town_key(theirs)
    if town and _same_town(town, their_town):
        block = street_key(rest).removeprefix(town)
        their_block = street_key(theirs).removeprefix(their_town)
        if block and block == their_block:
            return Evidence(PlaceLevel.BLOCK, Message("address"))
        if ours.city and city.startswith(ours.city):
            shorter, longer = sorted((block, their_block), key=len)
            if not shorter or longer.startswith(f"{shorter}-"):
                return Evidence(PlaceLevel.TOWN, Message("town"))
            return Evidence(PlaceLevel.OTHER_BLOCK, Message("town, but another block"))
    if ours.city != city:
        is_in_a_ward = ours.city and city.startswith(ours.city)
        return apart._replace(words=Message("city")) if is_in_a_ward else apart
    if town and their_town:
        return Evidence(PlaceLevel.OTHER_TOWN, Message("city, but another town"))
    return Evidence(PlaceLevel.CITY, Message("city"))


def _without_ward(city: str) -> str:
    return city[: city.rfind("市") + 1] or city if city.endswith("区") else city


def _same_town(a: str, b: str) -> bool:
    """Kyoto puts a crossing before the town, or leaves it out: 烏丸通御池下る虎屋町."""
    shorter, longer = sorted((a, b), key=len)
    return a == b or (
        bool(shorter) and longer.endswith(shorter) and "通" in longer[: -len(shorter)]
    )
