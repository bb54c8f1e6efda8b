"""One address out of the columns over which many lists spread it."""

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.japanese.addresses import parse_address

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
            address += "" if part in address else part
        values["address"] = address
    elif rest := town + street.removeprefix(town):
        values["address"] = _within(prefecture, city, rest) if city else prefecture + rest


def _within(prefecture: str, city: str, address: str) -> str:
    """The address with the city in front, unless it names a city itself."""
    city = city.removeprefix(prefecture)
    if city in address:
        return address
    start, bare = prefecture + city, address.removeprefix(prefecture)
    own, stated = parse_address(address, prefecture), parse_address(start)
    if own.city and own.prefecture and own.prefecture in address:
        return address
    if own.city and own.city == stated.city:  # 府中町 under 安芸郡府中町
        return start + own.rest
    # 中央区 is a ward of 浜松市, and 清水町 is a part of 沼津市 as well as a town of its own.
    is_ward = parse_address(start + bare).city != stated.city
    is_elsewhere = own.city and not is_ward and not own.city.endswith(("町", "村"))
    return address if is_elsewhere else start + bare
