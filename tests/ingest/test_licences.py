"""Licence lists: which table is one, whose each row is, and what it gives the company."""

import csv
import itertools
import json

import openpyxl
import pytest

from jp_enterprise_query import BadRequest, Filters, ImportOptions, Searcher, import_files
from jp_enterprise_query.japanese.trade_words import guess_industry
from tests.support import number, run, run_json, write_labelled

COMPANIES = [
    {"name": "株式会社青葉フーズ", "address": "香川県高松市片原町4番地2"},
    {"name": "有限会社若葉建設", "address": "香川県高松市番町1丁目10番", "industry": "建設業"},
    {"name": "株式会社山吹", "address": "香川県高松市内町3-20"},
    {"name": "株式会社山吹", "address": "東京都港区芝浦1-2-3", "employees": 4000},
    {"name": "株式会社白露", "address": "香川県高松市木太町1565"},
    {"name": "株式会社白露", "address": "香川県高松市多肥上町1515"},
]
HEADER = ["施設名称", "施設所在地", "施設電話番号", "営業者名", "業種", "許可番号", "許可終了日"]
UDON = [
    "うどん こもれび",
    "高松市兵庫町1-1",
    "087-800-0001",
    "(株)青葉フーズ",
    "① 飲食店営業",
    "1",
    "",
]
CAFE = [
    "喫茶すずらん",
    "高松市片原町4-2",
    "0878000002",
    "株式会社青葉フーズ",
    "喫茶店営業",
    "2",
    "",
]
DINER = ["食堂わかば", "高松市栗林町2-2", "087-800-0003", "有限会社若葉建設", "飲食店営業", "3", ""]


