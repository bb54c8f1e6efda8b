"""Plain SQLite with B-tree indexes, and DuckDB, on the same rows."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any

import apsw
import duckdb

from benchmark.cases import Case
from jp_enterprise_query import Page, Searcher
from jp_enterprise_query.search.order import Sort

_COLUMNS = {
    **dict.fromkeys(["corporate_number", "name", "prefecture", "city", "industry"], "VARCHAR"),
    **dict.fromkeys(["sub_industry", "funding_stage", "founded", "closed"], "VARCHAR"),
    "employees": "BIGINT",
    "capital_yen": "BIGINT",
    "hidden": "BIGINT",
    "dr_score": "DOUBLE",
}
_BOUNDS = {
    "min_employees": "employees >= {}",
    "max_employees": "employees <= {}",
    "min_capital_yen": "capital_yen >= {}",
    "founded_after": "founded >= '{:.4}'",
    "founded_before": "founded <= '{}'",
}

Ask = Callable[[str], list[Any]]


def load_sqlite(searcher: Searcher, work: Path) -> Ask:
    db = apsw.Connection(str(work / "plain.db"))
    db.execute("ATTACH ? AS ours", (str(searcher.folder.db),))
    db.execute(f"CREATE TABLE companies AS SELECT {', '.join(_COLUMNS)} FROM ours.companies")
    db.execute("DETACH ours")
    for column in _COLUMNS.keys() - {"closed", "hidden"}:
        db.execute(f"CREATE INDEX by_{column} ON companies ({column})")
    db.execute("ANALYZE; PRAGMA cache_size = -1000000")
    return lambda sql: db.execute(sql).fetchall()


def load_duckdb(searcher: Searcher, work: Path) -> Ask:
    with (work / "rows.csv").open("w", encoding="utf-8", newline="") as out:
        rows = searcher.index.db.execute(f"SELECT {', '.join(_COLUMNS)} FROM companies")
        csv.writer(out).writerows(rows)
    db = duckdb.connect(str(work / "duck.db"))
    db.execute(
        f"CREATE TABLE companies AS FROM read_csv(?, header = false, columns = {_COLUMNS})",
        [str(work / "rows.csv")],
    )
    db.execute("CHECKPOINT")
    return lambda sql: db.execute(sql).fetchall()


def where(page: Page) -> str:
    """The filters as we read them, so that a peer is spared resolving places and industries."""
    applied: dict[str, Any] = dict(page.applied)
    tests = ["closed IS NULL AND hidden IS NULL"]
    tests += (test.format(applied[key]) for key, test in _BOUNDS.items() if key in applied)
    for name in applied.keys() & _COLUMNS.keys():
        tests.append(f"{name} IN ({', '.join(map(repr, applied[name]))})")
    if places := applied.get("location"):
        if places == ["東京都渋谷区"]:
            tests.append("prefecture = '東京都' AND city = '渋谷区'")
        else:
            tests.append(f"prefecture IN ({', '.join(map(repr, places))})")
    return " AND ".join(tests)


def question(searcher: Searcher, case: Case, page: Page) -> Callable[[Ask], int]:
    """A function that has a peer do the case's work, and returns the peer's total."""
    source = f"FROM companies WHERE {where(page)}"
    if case.view.group_by:
        keys = ", ".join(_group_key(searcher, name) for name in case.view.group_by)
        grouping = f"SELECT count(*), {keys} {source} GROUP BY {keys}"
        return lambda ask: sum(group[0] for group in ask(grouping))
    sort = Sort.read(searcher.index, case.view.sort or "dr_score")
    order = f"{str(sort).replace(':', ' ')} NULLS LAST, "
    order += "employees DESC NULLS LAST, capital_yen DESC NULLS LAST, corporate_number"
    rows = f"SELECT * {source} ORDER BY {order} LIMIT 50 OFFSET {case.view.offset}"

    def count_and_page(ask: Ask) -> int:
        if [row[0] for row in ask(rows)] != [c.corporate_number for c in companies]:
            raise AssertionError(f"The pages differ for {case}")
        return int(ask(f"SELECT count(*) {source}")[0][0])

    companies = page.companies
    return count_and_page


def _group_key(searcher: Searcher, name: str) -> str:
    bands = searcher.index.schema[name].bands
    quoted = "'{}'" if _COLUMNS[name] == "VARCHAR" else "{}"  # a date is text
    choices = " ".join(f"WHEN {name} >= {quoted.format(low)} THEN {low}" for low in reversed(bands))
    return f"CASE {choices} END" if bands else name
