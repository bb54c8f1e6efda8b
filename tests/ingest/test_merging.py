import random
from itertools import permutations
from time import strftime

import pytest

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.ingest.merge import create
from jp_enterprise_query.ingest.recognise import inputs
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, Corpus, filing
from tests.support import SAMPLE, number

DAYS = ["2026-01-05", "2026-01-06", "2026-01-07", "2026-01-08"]


@pytest.mark.parametrize("order", list(permutations(["register", "list"])))
def test_the_register_owns_name_and_address_and_a_list_adds_the_rest(corpus, order):
    for source in order:
        if source == "register":
            corpus.register(filing(1, DAYS[0], name="株式会社見本"))
        else:
            corpus.labelled({"name": "㈱見本", "住所": "大阪府堺市", "従業員数": 35})
    fields = [corpus[1][field] for field in ("name", "address", "employees", "former_names")]
    assert fields == ["株式会社見本", "".join(TOKYO), 35, None]
    assert corpus.file(1).parent.name == "13_東京都"


def test_a_later_value_wins_unless_it_is_blank_or_merely_rounder(corpus):
    corpus.labelled({"資本金": 635_401_900, "従業員数": 35, "設立日": "2015-04-01", "業種": "卸売"})
    rounder = {"資本金": "635百万円", "従業員数": 40, "設立日": "2015", "業種": "-"}
    assert corpus.labelled(rounder, name="other.md").outranked == {"capital_yen": 1, "founded": 1}
    fields = [corpus[1][field] for field in ("capital_yen", "employees", "founded", "industry")]
    assert fields == [635_401_900, 40, "2015-04-01", "卸売"]
    corpus.labelled({"資本金": "700百万円", "従業員数": "非公開"})
    assert (corpus[1]["capital_yen"], corpus[1]["employees"]) == (700_000_000, 40)


def test_importing_a_file_again_changes_nothing(corpus):
    rows = [filing(1, DAYS[0], current="0", name="旧"), filing(1, DAYS[0], "11")]
    rows += [filing(2, DAYS[0]), filing(3, DAYS[0], "99")]

    def load():
        return corpus.register(*rows), corpus.labelled({"資本金": "非公開"}, {}, {}, {"業種": "卸"})

    load()
    before = corpus.contents(), corpus.changes(), corpus.folder.db.stat().st_ino
    assert [summary.written + summary.merged for summary in load()] == [0, 0]
    assert (corpus.contents(), corpus.changes(), corpus.folder.db.stat().st_ino) == before


def test_a_file_that_is_recognised_without_parsing_is_what_parsing_gives(corpus):
    corpus.load(SAMPLE)
    corpus.edit(4942859575, "employees: 35", "employees: 36")
    store, guessed = Store(corpus.folder.companies), 0
    for table in inputs(SAMPLE, Headers(), None, []):
        for record in (reader.read(row) for reader, row in table.rows):
            file, guess = store.find(record.number), create(record, strftime("%F"))
            document = store.read(file, lambda _, guess=guess: guess)
            assert document == store.read(file)
            guessed += document is guess
    assert guessed == len(corpus.contents()) - 1


def _history(chance, serial):
    for day in DAYS:
        fields = {"name": f"株式会社{chance.choice('甲乙丙')}", "kana": chance.choice(["", "コウ"])}
        fields |= {"closed": chance.choice(["", day]), "hidden": chance.choice("001")}
        fields |= {"postal_code": chance.choice(["", "1500043"])}
        place = chance.choice([TOKYO, OSAKA, TOTTORI])
        yield filing(serial, day, "12", place, **fields)
        if chance.random() < 0.3:
            yield filing(serial, day, "11", OSAKA, current="0", correction="1", name="株式会社丁")
    if chance.random() < 0.2:
        yield filing(serial, "2026-01-09", "99")


@pytest.mark.parametrize("seed", range(3))
def test_register_rows_give_the_same_companies_in_any_order(tmp_path, seed):
    chance = random.Random(seed)
    rows = [row for serial in range(40) for row in _history(chance, serial)]
    in_order, shuffled = Corpus(tmp_path / "a"), Corpus(tmp_path / "b")
    in_order.register(*rows)
    chance.shuffle(rows)
    for start in range(4):
        shuffled.register(*rows[start::4])
    assert [shuffled[n] for n in range(40)] == [in_order[n] for n in range(40)]
    assert shuffled.contents().keys() == in_order.contents().keys()
    assert shuffled.problems() == []


