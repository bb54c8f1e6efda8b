"""Score `company show` and `--name` on everyday ways to name one company.

Usage: python scripts/measure_lookups.py DATA LOOKUPS.tsv [--half tuning] [--misses]

LOOKUPS.tsv has the columns typed, kind and number. Its odd rows are for tuning, and its even rows
are held out.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from jp_enterprise_query import BadRequest, Filters, Searcher

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}


def shown(searcher: Searcher, row: Mapping[str, str]) -> str:
    try:
        [company] = searcher.show([row["typed"]]).companies
    except BadRequest as error:
        return "offered" if row["number"] in str(error) else "missed"
    return "right" if company.corporate_number == row["number"] else "wrong"


def is_first(searcher: Searcher, row: Mapping[str, str]) -> bool:
    """Of the matches, or of the related companies if nothing matches."""
    page = searcher.search(Filters(name=row["typed"]))
    hits = [*page.hits, *(page.related or ())]
    return bool(hits) and hits[0].company.corporate_number == row["number"]


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("lookups", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--misses", action="store_true")
    given = parser.parse_args()
    with given.lookups.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))[HALVES[given.half]]
    with Searcher(given.data) as searcher:
        results = [(row, shown(searcher, row), is_first(searcher, row)) for row in rows]
    for row, outcome, first in results if given.misses else ():
        if outcome != "right" or not first:
            print(row["typed"], row["kind"], outcome, "first" * first, sep="\t")
    counts = Counter(outcome for _, outcome, _ in results)
    firsts = [first for row, _, first in results if row["kind"] != "brand"]
    print(f"show, of {len(rows)}: {', '.join(f'{n} {what}' for what, n in counts.most_common())}")
    print(f"--name, brands aside: first for {sum(firsts)} of {len(firsts)}")


if __name__ == "__main__":
    main()
