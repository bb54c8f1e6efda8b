"""Counts of phrases, against counting them in each text."""

import random
from collections import Counter
from itertools import product

import pytest

from jp_enterprise_query.index import frequent
from jp_enterprise_query.index.layout import NAME_WEIGHT
from jp_enterprise_query.japanese.words import tokenize
from tests.search.corpora import indexed

WORDS = ["red", "blue", "green", "gold"]


def occurrences(phrase, text):
    words = tokenize(text).split()
    return sum(tuple(words[n : n + len(phrase)]) == phrase for n in range(len(words)))


@pytest.mark.parametrize("frequent_from", [40, frequent.MIN_ROWS])
def test_every_phrase_is_counted_as_in_the_texts(tmp_path, monkeypatch, frequent_from):
    monkeypatch.setattr(frequent, "MIN_ROWS", frequent_from)
    chance = random.Random(0)

    def text(most):
        pieces = chance.choices(["red blue green", *WORDS, "。"], [6, 1, 1, 1, 1, 2], k=most)
        return " ".join(pieces[chance.randrange(most) :])

    records = [{"name": f"{text(2)} 商店", "description": text(6)} for _ in range(300)]
    index = indexed(tmp_path, records).index
    companies = dict(
        zip(index.live, index.companies_at([*index.live], described=True), strict=True)
    )
    phrases = [phrase for size in (1, 2, 3, 4) for phrase in product(WORDS, repeat=size)]
    for phrase in [*phrases[:84], *chance.sample(phrases[84:], 30), (*WORDS[:3], *WORDS[:2])]:
        expected = Counter()
        for row, company in companies.items():
            expected[row] = NAME_WEIGHT * occurrences(phrase, company.name)
            expected[row] += occurrences(phrase, company.text("description"))
        counts = index.postings.counts([phrase])
        extra = counts.to_array(index.row_count, counts.known)
        assert {row: extra[row] + 1 for row in counts.known} == +expected, phrase
