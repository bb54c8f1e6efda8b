"""Measure how often a licence is joined to the right company when its row has no number.

Usage: python scripts/measure_joins.py DATA FILE.csv.xz…

Each file is the health ministry's, of food licences or of 介護, and so has the true numbers. Each
operator counts once for each city. Those with an odd checksum are held out.
"""

import csv
import lzma
import sys
import zlib
from collections import Counter

from jp_enterprise_query import Searcher
from jp_enterprise_query.ingest.joining import Joiner
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.names import legal_form_of

Case = tuple[str, str, Address, str]  # a name, its address, the site's, and the true number


def cases(path: str) -> list[Case]:
    found = {}
    with lzma.open(path, "rt", encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            name = row.get("法人名") or row.get("法人の名称", "")
            site = parse_address(
                row.get("営業施設所在地") or row.get("住所", ""), row["都道府県名"]
            )
            if legal_form_of(name) and (number := number_in(row["法人番号"])):
                found[name, site.city] = name, row.get("法人住所", ""), site, number
    return list(found.values())


def report(label: str, searcher: Searcher, rows: list[Case]) -> None:
    joiner, counts = Joiner(searcher.index), Counter[str]()
    for name, address, site, truth in rows:
        joined = joiner.join(name, address, site).number
        counts += Counter(present=joiner.has(truth), joined=bool(joined), right=joined == truth)
    print(
        f"{label}: {counts['right']:,} of {counts['joined']:,} joins are right; "
        f"{counts['present']:,} of {len(rows):,} operators are in the folder"
    )


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with Searcher(sys.argv[1]) as searcher:
        for path in sys.argv[2:]:
            rows = cases(path)
            for half, label in enumerate(("tuning", "held out")):
                its = [row for row in rows if zlib.crc32(row[0].encode()) % 2 == half]
                report(f"{path.rpartition('/')[2]}, {label}", searcher, its)
                if any(address for _, address, *_ in its):
                    report("  without its address", searcher, [(n, "", s, t) for n, _, s, t in its])


if __name__ == "__main__":
    main()
