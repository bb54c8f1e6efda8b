import pytest

from jp_enterprise_query import DataFolder, import_files
from tests.support import SAMPLE, run, run_json

SEED = "9994942859575"  # sells software for recruiting
CUSTOMERS = SAMPLE.with_name("customers.csv")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    import_files(DataFolder.at(folder), [SAMPLE])
    return folder


def test_the_nearest_are_in_the_same_trade_and_show_why(data):
    flags = ("--limit", 3, "--fields", "sub_industry,shared", "--data", data)
    nearest = run_json("company", "similar", SEED, *flags)["companies"]
    assert [each["sub_industry"] for each in nearest] == ["HR Tech"] * 3
    assert all("採用" in each["shared"] for each in nearest)


def test_seeds_come_from_a_pipe_as_from_the_command_line(data):
    piped = run_json("company", "similar", "--like", "-", "--data", data, input=SEED)
    assert piped["companies"] == run_json("company", "similar", SEED, "--data", data)["companies"]


def test_customers_are_left_out_before_counting_and_cutting(data):
    everyone = run_json("company", "similar", SEED, "--data", data)
    page = run_json(
        "company", "similar", SEED, "--exclude", CUSTOMERS, "--limit", 5, "--data", data
    )
    excluded = page["applied"]["exclude"]
    assert excluded["excluded"] == everyone["total"] - page["total"] > 0
    assert (excluded["unresolved"], len(page["companies"])) == (1, 5)


def test_no_seed_is_a_bad_request(data):
    assert "--like" in run("company", "similar", "--data", data, code=2).stderr
