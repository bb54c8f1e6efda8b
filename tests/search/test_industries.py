"""One classification across sources: what is stated, and what a request takes in."""

import pytest

from jp_enterprise_query import BadRequest, Filters, View
from jp_enterprise_query.japanese.classification import Span, group_named, is_class
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.locations import bundled_table
from tests.search.corpora import EVERY_ROW, indexed, positions

# A stated industry, and the code that follows from it.
STATED = [
    ("I:卸売業，小売業-52:飲食料品卸売業-522:", "I522"),
    ("I:卸売業，小売業-58:飲食料品小売業-586:菓子・パン小売業", "I586"),
    ("I:卸売業，小売業", "I"),
    ("J:金融業，保険業-62:銀行業-622:", "J622"),
    ("J:-67:-674:", "J674"),
    ("E:製造業-09:食料品製造業-091:|M:宿泊業，飲食サービス業-76:飲食店", "E091"),
    ("医薬品", "E165"),
    ("化学", "E"),
    ("医療・福祉", "P"),
    ("P:医療，福祉-85:-854:", "P854"),
    ("サービス業", None),
    ("HR Tech", None),
    ("大工工事業", "D071"),
    ("06 総合工事業", "D06"),
    ("Ｄ０８", "D08"),
    ("E-commerce", None),
    ("精密ばね製造", "E"),
    ("非製造業", None),
    ("建設業、不動産業", "D"),
    ("G:情報通信業-41:-413:新聞業", "G413"),
    ("情報・通信業", "G"),
    ("I:卸売業，小売業-56:-568:", "I56"),  # no such class in this revision
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    with indexed(tmp_path_factory.mktemp("stated"), [{"industry": s} for s, _ in STATED]) as found:
        yield found


def found(searcher, **filters):
    """The positions of those that pass, and of those that cannot be judged."""
    passing = set(positions(searcher.search(Filters(**filters), EVERY_ROW)))
    kept = positions(searcher.search(Filters(**filters, include_unknown=True), EVERY_ROW))
    return passing, set(kept) - passing


def test_each_value_gives_its_code_and_sector_and_is_kept_as_it_was_stated(searcher):
    page = searcher.search(view=EVERY_ROW)
    companies = [
        company for _, company in sorted(zip(positions(page), page.companies, strict=True))
    ]
    assert [(company["industry"], company["jsic"]) for company in companies] == STATED
    assert [companies[n]["sector"] for n in (0, 6, 8, 10)] == [
        *("卸売業、小売業", "製造業", "医療、福祉", None)
    ]


@pytest.mark.parametrize(
    ("typed", "passing", "unknown"),
    [
        ("小売業", {1, 21}, {2}),
        ("卸売業", {0}, {2}),
        ("保険業", {4}, set()),
        ("医療・福祉", {8, 9}, set()),
        ("介護", {9}, {8}),
        ("ヘルスケア", {6, 8, 9}, {16}),
        ("化学", {7}, {16}),
        ("医薬品", {6}, {16}),
        ("化学工業", {6}, {7, 16}),
        ("飲食", {5}, {10}),
        ("IT", {20}, set()),
        ("情報通信業", {19, 20}, set()),
        ("建設業", {12, 13, 14, 18}, set()),
        ("不動産", {18}, set()),
        ("construction", {12, 13, 14, 18}, set()),
        ("Manufacture of food", {5}, {16}),
        ("総合工事業", {13}, {18}),
        ("d06", {13}, {11, 15, 17, 18}),
        ("06", {13}, {11, 15, 17, 18}),
        ("E", {5, 6, 7, 16}, {11, 15, 17}),
        ("菓子", {1}, {0, 2, 16}),
        ("漁業（水産養殖業を除く）", set(), set()),
    ],
)
def test_a_request_takes_what_lies_within_it_and_owns_up_to_what_is_wider(
    searcher, typed, passing, unknown
):
    assert found(searcher, industry=typed) == (passing, unknown)
    assert found(searcher, not_industry=typed) == (
        set(range(len(STATED))) - passing - unknown,
        unknown,
    )


def test_what_was_applied_reads_back_as_the_same_request(searcher):
    for typed in ("小売業", "D06", "菓子", "Manufacture of food"):
        page = searcher.search(Filters(industry=typed), EVERY_ROW)
        again = searcher.search(Filters(industry=page.applied["industry"]), EVERY_ROW)
        assert positions(again) == positions(page) != []


def test_a_sector_filter_takes_any_stated_industry_and_a_group_the_first(searcher):
    assert found(searcher, where="sector=manufacturing")[0] == {5, 6, 7, 16}
    assert found(searcher, where="sector=M")[0] == {5}
    assert found(searcher, where="jsic=I58") == ({1}, {2, 11, 15, 17})
    groups = searcher.search(view=View(group_by="sector")).groups
    assert sum(group["count"] for group in groups) == len(STATED)
    assert groups[0] == {"sector": "卸売業、小売業", "count": 4}


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"industry": "宇宙"}, "no industry here matches"),
        ({"industry": "Z99"}, "no industry here matches"),
        ({"where": "sector=小売業"}, "write `industry` 小売業"),
        ({"where": "jsic=D99"}, "no class such as"),
    ],
)
def test_what_is_no_class_is_refused(searcher, filters, message):
    with pytest.raises(BadRequest, match=message):
        searcher.search(Filters(**filters))


