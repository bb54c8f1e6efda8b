"""Any order, grouping or repetition of one source's dated editions gives the same companies."""

import os
import random
import shutil
import zipfile

import pytest

from jp_enterprise_query import BadRequest
from jp_enterprise_query.corpus.store import Store
from tests.ingest.official import JOBS, invoice, table
from tests.ingest.support import EDINET, OSAKA, TOKYO, TOTTORI, Corpus, as_csv, filing, numbered
from tests.support import ROOT, number, run

DAYS = ["2026-01-30", "2026-02-27", "2026-03-31"]
SEEDS = int(os.environ.get("FUZZ_ROUNDS", 1))
NAMES = ["株式会社甲", "株式会社乙", "有限会社丙"]
FIGURES = ["", "5", "70", "非公開"]
CELLS = {
    "Hojokinjoho": {"金額": ["1"]},
    "Tokkyojoho": {"特許/意匠/商標": ["特許", "商標"], "登録番号": ["1", "2", "3", ""]},
    "Hyoshojoho": {"名称": ["甲賞", "乙賞", "丙賞"]},
    "Jigyousyojoho": {"被保険者数": ["", "3", "40"], "全喪年月日": ["", "", "2020-01-01"]},
    "Zaimujoho": {"回次": ["0", "1"], "事業年度": ["2025年3月31日"], "売上高": ["", "7000000000"]},
    "wam": {
        "サービス種別": ["居宅介護", "生活介護"],
        "法人電話番号": ["", "03-1111-2222", "03-3333-4444"],
    },
    "shokuba": {
        JOBS: ["", "1:有"],
        "企業規模": ["", "5人", "9人"],
        "更新日時": ["2020-01-01", "2021-01-01"],
    },
    "Kihonjoho": {
        "商号または名称": NAMES,
        "従業員数": FIGURES,
        "最終更新日": ["2019-01-01", "2020-01-01"],
    },
}
ONE_ROW_EACH = ("shokuba", "Kihonjoho")


def some(chance, most=7):
    return sorted(chance.sample(range(1, most + 1), chance.randint(3, most - 1)))


def official(layout, chance, day):
    """The edition as one file, and as two."""
    serials = some(chance) if layout in ONE_ROW_EACH else chance.choices(range(1, 8), k=12)
    cells = (
        {heading: chance.choice(its) for heading, its in CELLS[layout].items()} | {"キー情報": n}
        for n in range(len(serials))
    )
    header, *rows = table(layout, *zip(serials, cells, strict=True))
    stem, cut = f"{layout}_{day.replace('-', '')}", chance.randrange(1, len(rows))
    parts = {f"{stem}_1.csv": [header, *rows[:cut]], f"{stem}_2.csv": [header, *rows[cut:]]}
    # Of two phones, one file's rows choose the commoner, which two files cannot know.
    return parts if layout == "wam" else {f"{stem}.csv": [header, *rows]}, parts


def edinet(chance, day):
    rows = [
        [
            "E1",
            "内国法人・組合",
            chance.choice(NAMES),
            "港区芝1-1",
            chance.choice(["", "5", "90"]),
            "",
            number(n),
            *chance.choice([["上場", "72030"], ["非上場", ""], ["", ""]]),
        ]
        for n in some(chance, 9)
    ]
    title = ["ダウンロード実行日", f"{day}現在", "件数", f"{len(rows)}件"]
    return [
        {f"edinet_{DAYS.index(day)}.csv": [title, [*EDINET, "上場区分", "証券コード"], *rows]}
    ] * 2


def register(chance, day):
    files, compact = {}, day.replace("-", "")
    for name, place, first in (("31_tottori", TOTTORI, 20), ("27_osaka", OSAKA, 30)):
        rows = [filing(first + n, "2025-01-06", place=place) for n in some(chance)]
        rows += [filing(40, day, "12", place)] if chance.random() < 0.4 and not files else []
        files[f"{name}_all_{compact}.csv"] = numbered(rows)
    (name, rows), other = files.items()
    parts = {name.replace(".", "_01."): rows[:2], name.replace(".", "_02."): rows[2:]}
    eve = f"{day[:-2]}20"
    difference = {f"diff_{eve}.csv": [filing(50 + DAYS.index(day), eve, place=TOTTORI)]}
    return files | difference, parts | dict([other]) | difference


