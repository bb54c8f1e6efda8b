import json
from pathlib import Path

import pytest

from tests.customers import NUMBERS, small_register
from tests.support import ROOT, needs_posix, number, run_json, spawn

SCRIPT = ROOT / "scripts/aggregate_results.sh"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    needs_posix("a shell, as the script does")
    return small_register(tmp_path_factory.mktemp("aggregate"))


@pytest.mark.parametrize(
    ("operation", "keys"),
    [("union", "aoba first web"), ("intersection", "first"), ("difference", "aoba")],
)
def test_lists_are_merged_by_corporate_number(data, operation, keys):
    Path("a.txt").write_text(f"{NUMBERS['aoba']}\n{NUMBERS['first']}\n")
    Path("b.csv").write_text(f"corporate_number\n{NUMBERS['first']}\n{NUMBERS['web']}\n")
    page = run_json(SCRIPT, operation, "a.txt", "b.csv", "--data", data, by=spawn)
    found = {company["corporate_number"] for company in page["companies"]}
    assert found == {NUMBERS[key] for key in keys.split()}


def test_a_single_page_and_unknown_numbers_are_reported(data):
    page = {"total": 60, "companies": [number(1)] * 50}
    Path("page.json").write_text(json.dumps(page), "utf-8")
    flags = ("--output", "csv", "--data", data)
    done = spawn(SCRIPT, "union", "page.json", "-", *flags, input=number(999))
    assert "page.json is only one page" in done.stderr
    assert "The index lacks 1 company of the list." in done.stderr
