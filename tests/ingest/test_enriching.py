"""The sources that add to companies: many rows for each, editions that lapse, changed layouts."""

import csv
import random

import pytest

from jp_enterprise_query import BadRequest
from tests.ingest.official import HEADERS, JOBS, invoice, table
from tests.ingest.support import OSAKA, TOKYO, Corpus, as_csv, filing
from tests.support import number

GROUP_HOME, WORK = "共同生活援助", "就労移行支援"
ROWS = {
    "Jigyousyojoho": [
        *[(1, {"被保険者数": "12"})] * 2,
        (1, {"被保険者数": "500", "全喪年月日": "2020-01-01"}),
        (2, {"被保険者数": "7", "全喪年月日": "2021-04-01"}),
        (3, {}),
        (9, {"被保険者数": "3"}),
    ],
    "Zaimujoho": [
        (1, {"回次": "1", "売上高": "900", "売上高（単位)": "JPY", "従業員数": "9"}),
        (1, {"回次": "0", "売上高": "1200", "売上高（単位)": "百万円", "資本金": "50000000"}),
        (2, {"回次": "0", "経常収益": "7000000000", "経常収益（単位）": "JPY"}),
        (3, {"回次": "0", "売上高": "5000", "売上高（単位)": "USD"}),
    ],
    "Hojokinjoho": [(1, {"名称": "ものづくり補助金", "金額": "100"})] * 3,
    "Chotatsujoho": [(2, {"件名": "保守"})],
    "Tokkyojoho": [
        *[(1, {"特許/意匠/商標": "特許", "登録番号": n}) for n in ("7001", "7001", "7002", "")],
        (1, {"特許/意匠/商標": "商標", "登録番号": "7001"}),
    ],
    "Hyoshojoho": [(1, {"名称": "健康経営優良法人"})] * 2,
    "TodokedeNinteijoho": [(1, {"名称": "DX認定"}), (1, {"名称": "くるみん認定"})],
    "wam": [
        (1, {"サービス種別": GROUP_HOME, "法人電話番号": phone, "事業所電話番号": "06-0000-0001"})
        for phone in ("03-1111-2222", "0311112222", "03-0000-9999")
    ]
    + [
        (2, {"サービス種別": WORK, "法人URL": "info@example.com", "事業所URL": "https://a.example"})
    ],
    "kaigo": [(1, {"サービスの種類": "訪問介護", "電話番号": "06-0000-0002"})],
}
EXPECTED = {
    1: {"insured": 24, "revenue_yen": 12 * 10**8, "capital_yen": 5 * 10**7, "employees": None}
    | {"subsidies": 3, "patents": 2, "designs": 0, "trademarks": 1, "phone": "03-1111-2222"}
    | {"certifications": ("DX認定", "くるみん認定", "健康経営優良法人")}
    | {"services": (GROUP_HOME, "訪問介護"), "industry": None},
    2: {"insured": 0, "revenue_yen": 7 * 10**9, "contracts": 1, "website": None, "subsidies": None},
    3: {"insured": None, "revenue_yen": None, "extra.売上高": "5000USD"},
}


@pytest.fixture
def corpus(tmp_path):
    corpus = Corpus(tmp_path)
    corpus.register(*(filing(serial, "2026-01-05") for serial in (1, 2, 3)))
    return corpus


def load(corpus, layout, *rows, name="download.csv", **options):
    return corpus.table(table(layout, *rows), name, encoding="utf-8-sig", **options)


def values(corpus, serial, *fields):
    return tuple(corpus[serial][field] for field in fields)


@pytest.mark.parametrize("seed", range(3))
def test_many_rows_become_one_record_in_any_order(corpus, seed):
    chance = random.Random(seed)
    for layout in chance.sample(list(ROWS), len(ROWS)):
        assert not load(corpus, layout, *chance.sample(ROWS[layout], len(ROWS[layout]))).rejected
    for serial, expected in EXPECTED.items():
        assert {field: corpus[serial][field] for field in expected} == expected
    assert values(corpus, 1, "name", "address") == ("株式会社見本1", "".join(TOKYO))
    assert corpus[9] is None and corpus.changes("2026-01-06") == [] and corpus.problems() == []
    before = corpus.contents()
    assert not any(load(corpus, layout, *rows).merged for layout, rows in ROWS.items())
    assert corpus.contents() == before


def test_they_are_imported_after_the_files_that_bring_their_companies(tmp_path):
    corpus = Corpus(tmp_path)
    (tmp_path / "a.csv").write_text(as_csv(table("Hojokinjoho", (1, {}))), "utf-8")
    (tmp_path / "b_all.csv").write_text(as_csv([filing(1, "2026-01-05")]), "utf-8")
    corpus.load(tmp_path / "a.csv", tmp_path / "b_all.csv")
    assert corpus[1]["subsidies"] == 1