def test_a_rename_fills_former_names_but_a_change_of_width_does_not(corpus):
    for day, name in zip(DAYS, ["ＡＢ　株式会社", "AB株式会社", "CD株式会社"], strict=False):
        corpus.register(filing(1, day, "11", name=name))
    assert corpus[1].former_names == ("AB株式会社",)
    assert corpus.serials(name="AB") == [1]


def test_closure_and_revival_follow_the_register(corpus):
    corpus.register(filing(1, DAYS[0], "21", closed=DAYS[0], cause="11", successor=number(2)))
    assert (corpus.serials(), corpus[1]["successor"]) == ([], number(2))
    corpus.register(filing(1, DAYS[1], "22"))
    assert (corpus.serials(), corpus[1]["successor"]) == ([1], None)


def test_a_withdrawn_number_is_gone_and_no_older_file_brings_it_back(corpus):
    corpus.register(filing(1, DAYS[0]), filing(2, DAYS[0]))
    corpus.register(filing(1, DAYS[1], "99"))
    assert corpus.register(filing(1, DAYS[0])).skipped == corpus.labelled({}).skipped == 1
    assert corpus[1] is None
    assert corpus.serials("見本", include_closed=True) == [2]
    assert (len(corpus.contents()), corpus.set_aside()) == (1, [])


def test_a_company_that_moves_has_one_file(corpus):
    corpus.register(filing(1, DAYS[0]))
    corpus.register(filing(1, DAYS[1], "12", OSAKA))
    assert list(corpus.contents()) == [f"companies/27_大阪府/{number(1)}.md"]
    assert (corpus.serials(location="東京"), corpus.serials(location="大阪")) == ([], [1])


def test_a_register_value_that_looks_like_a_blank_is_no_hand_edit(corpus):
    corpus.register(filing(1, DAYS[0], name_en="NA", kana="ー"))
    assert corpus.problems() == []
    assert corpus.register(filing(1, DAYS[1], name_en="NA Inc.")).conflicts == 0


def test_hand_edits_survive_while_the_other_fields_update(corpus):
    corpus.labelled({"従業員数": 35, "業種": "卸売", "資本金": "1円", "事業内容": "元の説明"})
    corpus.edit(1, "employees: 35", "# 電話で確認\nemployees: 50  # 4月\n担当: 第一営業部")
    corpus.edit(1, "industry: 卸売\n", "")
    corpus.edit(1, "元の説明", "書き直した説明")
    for day in DAYS[:2]:
        row = {"従業員数": 36, "業種": "卸売", "資本金": "2円", "事業内容": "新"}
        summary = corpus.labelled(row)
        conflicts = {conflict.field for conflict in summary.first_conflicts}
        assert conflicts == {"employees", "industry", "description"}
        corpus.register(filing(1, day, "12", OSAKA))
    fields = ["employees", "industry", "description", "capital_yen", "prefecture", "extra.担当"]
    assert [corpus[1][f] for f in fields] == [50, None, "書き直した説明", 2, "大阪府", "第一営業部"]
    assert all(comment in corpus.file(1).read_text("utf-8") for comment in ["# 電話で", "# 4月"])


def test_an_edited_address_beats_the_register_and_decides_the_place(corpus):
    corpus.register(filing(1, DAYS[0]))
    corpus.edit(1, "".join(TOKYO), "".join(OSAKA))
    summary = corpus.register(filing(1, DAYS[1], "12", TOTTORI, name="株式会社新名"))
    assert "".join(TOTTORI) in summary.conflicts_file.read_text("utf-8")
    assert (corpus[1].name, corpus.serials(location="大阪市")) == ("株式会社新名", [1])


def test_a_file_that_someone_renamed_is_still_the_company_s_only_one(corpus):
    corpus.labelled({})
    corpus.file(1).rename(corpus.folder.companies / "見本.md")
    assert corpus.labelled({"従業員数": 3}).merged == 1
    assert (len(corpus.contents()), corpus.problems()) == (1, [])


def test_a_broken_file_is_never_overwritten(corpus):
    corpus.labelled({})
    corpus.edit(1, "status: seed", "status: [seed")
    before = corpus.contents()
    assert number(1) in corpus.labelled({"従業員数": 3}).first_rejects[0].reason
    assert corpus.contents() == before


@pytest.mark.parametrize("then", [[], [filing(1, DAYS[2])]])
def test_a_withdrawn_file_with_a_hand_edit_is_set_aside(corpus, then):
    corpus.register(filing(1, DAYS[0]))
    corpus.edit(1, "status: seed", "status: enriched")
    assert corpus.register(filing(1, DAYS[1], "99"), *then).set_aside == 1
    assert ["enriched" in text for text in corpus.set_aside()] == [True]
