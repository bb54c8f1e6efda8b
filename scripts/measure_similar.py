"""Measure `company similar`: how many of a company's ten nearest share its withheld sector.

Usage: python scripts/measure_similar.py LISTED_COMPANIES.md.xz [EVERY_NTH_SEED]
"""

import lzma
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from jp_enterprise_query import DataFolder, Searcher, View, import_files

NUMBER = re.compile(r"法人番号：(\d{13})")
SECTOR = re.compile(r" \| 業種：([^|\n]*?)(?= \||$)")
TOP = 10


def withhold_sectors(listed: Path, blind: Path) -> dict[str, str]:
    """Copy the file without its 業種, and return each company's."""
    sectors = {}
    with (
        lzma.open(listed, "rt", encoding="utf-8") as lines,
        blind.open("w", encoding="utf-8") as to,
    ):
        for line in lines:
            if (number := NUMBER.match(line)) and (sector := SECTOR.search(line)):
                sectors[number[1]] = sector[1]
            to.write(SECTOR.sub("", line, count=1))
    return sectors


def measure(searcher: Searcher, sectors: dict[str, str], step: int) -> None:
    index = searcher.index
    if index.known("industry"):
        sys.exit("Some sectors were not withheld.")
    described = index.columns(index.known("description"), "corporate_number")
    seeds = sorted(number for _, number in described if number in sectors)[::step]
    sizes, same, chance = Counter(sectors.values()), 0, 0.0
    for seed in seeds:
        nearest = searcher.similar([seed], view=View(limit=TOP, advice=False)).companies
        same += sum(sectors.get(each.corporate_number) == sectors[seed] for each in nearest)
        chance += (sizes[sectors[seed]] - 1) / (len(index.live) - 1)
    print(f"{len(seeds):,} seeds among {len(index.live):,} companies in {len(sizes)} sectors")
    print(f"Of the top {TOP}, in the seed's sector: {same / (TOP * len(seeds)):.1%}")
    print(f"By chance: {chance / len(seeds):.1%}")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        blind, folder = Path(scratch, "listed.md"), DataFolder.at(Path(scratch, "data"))
        sectors = withhold_sectors(Path(sys.argv[1]), blind)
        import_files(folder, [blind])
        with Searcher(folder) as searcher:
            measure(searcher, sectors, int(sys.argv[2]) if sys.argv[2:] else 1)


if __name__ == "__main__":
    main()
