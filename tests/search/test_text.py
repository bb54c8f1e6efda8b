"""Which descriptions a query finds."""

import pytest

from jp_enterprise_query import BadRequest, Filters, Searcher
from jp_enterprise_query.japanese.words import squeeze
from tests.search.corpora import EVERY_ROW, described, indexed, positions
from tests.support import number, read_cases

CASES = read_cases("search/text_cases.tsv")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return described(tmp_path_factory.mktemp("cases"), [text for text, _, _ in CASES])


@pytest.mark.parametrize("row", range(len(CASES)), ids=[" ".join(case) for case in CASES])
def test_a_case_holds_among_all_the_others(cases, row):
    _, query, expected = CASES[row]
    assert (row in positions(cases.grep(query, view=EVERY_ROW))) == (expected == "hit")


def test_each_case_holds_when_its_words_are_the_only_ones_indexed(tmp_path):
    wrong = []
    for row, (text, query, expected) in enumerate(CASES):
        with described(tmp_path / str(row), [text]) as searcher:
            if searcher.grep(query, view=EVERY_ROW).total != (expected == "hit"):
                wrong.append(CASES[row])
    assert wrong == []


def test_every_hit_has_a_highlight_in_its_text_as_written(cases):
    for text, query, expected in CASES:
        if expected == "hit":
            excerpts = {hit.excerpt.text: hit.excerpt for hit in cases.grep(query).hits}
            assert excerpts[text].highlights, (text, query)


@pytest.mark.parametrize(
    ("text", "query", "mode", "marked"),
    [
        ("東京都に本社、京都に工場を置く。", "京都", "query", ["京都"]),
        ("㈱と㈲向けのｿﾌﾄｳｪｱとｺﾞﾑの開発", "ソフトウェア ゴム", "query", ["ｿﾌﾄｳｪｱ", "ｺﾞﾑ"]),
        ("Ｍ＆Ａ　の仲介と人工知能", "m&a AI", "query", ["Ｍ＆Ａ", "人工知能"]),
        ("𠮷野の髙島屋に出店", "高島屋", "query", ["髙島屋"]),
        ("沿革。" * 200 + "物流を担う。" + "沿革。" * 50, "物流", "query", ["物流"]),
        ("あ、" * 199 + "勤怠管理の提供", "勤怠管理", "query", ["勤怠管理"]),
        ("食品の輸出と受託", "食品 -(受託 製造)", "query", ["食品"]),
        ("𠮷野で従業員は３５名です", "従業員.*[1-4][0-9]名", "regex", ["従業員は３５名"]),
        ("一行目\nＨＡＩＲの店", "ai", "literal", ["ＡＩ"]),
        ("介護の記録を電子化する", "介護の施設", "any", ["介護"]),
    ],
)
def test_an_excerpt_is_a_piece_of_the_original_with_the_match_marked(
    tmp_path, text, query, mode, marked
):
    [hit] = described(tmp_path, [text]).grep(query, mode=mode).hits
    shown, highlights = hit.excerpt
    assert shown.strip("…") in text.replace("\n", " ") and len(shown) < 80
    assert [shown[start:end] for start, end in highlights] == marked
    assert "東京" not in shown[highlights[0][0] - 1 : highlights[0][1]]


def test_highlights_spell_the_term_throughout_the_sample(sample):
    with Searcher(sample) as searcher:
        for term in ("開発", "クラウド", "製造", "支援"):
            for hit in searcher.grep(term, synonyms=None).hits:
                text, highlights = hit.excerpt
                assert text.strip("…") in hit.company.text("description").replace("\n", " ")
                assert highlights or term in hit.company.name
                assert all(term in squeeze(text[a:b]) or b >= len(text) - 1 for a, b in highlights)


def test_synonyms_are_reported_and_can_be_turned_off(cases):
    page = cases.grep("AI")
    assert page.applied["synonyms"] == {"AI": ["人工知能"]}
    plain = cases.grep("AI", synonyms=None)
    assert "synonyms" not in plain.applied and plain.total < page.total


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932", "utf-16"])
def test_synonyms_come_from_a_file_that_people_edit(cases, tmp_path, encoding):
    (path := tmp_path / "synonyms.txt").write_text("# 注\n麦酒 ＝ ビール\n", encoding)
    assert cases.grep("麦酒", synonyms=path).total == cases.grep("ビール").total > 0


def test_a_broken_line_of_synonyms_is_named(cases, tmp_path):
    (path := tmp_path / "synonyms.txt").write_text("a = b\nc\n")
    with pytest.raises(BadRequest, match=r"synonyms\.txt:2"):
        cases.grep("AI", synonyms=path)


def test_a_search_says_when_many_companies_have_no_description(tmp_path):
    searcher = indexed(
        tmp_path, [{"description": "物流", "employees": 5}, {}, {"name": "青空物流"}]
    )
    assert "Only 1 of 3 companies have a description" in searcher.grep("物流").notes[-1]
    # The size filter cannot judge them, but they were searched all the same.
    assert "Only 1 of 3" in searcher.grep("物流", Filters(min_employees=1)).notes[-1]
    assert "description" not in "".join(searcher.grep("物流", Filters(ids=number(0))).notes)


def test_an_empty_result_names_the_word_that_emptied_it(cases):
    assert "`潜水艦` emptied the result" in cases.grep("食品 潜水艦").notes[0]


def test_a_sentence_ranks_by_its_content_words(tmp_path):
    texts = [
        "勤怠の記録",
        "中小企業の勤怠管理クラウド",
        "その他のもの",
        "小と中の間",
        "海外向け",
        "旅館",
    ]
    page = described(tmp_path, texts).grep("中小企業向けの勤怠管理クラウド", mode="any")
    assert positions(page) == [1, 0]
    assert page.applied["any"] == ["中小", "勤怠", "管理", "クラウド", "勤怠管理"]


@pytest.mark.parametrize(
    "sentence", ["コンサルを探す", "不動産です", "蓄電", "ＡＩ", "M&Aの相談", "電子商取引"]
)
def test_a_sentence_finds_words_as_a_query_does(tmp_path, sentence):
    texts = ["動産のA評価", "不動産と蓄電池のコンサルティング、人工知能、M&A、Eコマース"]
    assert positions(described(tmp_path, texts).grep(sentence, mode="any")) == [1]


@pytest.mark.parametrize("sentence", ["", "の、は。", "語" * 1001])
def test_a_sentence_that_is_empty_of_words_or_too_long_is_refused(cases, sentence):
    with pytest.raises(BadRequest):
        cases.grep(sentence, mode="any")


def test_the_other_spellings_that_were_found_are_reported(cases):
    applied = cases.grep("メッキ OR 引越 OR ネットワーク").applied
    assert applied["spellings"] == {"メッキ": ["めっき"], "引越": ["引っ越し"]}


@pytest.mark.parametrize(("term", "longer"), [("パン", "ジャパン"), ("3D", "3DCG")])
def test_a_short_term_says_what_it_passed_over(tmp_path, term, longer):
    records = [
        {"description": f"{term}の提供と{longer}の研究"},
        {"description": f"{longer}の提供", "prefecture": "東京都"},
    ]
    searcher = indexed(tmp_path, records)
    [note] = searcher.grep(term).notes
    assert f"such as {longer}. At least 1 company has" in note
    assert not searcher.grep(f"{term} OR 潜水艦", Filters(ids=number(0))).notes
