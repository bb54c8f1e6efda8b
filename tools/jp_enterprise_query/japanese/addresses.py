"""Split an address into prefecture, city and the rest."""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import NamedTuple

from jp_enterprise_query.japanese.address_labels import GAP, without_postal_code, without_preamble
from jp_enterprise_query.japanese.former_municipalities import successors, without_county
from jp_enterprise_query.japanese.municipalities import (
    PREFECTURES,
    Area,
    all_areas,
    place_key,
    read_prefecture,
)
from jp_enterprise_query.japanese.streets import street_key, town_key
from jp_enterprise_query.japanese.western_addresses import find_places

_PREFECTURE_BY_HEAD = {name[:3]: name for name in PREFECTURES}
_HEAD = 24  # characters enough for 山梨県西八代郡市川三郷町, spaced out


class Address(NamedTuple):
    prefecture: str | None
    city: str | None  # as the tax agency writes it: 横浜市西区, 安芸郡府中町
    rest: str  # as written
    postal_code: str | None  # seven digits


class _Candidate(NamedTuple):
    area: Area
    is_former: bool = False  # named by a municipality that was merged into it


def parse_address(
    written: str, prefecture_hint: str | None = None, *, is_stated: bool = False
) -> Address:
    """Read an address by longest match. What it does not settle is None, never a guess.

    The hint chooses between namesakes, and stands in when the address names no place at all.
    Unless it `is_stated` beside the address, it may be only where the company was before, and
    gives way to a town that only another namesake has.
    A former municipality is read as the one that holds its land today.
    """
    prefecture = _PREFECTURE_BY_HEAD.get(written[:3])
    text = written.removeprefix(prefecture) if prefecture else written
    for city, its_prefecture, has_namesake in _official_names().get(text[:2], ()):
        if text.startswith(city) and (
            its_prefecture == prefecture if prefecture else not has_namesake
        ):
            rest = text[len(city) :].strip(GAP)
            if not rest.startswith((its_prefecture, city)):
                return Address(its_prefecture, city, rest, None)
    hint = read_prefecture(prefecture_hint) if prefecture_hint else None
    return _parse_untidy(written, hint, is_stated)


def address_key(written: str, prefecture: str | None = None) -> tuple[str | None, str]:
    """A key that two spellings of one site share, whatever the building or floor."""
    address = parse_address(written, prefecture, is_stated=True)
    return address.city, street_key(address.rest)


def _parse_untidy(written: str, hint: str | None, is_stated: bool) -> Address:
    text, postal_code = without_preamble(written)
    prefecture, after, named, rest = _read_in_order(_without_repeats(text), hint)
    if not (prefecture or named):
        if not postal_code:
            text, postal_code = without_postal_code(text)
        areas, rest = find_places(text)
        if areas and not areas[0].name:
            return Address(areas[0].prefecture, None, rest, postal_code)
        named = [_Candidate(area) for area in areas]
    if not named:
        return Address(prefecture or hint, None, after, postal_code)

    areas = _disambiguate(named, rest, postal_code, hint, is_stated)
    if len(areas) == 1:
        return Address(areas[0].prefecture, areas[0].city, rest, postal_code)
    prefectures, parents = {area.prefecture for area in areas}, {area.parent for area in areas}
    if len(prefectures) != 1:
        return Address(hint if is_stated else None, None, after, postal_code)
    city = parents.pop() if len(parents) == 1 else ""  # of a ward that was divided
    if city.endswith("市"):
        return Address(prefectures.pop(), city, rest, postal_code)
    return Address(prefectures.pop(), None, after, postal_code)


def _read_in_order(text: str, hint: str | None) -> tuple[str | None, str, list[_Candidate], str]:
    """The prefecture and what follows it; then the municipalities, and what follows them."""
    prefecture, after = _split_prefecture(text)
    named, rest = _longest_match(after, prefecture)
    if not named and not prefecture:
        # 東京渋谷区. This comes second because 大阪狭山市 starts the same way.
        maybe, remainder = _split_prefecture(text, bare=True)
        if maybe and (match := _longest_match(remainder, maybe))[0]:
            prefecture, after, (named, rest) = maybe, remainder, match
    name = after.removesuffix(rest).rstrip(GAP)
    if name.endswith(("町", "村")) and "郡" not in name:
        # 栄町2-1 is in one of hundreds of cities, and hardly ever in 印旛郡栄町.
        could_be_a_neighbourhood = name.endswith("町") and rest and not town_key(rest)
        if could_be_a_neighbourhood or all(each.is_former for each in named):
            named = [n for n in named if n.area.prefecture == (prefecture or hint)]
        if could_be_a_neighbourhood and all(each.is_former for each in named):
            named = []
    return prefecture, after, named, rest


