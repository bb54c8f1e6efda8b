"""company-grep, as a process."""

from pathlib import Path

import pytest

from tests.support import run, run_json


@pytest.fixture
def grep(sample):
    return lambda *arguments: run_json("company-grep", *arguments, "--data", sample)


def test_hits_come_best_first_with_a_marked_excerpt(grep):
    page = grep("AI OR 機械学習", "--top", 5)
    scores = [company["score"] for company in page["companies"]]
    assert len(scores) == 5 < page["total"] and scores == sorted(scores, reverse=True)
    assert page["applied"]["synonyms"]["AI"] == ["人工知能"]
    marked = {c["excerpt"][a:b] for c in page["companies"] for a, b in c["highlights"]}
    assert marked and marked <= {"AI", "ＡＩ", "機械学習", "人工知能"}


def test_filters_apply_before_the_cut(grep):
    everywhere = grep("開発", "--all")["companies"]
    in_kyoto = [company for company in everywhere if company["prefecture"] == "京都府"]
    page = grep("開発", "--location", "京都府", "--top", 1)
    assert page["total"] == len(in_kyoto) > 1 and page["companies"] == in_kyoto[:1]


def test_synonyms_can_be_turned_off(grep):
    page = grep("人工知能", "--no-synonyms")
    assert "synonyms" not in page["applied"] and page["total"] < grep("人工知能")["total"]


def test_literal_text_is_found_inside_a_word_and_a_term_is_not(grep):
    assert grep("-F", "ラウ", "-c")["total"] > grep("ラウ", "-c")["total"] == 0


def test_files_are_listed_in_rank_order_and_counted(sample, grep):
    page = grep("介護")
    paths = [*map(Path, run("company-grep", "-l", "介護", "--data", sample).stdout.splitlines())]
    assert [path.stem for path in paths] == [c["corporate_number"] for c in page["companies"]]
    assert all(path.is_file() for path in paths)
    assert run("company-grep", "-c", "介護", "--data", sample).stdout == f"{len(paths)}\n"


def test_matches_can_be_grouped(grep):
    page = grep("開発", "--group-by", "prefecture,industry")
    assert sum(group["count"] for group in page["groups"]) == page["total"] > 0


def test_a_query_may_start_with_an_exclusion(grep):
    assert grep("-受託 開発")["companies"] == grep("開発 NOT 受託")["companies"] != []
