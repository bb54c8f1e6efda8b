from tests.ingest.support import OSAKA, TOKYO, filing
from tests.support import number

OLD, NEW = "2025-12-01", "2026-01-05"
HERE, THERE = {"住所": "".join(TOKYO)}, {"住所": "".join(OSAKA), "name": "株式会社別名"}


def test_the_register_s_events_are_listed_and_outlive_the_index(corpus):
    corpus.register(*(filing(serial, OLD) for serial in range(2, 8)))
    corpus.register(
        filing(1, NEW),
        filing(2, NEW, "11", name="株式会社新名"),
        filing(3, NEW, "12", OSAKA),
        filing(4, NEW, "21", closed=NEW, cause="01"),
        filing(5, NEW, "21", closed=NEW, cause="11", successor=number(2)),
        filing(6, NEW, "99"),
    )
    corpus.folder.db.unlink()
    corpus.build()
    assert corpus.changes(NEW) == list(
        enumerate(["new", "renamed", "moved", "closed", "merged"], 1)
    )
    assert corpus.changes(NEW, location="大阪") == [(3, "moved")]
    assert corpus.changes(NEW, ids=[number(6), number(7)]) == [(6, "withdrawn")]


def test_a_monthly_file_shows_the_events_that_it_does_not_name(corpus):
    corpus.register(filing(1, OLD))
    corpus.register(filing(1, NEW, "12", OSAKA, name="株式会社新名"))
    assert corpus.changes(NEW) == [(1, "renamed"), (1, "moved")]


def test_a_correction_is_no_news(corpus):
    corpus.register(filing(1, OLD))
    corpus.register(filing(1, NEW, correction="1", effective=OLD, kana="ミホン"))
    assert corpus.changes(NEW) == []


def test_a_difference_imported_late_still_gives_its_events(corpus):
    corpus.register(filing(1, "2026-02-01", "12", OSAKA))
    corpus.register(filing(1, NEW, "11"))
    assert corpus.changes(NEW) == [(1, "moved"), (1, "renamed")]


def test_a_list_that_differs_from_its_last_edition_is_news(corpus):
    corpus.labelled(HERE)
    corpus.labelled({"従業員数": 3}, name="other.md")
    assert corpus.changes() == []
    corpus.labelled(THERE, {})
    assert corpus.changes() == [(1, "renamed"), (1, "moved"), (2, "new")]


def test_two_lists_that_disagree_are_news_only_once(corpus):
    corpus.labelled(HERE)
    corpus.labelled(THERE, {}, name="other.md")
    assert len(first := corpus.changes()) == 2  # renamed, and moved to another city
    corpus.labelled(HERE)
    corpus.labelled(THERE, {}, name="other.md")
    corpus.labelled(HERE)
    assert (corpus.changes(), corpus.problems()) == (first, [])
    assert corpus.serials(name="別名") == [1]


def test_another_way_to_write_a_name_or_address_is_no_news(corpus):
    corpus.labelled(HERE)
    corpus.labelled({"name": "㈱見本1", "住所": "渋谷区道玄坂1-2-3"})
    assert corpus.changes() == []


def test_a_list_that_has_a_company_twice_is_no_news(corpus):
    first = {"corporate_number": number(1), "name": "株式会社見本1"}
    for _ in range(2):
        corpus.labelled(HERE, *[first] * 2000, first | THERE)
    assert corpus.changes() == []