def invoices(chance, day):
    history = ["9", f"T{number(1)}", "01", "0", "", "", "0", "2023-10-01", day, *[""] * 15]
    files = {
        f"h_all_{day.replace('-', '')}_csv_00{n}.csv": [invoice(90 + n), history]
        for n in range(1, 6)
    }
    for serial in some(chance):
        chance.choice([*files.values()]).append(
            invoice(serial, lapsed=chance.choice(["", day]), updated=day)
        )
    return files, files


def own_list(label, chance, day):
    header = ["法人番号", "会社名", "従業員数", "担当", "更新日"]
    rows = [
        [
            number(n),
            *map(
                chance.choice, (NAMES, FIGURES, ["", "一課", "二課"], ["2020-01-01", "2021-01-01"])
            ),
        ]
        for n in some(chance, 10)
    ]
    stem = f"crm_{day if label == 'dated' else f'v{9 + DAYS.index(day)}'}"
    return {f"{stem}.csv": [header, *rows]}, {
        f"{stem} (1).csv": [header, *rows[:2]],
        f"{stem} (2).csv": [header, *rows[2:]],
    }


SOURCES = {layout: lambda *given, layout=layout: official(layout, *given) for layout in CELLS}
SOURCES |= {"edinet": edinet, "register": register, "invoice": invoices}
SOURCES |= {
    label: lambda *given, label=label: own_list(label, *given) for label in ("dated", "versioned")
}


@pytest.fixture
def corpus(tmp_path):
    corpus = Corpus(tmp_path)
    corpus.difference("2025-01-06", *(filing(serial, "2025-01-06") for serial in range(1, 6)))
    return corpus


def saved(corpus, files):
    for name, rows in files.items():
        (corpus.inputs / name).write_text(as_csv(rows), "utf-8")
    return [corpus.inputs / name for name in files]


def companies(corpus):
    store = Store(corpus.folder.companies)
    return {file: store.read(file).values for file in store.files()}


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("source", SOURCES)
def test_any_order_grouping_or_repetition_gives_the_same_companies(corpus, tmp_path, source, seed):
    chance, other = random.Random(f"{source}{seed}"), Corpus(tmp_path / "other")
    shutil.copytree(corpus.root, other.root)
    editions = [SOURCES[source](chance, day) for day in DAYS]
    for whole, _ in editions:
        corpus.load(*saved(corpus, whole), index=False)
    files = [path for _, parts in editions for path in saved(other, parts)]
    remaining = chance.sample(files, len(files)) + chance.choices(files, k=2)
    chance.shuffle(remaining)
    while count := min(len(remaining), chance.randint(1, 3)):
        other.load(*remaining[:count], index=False)
        del remaining[:count]
    expected = companies(corpus)
    for file, values in companies(other).items():
        assert values == expected.pop(file)
    assert not expected
    before, log = other.contents(), other.logged()
    other.load(*files, index=False)
    for file, data in other.contents().items():
        assert data.decode() == before[file].decode()
    assert other.logged() == log


def test_a_history_row_of_the_invoice_register_is_no_unreadable_number(corpus):
    files, _ = invoices(random.Random(0), DAYS[0])
    summary = corpus.load(*saved(corpus, {name: rows[:2] for name, rows in files.items()}))
    assert (summary.rejected, corpus.serials(where="invoice=no")) == (0, [1, 2, 3, 4, 5])


def test_a_filer_that_the_next_list_lacks_is_no_longer_listed(corpus):
    for day, serials in (("2026-01-05", (1, 2)), ("2026-02-05", (1,))):
        rows = [[f"E{n}", "内国法人・組合", "", "", "5", "", number(n), "上場"] for n in serials]
        corpus.table([[f"{day}現在"], [*EDINET, "上場区分"], *rows], "EdinetcodeDlInfo.csv")
    assert corpus.serials(where="listed=yes") == [1]
    assert (corpus[2]["capital_yen"], corpus[2].extra) == (
        5_000_000,
        {"提出者種別": "内国法人・組合"},
    )


