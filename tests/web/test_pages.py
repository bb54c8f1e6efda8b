"""Each page's main use, in a browser."""

import csv
import shutil

import openpyxl
import pytest

from tests.cli import mirror as site
from tests.cli.test_fetch import mirror  # noqa: F401
from tests.ingest.official import HEADERS, table
from tests.support import ROOT, SAMPLE, number, run, run_json, write_labelled

expect = pytest.importorskip("playwright.sync_api", exc_type=ImportError).expect

CUSTOMERS = ROOT / "data/sample/customers.csv"
HITONO = "9994942859575"


def total(page):
    return int(page.inner_text("#total").replace(",", ""))


def count(command, sample, *arguments):
    return int(run(command, *arguments, "--count", "--data", sample).stdout)


def search(page, words):
    page.fill("#q", words)
    with page.expect_navigation():
        page.press("#q", "Enter")


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, text):
    with page.expect_navigation():
        page.get_by_text(text, exact=True).first.click()


def downloaded(page, menu, text):
    page.get_by_text(menu, exact=True).click()
    with page.expect_download() as download:
        page.locator("a[data-download]", has_text=text).first.click()
    download.value.save_as(name := download.value.suggested_filename)
    return name


def rows_of(file):
    return list(openpyxl.load_workbook(file).worksheets[0].iter_rows(values_only=True))


def test_a_phrase_is_read_as_chips_that_can_be_removed(page, sample):
    search(page, "東京の従業員10人以上の採用")
    assert total(page) == count("company-grep", sample, "東京の従業員10人以上の採用") > 0
    assert page.locator(".chips li:not(.default) .text").all_inner_texts() == [
        "採用",
        "東京都",
        "10",
    ]
    assert "採用" in page.locator("#matches mark").all_inner_texts()
    with page.expect_navigation():
        page.get_by_label("解除: 東京都").click()
    assert total(page) == count("company-grep", sample, "従業員10人以上の採用")


def test_a_facet_narrows_and_the_url_keeps_the_whole_search(page, visit, served, sample):
    with page.expect_navigation():
        page.locator(".facets a", has_text="大阪府").click()
    page.get_by_text("詳細条件").click()
    page.get_by_label("従業員数の下限").fill("20")
    click(page, "適用")
    page.get_by_text("並び順").click()
    with page.expect_navigation():
        page.locator(".menu a", has_text="資本金").click()
    flags = "--location", "大阪", "--min-employees", 20, "--sort", "capital", "--data", sample
    names = [each["name"] for each in run_json("company-search", *flags)["companies"]]
    other = visit(served)
    other.goto(page.url)
    assert other.locator("#matches .name").all_inner_texts() == names != []


def test_paging_goes_through_the_commands_order(page, sample):
    click(page, "次へ")
    found = run_json("company-search", "--offset", 30, "--limit", 30, "--data", sample)["companies"]
    assert page.locator("#matches .name").all_inner_texts() == [each["name"] for each in found]


def test_related_companies_stand_apart_and_are_not_counted(page, sample):
    search(page, "冷凍食品の配送")
    found = run_json("company-grep", "冷凍食品の配送", "--limit", 30, "--data", sample)
    assert page.locator("#related .name").all_inner_texts() == [c["name"] for c in found["related"]]
    assert total(page) == found["total"] and found["related"]


def test_a_suggestion_is_chosen_by_keyboard_and_the_company_becomes_a_favorite(page):
    page.keyboard.type("ヒトノ")
    expect(page.get_by_role("option").first).to_contain_text("株式会社ヒトノワークス")
    page.wait_for_load_state("networkidle")
    page.keyboard.press("ArrowDown")
    press(page, "Enter")
    expect(page.locator("#similar .name")).to_have_count(6)
    assert "道玄坂" in page.inner_text("dl") and "enterprises_all" in page.inner_text("#sources")
    for is_kept in (True, False):
        with page.expect_navigation():
            page.get_by_role("button", name="お気に入り").click()
        assert (HITONO in run("company", "favorites", "list").stdout) == is_kept
    page.emulate_media(media="print")
    assert page.locator("h1").is_visible() and not page.locator("header").is_visible()


