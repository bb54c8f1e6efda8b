#!/usr/bin/env python3
"""Kill every kind of writer at random moments, while searches run.

They are fetch, import, prune, pack, unpack, rebuild, an import in the screen, and a migration.

Each command runs on two folders: once undisturbed, and once killed until it is let finish. Then
their documents, hand edits, changes, gaps and indexes must be equal. Every edition of the list
gives all its companies one headcount, so a search that saw a mix of two states can tell.

It needs the extra [dev], and works in a temporary folder.
"""

import argparse
import difflib
import json
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, nullcontext
from datetime import date, timedelta
from pathlib import Path
from pprint import pformat
from typing import Any

sys.path.append(str(Path(__file__).parent.parent))

from jp_enterprise_query import Filters, Searcher, View
from jp_enterprise_query.cli import company
from jp_enterprise_query.corpus.change_log import without_repeats
from jp_enterprise_query.japanese.dates import working_days
from tests.cli.mirror import Mirror, zipped
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, Corpus, filing, numbered
from tests.support import ROOT, home_at, number, write_labelled
from tests.web.support import serving

PLACES = (TOKYO, OSAKA, TOTTORI)
REGISTERED = range(10**6, 10**6 + 60)  # serials, apart from the list's
OLDER = [ROOT / f"tests/release/stored/format-{n}" for n in (1, 2)]
PAUSE = 0.3  # seconds between a searcher's rounds, which leaves the writer some of the machine

# A child that starts with everything imported is killed at its work, not while it loads.
_PROCESSES: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
_LOADED = [
    "tests.cli.mirror",
    "tests.cli.warmed_up",
    "jp_enterprise_query.cli.company",
    "jp_enterprise_query.cli.loading",
    "jp_enterprise_query.ingest.fetching.fetch",
    "jp_enterprise_query.ingest.packing",
]
_SIGNALS = [9] if os.name == "nt" else [9, 9, signal.SIGINT]