def test_a_company_that_its_prefectures_full_file_lacks_is_kept_but_not_counted(corpus):
    corpus.labelled({"corporate_number": number(8), "住所": "".join(TOKYO)})
    corpus.difference("2026-03-02", filing(6, "2026-03-02"), filing(7, "2025-01-06", place=OSAKA))
    rows = numbered(filing(n, "2025-01-06") for n in (1, 2, 3))
    assert corpus.table(rows, "13_tokyo_all_20260227.csv").unlisted == 2
    assert (corpus.serials(), corpus[4]["dropped"]) == ([1, 2, 3, 6, 7, 8], True)
    corpus.difference("2026-02-02", filing(4, "2026-02-02", "12", OSAKA))
    assert corpus.serials(location="大阪") == [4, 7] and corpus.problems() == []


def test_the_parts_of_an_edition_add_up_but_its_copies_do_not(corpus):
    rows = table("Hojokinjoho", (1, {"金額": 1}), (1, {"金額": 2}), (2, {"金額": 3}))
    first, second = "Hojokinjoho_20260105_1.csv", "Hojokinjoho_20260105_2.csv"
    corpus.table(rows[:2], first)
    assert corpus.table([rows[0], *rows[2:]], second).read == 2
    with zipfile.ZipFile(corpus.inputs / "copy.zip", "w") as archive:
        archive.write(corpus.inputs / first, first)
    corpus.load(corpus.inputs / "copy.zip")
    assert [corpus[n]["subsidies"] for n in (1, 2)] == [2, 1]
    corpus.table([rows[0], rows[3]], second)
    assert [corpus[n]["subsidies"] for n in (1, 2)] == [1, 1]


@pytest.mark.parametrize(
    ("layout", "field"), [("Kihonjoho", "employees"), ("Jigyousyojoho", "insured")]
)
def test_a_file_with_no_date_is_as_of_its_download(corpus, layout, field):
    def load(name, count, saved_at=None):
        [path] = saved(corpus, {name: table(layout, (1, {"従業員数": count, "被保険者数": count}))})
        os.utime(path, saved_at and (saved_at, saved_at))
        corpus.load(path)
        return corpus[1][field]

    assert load(f"{layout}.csv", 20) == load(f"{layout}_UTF-8_20250101.csv", 10) == 20
    assert (load("old.csv", 30, saved_at=10**9), load("again.csv", 40)) == (20, 40)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.csv", "法人番号,法人名,本社所在地,認定日,補助金等,金額"),
        ("a.csv", "法人番号,法人名,本社所在地,受注日,事業名,金額,府省"),
        ("a.csv", "法人番号,商号または名称,登記住所,平均継続勤務年数-範囲,従業員の平均年齢"),
        ("Shokubajoho_UTF-8.csv", "法人番号,法人名,平均年齢"),
    ],
)
def test_a_file_of_gbizinfo_that_is_not_read_is_refused_by_name(corpus, name, header):
    with pytest.raises(BadRequest, match="gBizINFO"):
        corpus.text(f"{header}\n{number(9)},株式会社見本9,x\n", name)
    assert corpus[9] is None


def test_editions_that_are_imported_again_on_one_day_keep_their_news(corpus):
    for name in ("株式会社甲", "株式会社乙") * 2:
        corpus.labelled({"corporate_number": number(9), "name": name})
    assert corpus.changes("2026") == [(9, "renamed")]


@pytest.mark.parametrize(
    ("written", "name", "title"),
    [
        ("代表取締役社長　　山田　太郎", "山田 太郎", "代表取締役社長"),
        ("取締役会長兼ＣＥＯ　兼松　一郎", "兼松 一郎", "取締役会長兼ＣＥＯ"),
        ("理事長 長谷川 花子", "長谷川 花子", "理事長"),
        ("代田　次郎", "代田 次郎", None),
    ],
)
def test_gbizinfos_representative_is_a_name(corpus, written, name, title):
    corpus.table(table("Kihonjoho", (1, {"代表者名称": written})))
    assert (corpus[1]["representative"], corpus[1].extra.get("法人代表者役職")) == (name, title)


