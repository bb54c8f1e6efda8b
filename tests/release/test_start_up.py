"""Start-up time is import time, so the list of imports is held."""

import pytest

from tests.support import ON_WINDOWS, run, spawn

HEAVY = {
    *("yaml", "frontmatter", "rich", "numpy", "filelock", "asyncio"),
    *("re2", "xlsxwriter", "openpyxl", "logging", "multiprocessing", "pydantic"),
    *("phonenumbers", "flask", "waitress", "jinja2"),
}
if ON_WINDOWS:  # where the line of history is written under a lock
    HEAVY -= {"filelock", "asyncio", "logging"}
LIST_IMPORTS = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from jp_enterprise_query.cli.{} import main
main()
"""


def imported_by(command, *arguments):
    run("company-search", "--demo", "--count")
    names = spawn("python", "-c", LIST_IMPORTS.format(command), "--demo", *arguments).stderr.split()
    assert not [name for name in names if name.startswith("jp_enterprise_query.ingest")]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize("output", ["table", "json"])
def test_a_search_by_filters_imports_nothing_heavy(output):
    flags = ["--location", "東京", "--max-employees", "50", "--output", output]
    assert imported_by("search", *flags) & {*HEAVY, "fugashi", "zstandard"} == set()


def test_a_text_search_adds_only_mecab_and_zstd():
    assert imported_by("grep", "AI OR 機械学習", "--limit", "5") & HEAVY == set()


def test_only_serve_imports_the_screen():
    names = spawn("python", "-c", LIST_IMPORTS.format("company"), "--help").stderr.split()
    assert "typer" in names and {"flask", "waitress", "jinja2"}.isdisjoint(names)
