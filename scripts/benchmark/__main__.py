"""Import a corpus, time every case against its peers, and print each measurement."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from benchmark import cases, corpus, register, screen, sql_peers, text_peers
from benchmark.cases import Case
from benchmark.timing import Shell, once, say, seconds, time_commands
from jp_enterprise_query import Page, Searcher, View
from jp_enterprise_query.search.text import grammar, patterns

PARTS = "import,commands,filters,text,patterns,jobs,updates,columns,register"


def main(
    raw: Annotated[
        Path | None, typer.Argument(help="Without one, the sample is scaled up.")
    ] = None,
    rows: Annotated[int, typer.Option(help="The size of the scaled-up sample.")] = 100_000,
    only: Annotated[str, typer.Option(help="The parts to run.")] = PARTS,
    peers: Annotated[bool, typer.Option(help="Also run MeCab alone and ripgrep.")] = True,
    keep: Annotated[Path | None, typer.Option(help="Work in this folder, and keep it.")] = None,
    filings: Annotated[
        Path | None, typer.Option("--register", help="A full file of the register, in UTF-8.")
    ] = None,
    register_rows: Annotated[int | None, typer.Option(help="Scale it to this size.")] = None,
    release: Annotated[
        str | None, typer.Option(help="A commit to measure beside this one.")
    ] = None,
) -> None:
    with tempfile.TemporaryDirectory(prefix=".bench", dir=keep.parent if keep else ".") as scratch:
        work = (keep or Path(scratch)).absolute()
        work.mkdir(exist_ok=True)
        parts, shell = only.split(","), Shell(work)
        if parts == ["screen"]:
            screen.run(work)
            return
        if raw is None:
            corpus.scale_sample(rows, raw := work / "sample.md")
        if "register" in parts and filings:
            register.run(work / "register", filings, register_rows, raw, release)
        if parts == ["register"]:
            return
        earlier = Shell.at(release, work / "release") if release else None
        if "import" in parts:
            _import(shell, earlier, raw.absolute(), work, peers)
        with Searcher(work / "data") as searcher:
            if "commands" in parts:
                _commands(shell, earlier)
            if "filters" in parts:
                _filters(searcher, Path(scratch))
            if "text" in parts:
                _text(searcher, Path(scratch))
            if "patterns" in parts:
                _patterns(shell, searcher, peers)
            if "jobs" in parts:
                _jobs(shell, earlier, searcher, work)
            if "updates" in parts:
                _updates(shell, searcher, work)
            if "columns" in parts:
                _own_columns(shell, searcher, work)


def _import(shell: Shell, earlier: Shell | None, raw: Path, work: Path, peers: bool) -> None:
    used = shell.usage(["company", "import", str(raw)])
    os.sync()  # or writing the files back would disturb what is timed next
    size = (work / "data/enterprises.db").stat().st_size
    say("IMPORT", s=used.seconds, peak_MB=used.peak_bytes / 1e6)
    say("INDEX", MB=size / 1e6, x_raw=size / raw.stat().st_size)
    if peers:
        with Searcher(work / "data") as searcher:
            mecab = text_peers.mecab_alone(searcher)
        say("MECAB ALONE", s=mecab, import_x=used.seconds / mecab)
    if earlier:
        theirs = earlier.usage(["company", "import", str(raw)])
        os.sync()
        say("IMPORT BY THE RELEASE", s=theirs.seconds, ours_x=used.seconds / theirs.seconds)


def _commands(shell: Shell, earlier: Shell | None) -> None:
    time_commands(shell, "COMPANY-SEARCH", cases.FILTERS + cases.LOOKUPS, earlier)
    time_commands(shell, "COMPANY-GREP", cases.TEXTS, earlier)
    time_commands(shell, "EVERYDAY QUERIES", cases.EVERYDAY)
    time_commands(shell, "--OWN-BUSINESS", cases.OWN_BUSINESS, earlier)
    time_commands(shell, "--ANY", cases.SENTENCES, earlier)


def _ours(searcher: Searcher, case: Case) -> Page:
    """The work that a peer does too: no excerpts, and no advice on narrowing."""
    view = replace(case.view, advice=False, excerpts=False, related=False)
    if case.query is None:
        return searcher.search(case.filters, view)
    return searcher.grep(case.query, case.filters, view, mode=case.mode)


def _race(
    searcher: Searcher,
    title: str,
    chosen: Sequence[Case],
    peers_for: Callable[[Case, Page], dict[str, Callable[[], int]]],
) -> None:
    results = []
    for case in chosen:
        page = _ours(searcher, case)
        times = {"ours_ms": seconds(partial(_ours, searcher, case)) * 1e3}
        for name, ask in peers_for(case, page).items():
            if (total := ask()) != page.total:
                sys.exit(f"{name} finds {total} and we find {page.total} for {case}")
            times[f"{name}_ms"] = seconds(ask, 7 if once(ask) < 0.3 else 1) * 1e3
        say(f"  {case} ({page.total:,})", **times)
        results.append(times)
    say(f"{title}, medians", **{key: median(each[key] for each in results) for key in results[0]})


def _filters(searcher: Searcher, scratch: Path) -> None:
    peers = {
        "SQLite": sql_peers.load_sqlite(searcher, scratch),
        "DuckDB": sql_peers.load_duckdb(searcher, scratch),
    }

    def questions(case: Case, page: Page) -> dict[str, Callable[[], int]]:
        question = sql_peers.question(searcher, case, page)
        return {name: partial(question, ask) for name, ask in peers.items()}

    # The peers hold no estimates.
    stated = [replace(c, filters=replace(c.filters, stated_only=True)) for c in cases.FILTERS]
    _race(searcher, "FILTERS", [c for c in stated if not c.view.group_by], questions)
    _race(searcher, "GROUPS", [c for c in stated if len(c.view.group_by) == 1], questions)
    _race(searcher, "TWO FIELDS", [c for c in stated if len(c.view.group_by) == 2], questions)


def _text(searcher: Searcher, scratch: Path) -> None:
    tantivy = text_peers.Tantivy(searcher, scratch)

    def questions(case: Case, page: Page) -> dict[str, Callable[[], int]]:
        fts5 = text_peers.fts5_question(searcher, case, page)
        return {"tantivy": tantivy.question(case), "FTS5": fts5}

    # In quotes, since no peer finds a compound's words apart.
    trees = ((case, grammar.quoted(grammar.parse(case.query or ""))) for case in cases.TEXTS)
    phrases = [replace(case, query=grammar.show(tree)) for case, tree in trees]
    _race(searcher, "RANKED TEXT", phrases, questions)


def _patterns(shell: Shell, searcher: Searcher, peers: bool) -> None:
    times = time_commands(shell, "PATTERNS WITH A LITERAL", cases.PATTERNS)
    times += time_commands(shell, "PATTERNS WITHOUT", cases.BARE_PATTERNS)
    if not (peers and shutil.which("rg")):
        print("RIPGREP: not run; it needs --peers, and rg on the PATH")
        return
    for case, ours in zip(cases.PATTERNS + cases.BARE_PATTERNS, times, strict=True):
        pattern = patterns.escape(case.query or "") if case.mode == "literal" else case.query or ""
        command = ["rg", "--no-ignore", "-il", patterns.widen(pattern), "data/companies"]
        started = time.perf_counter()
        files = shell.run(command).count(b"\n")  # this run warms the cache
        first = time.perf_counter() - started
        theirs, total = once(partial(shell.run, command)), _ours(searcher, case).total
        # ripgrep also reads the front matter, so it may find more; never fewer.
        if files < total:
            sys.exit(f"ripgrep finds {files} and we find {total} for {case}")
        label = f"RIPGREP {case} ({files:,} files, {total:,} ours)"
        say(label, first_s=first, again_s=theirs, again_x_ours=theirs / ours)


def _jobs(shell: Shell, earlier: Shell | None, searcher: Searcher, work: Path) -> None:
    """Each is run once, and at a tenth of its size, to show how it grows."""
    companies = searcher.search(view=View(sort="corporate_number", limit=20_000)).companies
    numbers = [company.corporate_number for company in companies]
    for size in (2000, 20_000):
        corpus.write_customers(companies[:size], work / f"{size}.csv")
    corpus.write_sparse_workbook(companies[0], work / "sparse.xlsx")
    match, export = (
        ["company", "match", "--output", "jsonl"],
        ["company-search", "--force", "--out"],
    )
    jobs = {
        **{f"MATCH {n:,} ROWS": [*match, str(work / f"{n}.csv")] for n in (2000, 20_000)},
        **{f"WORKBOOK OF {n:,}": [*export, "a.xlsx", "--limit", str(n)] for n in (10**4, 10**5)},
        "TWO ROWS AND A SPACE": [*match, str(work / "sparse.xlsx")],
        "10,000 FAVORITES": ["company", "favorites", "add", *numbers[:10_000]],
        "ONE MORE FAVORITE": ["company", "favorites", "add", numbers[-1]],
        "A WIDE PATTERN": cases.WIDE_PATTERN.command(),
        "--ALL": ["company-search", "--all", "--output", "csv"],
    }
    for title, command in jobs.items():
        for version, each in (("", shell), (", RELEASE", earlier)):
            if used := each and each.usage(command):
                say(title + version, s=used.seconds, CPU_s=used.cpu, peak_MB=used.peak_bytes / 1e6)
    for title, command in {
        "ONE MORE FAVORITE": ["company", "favorites", "add", numbers[-1], "--notes", "a"],
        "SIMILAR": ["company", "similar", numbers[0]],
    }.items():
        ours, empty = shell.against(command)
        say(title, ms=ours * 1e3, x=ours / empty)


def _updates(shell: Shell, searcher: Searcher, work: Path) -> None:
    say("BUILD WITH NOTHING CHANGED", s=once(partial(shell.run, ["company", "build"])))
    companies = searcher.search(view=View(sort="corporate_number", limit=2500)).companies
    corpus.write_difference(companies, work / "diff.csv")
    say("DAILY DIFFERENCE", s=once(partial(shell.run, ["company", "import", "diff.csv"])))


def _own_columns(shell: Shell, searcher: Searcher, work: Path) -> None:
    companies = searcher.search(view=View(sort="corporate_number", limit=100_000)).companies
    corpus.write_accounts(companies, work / "accounts.csv")
    say("A LIST OF ACCOUNTS", s=once(partial(shell.run, ["company", "import", "accounts.csv"])))
    time_commands(shell, "OWN COLUMNS", cases.OWN_COLUMNS)


typer.run(main)
