import pytest

from jp_enterprise_query import BadRequest
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, as_csv, filing, numbered
from tests.support import number

JANUARY, FEBRUARY, MARCH = "2026-01-05", "2026-02-05", "2026-03-05"
TOTTORI_ONLY = filing(1, FEBRUARY, place=TOTTORI)


@pytest.fixture
def corpus(corpus):
    rows = (filing(serial, JANUARY, place=TOTTORI) for serial in (1, 2, 3))
    corpus.register(*rows, filing(4, JANUARY))
    return corpus


def test_pruning_only_counts_until_it_is_confirmed(corpus):
    summary = corpus.register(TOTTORI_ONLY, prune=True)
    assert (summary.prunable, summary.pruned, len(corpus.contents())) == (2, 0, 4)


def test_one_prefecture_s_file_prunes_that_prefecture(corpus):
    assert corpus.register(TOTTORI_ONLY, prune=True, confirmed=True).pruned == 2
    assert (corpus.serials(), corpus.problems(), corpus.set_aside()) == ([1, 4], [], [])


def test_an_edited_prefecture_does_not_widen_what_a_file_covers(corpus):
    corpus.edit(1, "prefecture: 鳥取県", "prefecture: 東京都")
    corpus.register(TOTTORI_ONLY, prune=True, confirmed=True)
    assert corpus.serials() == [1, 4]


def test_the_register_s_address_does_not_widen_what_a_list_covers(corpus):
    osaka, tokyo = {"住所": "".join(OSAKA)}, {"住所": "".join(TOKYO)}
    corpus.labelled(*[osaka] * 5, tokyo)
    assert corpus.labelled(*[osaka] * 5, prune=True).prunable == 0
    assert corpus.labelled(*[osaka] * 4, prune=True).prunable == 1


def test_companies_that_another_source_supplied_or_that_are_newer_stay(corpus):
    corpus.labelled({}, {})
    corpus.register(filing(5, MARCH, place=TOTTORI))
    corpus.register(TOTTORI_ONLY, prune=True, confirmed=True)
    assert [n for n in range(1, 6) if corpus[n]] == [1, 2, 4, 5]


def test_a_pruned_file_with_a_hand_edit_is_set_aside(corpus):
    corpus.edit(2, "status: seed", "status: seed\n# 訪問済み")
    assert corpus.register(TOTTORI_ONLY, prune=True, confirmed=True).set_aside == 1
    assert ["訪問済み" in text for text in corpus.set_aside()] == [True]


@pytest.mark.parametrize("name", ["diff_20260205.csv", "download.csv"])
def test_a_difference_file_is_refused_before_anything_changes(corpus, name):
    before = corpus.contents()
    with pytest.raises(BadRequest, match="difference file"):
        corpus.register(TOTTORI_ONLY, name=name, prune=True, confirmed=True)
    assert corpus.contents() == before


def test_nothing_is_pruned_while_a_row_s_number_is_unreadable(corpus):
    damaged = ["2", "7.99E+12", *TOTTORI_ONLY[2:]]
    summary = corpus.register(TOTTORI_ONLY, damaged, prune=True, confirmed=True)
    assert (summary.pruned, corpus.serials()) == (0, [1, 2, 3, 4])


def test_editions_of_a_list_are_one_source(corpus):
    corpus.labelled(*[{}] * 6, name="list_2026-01.md")
    assert corpus.labelled(*[{}] * 5, name="other.md", prune=True).prunable == 0
    assert corpus.labelled(*[{}] * 5, name="list_2026-02.md", prune=True).prunable == 1


def test_nothing_is_pruned_while_a_row_s_number_is_blank(corpus):
    header, first = ["法人番号", "企業名"], [number(7), "七"]
    corpus.table([header, first, [number(8), "八"]])
    summary = corpus.table([header, first, ["", "八"]], prune=True, confirmed=True)
    assert (summary.pruned, corpus[8].name) == (0, "八")
    assert "no readable number" in summary.notes[0]


