"""What `--location` means: from the words typed to the places that they cover."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.municipalities import (
    PREFECTURES,
    Area,
    all_areas,
    areas_coded,
    areas_named,
    areas_starting,
    place_key,
    read_prefecture,
    successors,
    without_county,
)
from jp_enterprise_query.locations import bundled_table
from jp_enterprise_query.messages import Message, joined

COMMA = "[,，、､]"

_REGION_WORDS = ("地方", "地区", "地域", "エリア", "チホウ", "region", "area")
_WHOLE_OF = ("内全域", "下全域", "内一円", "内", "下", "全域", "全体", "一円")  # 大阪市内, 福岡県下
_VAGUE = ("周辺", "近郊", "近辺", "近隣", "付近", "界隈", "郊外", "外")
_SHORT_NAMES = {"都内": "東京都", "道内": "北海道"}
_MOST_SUGGESTIONS = 5


@dataclass(frozen=True)
class Place:
    prefecture: str
    city: str | None = None  # a municipality, a city with wards, or a county
    street: str = ""

    @property
    def label(self) -> str:
        return f"{self.prefecture}{self.city or ''}{self.street}"

    def holds(self, other: "Place") -> bool:
        is_in_city = self.city is None or self.covers_city(other.city or "")
        is_on_street = other.street.startswith(self.street)
        return self.prefecture == other.prefecture and is_in_city and is_on_street

    def covers_city(self, city: str) -> bool:
        """Whether a city of this place's prefecture is in it."""
        if self.city is None or city == self.city:
            return True
        return self.city.endswith(("市", "郡", "島")) and city.startswith(self.city)

    @property
    def has_crossings(self) -> bool:
        """Whether its addresses may name a crossing before the town."""
        return (self.city or "").startswith("京都市")

    def covers_street(self, rest: str) -> bool | None:
        """Whether the part of an address after the city is on this place's street, if it tells."""
        if not self.street:
            return True
        # Its patterns take milliseconds to compile, and most requests name no street.
        from jp_enterprise_query.japanese import streets

        covers = streets.starts_with_in_kyoto if self.has_crossings else streets.starts_with
        return covers(rest, self.street)


def resolve_location(text: str) -> tuple[Place, ...]:
    """The places that a text stands for. Commas separate places, unless the whole reads as one."""
    parts = [part.strip() for part in re.split(COMMA, text)]
    parts = [part for part in parts if part.lower() not in ("", "japan", "日本")]
    if len(parts) < 2:
        return _one_location(parts[0] if parts else text.strip())
    whole: tuple[Place, ...] = ()
    if not _are_of_one_rank(parts):
        with suppress(BadRequest):
            whole = _one_location(",".join(parts))
    if whole and not whole[0].street:
        return whole
    try:
        return tuple(dict.fromkeys(place for part in parts for place in _one_location(part)))
    except BadRequest:
        # 渋谷区, 神宮前 is one place, but 米子市, 西泊郡 is a list with a slip.
        if whole and whole[0].street == parts[-1] and parts[-1][-1] not in "都道府県市区郡":
            return whole
        raise


def _are_of_one_rank(names: list[str]) -> bool:
    """北海道,福島 is not Hokkaido's 福島町, nor is 鳥取,米子 just 米子市. Sakai, Osaka is one."""
    return all(map(read_prefecture, names)) or all(
        not key.isascii() and any(area.name.endswith("市") for area in areas_named(key))
        for key in map(place_key, names)
    )


def places_named(text: str) -> tuple[Place, ...]:
    """Those of a prefecture, region, JIS code, city or address prefix; none if it is unknown."""
    places = _resolve(_SHORT_NAMES.get(text, text))
    if not places or places[0].street in _WHOLE_OF:
        # 稚内 is a city and 丸の内 a street, so this comes second.
        stems = (text.removesuffix(word) for word in _WHOLE_OF if text.endswith(word))
        places = _resolve(next(stems, ""))
        places = () if places and places[0].street else places
    return places