def test_the_next_edition_replaces_counts_and_tags_also_of_a_company_that_it_lacks(corpus):
    load(corpus, "Hojokinjoho", (1, {}), (1, {}), (2, {}))
    load(corpus, "Hyoshojoho", (1, {"名称": "甲賞"}))
    load(corpus, "TodokedeNinteijoho", (1, {"名称": "乙認定"}), (2, {"名称": "乙認定"}))
    assert load(corpus, "Hojokinjoho", (1, {})).unlisted == 1
    load(corpus, "TodokedeNinteijoho", (2, {"名称": "丙認定"}))
    assert values(corpus, 1, "subsidies", "certifications") == (1, ("甲賞",))
    assert values(corpus, 2, "subsidies", "certifications") == (None, ("丙認定",))
    assert corpus.serials(where="certifications=*") == [1, 2] and corpus.problems() == []


def test_a_hand_edit_and_a_users_value_outlast_an_edition(corpus):
    load(corpus, "Hojokinjoho", (1, {}), (3, {}))
    corpus.edit(1, "subsidies: 1", "subsidies: 5")
    corpus.labelled({"phone": "03-5555-6666"})
    load(corpus, "Hojokinjoho", (3, {}))
    load(corpus, "wam", *ROWS["wam"])
    assert values(corpus, 1, "subsidies", "phone") == (5, "03-5555-6666")


def test_an_edition_that_may_be_a_part_lets_nothing_lapse(corpus):
    load(corpus, "Hojokinjoho", *((serial, {}) for serial in range(1, 200)))
    assert "may be only a part" in load(corpus, "Hojokinjoho", (2, {})).notes[0]
    rounded = load(corpus, "Hojokinjoho", (2, {}), (1, {"法人番号": "9.99E+12"}))
    assert "no readable number" in rounded.notes[0] and corpus[1]["subsidies"] == 1


def test_each_file_of_services_speaks_for_its_own_service_alone(corpus):
    def services(month, service, *serials, phone=""):
        rows = ((serial, {"サービス種別": service, "法人電話番号": phone}) for serial in serials)
        return load(corpus, "wam", *rows, name=f"sfkopendata_{month}_{len(service)}.csv")

    services(202603, GROUP_HOME, 1, 2, phone="03-2222-2222")
    services(202603, WORK, 1, phone="03-3333-3333")
    assert values(corpus, 1, "services", "phone") == ((GROUP_HOME, WORK), "03-2222-2222")
    services(202609, GROUP_HOME, 3)
    assert [corpus[n]["services"] for n in (1, 2, 3)] == [(WORK,), None, (GROUP_HOME,)]
    older = services(202603, GROUP_HOME, 1, 2)
    assert older.skipped == 2 and corpus.serials(where=f"services={GROUP_HOME}") == [3]


def test_two_files_of_one_edition_may_share_a_service(corpus):
    for serial in (1, 2):
        load(
            corpus, "wam", (serial, {"サービス種別": WORK}), name=f"sfkopendata_202603_{serial}.csv"
        )
    assert corpus.serials(where=f"services={WORK}") == [1, 2]


def test_a_provider_that_gives_another_companys_number_is_rejected(corpus):
    row = {"サービス種別": WORK, "法人の名称": "合同会社ひまわり", "法人電話番号": "03-1111-2222"}
    renamed = {"法人住所（市区町村）": "東京都渋谷区", "法人住所（番地以降）": "道玄坂1-2-3"}
    person = {"法人番号": "", "法人の名称": "匿名の個人"}
    rows = table("wam", (1, row), (2, row | renamed), (3, row | person), (3, row | person))
    borrowed = table("wam", (3, row | {"法人の名称": "匿名の個人"}))[1]
    summary = corpus.table([*rows[:-1], [*rows[-1], "one cell too many"], borrowed])
    assert (summary.rejected, summary.merged, summary.skipped) == (1, 1, 3)
    assert [corpus[n]["phone"] for n in (1, 2)] == [None, "03-1111-2222"]
    rejects = summary.rejects_file.read_text("utf-8")
    assert "the number is that of 株式会社見本1" in rejects and "匿名" not in rejects