class Commands:
    """An endless supply, each with its input in place."""

    def __init__(self, scratch: Path, mirror: Any, companies: int, chance: random.Random) -> None:
        self._list, self._mirror, self._chance = scratch / "list.md", mirror, chance
        self.serials, self._edition = range(companies), 0
        today = date.today()
        self._days = iter(working_days(str(today - timedelta(days=1500)), str(today)))
        day = next(self._days)
        rows = numbered([filing(serial, day) for serial in REGISTERED[:40]])
        mirror.full = [("全国", zipped(f"00_zenkoku_all_{day.replace('-', '')}.csv", rows))]

    def importing(self) -> list[str]:
        """Every company changes, and a tenth move to another prefecture's folder."""
        edition = self._edition = self._edition + 1
        rows = (
            {"corporate_number": number(serial), "name": f"見本{serial}", "従業員数": edition}
            | {
                "住所": "".join(PLACES[(serial + edition) // 10 % 3]),
                "事業内容": f"部品。{edition}",
            }
            for serial in self.serials
        )
        return ["import", str(write_labelled(self._list, rows))]

    def uploading(self) -> list[str]:
        return ["serve", self.importing()[1]]

    def pruning(self) -> list[str]:
        self.serials = range(self.serials.start + 3, self.serials.stop + 3)
        return [*self.importing(), "--prune", "--yes"]

    def fetching(self) -> list[str]:
        """One more day of the register: new companies, moves, renames and withdrawals."""
        day, chance = next(self._days), self._chance
        rows = [
            filing(
                serial, day, chance.choice([*["12"] * 30, "99"]), chance.choice(PLACES), name=day
            )
            for serial in sorted(chance.sample(REGISTERED, 10))
        ]
        self._mirror.differences[day] = zipped(f"diff_{day.replace('-', '')}.csv", numbered(rows))
        return ["fetch", "register", "--wait", "0"]

    def draw(self, is_packed: bool) -> list[str]:
        plain = [["unpack" if is_packed else "pack"], ["build", "--rebuild"]]
        makers = [self.importing, self.uploading, self.pruning, self.fetching]
        makers += [each.copy for each in (*plain, ["migrate"])]
        return self._chance.choice(makers)()


def run(
    command: list[str], data: Path, kill_after: float | None = None, how: int = 9
) -> float | None:
    """The seconds that the command worked for, or None if it was killed before it had finished."""
    if command[0] == "serve":
        return _upload(Path(command[1]), data, kill_after, how)
    log = data.with_name("output")
    ours, theirs = _PROCESSES.Pipe()
    process = _PROCESSES.Process(target=_run, args=([*command, "--data", str(data)], log, theirs))
    process.start()
    with closing(ours):
        theirs.close()
        ours.recv()
    started = time.monotonic()
    process.join(kill_after)
    is_killed = process.is_alive()
    while process.is_alive():  # a Ctrl-C that lands inside a library's lock takes a second one
        os.kill(process.pid, how)
        process.join(10)
    if process.exitcode and not is_killed:
        raise SystemExit(f"company {command[0]} failed: {log.read_text('utf-8')}")
    return None if is_killed and process.exitcode else time.monotonic() - started


def _upload(file: Path, data: Path, kill_after: float | None, how: int) -> float | None:
    """`run` for an import in the screen. It is the server that is killed."""
    with serving("--data", data, "--lang", "en") as served:
        page = served.post("/data/import", files={"file": (file.name, file.read_bytes())}).text
        while "<strong>Starting" in page or "<strong>Waiting" in page:
            page = served.get("/data").text
        started = time.monotonic()
        while 'id="progress"' in page:
            if kill_after is not None and time.monotonic() - started > kill_after:
                os.kill(served.process.pid, how)
                served.process.communicate()  # which ends when its jobs have gone too
                return None
            page = served.get("/data").text
    if "Loading has ended." not in page:
        raise SystemExit(f"The screen's import failed: {page}")
    return time.monotonic() - started


def _run(arguments: list[str], log: Path, started: Any) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = ["company", *arguments]
    sys.stdout = sys.stderr = log.open("w", encoding="utf-8")
    started.send(True)
    company.main()


def state_of(corpus: Any) -> dict[str, object]:
    with Searcher(corpus.folder) as searcher:
        every = Filters(include_closed=True), View(sort="corporate_number", limit=None)
        changes = searcher.changes("2000", *every[:1], View(limit=None)).hits
        state = {
            "documents": corpus.contents(),
            "files set aside": set(corpus.set_aside()),
            "logged changes": sorted(map(str, without_repeats(corpus.logged()))),
            "reported changes": sorted(str(hit.details) for hit in changes),
            "indexed companies": [dict(each.values) for each in searcher.search(*every).companies],
            "gaps": searcher.freshness.gaps,
            "litter": [p.name for p in corpus.root.rglob("*") if "draft" in p.name],
        }
    corpus.build()  # takes in the edit; any sooner, it would finish what a command had left undone
    return state | {"problems": corpus.problems()}


def stress(calm: Any, rough: Any, commands: Commands, kills: int, chance: random.Random) -> str:
    """Says how often each command was killed. Exits at the first difference."""
    killed = Counter[str]()
    while killed.total() < kills:
        command, folders = commands.draw(calm.folder.pack.exists()), (calm, rough)
        name = "prune" if "--prune" in command else command[0]
        serial, edit = chance.choice(commands.serials[:10]), f"# {chance.random()}\nname: "
        if name == "migrate":
            stored, command = chance.choice(OLDER), ["build"]
            folders = _copy_of(stored, calm), _copy_of(stored, rough)
        elif calm[serial]:
            for corpus in folders:
                corpus.edit(serial, "name: ", edit)
        seconds = run(command, folders[0].root) or 0
        for _ in range(min(chance.randint(1, 6), kills - killed.total())):
            if run(command, folders[1].root, chance.random() * seconds, chance.choice(_SIGNALS)):
                break
            killed[name] += 1
        run(command, folders[1].root)
        expected, found = map(state_of, folders)
        if wrong := [key for key in expected if found[key] != expected[key]]:
            one, other = (pformat([state[key] for key in wrong]) for state in (expected, found))
            lines = difflib.unified_diff(one.splitlines(), other.splitlines(), lineterm="")
            raise SystemExit("\n".join([f"After {name}, these differ: {wrong}", *lines]))
    return ", ".join(f"{name} {count}" for name, count in killed.most_common())


def _copy_of(stored: Path, beside: Any) -> Any:
    shutil.rmtree(copy := beside.inputs / "older", ignore_errors=True)
    return Corpus(shutil.copytree(stored, copy))


def search_until(stop: Path, data: Path, companies: int, served: bool) -> tuple[int, list[str]]:
    """The number of rounds of searches, and what went wrong in them."""
    from tests.cli import test_mcp

    rounds, failures = 0, []
    with test_mcp.serving("--data", data) if served else nullcontext() as server:
        while not rounds or (stop.parent.exists() and not stop.exists()):
            rounds += 1
            try:
                totals = _served_totals(server) if server else _totals(data)
                if totals != {companies}:
                    failures.append(f"found {totals} of {companies} companies")
            except Exception as error:
                failures.append(repr(error))
            time.sleep(PAUSE)
    return rounds, failures


def _totals(data: Path) -> set[int]:
    with Searcher(data) as searcher:
        page = searcher.grep("部品", view=View(limit=1, advice=False))
        same = Filters(where=(f"employees={page.companies[0].text('employees')}",))
        return {page.total, searcher.search(same, View(limit=0)).total}


def _served_totals(server: Any) -> set[int]:
    return {int(server.call("grep", query="部品", count=True).split()[0])}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--searchers", type=int, default=3, help="one of them asks the server")
    parser.add_argument("--companies", type=int, default=100, help="from 1,500, workers start")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--packed", action="store_true", help="start packed")
    asked = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    _PROCESSES.set_forkserver_preload(_LOADED)
    with tempfile.TemporaryDirectory() as temporary, Mirror() as mirror:
        scratch, chance = Path(temporary), random.Random(asked.seed)
        _isolate(scratch, mirror.url)
        calm, rough = Corpus(scratch / "calm"), Corpus(scratch / "rough")
        commands = Commands(scratch, mirror, asked.companies, chance)
        first = commands.importing() + ["--packed"] * asked.packed
        for corpus in (calm, rough):
            run(first, corpus.root)
        with ProcessPoolExecutor(asked.searchers, _PROCESSES) as pool:
            job = scratch / "stop", rough.root, asked.companies
            searchers = [pool.submit(search_until, *job, n == 0) for n in range(asked.searchers)]
            try:
                killed = stress(calm, rough, commands, asked.kills, chance)
            finally:
                job[0].touch()
        results = [searcher.result() for searcher in searchers]
    failures = [failure for _, found in results for failure in found]
    print(*failures[:20], f"{asked.kills} kills: {killed}", sep="\n")
    rounds = sum(rounds for rounds, _ in results)
    print(f"{rounds:,} rounds of searches, of which {len(failures)} failed. The folders are equal.")
    return int(bool(failures))


def _isolate(scratch: Path, mirror: str) -> None:
    """No settings of this user's, and no guard on the number of searches."""
    for name in [name for name in os.environ if name.startswith(("COMPANY_", "CLAUDE_", "XDG_"))]:
        del os.environ[name]
    guards = scratch / "skill/config/guards.yaml"
    guards.parent.mkdir(parents=True)
    guards.write_text(json.dumps({"rate_limit": "99/second", "daily_operations": 10**9}), "utf-8")
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # so that the fork server finds tests/
    variables = {"COMPANY_FETCH_MIRROR": mirror, "COMPANY_SKILL_DIR": scratch / "skill"}
    for name, value in (home_at(scratch) | variables | {"no_proxy": "127.0.0.1"}).items():
        os.environ[name] = str(value)


if __name__ == "__main__":
    sys.exit(main())