def _one_location(text: str) -> tuple[Place, ...]:
    if not (places := places_named(text)):
        raise BadRequest(former_place_message(text) or _unknown_place_message(text))
    if places[0].street in _VAGUE:
        raise BadRequest(
            "The location {text!r} has no border. Name each city or prefecture.", text=text
        )
    return places


def _resolve(text: str) -> tuple[Place, ...]:
    if text in _regions():  # spares folding every region's names
        return _places_in(_regions()[text])
    if prefecture := read_prefecture(text):
        return (Place(prefecture),)
    key = place_key(text)
    return _by_code(key) if key.isdecimal() else _region(key) or _by_name(text)


def _by_code(code: str) -> tuple[Place, ...]:
    if len(code) == 6 and code[5] == _check_digit(code[:5]):
        code = code[:5]
    if code == "13100":
        return _places_in(["特別区"])
    if len(code) != 5:
        return ()
    if code.endswith("000") and (prefecture := read_prefecture(code[:2])):
        return (Place(prefecture),)
    return tuple(map(_place, areas_coded(code)))


def _check_digit(code: str) -> str:
    weighted = sum(int(digit) * (6 - position) for position, digit in enumerate(code))
    return str((11 - weighted % 11) % 10)


def _region(key: str) -> tuple[Place, ...]:
    by_key = {place_key(name): members for name, members in _regions().items()}
    for name in dict.fromkeys([key, *map(key.removesuffix, _REGION_WORDS)]):
        if name in by_key:
            return _places_in(by_key[name])
        if name != key and (prefecture := read_prefecture(name)):  # 北海道地方
            return (Place(prefecture),)
    return ()


@cache
def _regions() -> dict[str, list[str]]:
    return {
        name: members.split(",")
        for names, members in bundled_table("regions.tsv")
        for name in names.split(",")
    }


def _places_in(members: list[str]) -> tuple[Place, ...]:
    if members == ["特別区"]:
        return tuple(map(_place, areas_coded("131")))
    if members == ["多摩地域"]:
        return (*map(_place, areas_coded("132")), Place("東京都", "西多摩郡"))
    return tuple(Place(name) if name in PREFECTURES else Place("東京都", name) for name in members)


def _by_name(text: str) -> tuple[Place, ...]:
    for wording in _word_orders(text):
        readings = list(_readings(place_key(wording), within=None))
        if not readings:
            continue
        areas, left_over = _best(readings)
        if (street := _street(wording, left_over)) and len(areas) > 1:
            areas = _having_town(areas, street)
        places = tuple(dict.fromkeys(_place(area, street) for area in areas))
        if len(places) > 1:
            labels = ", ".join(place.label for place in places)
            raise BadRequest(
                "The location {text!r} is ambiguous. Use one of: {labels}.",
                text=text,
                labels=labels,
            )
        return places
    return ()


def _having_town(namesakes: list[Area], street: str) -> list[Area]:
    """Of all the 北区, only Osaka's has 梅田."""
    from jp_enterprise_query.japanese.streets import town_key, with_grid_in_full

    town = town_key(with_grid_in_full(street))
    having = [a for a in namesakes if any(key.startswith(town) for key in a.town_keys)]
    return having or namesakes


def _word_orders(text: str) -> list[str]:
    """The text without a postal code; then reversed, for "Nishi-ku, Yokohama"."""
    if text[:1] == "〒" or text[:3].isdecimal():
        text = text.lstrip("〒 \u3000-‐−－ー0123456789０１２３４５６７８９")
    parts = text.split(",")
    if len(parts) == 1 and place_key(text).isascii():
        parts = parts[0].split()
    return ["".join(parts), "".join(reversed(parts))]


# An area, whether it was named without its suffix, and how much of the key is left for a street.
_Reading = tuple[Area, bool, int]


