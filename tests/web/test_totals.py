"""The screen's totals are the commands', also while an import publishes."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from jp_enterprise_query import Filters, Searcher, View
from tests.support import run, write_labelled


def total(served, path="/", **asked):
    response = served.get(path, params=asked)
    assert response.ok, response.text
    return int(re.search('id="total">([0-9,]+)', response.text)[1].replace(",", ""))


@pytest.mark.parametrize(
    "given",
    [{}, {"location": "東京"}, {"stated_only": True}, {"industry": "IT", "include_closed": True}],
)
def test_each_choice_of_a_facet_counts_the_search_that_it_leads_to(sample, given):
    with Searcher(sample) as searcher:
        facets = searcher.search(Filters(**given), View(facets=True)).facets
        choices = [each for its in facets for each in (*its.choices, its.unknown) if each.where]
        totals = [searcher.search(Filters(**given, where=each.where)).total for each in choices]
    assert totals == [each.total for each in choices] and len(choices) > 12


def test_every_kind_of_search_has_the_commands_total(served, sample):
    for command, path, asked in (
        (
            "company-search --max-capital 1000 --companies-only",
            "/?max_capital=1000&companies_only=1",
            {},
        ),
        ("company-search --where founded<2000", "/", {"where": "founded<2000"}),
        ("company-grep 人事 --own-business", "/", {"q": "人事", "own_business": 1}),
        ("company-grep 冷凍食品の配送 --any", "/", {"q": "冷凍食品の配送", "any_word": 1}),
        ("company similar 9994942859575", "/", {"similar": "9994942859575"}),
        ("company changes --since 2000", "/news", {"since": 2000}),
    ):
        counted = run(*command.split(), "--count", "--data", sample).stdout
        assert total(served, path, **asked) == int(counted)


def test_ten_browsers_see_the_data_before_an_import_or_after_it(serve, home):
    rows = [{"事業内容": ("部品の加工。", "食品の卸売。")[n % 4 > 0]} for n in range(80)]
    run("company", "import", write_labelled(home / "a.md", rows[:40]), "--data", home / "data")
    served, is_done = serve("--data", home / "data"), threading.Event()

    def browse(words):
        seen = [total(served, q=words)]
        while not is_done.wait(0.05):
            seen.append(total(served, q=words))
        return [*seen, total(served, q=words)]

    with ThreadPoolExecutor(10) as pool:
        browsing = pool.map(browse, ["部品の加工", "食品卸売"] * 5)
        try:
            served.post(
                "/data/import",
                files={"file": ("a.md", write_labelled(home / "a.md", rows).read_bytes())},
            )
            while 'id="progress"' in served.get("/data").text:
                is_done.wait(0.1)
        finally:
            is_done.set()
    for seen, before in zip(browsing, [10, 30] * 5, strict=True):
        assert seen == sorted(seen) and set(seen) <= {before, 2 * before} and seen[-1] == 2 * before


def test_a_saved_list_is_matched_again_when_the_data_has_changed(serve, home):
    rows = [{"住所": f"東京都港区芝{n}-1"} for n in (1, 2, 3)]
    run("company", "import", write_labelled(home / "a.md", rows[:1]), "--data", home / "data")
    served = serve("--data", home / "data")
    listed = "会社名,住所\n株式会社見本1,東京都港区芝1-1\n株式会社見本2,東京都港区芝2-1\n"
    called = served.post("/lists", files={"file": ("b.csv", listed)}).url.split("/")[-2]
    assert total(served, ids=f"list:{called}") == 1
    run("company", "import", write_labelled(home / "a.md", rows), "--data", home / "data")
    assert [total(served, **{flag: f"list:{called}"}) for flag in ("ids", "exclude")] == [2, 1]
