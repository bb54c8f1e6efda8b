"""company-search, as a process."""

import re
import shlex

import pytest

from tests.support import ROOT, larger_first, run, run_json


@pytest.fixture(scope="module")
def everyone(sample):
    return run_json("company-search", "--data", sample, "--all", "--fields", "all")["companies"]


@pytest.fixture
def search(sample):
    return lambda flags: run_json("company-search", "--data", sample, *shlex.split(flags))


def test_the_first_fifty_come_by_dr_score_with_the_true_total(search, everyone):
    page = search("")
    best = sorted(everyone, key=lambda c: (-c["dr_score"], *larger_first(c)))[:50]
    assert list(page) == [
        "total",
        "offset",
        "next_offset",
        "applied",
        "unknown",
        "notes",
        "estimated",
        "closed",
        "data_date",
        "companies",
    ]
    assert (page["total"], page["offset"], page["next_offset"]) == (len(everyone), 0, 50)
    assert [c["name"] for c in page["companies"]] == [c["name"] for c in best]


@pytest.mark.parametrize(
    ("flags", "passes"),
    [
        ("--location 京都 --location osaka", lambda c: c["prefecture"] in ("京都府", "大阪府")),
        ("--location 東京都渋谷区", lambda c: c["city"] == "渋谷区"),
        (
            "--industry saas --sub-industry 'HR Tech'",
            lambda c: (c["industry"], c["sub_industry"]) == ("SaaS", "HR Tech"),
        ),
        (
            "--funding-stage seed --funding-stage 'Series A' --status enriched",
            lambda c: c["funding_stage"] in ("Seed", "Series A") and c["status"] == "enriched",
        ),
        ("--legal-form ㈲", lambda c: c["legal_form"] == "有限会社"),
        ("--min-employees 10 --max-employees 35", lambda c: 10 <= (c["employees"] or 0) <= 35),
        (
            "--min-capital 1000 --max-capital 1億",
            lambda c: 10**7 <= (c["capital_yen"] or 0) <= 10**8,
        ),
        (
            "--founded-after 2015 --founded-before 令和元年",
            lambda c: "2015" <= (c["founded"] or "") < "2020",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_flag_keeps_just_the_companies_that_pass(search, everyone, flags, passes):
    found = [company["corporate_number"] for company in search(f"{flags} --all")["companies"]]
    assert found == [company["corporate_number"] for company in everyone if passes(company)] != []


def test_the_answer_says_how_it_was_read_and_whom_it_could_not_judge(search, everyone):
    blank = sum(c["prefecture"] == "東京都" and c["employees"] is None for c in everyone)
    page = search("--location 東京 --max-employees 50")
    assert page["applied"] == {"location": ["東京都"], "max_employees": 50}
    assert page["unknown"]["employees"] == blank > 0 and "--include-unknown" in page["notes"][0]
    wider = search("--location 東京 --max-employees 50 --include-unknown --sort employees --all")
    assert wider["total"] >= page["total"] + blank and wider["companies"][-1]["employees"] is None


def test_lists_of_numbers_include_and_exclude(search, everyone, home):
    a, b, c = (company["corporate_number"] for company in everyone[:3])
    (home / "wanted.txt").write_text(f"{a}\n{b}\n")
    (home / "customers.txt").write_text(f"{b}\n")
    page = search(f"--ids wanted.txt --id {c} --exclude customers.txt")
    assert [company["corporate_number"] for company in page["companies"]] == [a, c]
    assert page["applied"]["exclude"]["excluded"] == 1


def test_a_page_goes_on_where_the_last_ended(search, everyone):
    page = search("--limit 5 --offset 50 --fields name")
    assert page["companies"] == [{"name": company["name"]} for company in everyone[50:55]]
    assert page["next_offset"] == 55


def test_groups_sum_to_the_total_with_the_unknown_as_null(search):
    page = search("--group-by employees")
    assert sum(group["count"] for group in page["groups"]) == page["total"]
    assert page["groups"][-1]["employees"] is None and page["companies"] == []


def test_the_data_folder_may_come_from_the_environment(sample, everyone):
    done = run("company-search", "--count", env={"COMPANY_DATA": sample})
    assert done.stdout == f"{len(everyone)}\n"


def test_every_command_in_the_manual_and_the_help_finds_something_in_the_demo():
    manual = (ROOT / "docs/search.md").read_text("utf-8")
    lines = "".join(re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)).splitlines()
    for command in ("company-search", "company-grep"):
        examples = run(command, "--help").stdout.partition("Examples:")[2]
        lines += [f"{line} --demo" for line in re.findall(f"{command} .*", examples)]
    assert len(lines) > 10
    for line in lines:
        done = run(*shlex.split(line, comments=True))
        said = done.stdout + done.stderr
        assert "fictional" in said and "emptied the result" not in said, line


def test_groups_keep_their_header_when_empty_and_say_which_flags_they_ignore(sample):
    asked = ("--group-by", "city", "--output", "csv", "--data", sample)
    assert run("company-search", "--name", "潜水艦", *asked).stdout == "prefecture,city,count\n"
    assert "are for rows" in run("company-search", "--sort", "name", *asked).stderr
