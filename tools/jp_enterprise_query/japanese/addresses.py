"""Splitting an address into prefecture, city and the rest, in Japanese or in Western order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import (
    PREFECTURES,
    Area,
    all_areas,
    areas_named,
    place_key,
    read_prefecture,
    successors,
    without_county,
)
from jp_enterprise_query.japanese.streets import street_key, town_key

_PREFECTURE_BY_HEAD = {name[:3]: name for name in PREFECTURES}
_HEAD = 24  # characters enough for 山梨県西八代郡市川三郷町, spaced out


GAP = " \u3000\t\r\n,、，〒"

_POSTAL_CODE = r"(\d{3})\s?(?:[^\w\s]|[ーｰ])?\s?(\d{4})(?!\d)"
_OPEN, _CLOSE = r"[(（\[［【〈<＜《「]", r"[)）\]］】〉>＞》」]"
_SITE = "(?:本[社店部]|支[社店]|[営事]業所|事務所|工場|オフィス|住所|所在地)"
_WORDS = r"[^\W\d]{1,12}(?<![都道府県市区])"
_PREAMBLE = re.compile(
    "|".join(
        [
            r"日本[国、\s]",
            rf"{_OPEN}?(?:郵便番号[:：]?\s*)?〒?\s*{_POSTAL_CODE}{_CLOSE}?",
            rf"{_OPEN}{_WORDS}{_CLOSE}|{_WORDS}\s*[:：]",  # (登記上), 東京本社：
            rf"[^\W\d市区郡]{{0,6}}{_SITE}[\s/／]",  # 東京本社 may lie anywhere
            f"{_SITE}(?![町村])",  # but 本部町 is in Okinawa
            "[■●◆・:：]",
        ]
    )
)


_MOST_WORDS = 3  # in one name: Higashi Osaka City
_LONGEST = 200  # characters that are read


# Japanese puts the country first. What follows it tells タイ王国 from タイムズビル.
_JAPANESE_NAMES = (
    "アメリカ|イギリス|フランス|ドイツ|イタリア|スペイン|オランダ|ベルギー|スイス|スウェーデン|"
    "ノルウェー|デンマーク|フィンランド|アイルランド|ルクセンブルク|ロシア|カナダ|メキシコ|ブラジル|"
    "オーストラリア|ニュージーランド|シンガポール|マレーシア|タイ|ベトナム|フィリピン|インドネシア|"
    "インド|イスラエル|ケイマン|バミューダ|米国|英国|英領|韓国|大韓民国|中華人民共和国|中華民国|"
    "中国(?=.{2,3}[省市])|台湾|香港"
)
_ENGLISH_NAMES = (
    r"u\.?s\.?a|united states|u\.k|united kingdom|england|france|germany|italy|spain|netherlands|"
    "belgium|switzerland|sweden|norway|denmark|finland|ireland|luxembourg|russia|canada|mexico|"
    "brazil|australia|new zealand|singapore|malaysia|thailand|vietnam|philippines|indonesia|india|"
    "israel|cayman|bermuda|korea|china|taiwan|hong kong"
)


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


def without_preamble(written: str) -> tuple[str, str | None]:
    """The address itself, and the postal code that came before it."""
    text, postal_code = written.strip(GAP), None
    while found := _PREAMBLE.match(text):
        text, postal_code = text[found.end() :].lstrip(GAP), _digits(found) or postal_code
    return text, postal_code


def without_postal_code(text: str) -> tuple[str, str | None]:
    """The text with spaces in place of a postal code anywhere in it, and that code."""
    if found := re.search(rf"(?<![\d-]){_POSTAL_CODE}", text):
        return text.replace(found[0], " " * len(found[0])), _digits(found)
    return text, None


def _digits(found: re.Match[str]) -> str | None:
    return f"{int(found[1] + found[2]):07}" if found[1] else None


class _Mention(NamedTuple):
    start: int
    end: int
    key: str
    areas: list[Area]


def find_places(text: str) -> tuple[list[Area], str]:
    """The municipalities that fit best, or else the prefecture; and the text that is left."""
    text = text[:_LONGEST]
    mentions = list(_mentions(text))
    support = [
        (_support(area, mention, mentions), area)
        for mention in mentions
        for area in mention.areas
        if area.name and area.code
    ]
    best = max((points for points, _ in support), default=0)
    # One bare name is enough only at the end: Saga House is in London.
    is_last = mentions and place_key(text[mentions[-1].end :]).strip(",.") in ("", "japan", "日本")
    prefectures = [area for mention in mentions for area in mention.areas if not area.name]
    if best > 1 or (is_last and best and not prefectures and "japan" in text.lower()):
        areas = list({area.code: area for points, area in support if points == best}.values())
        areas = [area for area in areas if area.name.endswith(("市", "区"))] or areas  # Yokohama
    elif prefectures and (is_last or mentions[0].key in prefectures[0].full_keys):
        areas = prefectures[-1:] if is_last else prefectures[:1]
    else:
        return [], text
    used = [m for m in mentions if areas[0].prefecture in (area.prefecture for area in m.areas)]
    return areas, text[: used[0].start].strip(" ,") or text[used[-1].end :].strip(" ,")


def _mentions(text: str) -> Iterator[_Mention]:
    for part in re.finditer("[^,，、]+", text):
        words = list(re.compile(r"\S+").finditer(text, *part.span()))
        at = 0
        while at < len(words):
            follows_a_block = at and words[at - 1][0][-1].isdecimal()
            for last in reversed(words[at : at + _MOST_WORDS]):
                key = place_key(text[words[at].start() : last.end()])
                # What follows the block numbers is a neighbourhood, unless it says city or ward.
                is_city = key.endswith(("shi", "ku", "city", "ward", "市", "区"))
                areas = [
                    area
                    for area in areas_named(key)
                    if not follows_a_block or (is_city and key in area.full_keys)
                ]
                if areas:
                    yield _Mention(words[at].start(), last.end(), key, areas)
                    at = words.index(last)
                    break
            at += 1


def _support(area: Area, own: _Mention, mentions: list[_Mention]) -> int:
    """A point each for its name, its suffix, its county or city, and its prefecture."""
    others = [other for mention in mentions if mention is not own for other in mention.areas]
    prefectures = {other.prefecture for other in others if not other.name}
    if prefectures and area.prefecture not in prefectures:
        return 0
    # Sakae-cho is a neighbourhood of hundreds of cities.
    has_suffix = own.key in area.full_keys and area.name.endswith(("市", "区"))
    has_parent = bool(area.parent) and any(other.name == area.parent for other in others)
    return 1 + has_suffix + has_parent + bool(prefectures)


def is_abroad(address: str) -> bool:
    """Whether it names a country that companies here often have. False may mean unknown."""
    pattern = rf"^(?:{_JAPANESE_NAMES})(?![ァ-ヺー])|\b(?:{_ENGLISH_NAMES})\b(?!.*japan)"
    return bool(re.search(pattern, fold_text(address[:300])))
