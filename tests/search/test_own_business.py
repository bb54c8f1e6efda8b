"""--own-business: which matches are kept, in what order, and what is said of the rest."""

import math
import random

import pytest

from jp_enterprise_query import Filters, View
from jp_enterprise_query.index.layout import NAME_WEIGHT
from jp_enterprise_query.index.own_business import signs
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.text.synonyms import Synonyms
from jp_enterprise_query.search.text.terms import FoundQuery
from tests.search.corpora import EVERY_ROW, described, indexed, positions
from tests.support import run, run_json

ASIDES = "品質の向上と人材の育成に努めております。" * 40
RECORDS = [
    {"description": f"造船事業を営み、造船の技術で知られる。{ASIDES}"},
    {"description": "造船、海運、倉庫"},
    {"name": "見本造船株式会社"},
    {"description": f"塗料を製造する。{ASIDES}用途は建築、造船などである。"},
    {"description": "造船向けの塗料を製造"},
    {"description": "造船業界に鋼材を卸す"},
    {"description": "造船会社へ技術者を派遣"},
    {"description": "造船向けの部品を作る。造船事業も営む。", "prefecture": "広島県"},
    {"description": "造船向けの鋼材", "closed": "2020-01-01"},
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("own"), RECORDS)


def own(searcher, query, filters=None, view=EVERY_ROW):
    return searcher.grep(query, filters, view, mode="own")


def test_a_trade_a_short_list_and_a_name_pass_and_mentions_are_counted(searcher):
    page = own(searcher, "造船")
    assert sorted(positions(page)) == [0, 1, 2, 7]
    assert page.applied["own_business"] == {"excluded": 4}
    assert any(note.startswith("4 companies were left out because") for note in page.notes)


def test_only_mentions_that_pass_the_filters_are_counted(searcher):
    page = own(searcher, "造船", Filters(location=("広島",)))
    assert (positions(page), page.applied["own_business"]) == ([7], {"excluded": 0})


def test_the_clearest_come_first_on_every_page(searcher):
    page = own(searcher, "造船")
    scores, order = [hit.details["score"] for hit in page.hits], positions(page)
    assert scores == sorted(scores, reverse=True) and order.index(0) < order.index(7)
    assert positions(own(searcher, "造船", view=View(offset=1, limit=2))) == order[1:3]


def test_the_excerpt_is_the_sentence_on_the_business(searcher):
    [hit] = own(searcher, "造船", Filters(location=("広島",)), View()).hits
    assert hit.excerpt == ("造船事業も営む。", ((0, 2),))


@pytest.mark.parametrize(
    ("query", "kept"),
    [("造船 OR 塗料", [0, 1, 2, 3, 4, 7]), ("造船 塗料", []), ("造船 -倉庫", [0, 2, 7])],
)
def test_each_word_that_must_be_there_must_be_the_business(searcher, query, kept):
    assert sorted(positions(own(searcher, query))) == kept


def test_a_result_that_the_flag_emptied_says_so(searcher):
    assert any("`own_business` emptied" in note for note in own(searcher, "造船 塗料").notes)
    assert own(searcher, "潜水艦").total == 0


def test_a_large_result_points_to_the_flag(tmp_path):
    searcher = described(tmp_path, ["造船と海運", *["造船"] * 50])
    assert any("`own_business`" in note for note in searcher.grep("造船").notes)
    assert not any("`own_business`" in note for note in searcher.grep("海運").notes)


def test_the_signs_from_the_index_are_those_of_reading_each_text(tmp_path):
    chance, pieces = random.Random(3), ["塗料", "塗料", "向け", "事業", "製造", "の", "、", "倉庫"]
    records = [
        {"name": chance.choice(["見本", "見本", "青空塗料"]), "description": "".join(words)}
        for words in (chance.choices(pieces, k=chance.randrange(1, 25)) for _ in range(80))
    ]
    index = indexed(tmp_path, records).index
    [term] = FoundQuery(index, "塗料", Synonyms()).found.values()
    found = signs(index, term, term.whole.known)
    companies = index.companies_at(list(term.whole.known), described=True)
    for n, company in enumerate(companies):
        words, in_name = tokenize(company.text("description")).split(), "塗料" in company.name
        places = [at for at, word in enumerate(words) if word == "塗料"]
        after = [words[at + 1] for at in places if at + 1 < len(words)]
        times = len(places) + NAME_WEIGHT * in_name
        assert found["in the name"][n] == in_name
        assert found["share with a mention's ending"][n] == after.count("向け") / times
        assert math.expm1(found["log of own endings"][n]) == pytest.approx(
            after.count("事業") + after.count("製造")
        )
        assert math.exp(found["log of first position"][n]) == pytest.approx(10 + [*places, 0][0])
        is_beside = any("製造" in words[max(0, at - 2) : at + 3] for at in places)
        assert found["beside a word for doing"][n] == is_beside
    assert len(companies) > 60


def test_the_flag_works_at_the_shell_and_only_on_words(searcher):
    flags = ("造船", "--own-business", "--data", searcher.folder.root)
    assert run_json("company-grep", *flags)["total"] == 4
    assert "cannot go with" in run("company-grep", *flags, "-F", code=2).stderr
