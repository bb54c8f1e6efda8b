"""--location as a condition."""

from pyroaring import BitMap

from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.places import Place, resolve_location
from jp_enterprise_query.search.filters.conditions import Condition


def location(index: Index, wanted: tuple[str, ...]) -> Condition:
    places = list(dict.fromkeys(place for text in wanted for place in resolve_location(text)))
    inside, unplaced = BitMap(), index.live - index.known("prefecture")
    for place in places:
        in_prefecture = index.having("prefecture", place.prefecture)
        if place.city is None:
            inside |= in_prefecture
            continue
        unplaced |= in_prefecture - index.known("city")
        for key in index.keys("city", starting=layout.city_key(place.prefecture, "")):
            rows, city = index.having("city", key), key.partition("\t")[2]
            if place.covers_city(city):
                inside |= _on_street(index, place, city, rows) if place.street else rows
                if place.street:
                    unplaced |= rows - index.known("address")
            elif Place(place.prefecture, city).covers_city(place.city):
                unplaced |= rows  # in 浜松市, but in a ward that is no more
    unplaced -= inside
    field = "city" if any(place.city for place in places) else "prefecture"
    field = "address" if any(place.street for place in places) else field
    applied = {"location": [place.label for place in places]}
    return Condition("--location", field, applied, lambda rows: (rows & inside, rows & unplaced))


def _on_street(index: Index, place: Place, city: str, in_city: BitMap) -> BitMap:
    from jp_enterprise_query.japanese.addresses import parse_address
    from jp_enterprise_query.japanese.streets import town_key

    in_town = in_city & index.named([layout.town_token(city, town_key(place.street))], prefix=True)
    return BitMap(
        row
        for row, address in index.columns(in_town, "address")
        if place.covers_street(parse_address(address or "", place.prefecture).rest)
    )
