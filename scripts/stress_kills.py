#!/usr/bin/env python3
"""Search without pause while imports, rebuilds and packing are killed at random moments.

Every edition of the input gives all its companies the same headcount, so a search that saw a
mix of two states, or lost a company, can tell. It works in a temporary folder.
"""

import argparse
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

from jp_enterprise_query import DataFolder, Filters, Searcher, View
from jp_enterprise_query.index.verify import verify
from jp_enterprise_query.japanese.identifiers import check_digit

COMPANY = [sys.executable, "-c", "from jp_enterprise_query.cli.company import main; main()"]
PLACES = ("東京都渋谷区道玄坂1-2-3", "大阪府大阪市北区梅田1-1-1", "愛知県豊田市西町3-60")
PAUSE = 0.1  # seconds between a searcher's rounds, which leaves the writer some of the machine


def write_edition(path: Path, companies: int, edition: int) -> None:
    """Each edition changes every company, and moves it to another prefecture's folder."""
    with path.open("w", encoding="utf-8") as file:
        for serial in range(companies):
            base, place = f"99{serial:010}", PLACES[(serial + edition) % len(PLACES)]
            file.write(
                f"法人番号：{check_digit(base)}{base} | 企業名：見本{serial} | 住所：{place}"
                f" | 従業員数：{edition} | 事業内容：精密部品の製造と販売。第{edition}版。\n"
            )


def search_until(stop: Path, data: Path, companies: int, parent: int) -> tuple[int, list[str]]:
    """The number of rounds of searches, and what went wrong in them."""
    rounds, failures = 0, []
    while not rounds or (not stop.exists() and os.getppid() == parent):
        rounds += 1
        try:
            with Searcher(data) as searcher:
                page = searcher.grep("部品", view=View(limit=3, advice=False))
                edition = int(page.companies[0].text("employees"))
                same = Filters(min_employees=edition, max_employees=edition)
                totals = page.total, searcher.search(same, View(limit=0)).total
            if totals != (companies, companies):
                failures.append(f"found {totals} of {companies} companies")
        except Exception as error:
            failures.append(repr(error))
        time.sleep(PAUSE)
    return rounds, failures


class Writer:
    def __init__(self, folder: Path, companies: int, is_packed: bool) -> None:
        self.is_packed = is_packed
        self.data, self._input = folder / "data", folder / "list.md"
        self._companies, self._edition = companies, 0

    def next_import(self) -> list[str]:
        self._edition += 1
        write_edition(self._input, self._companies, self._edition)
        return ["import", str(self._input), *["--packed"] * self.is_packed]

    def run(self, command: list[str], kill_after: float | None = None, how: int = 0) -> bool:
        """Whether the command was killed before it had finished."""
        # With no session id, an agent's guards on the rate of commands do not apply.
        env = {name: value for name, value in os.environ.items() if "SESSION_ID" not in name}
        process = subprocess.Popen(
            [*COMPANY, *command, "--data", str(self.data)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=env,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        with suppress(subprocess.TimeoutExpired):
            output, _ = process.communicate(timeout=kill_after)
            if process.returncode:
                raise SystemExit(f"company {command[0]} failed: {output.decode()}")
            return False
        process.send_signal(how)
        process.communicate()
        return process.returncode != 0


def stress(writer: Writer, kills: int, chance: random.Random) -> None:
    started = time.monotonic()
    writer.run(writer.next_import())
    seconds = time.monotonic() - started
    while kills:
        is_loose = not (writer.data / "companies.pack").exists()
        others = [["build", "--rebuild"], *[["pack" if is_loose else "unpack"]] * writer.is_packed]
        command = writer.next_import() if chance.random() < 0.6 else chance.choice(others)
        how = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT])
        while kills and writer.run(command, chance.uniform(0.1, 1) * seconds, how):
            kills -= 1
            if not kills or chance.random() < 0.5:  # otherwise the second attempt is killed too
                writer.run(command)
                break


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--searchers", type=int, default=8)
    parser.add_argument("--companies", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--packed", action="store_true", help="start packed, and convert too")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        writer, stop = Writer(Path(scratch), asked.companies, asked.packed), Path(scratch, "stop")
        writer.run(writer.next_import())
        with ProcessPoolExecutor(asked.searchers, multiprocessing.get_context("fork")) as pool:
            job = stop, writer.data, asked.companies, os.getpid()
            searchers = [pool.submit(search_until, *job) for _ in range(asked.searchers)]
            try:
                stress(writer, asked.kills, random.Random(asked.seed))
            finally:
                stop.touch()
        results = [searcher.result() for searcher in searchers]
        verdict = verify(DataFolder.at(writer.data))
        litter = [path.name for path in writer.data.rglob("*draft*")]
    failures = [failure for _, found in results for failure in found]
    for problem in [*failures, *verdict.problems, *litter][:20]:
        print(problem)
    lost = asked.companies - min(verdict.files, verdict.companies)
    print(
        f"{asked.kills} kills, {sum(rounds for rounds, _ in results):,} rounds of searches: "
        f"{len(failures)} failed, {lost} companies lost, {len(verdict.problems)} problems in files"
    )
    return int(bool(failures or lost or verdict.problems or litter))


if __name__ == "__main__":
    sys.exit(main())
