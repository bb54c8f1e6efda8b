"""The prefecture, city and address. The first two take any place, as --location does."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.fields.categories import Category, refuse_negation
from jp_enterprise_query.corpus.fields.field import (
    Comparison,
    Lookup,
    Part,
    Reader,
    Records,
    Verdict,
    as_written,
)
from jp_enterprise_query.corpus.fields.texts import Text
from jp_enterprise_query.messages import Message

if TYPE_CHECKING:
    from jp_enterprise_query.japanese.places import Place

PREFECTURE, CITY, ADDRESS = "prefecture", "city", "address"


class Area(Category):
    def places(self, text: str) -> Sequence["Place"]:
        from jp_enterprise_query.japanese.places import COMMA, resolve_location

        for part in (text, *re.split(COMMA, text)):
            refuse_negation(part)
        return resolve_location(text)

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if operator == "=":
            return _within(index, list(dict.fromkeys(p for t in texts for p in self.places(t))))
        return super().compare(index, operator, texts).ruling_out(index.lacking(PREFECTURE))


class Prefecture(Area):
    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.municipalities import read_prefecture

        if prefecture := read_prefecture(text):
            return prefecture
        raise ValueError(Message("not a prefecture"))

    def is_ruled_out(self, values: Mapping[str, Value], sources: Mapping[str, str]) -> bool:
        from jp_enterprise_query.japanese.addresses import is_abroad

        return super().is_ruled_out(values, sources) or is_abroad(str(values.get(ADDRESS, "")))

    def sort_key(self, stored: Any) -> Any:
        from jp_enterprise_query.japanese.municipalities import folder_name

        return folder_name(stored)  # north to south, as every Japanese table has them


class City(Area):
    """府中市 is in two prefectures, so a city's key holds its own."""

    def front_matter_reader(self) -> Reader:
        return as_written

    def indexed(self, records: Records) -> Iterable[Hashable]:
        return [(values.get(PREFECTURE, ""), values[self.key]) for values in records.values()]

    def keys_of(self, value: Any) -> Iterable[str]:
        return (city_key(*value),)

    def members(self, index: Lookup) -> Mapping[Any, BitMap]:
        members: dict[str, BitMap] = defaultdict(BitMap)
        for key in index.keys(self.key):
            members[key.partition("\t")[2]] |= index.having(self.key, key)
        return members

    def places(self, text: str) -> Sequence["Place"]:
        places = super().places(text)
        if all(place.city for place in places):
            return places
        raise ValueError(Message("it names more than a city; write a city in full, as in 京都市"))

    def group_names(self) -> tuple[str, ...]:
        return PREFECTURE, self.name

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        for key in index.keys(self.key):
            prefecture, _, city = key.partition("\t")
            yield Part({PREFECTURE: prefecture or None, self.name: city}, index.having(CITY, key))
        unknown = rows - index.known(self.key)
        for part in Prefecture(PREFECTURE, "").parts(index, unknown):
            yield Part({**part.values, self.name: None}, unknown & part.rows)


class Address(Text):
    """It nearly always starts with the prefecture and city, which are then not stored again."""

    def sql_columns(self) -> str:
        return f"""after_city TEXT, other_address TEXT, "{self.name}" TEXT
            AS (coalesce({PREFECTURE} || {CITY} || after_city, other_address))"""

    def sql_cells(self, records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
        after_city, others = [], []
        for values in records:
            address = values.get(self.key)
            head = values[PREFECTURE] + values[CITY] if {PREFECTURE, CITY} <= values.keys() else ""
            is_usual = head and address and address.startswith(head)
            after_city.append(values[self.key][len(head) :] if is_usual else None)
            others.append(None if is_usual else address)
        return {"after_city": after_city, "other_address": others}


def city_key(prefecture: str, city: str) -> str:
    return f"{prefecture}\t{city}"


def _within(index: Lookup, places: Sequence["Place"]) -> Comparison:
    from jp_enterprise_query.japanese.municipalities import successors
    from jp_enterprise_query.japanese.places import Place

    # A company abroad has no prefecture, and is known to be outside every one.
    inside, unplaced = BitMap(), index.live - index.known(PREFECTURE) - index.lacking(PREFECTURE)
    notes: list[str] = []
    for place in places:
        in_prefecture = index.having(PREFECTURE, place.prefecture)
        if place.city is None:
            inside |= in_prefecture
            continue
        unplaced |= in_prefecture - index.known(CITY)
        found = BitMap()
        for key in index.keys(CITY, starting=city_key(place.prefecture, "")):
            city = key.partition("\t")[2]
            today = successors().get((place.prefecture, city), [city])  # the register may be old
            if all(each[:1] != place.city[:1] for each in (city, *today)):
                continue
            rows = index.having(CITY, key)
            if place.covers_city(city) or all(map(place.covers_city, today)):
                if place.street:
                    rows, unread = _on_street(index, place, city, rows)
                    unplaced |= unread
                found |= rows
            elif any(Place(place.prefecture, each).covers_city(place.city) for each in today):
                unplaced |= rows  # in 浜松市, but in which ward is not known
        inside |= found
        if place.street and not found:
            notes.append(
                Message(
                    "No address in {city} starts with {street!r}. Check its spelling.",
                    city=place.prefecture + place.city,
                    street=place.street[:80],
                )
            )
    unplaced -= inside
    needs = CITY if any(place.city for place in places) else PREFECTURE
    needs = ADDRESS if any(place.street for place in places) else needs
    labels = [place.label for place in places]
    return Comparison(lambda rows: (rows & inside, rows & unplaced), labels, needs, notes=notes)


def _on_street(index: Lookup, place: "Place", city: str, in_city: BitMap) -> Verdict:
    from jp_enterprise_query.japanese.addresses import parse_address
    from jp_enterprise_query.japanese.streets import town_key, with_grid_in_full

    town = "" if place.has_crossings else town_key(with_grid_in_full(place.street))
    possible = in_city & (index.in_town(city, town) | index.without_town(city))
    judged = {verdict: BitMap() for verdict in (True, None, False)}
    for batch, addresses in index.cells(ADDRESS, possible):
        for row, address in zip(batch, addresses, strict=True):
            rest = parse_address(address or "", place.prefecture).rest
            judged[place.covers_street(rest)].add(row)
    return judged[True], judged[None]
