import csv
import os
import random
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest

from jp_enterprise_query import BadRequest, Filters, Searcher, View
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.render.answers import render
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.service.answer import Output
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.matching import match
from jp_enterprise_query.service.searches import search
from jp_enterprise_query.service.service import Service
from jp_enterprise_query.tables.reader import read_tables
from tests.ingest.official import HEADERS, invoice, table
from tests.ingest.support import EDINET, Corpus, as_csv, filing
from tests.ingest.test_enriching import ROWS
from tests.support import ROOT, SAMPLE, number

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1))  # each has its own seed
LABELS = [field.label for field in load_schema().values()] + ["番地", "備考", "資本金(万円)", ""]
PIECES = [
    *" |｜:：,;\t\"'\\#-[{&*!.0１²\x00\x1b\x7f\x85\u2028\ufeff\u3000\r𠮷",
    *["---", "<br>", "null", "NA", "1e999", "nan", "9" * 30, "1億", "令和元年", "2020-02-30", "-1"],
    *[
        "東京都",
        "府中市",
        "〒100-0001",
        "株式会社",
        "閉鎖",
        "yes",
        "12.345",
        "*",
        "=",
        "~",
        "%",
        "△5",
        "D06",
        "03-1111",
        "a@b.jp",
        "http://",
        "様",
        "(旧",
        "1E+12",
        number(7),
        " | 注：",
    ],
]


def _noise(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 1, 1, 2, 5])))


def _labelled(chance):
    lines = []
    for _ in range(60):
        cells = [f"{label}：{_noise(chance)}" for label in chance.choices(LABELS, k=6)]
        lines.append(" | ".join([f"法人番号：{number(chance.randrange(30))}", "商号：A", *cells]))
    return "\n".join(lines)


def _table(chance):
    header = ["法人番号", "商号", *chance.sample(LABELS, 12), _noise(chance), _noise(chance)]
    rows = [[number(chance.randrange(30)), *(_noise(chance) for _ in range(15))] for _ in range(60)]
    return as_csv([header, *rows], delimiter=chance.choice(",\t|"))


def _register(chance):
    rows = [filing(chance.randrange(30), f"2026-01-{day // 3:02}") for day in range(3, 63)]
    for row in rows[1:]:
        for position in chance.sample(range(30), 3):
            row[position] = _noise(chance)
    return as_csv(row[: chance.choice([2, 5, 24, *[30] * 9])] for row in rows)