def test_a_providers_legal_name_may_be_followed_by_a_branch(corpus):
    names = [
        "株式会社見本1　福祉用具事業部鳥取営業所",
        "(株)見本2 ケアショップひまわり",
        "合同会社ほか 鳥取営業所",
    ]
    rows = (
        (n, {"法人の名称": name, "サービスの種類": "福祉用具貸与"})
        for n, name in enumerate(names, 1)
    )
    assert corpus.table(table("kaigo", *rows)).rejected == 1
    assert corpus.serials(where="services=*") == [1, 2]


def test_whose_a_figure_is_goes_with_that_figure(corpus):
    cells = {"回次": "0", "事業年度": "2025年3月31日", "売上高": "7000000000", "従業員数": "30"}
    corpus.table(table("Zaimujoho", (1, cells)))
    assert (corpus[1]["employees_scope"], corpus[1]["revenue_scope"]) == ("単体", "単体")
    corpus.labelled({"従業員数": 900})
    corpus.table(table("Zaimujoho", (2, cells)), "old_20200101.csv")
    assert (corpus[1]["employees_scope"], corpus[1]["revenue_scope"]) == (None, "単体")


def test_a_company_that_moves_to_a_ward_of_the_same_name_leaves_tokyo(corpus):
    for address in ("東京都港区芝1-1", "北区梅田1-2-3"):
        corpus.labelled({"corporate_number": number(9), "住所": address})
    assert (corpus[9]["prefecture"], corpus[9]["city"]) == ("大阪府", "大阪市北区")


@pytest.mark.parametrize("command", [["build"], ["import", "more.md"]])
def test_the_places_that_a_release_misread_are_put_right_and_its_filers_can_leave(home, command):
    corpus = Corpus(home)
    shutil.copytree(ROOT / "tests/release/misread_places", corpus.root)
    (home / "more.md").write_text(f"法人番号：{number(9)} | 企業名：見本", "utf-8")
    run("company", *command, "--data", corpus.root)
    places = [corpus[n].text("prefecture") + corpus[n].text("city") for n in range(1, 7)]
    assert places == [
        "大阪府大阪市北区",
        "東京都品川区",
        "兵庫県丹波篠山市",
        "",
        "東京都北区",
        "東京都北区",
    ]
    assert (corpus.file(1).parent.name, corpus.problems()) == ("27_大阪府", [])
    corpus.edinet((8, "株式会社見本8", "港区芝1-1", "5", ""), date="2026年11月05日")
    assert corpus[7]["edinet_code"] is None and corpus[8]["edinet_code"]


def test_an_import_that_is_repeated_after_a_loss_lets_its_leavers_go_again(tmp_path):
    corpus = Corpus(tmp_path, "packed")
    corpus.labelled({}, {})
    corpus.table(table("Hojokinjoho", (1, {}), (2, {})), "Hojokinjoho_20260105.csv")
    older = corpus.folder.pack.read_bytes()
    corpus.table(table("Hojokinjoho", (1, {})), "Hojokinjoho_20260205.csv")
    corpus.folder.pack.write_bytes(older)
    run("company", "verify", "--accept-loss", "--data", corpus.root, code=None)
    assert corpus.serials(where="subsidies=*") == [1, 2]
    corpus.load(corpus.inputs / "Hojokinjoho_20260205.csv")
    assert corpus.serials(where="subsidies=*") == [1]


def test_a_file_that_is_imported_again_takes_nothing_back_from_another_source(corpus):
    def load():
        corpus.edinet((9, "株式会社見本9", "港区芝1-1", "5", ""))
        corpus.labelled({"corporate_number": number(9), "従業員数": 5}, name="first.md")

    load()
    corpus.labelled({"corporate_number": number(9), "従業員数": 7, "資本金": "900万円"})
    before = corpus.contents(), corpus.logged()
    load()
    assert (corpus.contents(), corpus.logged()) == before
    assert (corpus[9]["employees"], corpus[9]["capital_yen"]) == (7, 9_000_000)
