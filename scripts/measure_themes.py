"""Score the first ten rows of everyday queries, beside plain BM25 and Meilisearch.

Usage: python scripts/measure_themes.py DATA THEMES.tsv [--half tuning] [--peers [MEILISEARCH]]

THEMES.tsv has the columns query, must (the leaders' corporate numbers) and ok (other relevant
ones). Its odd rows are for tuning, and its even rows are held out. MEILISEARCH is the program.
"""

import argparse
import csv
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import apsw
import requests

from jp_enterprise_query import Company, Searcher, View
from jp_enterprise_query.batches import batched
from jp_enterprise_query.index.layout import NAME_WEIGHT, fts_phrase
from jp_enterprise_query.japanese.words import content_words, tokenize_all

PAGE = 10
HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}

Engine = Callable[[str], list[str]]  # a query's first page of corporate numbers


class Theme(NamedTuple):
    query: str
    leaders: set[str]
    relevant: set[str]


class Score(NamedTuple):
    empty: float
    leaders: float
    relevant: float


def read_themes(path: Path) -> list[Theme]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = [(r["query"], r["must"], r["ok"]) for r in csv.DictReader(file, delimiter="\t")]
    return [
        Theme(query, set(must.split(",")), {*must.split(","), *ok.split(",")} - {""})
        for query, must, ok in rows
    ]


def score(engine: Engine, themes: Sequence[Theme]) -> Score:
    def of_one(theme: Theme) -> Score:
        page = set(engine(theme.query))
        relevant = len(page & theme.relevant) / min(PAGE, len(theme.relevant))
        return Score(not page, len(page & theme.leaders) / len(theme.leaders), relevant)

    return Score(*map(mean, zip(*map(of_one, themes), strict=True)))


def ours(searcher: Searcher) -> Engine:
    def first_page(query: str) -> list[str]:
        page = searcher.grep(query, view=View(limit=PAGE, excerpts=False, advice=False))
        return [hit.company.corporate_number for hit in (*page.hits, *(page.related or ()))]

    return first_page


def open_companies(searcher: Searcher) -> Iterator[list[Company]]:
    page = searcher.search(view=View(sort="corporate_number", limit=None, descriptions=True))
    return batched((hit.company for hit in page.hits), 50_000)


def plain_bm25(searcher: Searcher) -> Engine:
    """FTS5's own ranking of any of the query's content words."""
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(description, name, tokenize=ascii)")
    for batch in open_companies(searcher):
        texts = (tokenize_all([c.text(field) for c in batch]) for field in ("description", "name"))
        rows = zip((int(c.corporate_number) for c in batch), *texts, strict=True)
        with db:
            db.executemany("INSERT INTO docs (rowid, description, name) VALUES (?, ?, ?)", rows)

    def first_page(query: str) -> list[str]:
        words = " OR ".join(fts_phrase([word]) for word in content_words(query))
        select = f"SELECT rowid FROM docs(?) ORDER BY bm25(docs, 1, {NAME_WEIGHT}) LIMIT {PAGE}"
        return [str(number) for (number,) in db.execute(select, (words,))]

    return first_page


@contextmanager
def meilisearch(program: str, searcher: Searcher) -> Iterator[Engine]:
    """With its default settings, on names and descriptions."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    session = requests.Session()
    session.trust_env = False

    def call(path: str, body: object = None) -> Any:
        response = session.request("POST" if body else "GET", f"http://{address}/{path}", json=body)
        response.raise_for_status()
        return response.json()

    def wait_for_tasks() -> None:
        while True:
            with suppress(requests.ConnectionError):
                if server.poll() or not call("tasks?statuses=enqueued,processing")["results"]:
                    return
            time.sleep(1)

    def first_page(query: str) -> list[str]:
        return [hit["id"] for hit in call("indexes/c/search", {"q": query, "limit": PAGE})["hits"]]

    with TemporaryDirectory() as scratch:
        command = [program, "--no-analytics", "--http-addr", address, "--log-level", "ERROR"]
        server = subprocess.Popen(command, cwd=scratch, stderr=subprocess.DEVNULL)
        try:
            wait_for_tasks()
            for batch in open_companies(searcher):
                rows = [
                    {"id": c.corporate_number, "name": c.name, "text": c.text("description")}
                    for c in batch
                ]
                call("indexes/c/documents", rows)
            wait_for_tasks()
            print(f"Meilisearch {call('version')['pkgVersion']}:", call("indexes/c/stats"))
            yield first_page
        finally:
            server.terminate()
            server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("themes", type=Path)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--peers", nargs="?", const="")
    given = parser.parse_args()
    themes = read_themes(given.themes)

    def report(name: str, engine: Engine) -> None:
        for half in [given.half] if given.half else HALVES:
            shares = score(engine, themes[HALVES[half]])._asdict().items()
            print(f"{name}, {half}:", ", ".join(f"{what} {share:.1%}" for what, share in shares))

    with Searcher(given.data) as searcher:
        report("company-grep", ours(searcher))
        if given.peers is not None:
            report("Plain BM25", plain_bm25(searcher))
        if given.peers:
            with meilisearch(given.peers, searcher) as engine:
                report("Meilisearch", engine)


if __name__ == "__main__":
    main()