@pytest.mark.parametrize("seed", range(3 * ROUNDS))
def test_whatever_an_import_writes_is_read_back_as_it_was_indexed(corpus, seed):
    chance = random.Random(seed)
    corpus.labelled({})
    applied = 0
    for make in chance.choices([_labelled, _table, _register], k=8):
        with suppress(BadRequest):
            summary = corpus.text(make(chance))
            applied += summary.written + summary.merged
    assert applied > 30
    conflicts = corpus.folder.state.glob("conflicts/*")
    assert not any("hand edit" in path.read_text("utf-8") for path in conflicts)
    assert corpus.problems() == []
    store = Store(corpus.folder.companies)
    assert [file for file in store.files() if store.read(file).has_edits()] == []


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_each_official_layout_is_read_with_noise_in_its_cells(tmp_path, seed):
    chance, corpus = random.Random(seed), Corpus(tmp_path)
    corpus.register(*(filing(serial, "2026-01-05") for serial in range(1, 10)))
    tables = {name: table(name, *ROWS.get(name, [(1, {})]) * 4) for name in HEADERS}
    tables["invoice"] = [invoice(serial) for serial in range(1, 10)]
    filers = [[f"E{n}", "内国法人・組合", "A", "港区", 5, "化学", number(n)] for n in range(9)]
    tables["edinet"] = [EDINET, *filers]
    read = 0
    for name, (first, *rows) in tables.items():
        for row in rows:
            for position in chance.sample(range(len(row)), 3):
                row[position] = _noise(chance)
        with suppress(BadRequest):
            summary = corpus.table([first, *rows], f"{name}.csv")
            read += summary.read > summary.rejected
    assert read > len(tables) / 2 and corpus.problems() == []


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_customer_list_is_matched_with_noise_in_its_cells(sample, seed):
    chance, matched = random.Random(seed), 0
    header, *rows = csv.reader(
        SAMPLE.with_name("customers.csv").read_text("utf-8-sig").splitlines()
    )
    service = Service(Caller(Data(sample)))
    for _ in range(10):
        more = chance.sample(
            ["法人番号", "電話番号", "メール", "URL", "郵便番号", "市区町村", ""], 3
        )
        noisy = [
            [cell + _noise(chance) * (chance.random() < 0.4) for cell in (*row, "", "", "")]
            for row in rows
        ]
        Path("list.csv").write_bytes(as_csv([header + more, *noisy]).encode())
        with suppress(BadRequest):
            answer = service.run(match(Path("list.csv"), output=Output(output="csv")))
            matched += "".join(render(answer, Style()).text).count(",matched,")
            list(render(service.run(search({"exclude": ["list.csv"]})), Style()).text)
    assert matched > 10


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_any_clause_is_answered_or_refused(tmp_path, seed):
    chance, corpus = random.Random(seed), Corpus(tmp_path)
    own = {"ランク": "A", "取引額(万円)": "500", "訪問日": "2026-01-05"}
    corpus.labelled(own | {"業種": "建設業", "住所": "東京都港区芝1-1", "従業員数": 5}, {})
    fields = [*load_schema(), *LABELS, *own]
    operators = ["=", "!=", "<", "<=", ">", ">=", "~", "!~", "＝", "=>", " = "]
    answered = 0
    with Searcher(corpus.folder) as searcher:
        for _ in range(1500):
            field = chance.choice(fields) + _noise(chance) * (chance.random() < 0.1)
            where = field + chance.choice(operators) + _noise(chance)
            view = chance.choice([View(), View(sort=field), View(group_by=(field,))])
            with suppress(BadRequest):
                list(searcher.search(Filters(where=where), view).hits)
                answered += 1
    assert 100 < answered < 1400


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_a_workbook_with_noise_in_its_xml_is_read_or_refused(seed):
    chance, read = random.Random(seed), 0
    values = ["", "0", "-1", "A0", "XFD1", "A99999", "1e999", "s", "e", "d", "9" * 30, "²", "万"]
    with zipfile.ZipFile(ROOT / "tests/ingest/cases/format_oku.xlsx") as sound:
        parts = {name: sound.read(name).decode() for name in sound.namelist()}
    for _ in range(60):
        name = chance.choice([name for name in parts if re.search("sheet|styles|Strings", name)])
        spots = list(re.finditer(r'(?<==")[^"]*|(?<=<v>)[^<]*', parts[name]))
        start, end = chance.choice(spots).span()
        with zipfile.ZipFile("a.xlsx", "w") as book:
            changed = parts[name][:start] + chance.choice(values) + parts[name][end:]
            for each, text in (parts | {name: changed}).items():
                book.writestr(each, text)
        with suppress(BadRequest):
            read += all(list(each.rows) for each in read_tables(Path("a.xlsx")))
    assert read > 20


def test_a_stray_cell_in_the_last_row_is_one_more_row(corpus, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["法人番号", "商号"])
    book.active.append([number(1), "青葉"])
    book.active["B1048576"] = "メモ"
    book.save(tmp_path / "list.xlsx")
    summary = corpus.load(tmp_path / "list.xlsx")
    assert (summary.written, [each.line for each in summary.first_rejects]) == (1, [1_048_576])


def test_a_ten_megabyte_description_costs_only_its_row(corpus):
    summary = corpus.labelled({}, {"事業内容": "語" * 3_400_000}, {})
    assert (summary.rejected, corpus.serials()) == (1, [1, 3])


@pytest.mark.parametrize("corpus", ["loose"], indirect=True)
@pytest.mark.parametrize("piece", ["|注:", "| ", " ", "："])
def test_a_line_of_nothing_but_separators_is_read(corpus, piece):
    corpus.labelled({}, {"事業内容": "始" + piece * 100_000 + "終"}, {})
    assert corpus[2]["description"].endswith("終")


def test_a_row_that_would_make_its_file_unreadable_is_rejected(corpus):
    corpus.labelled({"事業内容": "部品"}, {})
    corpus.edit(1, "部品", "x" * 16_700_000)
    before = corpus.contents()
    summary = corpus.labelled({"備考": "x" * 100_000}, {})
    assert (summary.rejected, summary.unchanged) == (1, 1)
    assert "16 MB" in summary.first_rejects[0].reason
    assert corpus.contents() == before


def test_a_workbook_s_escaped_characters_are_read_back(corpus, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["法人番号", "商号", "事業内容"])
    for serial, escape in enumerate(["_x000D_", "_xD800_", "_x0000_"]):
        book.active.append([number(serial), f"甲{escape}乙", f"甲{escape}乙"])
    book.save(tmp_path / "list.xlsx")
    corpus.load(tmp_path / "list.xlsx")
    assert corpus.problems() == []
