"""Measure `company similar`: how many of a company's ten nearest share its sector.

Usage: python scripts/measure_similar.py LISTED.md.xz [--withhold] [--every N] [--among FILE…]
       python scripts/measure_similar.py LISTED.md.xz --data FOLDER

The listed companies are the seeds, and only they count as peers. `--withhold` imports them without
their sectors, and `--among` with other files. A FOLDER holds them already.
"""

import lzma
import re
import tempfile
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path

from jp_enterprise_query import DataFolder, ImportOptions, Searcher, View, import_files

NUMBER = re.compile(r"法人番号：(\d{13})")
SECTOR = re.compile(r" \| 業種：([^|\n]*?)(?= \||$)")
TOP = 10


def copy_listed(listed: Path, copy: Path, withhold: bool) -> dict[str, str]:
    """Return each company's 業種."""
    sectors = {}
    with lzma.open(listed, "rt", encoding="utf-8") as lines, copy.open("w", encoding="utf-8") as to:
        for line in lines:
            if (number := NUMBER.match(line)) and (sector := SECTOR.search(line)):
                sectors[number[1]] = sector[1]
            to.write(SECTOR.sub("", line, count=1) if withhold else line)
    return sectors


def share_of_peers(searcher: Searcher, sectors: dict[str, str], every: int) -> float:
    index = searcher.index
    described = index.columns(index.known("description"), "corporate_number")
    seeds, same = sorted(number for _, number in described if number in sectors)[::every], 0
    for seed in seeds:
        nearest = searcher.similar([seed], view=View(limit=TOP, advice=False)).companies
        same += sum(sectors.get(each.corporate_number) == sectors[seed] for each in nearest)
    sizes = Counter(sectors.values())
    chance = sum(sizes[sectors[seed]] - 1 for seed in seeds) / len(seeds) / (len(sectors) - 1)
    print(f"{len(seeds):,} seeds among {len(index.live):,} companies in {len(sizes)} sectors")
    print(f"By chance, among the listed alone: {chance:.1%}")
    return same / (TOP * len(seeds))


def main() -> None:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("listed", type=Path)
    parser.add_argument("--withhold", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--among", type=Path, nargs="+", default=[])
    parser.add_argument("--data", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy, folder = (
            Path(scratch, "listed.md"),
            DataFolder.at(given.data or Path(scratch, "data")),
        )
        sectors = copy_listed(given.listed, copy, given.withhold)
        if not given.data:
            import_files(folder, [*given.among, copy], ImportOptions(packed=True))
        with Searcher(folder) as searcher:
            share = share_of_peers(searcher, sectors, given.every)
    print(f"Of the top {TOP}, in the seed's sector: {share:.1%}")


if __name__ == "__main__":
    main()
