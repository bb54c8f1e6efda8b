"""Measure address parsing against the tax agency's own prefecture and city columns.

Usage: python scripts/measure_addresses.py REGISTER.csv.xz
"""

import csv
import lzma
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.municipalities import successors, without_county

VERDICTS = ("right", "successor", "incomplete", "wrong")

FORMS: dict[str, Callable[[str, str, str], str]] = {
    "as registered": lambda prefecture, city, rest: prefecture + city + rest,
    "prefecture removed": lambda prefecture, city, rest: city + rest,
    "county removed too": lambda prefecture, city, rest: without_county(city) + rest,
}


def domestic_rows(register: Path) -> Iterator[list[str]]:
    """Prefecture, city and rest of each row that has an address in Japan."""
    with lzma.open(register, "rt", encoding="utf-8", newline="") as file:
        yield from (row[9:12] for row in csv.reader(file) if row[9])


def verdict(found: Address, prefecture: str, city: str) -> str:
    if (found.prefecture, found.city) == (prefecture, city):
        return "right"
    if found.prefecture == prefecture and found.city in successors().get((prefecture, city), ()):
        return "successor"  # the row is older than a merger
    parent_of_ward = city.endswith("区") and found.city == city[: city.rfind("市") + 1]
    if found.prefecture in (None, prefecture) and (found.city is None or parent_of_ward):
        return "incomplete"
    return "wrong"


def measure(rows: Iterable[list[str]]) -> dict[str, Counter[str]]:
    verdicts: dict[str, Counter[str]] = {form: Counter() for form in FORMS}
    for prefecture, city, rest in rows:
        for form, write in FORMS.items():
            found = parse_address(write(prefecture, city, rest))
            verdicts[form][verdict(found, prefecture, city)] += 1
    return verdicts


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for form, counts in measure(domestic_rows(Path(sys.argv[1]))).items():
        total = counts.total()
        shares = (f"{name} {counts[name] / total:.4%}" for name in VERDICTS)
        print(f"{form:<20}{total:,} rows  {'  '.join(shares)}")


if __name__ == "__main__":
    main()