@pytest.mark.parametrize("given", ["", "123", number(1)])
def test_a_provider_without_its_own_number_is_joined_by_name_and_address(tmp_path, given):
    corpus = Corpus(tmp_path)
    corpus.register(
        filing(1, "2026-01-05", place=OSAKA), filing(2, "2026-01-05", name="合同会社ひまわり")
    )
    row = {"法人番号": given, "サービス種別": WORK, "法人の名称": "(同)ひまわり"}
    here = {"法人住所（市区町村）": "東京都渋谷区", "法人住所（番地以降）": "道玄坂1-2-3"}
    elsewhere = {"法人住所（市区町村）": "鳥取県米子市", "法人電話番号": "0859-11-2222"}
    summary = load(
        corpus, "wam", (1, row | here | {"法人電話番号": "03-1111-2222"}), (1, row | elsewhere)
    )
    assert (summary.merged, summary.rejected) == (1, 1)
    assert [corpus[n]["phone"] for n in (1, 2)] == [None, "03-1111-2222"]


def test_shokuba_gives_its_fields_but_neither_name_nor_an_abolished_market(corpus):
    first = {"企業名": "別名", JOBS: "1:有", "企業規模": "33人", "業種": "I:卸売業，小売業"}
    first |= {"企業ホームページ": "https://www.example.co.jp/a", "電話": "03-1111-2222"}
    first |= {"創業年": "昭和39年", "市場区分": "13", "更新日時": "2026-02-01 10:00:00"}
    second = {JOBS: "0:無", "企業規模": "0人", "市場区分": "01:東証1部（旧）", "創業年": "江戸時代"}
    second |= {"企業ホームページ": "https://job.rikunabi.com/2024/company/r1"}
    summary = load(corpus, "shokuba", (1, first), (2, second), (3, {}))
    fields = ("name", "hiring", "employees", "sector", "founded", "market", "website")
    assert values(corpus, 1, *fields) == (
        *("株式会社見本1", True, 33, "卸売業、小売業", "1964", "プライム"),
        "https://www.example.co.jp/a",
    )
    assert values(corpus, 2, *fields[1:]) == (False, *[None] * 5)
    assert corpus[2].extra == {"創業年": "江戸時代", "旧市場区分": "東証1部"}
    assert corpus[3]["hiring"] is None and summary.unread == {"founded": 1}


def test_the_exchanges_sector_stays_beside_the_classes_of_other_sources(corpus):
    load(corpus, "shokuba", (1, {"業種": "R:サービス業（他に分類されないもの）"}))
    load(corpus, "Kihonjoho", (1, {"事業種目": "R:サービス業-92:その他の事業サービス業-923:"}))
    corpus.edinet((1, "株式会社見本1", "渋谷区道玄坂1-2-3", "10", "サービス業"))
    assert values(corpus, 1, "industry", "jsic") == ("サービス業", "R923")
    assert corpus.serials(industry="警備業") == [1]


def test_absent_from_the_invoice_register_means_no_only_once_all_its_parts_are_in(corpus):
    late = filing(4, "2026-02-02")
    late[22] = "2026-02-02"
    corpus.difference("2026-02-02", late)
    for part, serial in enumerate((1, 6, 7, 8, 9), 1):
        assert corpus[2]["invoice"] is None
        summary = corpus.table([invoice(serial)], f"h_all_20260130_csv_00{part}.csv")
        assert (f"Only {part} of this edition's 5 parts" in "".join(summary.notes)) == (part < 5)
    assert [corpus[serial]["invoice"] for serial in (1, 2, 3, 4)] == [True, False, False, None]
    assert corpus.serials(where="invoice=no") == [2, 3] and corpus.problems() == []


def test_an_older_file_of_the_invoice_register_undoes_no_later_change(corpus):
    later = {"updated": "2026-02-10"}
    corpus.table(
        [invoice(1, lapsed="2026-02-10", **later), invoice(2, **later)], "diff_20260210.csv"
    )
    for part in range(1, 6):
        corpus.table([invoice(1)], f"h_all_20260130_00{part}.csv")
    assert [corpus[serial]["invoice"] for serial in (1, 2, 3)] == [False, True, False]


def test_a_date_with_a_time_in_a_files_name_dates_its_edition(corpus):
    row = {"サービスの種類": "訪問介護"}
    load(corpus, "kaigo", (1, row), name="jigyosho_110_all_20260701150000.csv")
    load(corpus, "kaigo", (2, row), name="jigyosho_110_all_20250701150000.csv")
    assert corpus.serials(where="services=*") == [1]