def table(path, *rows, header=HEADER, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


@pytest.fixture
def data(tmp_path):
    import_files(tmp_path / "data", write_labelled(tmp_path / "raw.md", COMPANIES))
    return tmp_path / "data"


def company(data, serial=1):
    with Searcher(data) as searcher:
        return searcher.show([number(serial)]).companies[0]


def test_a_licence_gives_its_kind_its_shop_and_the_nearest_phone(data, tmp_path):
    summary = import_files(data, table(tmp_path / "food_202607.csv", UDON, CAFE, DINER))
    assert (summary.merged, summary.written, summary.conflicts) == (3, 0, 0)
    found = company(data)
    assert found["licences"] == ("喫茶店営業", "飲食店営業") and found["phone"] is None
    assert found.estimates["phone"][:2] == ("0878000002", "site: 喫茶すずらん")
    with Searcher(data) as searcher:
        page = searcher.search(Filters(industry="飲食店"))
        assert page.total == 2 and page.estimated == {"industry": 2}
        assert not searcher.search(Filters(industry="飲食店", stated_only=True)).total
        assert searcher.search(Filters(where="sector=建設業")).total == 1
        assert searcher.search(Filters(where="phone=087-800-0003")).total == 1
        [hit] = searcher.grep("こもれび").hits
        assert hit.company.name == found.name and "こもれび" in hit.excerpt.text
        assert searcher.show(["食堂わかば"]).companies[0].name == "有限会社若葉建設"


def test_doubt_joins_nothing_and_a_private_person_is_in_no_file(data, tmp_path):
    rows = [
        [*UDON[:3], name, *UDON[4:]]
        for name in ("株式会社山吹", "株式会社白露", "朝霧 花子", "株式会社不在")
    ]
    summary = import_files(data, table(tmp_path / "food.csv", *rows, ["壊れた行", "朝霧 花子"]))
    assert (summary.merged, summary.rejected, summary.skipped, summary.companies) == (0, 2, 3, 6)
    review = list(map(json.loads, summary.rejects_file.read_text("utf-8").splitlines()))
    assert number(3) in review[0]["reason"] and number(6) in review[1]["reason"]
    files = (path for path in data.rglob("*") if path.is_file())
    assert not any("朝霧".encode() in path.read_bytes() for path in files)


def test_the_operator_s_address_tells_namesakes_apart(data, tmp_path):
    header = ["屋号", "営業所所在地", "申請者氏名", "申請者住所", "検査確認番号", "確認年月日"]
    row = [
        "ヘアーしらつゆ",
        "高松市内町1-1",
        "株式会社白露 代表取締役 見本",
        "高松市木太町１５６５",
        "9",
        "",
    ]
    import_files(data, table(tmp_path / "美容所一覧.csv", row, header=header))
    assert company(data, 5)["licences"] == ("美容所",) and not company(data, 6)["sites"]


def test_a_list_of_builders_has_firms_and_no_sites(data, tmp_path):
    header = ["許可番号", "商号又は名称", "代表者名", "所在地", "電話番号", "許可の有効期間"]
    row = [
        "第1号",
        "有限会社若葉建設",
        "見本",
        "高松市番町1-10",
        "087-800-0009",
        "R3.4.1～R30.3.31",
    ]
    import_files(data, table(tmp_path / "建設業者名簿.csv", row, header=header))
    found = company(data, 2)
    assert (found["licences"], found["sites"]) == (("建設業",), None)
    assert found.estimates["phone"].value == "087-800-0009"


def test_an_unclear_operator_is_asked_for_and_map_settles_it(data, tmp_path):
    path = table(tmp_path / "food.csv", UDON, header=[*HEADER[:3], "相手方", *HEADER[4:]])
    with pytest.raises(BadRequest, match="HEADER=name"):
        import_files(data, path)
    assert import_files(data, path, ImportOptions(mappings=["相手方=name"])).merged == 1


def test_a_customer_list_with_a_licence_number_stays_the_user_s(data, tmp_path):
    header = ["法人番号", "会社名", "住所", "業種", "建設業許可番号", "ランク"]
    path = table(
        tmp_path / "crm.csv", [number(2), "有限会社若葉建設", "", "", "1", "A"], header=header
    )
    assert import_files(data, path).taken_for == {"crm.csv": "facts"}


def test_editions_in_any_order_keep_only_the_newest_s_live_licences(tmp_path):
    lapsed = [*DINER[:6], "R08.06.30"]
    files = [
        table(tmp_path / "food_202601.csv", UDON, CAFE, lapsed),
        table(tmp_path / "food_202607.csv", CAFE, lapsed),
        table(tmp_path / "baths_202603.csv", ["青葉の湯", *UDON[1:4], "公衆浴場業", "5", ""]),
    ]
    for n, order in enumerate(itertools.permutations(files)):
        data = tmp_path / f"data{n}"
        import_files(data, [order[0], write_labelled(tmp_path / "raw.md", COMPANIES)])
        for file in order[1:]:
            import_files(data, file)
        assert company(data)["sites"] == ("喫茶すずらん", "青葉の湯"), order
        assert not (company(data, 2)["licences"] or company(data, 2).estimates.get("phone"))
        assert import_files(data, files[1]).merged == 0


def test_another_city_s_list_of_the_same_name_replaces_nothing(data, tmp_path):
    import_files(data, table(tmp_path / "list_202601.csv", UDON))
    import_files(
        data, table(tmp_path / "list_202607.csv", ["丸亀店", "丸亀市大手町1-1", *UDON[2:]])
    )
    assert company(data)["sites"] == ("うどん こもれび", "丸亀店")


@pytest.mark.parametrize("saved", ["cp932", "utf-16", "xlsx"])
def test_a_list_reads_alike_however_it_was_saved(data, tmp_path, saved):
    if saved == "xlsx":
        book = openpyxl.Workbook()
        for row in (["食品営業許可施設一覧（2026年7月31日現在）"], [], HEADER, UDON, CAFE):
            book.active.append(row)
        book.save(path := tmp_path / "food.xlsx")
    else:
        path = table(tmp_path / "food.csv", UDON, CAFE, encoding=saved)
    import_files(data, path)
    assert company(data)["sites"] == ("うどん こもれび", "喫茶すずらん")


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("ラーメン悟空", "M76"),
        ("焼肉いこい", "M76"),
        ("カフェイン工房", None),
        ("焼肉機器製作所", "E"),
    ],
)
def test_a_trade_word_may_start_a_name(name, code):
    guess = guess_industry(f"株式会社{name}", "株式会社")
    assert (guess and guess.span.code) == code