def test_a_leading_date_does_not_make_two_lists_one_source(corpus):
    corpus.labelled(*[{}] * 6, name="2026.01.customers.md")
    assert corpus.labelled(*[{}] * 5, name="2026.02.suppliers.md", prune=True).prunable == 0
    summary = corpus.labelled(*[{}] * 5, name="2026.2.15.customers.md", prune=True)
    assert (summary.prunable, summary.pruned_sources) == (1, ["file:customers"])


def test_a_file_with_only_a_date_for_a_name_does_not_prune(corpus):
    with pytest.raises(BadRequest, match="which list"):
        corpus.labelled({}, name="20260205.md", prune=True)


def parts(corpus, rows, *sizes):
    """The parts of Tokyo's full file, as downloaded."""
    rows, paths = numbered(rows), []
    for part, size in enumerate(sizes, 1):
        paths.append(corpus.inputs / f"13_tokyo_all_20260205_0{part}.csv")
        paths[-1].write_text(as_csv(rows[:size]), "utf-8")
        del rows[:size]
    return paths


@pytest.mark.parametrize("given", [[0], [1], [2], [0, 1], [1, 2], [0, 2]])
def test_some_parts_of_a_file_never_prune(corpus, given):
    paths = parts(corpus, [filing(n, f"2026-01-{n}") for n in range(10, 16)], 2, 2, 2)
    corpus.load(*paths)
    summary = corpus.load(*(paths[n] for n in given), prune=True, confirmed=True)
    assert (summary.pruned, len(corpus.contents())) == (0, 10)
    assert "only a part" in summary.notes[0]


def test_all_the_parts_prune_together(corpus):
    paths = parts(corpus, [filing(n, f"2026-01-{n}") for n in range(10, 16)], 3, 3)
    assert corpus.load(*reversed(paths), prune=True, confirmed=True).pruned == 1
    assert corpus.serials(location="東京") == list(range(10, 16))


@pytest.mark.parametrize("kept", [slice(15, None), slice(None, None, 2), slice(15)])
def test_a_renamed_part_a_filtered_file_and_a_broken_download_never_prune(corpus, kept):
    rows = numbered(sorted((filing(n, JANUARY, place=OSAKA) for n in range(10, 40)), key=str))
    corpus.register(*rows)
    summary = corpus.register(*rows[kept], prune=True, confirmed=True)
    assert (summary.pruned, len(corpus.serials(location="大阪"))) == (0, 30)
    assert "Nothing of register was pruned" in "".join(summary.notes)


def test_a_file_with_fewer_rows_than_its_title_counts_never_prunes(corpus):
    filers = [(n, "見本", "港区芝1-1", "1", "") for n in (7, 8, 9)]
    corpus.edinet(*filers)
    assert corpus.edinet(*filers[:2], count=3, prune=True, confirmed=True).pruned == 0
    assert corpus.edinet(*filers[:2], prune=True, confirmed=True).pruned == 1


def test_lists_that_differ_by_a_city_code_do_not_prune_each_other(corpus):
    corpus.labelled(*[{}] * 6, name="leads_13101.md")
    assert corpus.labelled(*[{}] * 5, name="leads_27100.md", prune=True).prunable == 0


def test_a_numbered_copy_that_lacks_most_of_its_list_may_be_a_part(corpus):
    corpus.labelled(*({"corporate_number": number(n)} for n in (11, 12)), name="leads (1).md")
    part = {"corporate_number": number(13)}
    summary = corpus.labelled(part, name="leads (2).md", prune=True, confirmed=True)
    assert summary.pruned == 0 and "may mark a part" in summary.notes[0]


def test_a_company_that_stays_loses_the_own_columns_of_a_list_that_is_pruned(corpus):
    rows = [["法人番号", "担当者名"], [number(1), "山田"], [number(2), "佐藤"]]
    corpus.table(rows, "crm.csv")
    corpus.table([["法人番号", "地区"], [number(2), "東"]], "areas.csv")
    corpus.table(rows[:2], "crm.csv")
    assert "担当者名" in corpus[2].extra
    corpus.table(
        [["法人番号", "担当者名", "住所"], [*rows[1], "".join(TOTTORI)]],
        "crm.csv",
        prune=True,
        confirmed=True,
    )
    assert corpus[2].extra == {"地区": "東"}