def test_gbizinfo_drops_the_blanks_that_it_took_from_shokuba(corpus):
    load(corpus, "Kihonjoho", (1, {"従業員数": "0", "WebサイトURL": "https://job.rikunabi.com/a"}))
    assert values(corpus, 1, "employees", "website") == (None, None)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([invoice(1, cancelled="2025-01-01")], False),
        ([invoice(1, lapsed="2025-01-01")], False),
        ([invoice(1, lapsed="2099-01-01")], True),
        ([invoice(1, registered="2099-01-01")], False),
        ([invoice(1), invoice(1, lapsed="2024-01-01", latest="0")], True),
        ([invoice(1, kind="1")], None),
    ],
)
def test_an_invoice_registration_is_judged_as_of_today(corpus, rows, expected):
    corpus.table(rows, "diff_20260105.csv")
    assert corpus[1]["invoice"] is expected


def test_a_person_in_the_invoice_register_is_in_no_file_even_on_a_damaged_row(corpus):
    rows = [invoice(2), invoice(3), invoice(1, kind="1"), [*invoice(1, kind="1"), "x"]]
    summary = corpus.table(rows, "invoice.csv")
    assert (summary.skipped_because, summary.rejected) == ({"a private person": 1}, 1)
    state = b"".join(path.read_bytes() for path in corpus.folder.state.rglob("*.json*"))
    assert "匿名".encode() not in state and f"T{number(1)}".encode() not in state


@pytest.mark.parametrize(
    ("layout", "heading", "title"),
    [
        ("Jigyousyojoho", "全喪年月日", "事業所情報"),
        ("Jigyousyojoho", "法人番号", "事業所情報"),
        ("Zaimujoho", "売上高（単位)", "財務情報"),
        ("Hojokinjoho", "金額", "補助金情報"),
        ("Chotatsujoho", "落札価格", "調達情報"),
        ("Tokkyojoho", "登録番号", "特許情報"),
        ("Hyoshojoho", "備考", "表彰情報"),
        ("TodokedeNinteijoho", "名称", "(届出・認定|表彰)情報"),
        ("Kihonjoho", "事業概要", "基本情報"),
        ("shokuba", "業種", "しょくばらぼ"),
        ("wam", "法人電話番号", "WAM NET"),
        ("kaigo", "サービスの種類", "介護サービス"),
    ],
)
def test_a_layout_that_has_changed_is_refused_by_name(corpus, layout, heading, title):
    before, rows = corpus.contents(), table(layout, (1, {}))
    rows[0] = [f"新{cell}欄" if cell == heading else cell for cell in rows[0]]
    with pytest.raises(BadRequest, match=f"{title}.*its layout has changed"):
        corpus.table(rows)
    assert corpus.contents() == before


def test_an_invoice_register_with_another_number_of_columns_is_refused(corpus):
    with pytest.raises(BadRequest, match="the invoice register, but its layout has changed"):
        corpus.table([[*invoice(1), "new"]])


def test_a_users_list_with_a_few_of_their_columns_is_still_a_list(corpus):
    header = ["法人番号", "商号または名称", "登記住所", "被保険者数", "金額"]
    corpus.table(table(None, (5, {"被保険者数": "4"}), header=header))
    assert corpus.sources(5)["insured"] == "file:list"


def test_a_source_that_only_adds_keeps_no_company_from_being_pruned(corpus):
    load(corpus, "Hojokinjoho", (3, {}))
    rows = [[str(n), *filing(n, "2026-02-02")[1:]] for n in (1, 2)]
    assert corpus.register(*rows, prune=True, confirmed=True).pruned == 1


@pytest.mark.realdata
def test_the_published_headers_are_each_recognised(corpus, real_data):
    paths = [*real_data.glob("gbizinfo/*_header.csv"), real_data / "shokuba/header.csv"]
    cells = {"名称": "甲", "回次": "0", "特許/意匠/商標": "特許", "被保険者数": "5", JOBS: "1:有"}
    for path in paths:
        [header] = csv.reader(path.read_text("utf-8-sig").splitlines())
        assert corpus.table(table(None, (1, cells), header=header)).merged == 1
    sources = corpus.file(1).read_text("utf-8")
    assert len(paths) == 9 and sources.count("gbizinfo_") >= 7 and "file:" not in sources
    assert set(HEADERS["shokuba"]) <= set(header)


@pytest.mark.realdata
def test_the_real_providers_of_tottori_get_services_and_phones(tmp_path, real_data):
    corpus = Corpus(tmp_path, "packed")
    corpus.load(*real_data.glob("wam/*.zip"), real_data / "nta/31_tottori_all_20260731.csv")
    assert len(corpus.serials(where=["services=*", "phone=*"])) >= 60
    assert len(corpus.serials(industry="建設業")) > 1000
    assert len(corpus.serials(where="sector=*")) >= 0.35 * len(corpus.serials())