@pytest.mark.parametrize(
    ("word", "name", "stated"),
    [
        ("不動産", "株式会社青葉不動産", "不動産仲介・管理業、不動産業"),
        ("印刷", "青葉印刷株式会社", "シール印刷"),
        ("美容", "有限会社青葉美容室", "美容院"),
        ("hotels", "株式会社ホテル青葉", "ビジネスホテル"),
        ("学習塾", "株式会社青葉塾", "進学塾"),
        ("工務店", "株式会社青葉工務店", "工務店"),
        ("医療", "医療法人青葉会", "歯科医院"),
        ("卸売業", "青葉貿易株式会社", "食品卸"),
        ("弁護士", "弁護士法人青葉", "法律事務所"),
    ],
)
def test_an_everyday_word_finds_what_is_estimated_or_stated_in_other_words(
    tmp_path, word, name, stated
):
    records = [{"name": name, "legal_form": legal_form_of(name)}, {"industry": stated}]
    with indexed(tmp_path, [*records, {"industry": "銀行業"}, {"industry": "その他"}]) as searcher:
        assert found(searcher, industry=word) == ({0, 1}, {3})


def test_a_word_that_is_only_part_of_a_class_is_not_widened_in_silence(searcher):
    with pytest.raises(BadRequest, match="a part of E09 食料品製造業: write `industry` E09"):
        searcher.search(Filters(industry="醤油"))
    notes = searcher.search(Filters(industry="化学工業")).notes
    assert any("use `industry` 化学" in note for note in notes)


def test_a_second_source_or_column_makes_the_code_finer_but_never_another(tmp_path):
    records = [
        {"industry": "サービス業", "extra": {"業種 (gbizinfo)": "R:-92:-923:"}},
        {"industry": "情報・通信業", "extra": {"業種 (gbizinfo)": "L:-73:"}},
        {"industry": "建設業", "sub_industry": "塗装工事業"},
        {"industry": "SaaS", "sub_industry": "物流"},
        {"extra": {"産業分類コード": "3911"}},
        {"extra": {"産業分類コード": "611"}},  # or 0611
    ]
    with indexed(tmp_path, records) as searcher:
        page = searcher.search(view=EVERY_ROW)
        codes = dict(zip(positions(page), (each["jsic"] for each in page.companies), strict=True))
        assert codes == {0: "R923", 1: "G", 2: "D077", 3: "G39", 4: "G3911", 5: None}
        assert found(searcher, industry="広告業")[0] == {1}
        assert found(searcher, industry="IT")[0] == {1, 3, 4}


def test_the_tables_name_only_classes_that_exist():
    spans = [Span.of(row[1]) for row in bundled_table("industry_groups.tsv")]
    codes = {code for span in spans for code in (*span.codes, *span.but)}
    codes |= {row[1] for row in bundled_table("industry_words.tsv") if not group_named(row[1])}
    codes.remove("-")
    assert len(codes) > 100 and [code for code in codes if not is_class(code)] == []


@pytest.mark.parametrize("filters", [{"not_industry": "化学工業"}, {"where": "industry!=化学工業"}])
def test_leaving_an_industry_out_does_not_suggest_a_wider_one(searcher, filters):
    page = searcher.search(Filters(**filters))
    assert page.unknown == {"industry": 2}
    assert not any("wider class" in note for note in page.notes)


def test_another_field_keeps_its_notes_under_negation(tmp_path):
    with indexed(tmp_path, [{"industry": "銀行業"}]) as searcher:
        notes = searcher.search(Filters(where="name!~-見本")).notes
    assert any("was ignored" in note for note in notes)