def test_a_list_of_calls_is_ready_to_print_and_comes_back_as_a_list(data, tmp_path):
    import_files(data, table(tmp_path / "food.csv", CAFE, DINER))
    flags = ("--industry", "飲食店", "--where", "phone=*", "--data", data)
    run("company-search", *flags, "--layout", "calls", "--out", "calls.xlsx")
    calls, about = openpyxl.load_workbook("calls.xlsx")
    rows = {row[0]: row for row in calls.values}
    assert rows["株式会社青葉フーズ"][1:5] == (
        "≈087-800-0002",
        "喫茶すずらん",
        COMPANIES[0]["address"],
        "≈喫茶店営業",
    )
    assert calls.page_setup.orientation == "landscape" and calls.print_title_rows
    said = " ".join(str(cell) for row in about.values for cell in row)
    assert "飲食店" in said and "--" not in said and "=" not in said
    assert run_json("company-search", "--exclude", "calls.xlsx", "--data", data)["total"] == 4


def test_labels_have_two_lines_and_an_honorific(tmp_path):
    row = {"address": "〒760-0040 高松市片原町４番地２青葉ビル３階"}
    import_files("data", write_labelled(tmp_path / "raw.md", [row]))
    [label] = run_json("company-search", "--layout", "labels", "--data", "data")["companies"]
    assert [*label.values()][::2] == ["〒760-0040", "青葉ビル３階"]
    assert label["name"] == "株式会社見本1 御中" and label["address_1"].endswith(
        "高松市片原町４番地２"
    )


def test_a_workbook_has_a_sheet_for_each_value_under_a_name_that_excel_takes(tmp_path):
    owners = ["一課", "一課", "a/b[1]", "A_B_1_", "長" * 40, "History"]
    import_files(
        "data", write_labelled(tmp_path / "raw.md", [*({"持ち場": o} for o in owners), {}])
    )
    run("company-search", "--sheets-by", "持ち場", "--out", "by.xlsx", "--data", "data")
    *sheets, _ = openpyxl.load_workbook("by.xlsx")
    assert [sheet.max_row - 1 for sheet in sheets] == [2, 1, 1, 1, 1, 1] and sheets[
        0
    ].title == "一課"
    assert run_json("company-search", "--ids", "by.xlsx", "--data", "data")["total"] == 7
    run("company-search", "--sheets-by", "持ち場", "--data", "data", code=2)


def test_an_estimate_in_a_workbook_is_not_imported_as_a_fact(data, tmp_path):
    import_files(data, table(tmp_path / "food.csv", CAFE))
    run("company-search", "--out", "all.xlsx", "--data", data)
    before = company(data).values
    import_files(data, "all.xlsx")
    assert company(data).values == before


@pytest.mark.parametrize(
    "cells",
    [
        {
            "施設名称": "こもれび",
            "施設名称_カナ": "コモレビ",
            "所在地_連結表記": "香川県高松市兵庫町1-1",
        }
        | {"所在地_都道府県": "香川県", "所在地_市区町村": "高松市", "所在地_町字": "兵庫町"}
        | {"連絡先FormURL": "https://a.example", "施設電話番号": "087-800-0001"}
        | {"法人名": "株式会社青葉フーズ", "営業の種類": "飲食店営業", "許可番号": "1"},
        {
            "営業所所在地２": "ビル2階",
            "営業所所在地１": "高松市兵庫町1-1",
            "営業所の名称": "こもれび",
        }
        | {
            "営業者電話番号": "03-5555-0000",
            "営業所電話番号": "087-800-0001",
            "許可年月日": "R5.1.1",
        }
        | {"営業者氏名（法人名）": "㈱青葉フーズ", "業種名": "飲食店営業（一般）"},
        {"No": "1", "名称": "こもれび", "所在地": "高松市兵庫町1-1", "TEL": "087-800-0001"}
        | {"開設者": "株式会社　青葉フーズ", "種別": "飲食店営業"},
    ],
)
def test_other_publishers_headings_need_no_code(data, tmp_path, cells):
    import_files(data, table(tmp_path / "list.csv", cells.values(), header=cells))
    found = company(data)
    assert (found["licences"], found["sites"]) == (("飲食店営業",), ("こもれび",))
    assert found["site_contacts"] == ("087-800-0001 - 香川県高松市兵庫町1-1 こもれび",)


def test_a_long_list_is_joined_by_workers_as_a_short_one_is(data, tmp_path):
    summary = import_files(data, table(tmp_path / "food.csv", *[UDON, DINER] * 2600, CAFE))
    assert summary.merged == 5201 and company(data)["sites"] == ("うどん こもれび", "喫茶すずらん")
