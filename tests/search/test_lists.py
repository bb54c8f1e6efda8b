import json
from pathlib import Path

import pytest

from jp_enterprise_query import BadRequest, Searcher
from jp_enterprise_query.search.lists import PageCaps, read_list
from tests.claude.support import enter_project
from tests.customers import NUMBERS, SHIBUYA, small_register
from tests.support import number, run, run_json

AOBA, OSAKA = NUMBERS["aoba"], NUMBERS["aoba_osaka"]
CUSTOMERS = f"得意先名,住所\n㈱新芽,{SHIBUYA}\n株式会社青葉,\n株式会社まぼろし,{SHIBUYA}\n"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return small_register(tmp_path_factory.mktemp("lists"))


@pytest.fixture
def read(data):
    def read(text=None, *, file="list", excluding=False, encoding="utf-8"):
        if text is not None:
            Path(file).write_text(text, encoding=encoding)
        return read_list(searcher.index, Path(file), excluding=excluding, caps=PageCaps([50], 0))

    with Searcher(data) as searcher:
        yield read


@pytest.mark.parametrize(
    "text",
    [
        f"{AOBA}\n\n{OSAKA}\n{AOBA}\n",
        f"# won last year\nT{AOBA}\n{OSAKA[0]}-{OSAKA[1:5]}-{OSAKA[5:9]}-{OSAKA[9:]}",
        f"{AOBA}, {OSAKA}",
        f"{AOBA}\t東京の青葉\n{OSAKA}\t大阪の青葉\n",
        f"顧客一覧\n法人番号,親会社\n{AOBA},{number(900)}\n{OSAKA},{number(901)}\n",
        json.dumps([AOBA, OSAKA], indent=1),
        f"C:\\data\\13_東京都\\{AOBA}.md\nC:\\data/27_大阪府/{OSAKA}.md\n",
    ],
)
def test_numbers_are_read_in_any_plain_layout(read, text):
    assert read(text) == ((AOBA, OSAKA), 0, ())


@pytest.mark.parametrize(
    "flags",
    ["", "--lang ja", "--output json", "--output jsonl", "--output csv", "-l", "--fields all"],
)
def test_our_own_output_is_a_list(read, data, flags):
    done = run("company-grep", "青葉", "--id", f"{AOBA},{OSAKA}", "--data", data, *flags.split())
    listed = read(done.stdout, encoding="utf-16")  # as PowerShell redirects it
    assert (set(listed.numbers), listed.unresolved, listed.notes) == ({AOBA, OSAKA}, 0, ())


def test_the_successor_that_a_result_shows_is_not_in_the_list(read, data):
    shown = run("company", "show", NUMBERS["merged"], "--data", data).stdout
    assert read(shown).numbers == (NUMBERS["merged"],)


@pytest.mark.parametrize("file", ["page.json", "page.txt", "page.xlsx"])
def test_a_usual_page_is_said_to_be_one_and_a_chosen_length_is_not(read, file):
    run("company-search", "--limit", 50, "--out", file, "--demo")
    assert "is only one page, with 50 of" in read(file=file).notes[0]
    run("company-search", "--limit", 20, "--out", file, "--demo", "--force")
    listed = read(file=file)
    assert len(listed.numbers) == 20 and not listed.notes


def test_the_related_companies_of_a_saved_table_are_not_in_the_list(read):
    table = run("company-grep", "製造 塗料", "--demo").stdout
    assert "Related:" in table
    assert len(read(table).numbers) == run_json("company-grep", "製造 塗料", "--demo")["total"]


def test_a_format_with_no_total_is_doubted_at_exactly_a_page(read):
    assert "may be one page" in read("\n".join(map(number, range(50)))).notes[0]


def test_only_sure_rows_of_a_customer_list_are_kept(read):
    listed = read(CUSTOMERS, encoding="cp932")
    assert (listed.numbers, listed.unresolved) == ((NUMBERS["renamed"],), 2)


def test_exclusion_drops_every_candidate(read):
    listed = read(CUSTOMERS, excluding=True)
    assert (set(listed.numbers), listed.unresolved) == ({NUMBERS["renamed"], AOBA, OSAKA}, 1)
    assert "まぼろし" not in "".join(listed.notes)


