"""The screen on a folder of real data: its speed, and many browsers while an import publishes."""

import re
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import psutil
import requests

from benchmark import cases
from benchmark.timing import EMPTY, Shell, once, say, seconds
from jp_enterprise_query.japanese.identifiers import check_digit

_FILTERS = [
    {},
    {"location": "東京"},
    {"location": "北海道", "companies_only": "1"},
    {"location": "鳥取", "industry": "建設業"},
    {"location": "関西", "min_employees": "100", "sort": "capital"},
    {"founded_after": "2023", "offset": "5000"},
]
_WORDS = [{"q": case.query or ""} for case in (*cases.TEXTS, *cases.EVERYDAY)]
_NAMES = (
    "トヨタ自動車",
    "株式会社山陰合同銀行",
    "さくらインターネット",
    "JR東日本",
    "7203",
    "sony",
)
_BROWSERS, _IMPORTED = 10, 2500


def run(work: Path) -> None:
    """`work` holds `data`, which gains some companies."""
    shell = Shell(work)
    server = shell.start(["company", "serve", "--port", "0", "--no-browser"], subprocess.PIPE)
    assert server.stdout
    address = server.stdout.readline().decode().strip()
    try:
        _time(shell, address)
        _crowd(shell, address, psutil.Process(server.pid))
    finally:
        server.terminate()


class Browser(requests.Session):
    def __init__(self, address: str) -> None:
        super().__init__()
        self.trust_env, self.home = False, address.partition("?")[0]
        self.get(address)

    def page(self, path: str, asked: dict[str, str]) -> str:
        (response := self.get(self.home + path, params=asked)).raise_for_status()
        return response.text

    def total(self, asked: dict[str, str]) -> int:
        return int(re.findall('id="total">([0-9,]+)', self.page("", asked))[0].replace(",", ""))


def _time(shell: Shell, address: str) -> None:
    """Each is asked once, as people do, and then again."""
    browser = Browser(address)
    typed = [{"q": name[:end]} for name in _NAMES for end in range(1, len(name) + 1)]
    for title, path, chosen in (
        ("SEARCH", "", _FILTERS + _WORDS),
        ("SUGGESTION", "suggest", typed),
    ):
        empty, first, again = seconds(partial(shell.run, EMPTY)), [], []
        for asked in chosen:
            first.append(once(partial(browser.page, path, asked)) / empty)
            again.append(seconds(partial(browser.page, path, asked), 3) / empty)
            say(f"  {' '.join(asked.values())}", first_x=first[-1], again_x=again[-1])
        say(f"{title}, first", empty_ms=empty * 1e3, median_x=median(first), slowest_x=max(first))
        say(f"{title}, again", median_x=median(again), slowest_x=max(again))


def _crowd(shell: Shell, address: str, server: psutil.Process) -> None:
    """Every total must be the command's, from before the import or after it."""
    searches = [*_FILTERS[:5], *_WORDS[::4]]

    def totals() -> list[int]:
        return [int(shell.run([*_command(asked), "--count"], quiet=True)) for asked in searches]

    before, stop = totals(), threading.Event()

    def browse(start: int) -> list[tuple[int, int]]:
        browser, seen = Browser(address), list[tuple[int, int]]()
        while not stop.is_set():
            n = (start + len(seen)) % len(searches)
            seen.append((n, browser.total(searches[n])))
        return seen

    with ThreadPoolExecutor(_BROWSERS) as pool:
        browsing, peak, with_jobs = pool.map(browse, range(_BROWSERS)), 0, 0
        browser, end = Browser(address), None
        browser.post(browser.home + "data/import", files={"file": ("new.csv", _new_companies())})
        while not end or time.monotonic() < end:
            sizes = [each.memory_info().rss for each in (server, *server.children(recursive=True))]
            peak, with_jobs = max(peak, sizes[0]), max(with_jobs, sum(sizes))
            if not end and 'id="progress"' not in browser.page("data", {}):
                end = time.monotonic() + 10
            time.sleep(0.2)
        stop.set()
    after, seen = totals(), [each for its in browsing for each in its]
    assert after[0] == before[0] + _IMPORTED and (0, after[0]) in seen
    wrong = sum(total not in (before[n], after[n]) for n, total in seen)
    say(
        "BROWSERS", pages=len(seen), wrong=wrong, peak_MB=peak / 1e6, with_import_MB=with_jobs / 1e6
    )


def _command(asked: dict[str, str]) -> list[str]:
    if "q" in asked:
        return ["company-grep", asked["q"]]
    flags = (("--" + flag.replace("_", "-"), value) for flag, value in asked.items())
    return ["company-search", *(word for pair in flags for word in pair if word != "1")]


def _new_companies() -> str:
    prefix = f"99{int(time.time()) % 10**6:06}"  # so that a second run has new ones too
    numbers = (f"{prefix}{n:04}" for n in range(_IMPORTED))
    rows = (f"{check_digit(n)}{n},株式会社見本物流{n},東京都港区芝1-1\n" for n in numbers)
    return "法人番号,企業名,住所\n" + "".join(rows)
