"""Addresses written in separate words and any order: 1-2-3 Shibaura, Minato-ku, Tokyo."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from jp_enterprise_query.japanese.municipalities import Area, areas_named, place_key

_MOST_WORDS = 3  # in one name: Higashi Osaka City
_LONGEST = 200  # characters that are read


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
