"""Measure `company match` on names and addresses whose true corporate numbers are known.

Usage: python scripts/measure_match.py DATA_FOLDER FILERS.csv

The file's columns are a name, an address and the true number, under a header. A company that
was merged into the true one, or the other way round, counts as right.
"""

import csv
import sys
from collections import Counter

from jp_enterprise_query import Entry, Searcher


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with open(sys.argv[2], encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))[1:]
    with Searcher(sys.argv[1]) as searcher:
        present = searcher.index.rows_of(row[2] for row in rows)
        matches = searcher.match(Entry(name=row[0], address=row[1]) for row in rows)
        merged = searcher.index.columns(present.values(), "corporate_number", "successor")
        successors = {number: successor for _, number, successor in merged}

    matched: Counter[str] = Counter()
    right: Counter[str] = Counter()
    offered = found = 0
    for (_, _, truth, *_), match in zip(rows, matches, strict=True):
        offered += any(each.corporate_number == truth for each in match.candidates)
        if match.company:
            reason = match.reason.partition(";")[0]
            matched[reason] += 1
            number, successor = match.company.corporate_number, match.company["successor"]
            is_right = truth in (number, successor) or successors.get(truth) == number
            right[reason] += is_right
            found += is_right and truth in present
    findable = sum(row[2] in present for row in rows)
    print(f"{len(rows):,} rows, {findable:,} of them in the index")
    print(f"Of those present, matched rightly: {_share(found, findable)}")
    print(f"Of those present, among the candidates: {_share(offered, findable)}")
    print(f"Of the matched rows, right: {_share(right.total(), matched.total())}")
    for reason, count in matched.most_common():
        print(f"  {reason}: {_share(right[reason], count)}")


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / (whole or 1):.2%})"


if __name__ == "__main__":
    main()
