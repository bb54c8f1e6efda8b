"""Measure how often a licence is joined to the right company when its row has no number.

Usage: python scripts/measure_joins.py DATA FILE…

Each file has the true numbers: WAM NET's, or the health ministry's of food licences or of 介護.
Each operator counts once for each city. Those with an odd checksum are held out.
"""

import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from jp_enterprise_query import Searcher
from jp_enterprise_query.ingest.joining import Joiner
from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.tables.reader import read_tables

Case = tuple[str, str, Address, str]  # a name, its address, the site's, and the true number


def cases(path: str) -> list[Case]:
    found = {}
    for table in read_tables(Path(path)):
        header = next(table.rows).cells
        for row in (defaultdict(str, zip(header, its.cells, strict=False)) for its in table.rows):
            name = row["法人名"] or row["法人の名称"]
            own = row["法人住所"] or row["法人住所（市区町村）"] + row["法人住所（番地以降）"]
            street = row["事業所住所（市区町村）"] + row["事業所住所（番地以降）"]
            site = parse_address(
                row["営業施設所在地"] or row["住所"] or street, row["都道府県名"] or None
            )
            if legal_form_of(name) and (number := number_in(row["法人番号"])):
                found[name, site.city] = name, own, site, number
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
