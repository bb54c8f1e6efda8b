"""The measurements of scripts/measure_*.py, on slices small enough for every run."""

import lzma
from itertools import islice
from statistics import mean

import pytest

from jp_enterprise_query import DataFolder, Searcher, import_files
from scripts.measure_own_business import as_released, read_grades
from scripts.measure_search import gains, index_paragraphs, recall

pytestmark = pytest.mark.realdata


def test_nearly_every_listed_company_that_uses_a_term_is_found(real_data, tmp_path):
    with lzma.open(real_data / "listed_companies.md.xz") as file:
        (tmp_path / "raw.md").write_bytes(b"".join(islice(file, 0, None, 8)))
    import_files(DataFolder.at(tmp_path), [tmp_path / "raw.md"])
    terms = (real_data.parent / "cases/recall_terms.txt").read_text("utf-8").split()
    with Searcher(tmp_path) as searcher:
        shares = {each.term: each.share for each in recall(searcher, terms)}
    assert len(shares) > 25 and mean(shares.values()) >= 0.99 and min(shares.values()) >= 0.9


def test_own_business_keeps_most_main_businesses_and_few_mentions(real_data, tmp_path):
    grades = read_grades(real_data / "own_business.tsv")
    graded = {number.encode() for numbers in grades.values() for number in numbers}
    with lzma.open(real_data / "listed_companies.md.xz") as file:
        lines = (line for line in file if line.partition("：".encode())[2][:13] in graded)
        (tmp_path / "raw.md").write_bytes(b"".join(lines))
    import_files(DataFolder.at(tmp_path), [tmp_path / "raw.md"])
    with Searcher(tmp_path) as searcher:
        precision, share_of_main = as_released(searcher, grades)
    assert precision >= 0.9 and share_of_main >= 0.7


def test_a_question_ranks_its_own_paragraph_near_the_top(real_data, tmp_path):
    questions = index_paragraphs(real_data / "jsquad/valid-v1.3.json", tmp_path)
    with Searcher(tmp_path) as searcher:
        # A tenth of the questions has a standard error of about 0.01.
        assert mean(gains(searcher, questions[::10])) >= 0.935
