"""The register, packed: its size and import, counts merged into it, and the commands on it."""

import os
import shutil
from pathlib import Path

from benchmark import cases, corpus
from benchmark.timing import Shell, Usage, say, time_commands
from jp_enterprise_query import Searcher, View

_INSURED, _DESCRIBED = 0.5, 0.026  # about the shares that have them in the whole country
_DAILY_ROWS = 2500


def run(work: Path, real: Path, rows: int | None, labelled: Path, release: str | None) -> None:
    """`labelled` lends its descriptions. `release` is the commit to import against."""
    work.mkdir(exist_ok=True)
    shell, filings = Shell(work), work / "00_zenkoku_all_20251226.csv"
    corpus.scale_register(real, rows, filings)
    corpus.write_insured(filings, _INSURED, work / "insured.csv")
    corpus.write_descriptions(filings, _DESCRIBED, labelled, work / "described.md")

    packed = _import(shell, work, "REGISTER, PACKED", filings.name, "--packed")
    if release:
        earlier = Shell.at(release, work / "release")
        theirs = _import(earlier, work / "release", "BY THE RELEASE", str(filings), "--packed")
        say("REGISTER, PACKED", x_release=packed.seconds / theirs.seconds)
        shutil.rmtree(work / "release")
    merged = _import(shell, work, "COUNTS INTO HALF", "insured.csv")
    say("COUNTS INTO HALF", x_import=merged.seconds / packed.seconds)
    _import(shell, work, "DESCRIPTIONS", "described.md")
    with Searcher(work / "data") as searcher:
        total = searcher.search(view=View(limit=0)).total
        middle = View(sort="name", offset=total // 2, limit=_DAILY_ROWS)  # of all places
        companies = searcher.search(view=middle).companies
    corpus.write_difference(companies, work / "diff.csv")
    daily = _import(shell, work, "DAILY DIFFERENCE", "diff.csv")
    say("DAILY DIFFERENCE", percent_of_import=100 * daily.seconds / packed.seconds)

    time_commands(shell, "COMPANY-SEARCH", cases.THIN_FILTERS + cases.LOOKUPS)
    time_commands(shell, "COMPANY-GREP", cases.TEXTS)
    plain = ["company-search", "--location", "鳥取"]
    for flags in ("--location 鳥取", "--location 東京", f"--id {companies[0].corporate_number}"):
        changes = ["company", "changes", "--since", "2021-01-01", *flags.split()]
        ours, search = shell.against(changes, plain)
        say(f"CHANGES {flags}", ms=ours * 1e3, x_search=ours / search)


def _import(shell: Shell, work: Path, title: str, *arguments: str) -> Usage:
    os.sync()  # or writing earlier files back would disturb it
    used, data = shell.usage(["company", "import", *arguments]), work / "data"
    say(
        title,
        s=used.seconds,
        CPU_s=used.cpu,
        peak_MB=used.peak_bytes / 1e6,
        folder_MB=_on_disk(data, *data.rglob("*")) / 1e6,
        index_MB=_on_disk(data / "enterprises.db") / 1e6,
        pack_MB=_on_disk(data / "companies.pack") / 1e6,
    )
    return used


def _on_disk(*paths: Path) -> int:
    return sum(path.stat().st_blocks * 512 for path in paths)