def _without_repeats(text: str) -> str:
    """A form's prefecture and city are often joined to an address that has them already."""
    while True:
        prefecture, after = _split_prefecture(text)
        named, rest = _longest_match(after, prefecture)
        again, after_again = _split_prefecture(rest)
        if not again or (again != prefecture and not _longest_match(after_again, again)[0]):
            break
        text = rest
    city = after.removesuffix(rest).rstrip(GAP)
    if named and city.endswith(("市", "区")) and rest.startswith(city):
        return (prefecture or "") + rest
    return text


def _split_prefecture(text: str, *, bare: bool = False) -> tuple[str | None, str]:
    """The prefecture that starts the text, and the rest. A bare name lacks its 都, 府 or 県."""
    head, keys = place_key(text[:8]), _prefecture_keys(bare)
    for key in (head[:4], head[:3], head[:2]):
        if key in keys:
            return keys[key], _after(key, text)
    return None, text


def _longest_match(text: str, prefecture: str | None) -> tuple[list[_Candidate], str]:
    """The municipalities with the longest name that starts the text, and what follows it."""
    head, by_key = place_key(text[:_HEAD]), _candidates_by_key()
    for length in range(len(head), 1, -1):
        if namesakes := by_key.get(head[:length]):
            named = [each for each in namesakes if prefecture in (None, each.area.prefecture)]
            if named:
                return named, _after(head[:length], text)
    return [], text


def _after(key: str, text: str) -> str:
    """The text as written, past the part of it that folds to the key."""
    length = len(key)
    while length < len(text) and not place_key(text[:length]).startswith(key):
        length += 1
    return text[length:].lstrip(GAP)


def _disambiguate(
    named: list[_Candidate], rest: str, postal_code: str | None, hint: str | None, is_stated: bool
) -> list[Area]:
    """Choose among areas of one name: by postal code, a stated hint, the town, any other hint."""
    if postal_code:
        named = [n for n in named if postal_code[:3] in n.area.postal_prefixes] or named
    hinted = [n for n in named if n.area.prefecture == hint]
    # The towns of a city that took a namesake in are not listed, so none speaks against it.
    if hinted and (is_stated or not all(n.area.town_keys for n in hinted)):
        named = hinted
    town = town_key(rest)
    fits = [max(map(len, filter(town.startswith, n.area.town_keys)), default=0) for n in named]
    named = [each for each, fit in zip(named, fits, strict=True) if fit == max(fits)]
    named = [each for each in named if each in hinted] or named
    if max(fits) or not any(map(str.isalpha, rest)):
        named = [n for n in named if not n.is_former] or named
        # Other cities' wards come with their city, so 中央区日本橋 is Tokyo's and not Osaka's.
        named = [n for n in named if n.area.is_special_ward] or named
    return list({each.area.code: each.area for each in named}.values())


@cache
def _prefecture_keys(bare: bool) -> dict[str, str]:
    return {place_key(name[:-1] if bare else name): name for name in PREFECTURES}


@cache
def _current_by_key() -> dict[str, list[_Candidate]]:
    """Each municipality under its names, with and without its county or city."""
    parents = {area.name: area.written_keys for area in all_areas()}
    by_key = defaultdict(list)
    for area in all_areas():
        if area.name and area.code:
            starts = ["", *parents[area.parent]] if area.parent else [""]
            if area.parent.endswith("市"):
                starts.append(starts[1][:-1])  # 横浜西区
            for start, key in product(starts, area.written_keys):
                by_key[start + key].append(_Candidate(area))
    return dict(by_key)


@cache
def _candidates_by_key() -> dict[str, list[_Candidate]]:
    """Each municipality under its current and former names."""
    by_key = dict(_current_by_key())
    areas = {(area.prefecture, area.city): area for area in all_areas()}
    for (prefecture, former), cities in successors().items():
        for key in {place_key(former), place_key(without_county(former))}:
            named = [_Candidate(areas[prefecture, city], is_former=True) for city in cities]
            by_key[key] = by_key.get(key, []) + named
    return by_key


@cache
def _official_names() -> dict[str, list[tuple[str, str, bool]]]:
    """City, prefecture and whether the name is shared, by first two characters, longest first.

    Cities that have wards are left to the slow path, which can read 横浜市 西区.
    """
    parents = {area.parent for area in all_areas()}
    by_head = defaultdict(list)
    for area in sorted(all_areas(), key=lambda area: -len(area.city)):
        if area.name and area.name not in parents:
            namesakes = [each.area for each in _current_by_key()[area.full_keys[0]]]
            shared = sum(area.city in (other.city, other.name) for other in namesakes) > 1
            by_head[area.city[:2]].append((area.city, area.prefecture, shared))
    return dict(by_head)