def _readings(key: str, within: Area | None) -> Iterator[_Reading]:
    """Every way to read the key as ever smaller areas, and perhaps a street."""
    whole = [area for area in areas_named(key) if _contains(within, area)]
    yield from ((area, key not in area.full_keys, 0) for area in whole)
    if whole or len(key) < 3:
        return
    # Two letters of romaji start too many names, and no romaji name with more to follow is shorter.
    for area in areas_starting(key[: 3 if key.isascii() else 2]):
        if not _contains(within, area):
            continue
        for name in filter(key.startswith, area.full_keys + area.bare_keys):
            rest = key[len(name) :]
            if not area.name or area.name.endswith(("市", "郡", "島")):
                yield from _readings(rest, within=area)
            # Only a full name in Japanese can have a street after it: 大和ハウス is no place.
            if area.name and area.code and name in area.written_keys and _is_street(rest, area):
                yield area, False, len(rest)


def _is_street(key: str, area: Area) -> bool:
    """Not a second place, as in 渋谷区、港区, nor a ward that the city lacks, as in 横浜市北区."""
    if any(mark in key for mark in "、,/|"):
        return False
    if key.endswith("区") and area.code[2] == "1":  # only wards and their cities have such codes
        return False
    return not (key.endswith(tuple("都道府県市区郡")) and areas_named(key))


def _contains(outer: Area | None, inner: Area) -> bool:
    if outer is None:
        return True
    return (
        bool(inner.name)
        and inner.prefecture == outer.prefecture
        and (outer.name in ("", inner.parent))
    )


def _best(readings: list[_Reading]) -> tuple[list[Area], int]:
    """The longest match; a full name before a bare one; among bare names, a 市 before the rest."""
    left_over, bare = min((left_over, bare) for _, bare, left_over in readings)
    areas = [area for area, *rank in readings if rank == [bare, left_over]]
    if bare and any(area.is_special_ward for area in areas):
        # 中野 is as likely 中野区 as 中野市, and 港 could be any 港区.
        areas = [area for area in areas if area.name.endswith(("市", "区"))]
    elif bare:
        areas = [area for area in areas if area.name.endswith("市")] or areas
    return areas, left_over


def _street(text: str, key_length: int) -> str:
    """The end of the text, as written, that folds to so many characters of its key."""
    if not key_length:
        return ""
    consumed = len(place_key(text)) - key_length
    start = next(n for n in range(len(text) + 1) if len(place_key(text[:n])) >= consumed)
    return text[start:].strip()


def _place(area: Area, street: str = "") -> Place:
    return Place(area.prefecture, area.city or None, street)


def former_place_message(text: str) -> str:
    """A merged municipality is refused, because its successor usually covers more land."""
    now = [
        prefecture + city
        for (prefecture, former), cities in successors().items()
        if text.removeprefix(prefecture) in (former, without_county(former))
        for city in cities
    ]
    if not now:
        return ""
    return Message(
        "The location {text!r} no longer exists. It is now in {now}.", text=text, now=joined(now)
    )


def _unknown_place_message(text: str) -> str:
    from difflib import get_close_matches

    key = place_key(text)
    regions = [names.split(",") for names, _ in bundled_table("regions.tsv")]
    labels = {place_key(name): names[0] for names in regions for name in names}
    # A shared name goes to a prefecture, else to a city, as it does when it is spelt right.
    for area in sorted(all_areas(), key=lambda area: bool(area.parent)):
        label = _place(area).label
        for name in [label, *area.full_keys, *area.bare_keys]:
            labels.setdefault(name, label)
    near = get_close_matches(key[:40], labels, n=4 * _MOST_SUGGESTIONS, cutoff=0.5)
    # 東亰県 is meant as a prefecture, whatever else it resembles.
    if key.endswith(tuple("都道府県")):
        stems = [area.bare_keys[0] for area in all_areas() if not area.name and area.bare_keys]
        near[:0] = get_close_matches(key[:-1], stems, cutoff=0.5)
    if key.isdecimal() or not near:
        advice = Message(
            "Give a prefecture, city, region or JIS code, such as 東京都, 横浜市, 関西 or 13113."
        )
    else:
        names = list(dict.fromkeys(labels[name] for name in near))[:_MOST_SUGGESTIONS]
        advice = Message("The nearest are {names}.", names=joined(names))
    return Message("The location {text!r} is unknown. {advice}", text=text, advice=advice)
