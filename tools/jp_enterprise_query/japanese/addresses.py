"""Split an address into prefecture, city and the rest."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from jp_enterprise_query.japanese.municipalities import (
    PREFECTURES,
    Area,
    all_areas,
    place_key,
    read_prefecture,
)
from jp_enterprise_query.japanese.streets import street_key, town_key

_PREFECTURE_BY_HEAD = {name[:3]: name for name in PREFECTURES}
_POSTAL_CODE = re.compile(r"(\d{3})\s?(?:[^\w\s]|[ーｰ])?\s?(\d{4})(?!\d)")
_GAP = " \u3000\t\r\n,、，〒"
_HEAD = 24  # characters enough for 山梨県西八代郡市川三郷町, spaced out


class Address(NamedTuple):
    prefecture: str | None
    city: str | None  # as the tax agency writes it: 横浜市西区, 安芸郡府中町
    rest: str  # as written
    postal_code: str | None  # seven digits


def parse_address(written: str, prefecture_hint: str | None = None) -> Address:
    """Read an address by longest match. What it does not settle is None, never a guess.

    The hint chooses between namesakes, and stands in when the address names no place at all.
    """
    prefecture = _PREFECTURE_BY_HEAD.get(written[:3])
    text = written.removeprefix(prefecture) if prefecture else written
    for city, its_prefecture, has_namesake in _official_names().get(text[:2], ()):
        if text.startswith(city) and (
            its_prefecture == prefecture if prefecture else not has_namesake
        ):
            return Address(its_prefecture, city, text[len(city) :].strip(_GAP), None)
    return _parse_untidy(written, read_prefecture(prefecture_hint) if prefecture_hint else None)


def address_key(written: str, prefecture_hint: str | None = None) -> tuple[str | None, str]:
    """The same for two spellings of one site, whatever the building or floor."""
    address = parse_address(written, prefecture_hint)
    return address.city, street_key(address.rest)


def _parse_untidy(written: str, hint: str | None) -> Address:
    text, postal_code = _without_preamble(written)
    prefecture, after = _split_prefecture(text, _prefecture_keys(bare=False))
    areas, rest = _longest_match(after, prefecture)
    if not areas and not prefecture:
        # 東京渋谷区. This comes second because 大阪狭山市 starts the same way.
        maybe, remainder = _split_prefecture(text, _prefecture_keys(bare=True))
        if maybe and (match := _longest_match(remainder, maybe))[0]:
            prefecture, after, (areas, rest) = maybe, remainder, match
    if not prefecture and _could_be_a_neighbourhood(text, rest):
        areas = [area for area in areas if area.prefecture == hint]
    if not areas:
        return Address(prefecture or hint, None, after, postal_code)

    areas = _narrowed(areas, rest, postal_code, hint)
    if len(areas) == 1:
        return Address(areas[0].prefecture, areas[0].city, rest, postal_code)
    shared = {area.prefecture for area in areas}
    return Address(shared.pop() if len(shared) == 1 else hint, None, after, postal_code)


def _could_be_a_neighbourhood(text: str, rest: str) -> bool:
    """栄町2-1 is in one of hundreds of cities, and hardly ever in 印旛郡栄町."""
    name = text.removesuffix(rest).rstrip(_GAP)
    return name.endswith("町") and "郡" not in name and bool(rest) and not town_key(rest)


def _without_preamble(written: str) -> tuple[str, str | None]:
    """The text past its country and postal code, and that code."""
    text = written.strip(_GAP)
    for country in ("日本国", "日本、", "日本 ", "日本\u3000"):
        text = text.removeprefix(country).lstrip(_GAP)
    if found := _POSTAL_CODE.match(text):
        return text[found.end() :].lstrip(_GAP), f"{int(found[1] + found[2]):07}"
    return text, None


def _split_prefecture(text: str, keys: dict[str, str]) -> tuple[str | None, str]:
    head = place_key(text[:8])
    for key in (head[:4], head[:3], head[:2]):
        if key in keys:
            return keys[key], _after(key, text)
    return None, text


def _longest_match(text: str, prefecture: str | None) -> tuple[list[Area], str]:
    """The municipalities with the longest name that starts the text, and what follows it."""
    head, by_key = place_key(text[:_HEAD]), _areas_by_key()
    for length in range(len(head), 1, -1):
        if named := by_key.get(head[:length]):
            areas = [area for area in named if prefecture in (None, area.prefecture)]
            if areas:
                return areas, _after(head[:length], text)
    return [], text


def _after(key: str, text: str) -> str:
    """The text as written, past the part of it that folds to the key."""
    length = len(key)
    while length < len(text) and not place_key(text[:length]).startswith(key):
        length += 1
    return text[length:].lstrip(_GAP)


def _narrowed(
    areas: list[Area], rest: str, postal_code: str | None, hint: str | None
) -> list[Area]:
    """Those of some namesakes that the evidence leaves, taking the strongest evidence first."""
    if postal_code:
        areas = [area for area in areas if postal_code[:3] in area.postal_prefixes] or areas
    areas = [area for area in areas if area.prefecture == hint] or areas
    # Other cities' wards come with their city, so a bare 港区 is Tokyo's.
    areas = [area for area in areas if area.is_special_ward] or areas
    if len(areas) > 1:
        town = town_key(rest)
        lengths = [
            max((len(key) for key in area.town_keys if town.startswith(key)), default=0)
            for area in areas
        ]
        areas = [area for area, n in zip(areas, lengths, strict=True) if n == max(lengths)]
    return areas


@cache
def _prefecture_keys(bare: bool) -> dict[str, str]:
    return {place_key(name[:-1] if bare else name): name for name in PREFECTURES}


@cache
def _areas_by_key() -> dict[str, list[Area]]:
    """Each municipality under its name, with and without its county or city."""
    parent_keys = {area.name: area.full_keys[0] for area in all_areas()}
    by_key = defaultdict(list)
    for area in all_areas():
        if area.name and area.code:
            by_key[area.full_keys[0]].append(area)
            if area.parent:
                by_key[parent_keys[area.parent] + area.full_keys[0]].append(area)
    return dict(by_key)


@cache
def _official_names() -> dict[str, list[tuple[str, str, bool]]]:
    """City, prefecture and whether the name is shared, by first two characters, longest first.

    Cities that have wards are left to the slow path, which can read 横浜市 西区.
    """
    parents = {area.parent for area in all_areas()}
    by_head = defaultdict(list)
    for area in sorted(all_areas(), key=lambda area: -len(area.city)):
        if area.name and area.name not in parents:
            namesakes = _areas_by_key()[area.full_keys[0]]
            shared = sum(area.city in (other.city, other.name) for other in namesakes) > 1
            by_head[area.city[:2]].append((area.city, area.prefecture, shared))
    return dict(by_head)
