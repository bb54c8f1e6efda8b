"""Measure the estimates of industry on names whose division is known.

Usage: python scripts/measure_estimates.py NAMES.csv (columns: name, jsic_division)

A quarter of the names, chosen by their checksum, were held out while the words were tuned.
"""

import csv
import sys
import zlib
from pathlib import Path

from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.japanese.trade_words import guess_industry


def report(label: str, rows: list[dict[str, str]]) -> None:
    verdicts = [
        guess.span.code[0] == row["jsic_division"][0]
        for row in rows
        if (guess := guess_industry(row["name"], legal_form_of(row["name"]) or ""))
    ]
    answered, right = len(verdicts) / len(rows), sum(verdicts) / len(verdicts)
    print(f"{label}: {len(rows):,} names, {answered:.1%} answered, {right:.1%} of those right")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with Path(sys.argv[1]).open(encoding="utf-8-sig", newline="") as lines:
        rows = list(csv.DictReader(lines))
    held_out = [row for row in rows if zlib.crc32(row["name"].encode()) % 4 == 3]
    report("Tuned on", [row for row in rows if row not in held_out])
    report("Held out", held_out)
    report("All", rows)


if __name__ == "__main__":
    main()
