"""--own-business: which matches are kept, in what order, and what is said of the rest."""

import math
import random
import re

import pytest

from jp_enterprise_query import Filters, View
from jp_enterprise_query.index.layout import NAME_WEIGHT, OWN
from jp_enterprise_query.index.own_business import signs
from jp_enterprise_query.index.word_run import WordRun
from tests.search.corpora import EVERY_ROW, WORDS, indexed, numbers, positions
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


def test_only_mentions_that_pass_the_filters_are_counted(searcher):
    page = own(searcher, "造船", Filters(location=("広島",)))
    assert (positions(page), page.applied["own_business"]) == ([7], {"excluded": 0})


def test_the_clearest_come_first_on_every_page(searcher):
    page = own(searcher, "造船")
    scores, order = [hit.details["score"] for hit in page.hits], positions(page)
    assert (
        scores == sorted(scores, reverse=True)
        and 0.5 < scores[-1] < scores[0] < 1
        and order[-1] == 2
    )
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


def test_the_signs_of_many_texts_at_once_are_those_of_reading_each():
    chance = random.Random(3)
    pieces = ["塗料", "塗料", "向け", "事業", "製造", "の", "、", "。", "倉庫", "業", "界", "株"]
    texts = [chance.choices(pieces, k=chance.randrange(1, 30)) for _ in range(200)]
    names = [chance.choice([["見本"], ["株", "青空", "塗料"]]) for _ in texts]
    run, checked = WordRun(*([" ".join(each) for each in its] for its in (names, texts))), 0
    found = signs(run)
    for n, (text, first, last) in enumerate(
        zip(run.text[run.at], run.first, run.last, strict=True)
    ):
        if (run.words[first], run.words[last]) != ("", "塗料"):
            continue
        words, in_name, checked = texts[text], "塗料" in names[text], checked + 1
        places = [at for at, word in enumerate(words) if word == "塗料"]
        after = [" ".join(words[at + 1 : at + 16]) for at in places]
        times = len(places) + NAME_WEIGHT * in_name
        mentions = sum(bool(re.match("向け|業 界|業 向け", each)) for each in after)
        uses = sum(bool(re.match("([^。 ]+ ){0,13}(向け|業 界)", each)) for each in after)
        assert {name: values[n].item() for name, values in found.items()} == pytest.approx(
            {
                "log of occurrences": math.log(times),
                "log of length": math.log(len(words) + len(names[text])),
                "log of first position": math.log(10 + [*places, 0][0]),
                "in the name": in_name,
                "share with a mention's ending": mentions / times,
                "log of own endings": math.log1p(sum(e[:2] in ("事業", "製造") for e in after)),
                "share before a use": uses / times,
                "share before a pursuit": 0,
                "beside a word for doing": any(
                    "製造" in words[max(0, at - 2) : at + 3] for at in places
                ),
                "near a company's name": any(
                    "株" in words[max(0, at - 11) : at + 12] for at in places
                ),
                "supplier words": int("向け" in words),
            }
        )
    assert checked > 150


def test_a_compound_and_a_sentence_are_judged_by_their_trade(searcher):
    assert sorted(positions(own(searcher, "塗料製造"))) == [3, 4]
    assert sorted(positions(searcher.grep("造船や潜水艦の会社", mode="any-own"))) == [0, 1, 2, 7]


def test_an_update_and_a_rebuild_judge_alike(corpus, tmp_path):
    searcher, records = corpus
    assert any(
        term.startswith(OWN) for (term,) in searcher.index.db.execute("SELECT term FROM frequent")
    )
    rebuilt = indexed(tmp_path, records)
    for word in WORDS:
        assert {*numbers(own(searcher, word))} == {*numbers(own(rebuilt, word))}


def test_the_flag_works_at_the_shell_and_only_on_words(searcher):
    flags = ("造船", "--own-business", "--data", searcher.folder.root)
    assert run_json("company-grep", *flags)["total"] == 4
    assert "cannot go with" in run("company-grep", *flags, "-F", code=2).stderr