def test_exclusion_follows_one_merger_after_another(read):
    chain = tuple(NUMBERS[key] for key in ("merged", "merged_again", "survivor"))
    assert read(chain[0], excluding=True).numbers == chain
    assert read(chain[0]).numbers == chain[:1]


@pytest.mark.parametrize("file", ["matched.csv", "matched.xlsx", "matched.json", "matched.txt"])
def test_a_matched_list_keeps_its_numbers_and_candidates(read, data, file):
    Path("odd.csv").write_text(CUSTOMERS.replace("得意先名", "訪問先"), encoding="utf-8")
    run("company", "match", "odd.csv", "--name-column", "訪問先", "--out", file, "--data", data)
    listed = read(file=file, excluding=True)
    assert (set(listed.numbers), listed.unresolved) == ({NUMBERS["renamed"], AOBA, OSAKA}, 1)


@pytest.mark.parametrize("text", ["", "Found: 0 companies\n", '{"total": 0, "companies": []}'])
def test_an_empty_result_is_an_empty_list(read, text):
    assert read(text) == ((), 0, ("list lists no companies.",))


@pytest.mark.parametrize("text", ["a,b\n1,2\n3,4\n", '{"companies": [{"corporate_n'])
def test_a_file_that_is_no_list_is_an_error(read, text):
    with pytest.raises(BadRequest):
        read(text)


def test_both_are_excluded_when_a_row_s_number_and_name_disagree(read):
    text = f"法人番号,会社名,住所\n{AOBA},㈱新芽,{SHIBUYA}\n"
    assert read(text).numbers == (AOBA,)
    assert read(text, excluding=True).numbers == (AOBA, NUMBERS["renamed"])


def test_a_row_whose_candidates_are_all_far_away_is_not_resolved(read):
    listed = read("会社名,住所\n株式会社青葉,福岡市博多区博多駅前1-1-1\n", excluding=True)
    assert (set(listed.numbers), listed.unresolved) == ({AOBA, OSAKA}, 1)
    branch = read("会社名,住所\n株式会社青葉 福岡支店,福岡市博多区博多駅前1-1-1\n", excluding=True)
    assert (set(branch.numbers), branch.unresolved) == ({AOBA, OSAKA}, 0)


@pytest.mark.parametrize(
    "text",
    [
        "株式会社電網\n取引先\n株式会社新芽\n",
        "電網\n取引先\n株式会社新芽\n仕入先\n",
        f"{NUMBERS['web']}\n法人番号\n{NUMBERS['renamed']}\n",
        f"会社名,住所,会社名,住所\n㈱電網,{SHIBUYA},㈱新芽,{SHIBUYA}\n",
        f"No,会社名1,住所1,No,会社名2,住所2\n1,㈱電網,{SHIBUYA},2,㈱新芽,{SHIBUYA}\n",
        f"会社名,住所\n㈱電網,{SHIBUYA}\n\n所在地,取引先名\n{SHIBUYA},㈱新芽\n",
        f"会社名,住所,メモ\n㈱電網,{SHIBUYA},\n法人番号,社名,住所\n,㈱新芽,{SHIBUYA}\n",
    ],
)
def test_every_list_on_a_sheet_is_read(read, text):
    listed = read(text, excluding=True)
    assert (set(listed.numbers), listed.unresolved) == ({NUMBERS["web"], NUMBERS["renamed"]}, 0)


def test_a_row_above_the_header_that_may_be_a_company_is_not_dropped_in_silence(read):
    listed = read(f",株式会社まぼろし\n会社名,住所\n㈱電網,{SHIBUYA}\n")
    assert listed.notes == ("list has 1 unused row above its header.",)


@pytest.mark.parametrize("flags", ["--output csv", "--output jsonl", "--output csv --fields all"])
def test_a_page_that_the_guards_cut_is_doubted(sample, home, monkeypatch, flags):
    enter_project(home, monkeypatch, sample)
    page = run("company-search", "--all", *flags.split(), env={"COMPANY_SESSION_ID": "s"}).stdout
    assert "may be one" in run("company-search", "--exclude", "-", "-c", input=page).stderr