def test_each_layout_is_exported(page):
    search(page, "大阪の製造業")
    for title, heading in (
        ("架電リスト", "架電日"),
        ("宛名ラベル", "宛名"),
        ("全項目", "法人番号"),
    ):
        header, *rows = rows_of(downloaded(page, "書き出す", title))
        assert heading in header and len(rows) == total(page)
    with open(downloaded(page, "書き出す", "CSV"), encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == total(page)


def test_a_name_with_a_slip_is_offered(page):
    search(page, "ヒトノワーウス")
    assert total(page) == 0 and "ヒトノワークス" in page.locator(".named .name").first.inner_text()


def test_a_search_that_fails_or_finds_nothing_says_what_to_do(page, served):
    page.goto(f"{served.home}/?q=物流&location=東今")
    assert "東今" in page.inner_text(".alert") and page.input_value("#q") == "物流"
    page.get_by_label("所在地", exact=True).fill("")
    search(page, "qqqzzz")
    assert total(page) == 0 and page.locator(".empty a").is_visible()


def test_english_is_a_click_away_and_half_the_width_needs_no_scrolling(visit, served):
    page = visit(served, width=640)
    click(page, "English")
    for path in ("/?q=物流", f"/company/{HITONO}", "/lists", "/news", "/watches", "/data"):
        page.goto(served.home + path)
        assert page.locator("header nav a").all_inner_texts() == ["Search", "Lists", "News", "Data"]
        assert page.locator("html").evaluate("html => html.scrollWidth") <= 640


def upload(page, served, file):
    page.goto(f"{served.home}/lists")
    page.set_input_files("[type=file]", file)
    click(page, "アップロード")


def match(page):
    page.get_by_role("button", name="照合する").click()
    expect(page.locator("#matched")).to_be_visible()
    page.wait_for_load_state()


def counts(page):
    return [int(page.inner_text(f"#{each}")) for each in ("ambiguous", "none", "chosen", "matched")]


def test_a_list_is_reviewed_by_keyboard_and_the_choices_survive_a_restart(visit, serve, sample):
    book = openpyxl.Workbook()
    for row in csv.reader(CUSTOMERS.read_text("utf-8-sig").splitlines()):
        book.active.append(row)
    book.create_sheet("集計")["A1"] = "=1+1"
    book.save("顧客 一覧.xlsx")
    page = visit(served := serve("--data", sample))
    upload(page, served, "顧客 一覧.xlsx")
    assert [each.input_value() for each in page.locator("select").all()] == ["name", "address", ""]
    match(page)
    assert counts(page) == [2, 1, 0, 12]
    press(page, "0")
    press(page, "u")
    assert counts(page) == [2, 1, 0, 12] and "灯台坂" in page.inner_text("#row")
    assert "根拠" in page.inner_text(".review .note")
    press(page, "ArrowRight")
    second = page.get_attribute("[data-key='2']", "value")
    press(page, "2")
    press(page, "0")
    page.keyboard.press("/")
    page.keyboard.type("ヒトノ")
    press(page, "Enter")
    assert "まぼろし" in page.inner_text("#row")
    press(page, "1")
    assert counts(page) == [0, 0, 3, 12]

    served.stop()
    page = visit(served := serve("--data", sample))
    page.goto(f"{served.home}/lists")
    click(page, "顧客 一覧.xlsx")
    assert counts(page) == [0, 0, 3, 12]
    header, *rows = rows_of(file := downloaded(page, "ダウンロード", "Excel"))
    numbers = [row[header.index("法人番号")] for row in rows]
    assert [numbers[n] for n in (7, 12, 14)] == [None, second, HITONO]
    assert header[2] == "担当メモ" and openpyxl.load_workbook(file)["集計"]["A1"].value == "=1+1"

    click(page, "除外して検索")
    assert total(page) == count("company-search", sample, "--exclude", file)
    assert total(page) == count("company-search", sample, "--exclude", "list:顧客 一覧.xlsx")
    click(page, "限定")
    assert total(page) == 13


def test_columns_that_were_not_recognised_are_chosen_by_hand(page, served, home):
    (home / "a.csv").write_text(
        CUSTOMERS.read_text("utf-8").replace("会社名,住所", "訪問先,場所"), "cp932"
    )
    upload(page, served, "a.csv")
    click(page, "照合する")
    assert page.locator(".alert").is_visible()
    page.get_by_label("訪問先").select_option("name")
    page.get_by_label("場所").select_option("address")
    match(page)
    assert counts(page) == [2, 1, 0, 12]
    click(page, "列を確認する")
    page.get_by_label("場所").select_option("")
    match(page)
    assert counts(page) == [14, 1, 0, 0]


def test_a_bad_upload_gets_the_commands_message_and_is_not_kept(page, served, sample, home):
    (home / "list.xlsx").write_bytes(b"PK\x03\x04" + bytes(99))
    told = run("company", "match", "list.xlsx", "--data", sample, "--lang", "ja", code=2).stderr
    upload(page, served, "list.xlsx")
    assert page.inner_text(".alert") in told and page.locator("#lists tbody tr").count() == 1


def load(page, served, file):
    page.goto(f"{served.home}/data")
    page.set_input_files("[type=file]", file)
    page.get_by_role("button", name="取り込む").click()
    expect(page.locator("#job h2")).to_be_visible()


def test_with_no_data_the_first_page_leads_to_the_sample_and_to_an_import(visit, serve, home):
    page = visit(served := serve("--data", home / "data"))
    click(page, "サンプルを開く")
    search(page, "物流")
    assert total(page) > 0 and page.locator(".banner").is_visible() and not (home / "data").exists()
    click(page, "自分のデータに戻る")
    click(page, "データを読み込む")
    (home / "bad.zip").write_bytes(b"PK\x03\x04")
    load(page, served, "bad.zip")
    assert "bad.zip" in page.inner_text("#job .alert")
    load(page, served, SAMPLE)
    click(page, "検索")
    assert total(page) == count("company-search", home / "data") > 0


def test_a_prefecture_is_fetched_and_the_token_reaches_no_page_or_log(mirror, visit, serve, home):  # noqa: F811
    cells = {"名称": "甲", "回次": "0", "特許/意匠/商標": "特許", "被保険者数": "5"}
    names = [name for name in HEADERS if name.endswith("joho")]
    mirror.gbizinfo = {name: site.zipped(f"{name}.csv", table(name, (2, cells))) for name in names}
    page = visit(served := serve())
    page.goto(f"{served.home}/data")
    page.get_by_label("鳥取県").check()
    page.fill("[name=token]", site.TOKEN)
    page.get_by_role("button", name="取得する").click()
    expect(page.locator("#job h2")).to_be_visible()
    assert "鳥取県" in page.inner_text("#sources") and "gBizINFO" in page.inner_text("#sources")
    assert site.TOKEN not in page.content() + page.url
    page.goto(served.home)
    assert total(page) == count("company-search", home / "data") > 0
    assert site.TOKEN not in served.stop()
    files = (path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not any(site.TOKEN.encode() in data for data in files)


def test_news_and_a_watch_tell_what_an_import_changed(visit, serve, sample, home):
    shutil.copytree(sample, home / "data")
    page = visit(served := serve("--data", home / "data"))
    search(page, "鳥取の物流")
    page.get_by_text("ウォッチ", exact=True).click()
    page.get_by_label("ウォッチの名前").fill("鳥取")
    click(page, "保存")
    row = {"name": "株式会社砂丘物流", "住所": "鳥取県鳥取市東町1-220", "担当": "第一営業部"}
    load(page, served, write_labelled(home / "new.md", [row]))
    load(page, served, write_labelled(home / "new.md", [row | {"住所": "鳥取県米子市加茂町1-1"}]))
    page.goto(f"{served.home}/news?kind=moved&location=鳥取")
    assert page.locator("#changes .name").all_inner_texts() == [row["name"]]
    for _ in range(2):  # looking does not mark it as read
        page.goto(f"{served.home}/watches")
        assert page.locator("#changes .name").all_inner_texts() == [row["name"]]
    with page.expect_download() as download:
        page.get_by_text("書き出す").click()
    download.value.save_as("news.xlsx")
    assert row["name"] in rows_of("news.xlsx")[1]
    click(page, "既読にする")
    assert page.locator("#changes").count() == 0
    page.goto(f"{served.home}/company/{number(1)}")
    assert "第一営業部" in page.inner_text("#own") and "米子市" in page.inner_text("#history")
