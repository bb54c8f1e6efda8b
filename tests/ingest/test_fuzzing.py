import random
from contextlib import suppress

import openpyxl
import pytest

from jp_enterprise_query import BadRequest
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.store import Store
from tests.ingest.support import as_csv, filing
from tests.support import number

LABELS = [field.label for field in load_schema().values()] + ["番地", "備考", "資本金(万円)", ""]
PIECES = [
    *" |｜:：,;\t\"'\\#-[{&*!.0１²\x00\x1b\x7f\x85\u2028\ufeff\u3000\r𠮷",
    *["---", "<br>", "null", "NA", "1e999", "nan", "9" * 30, "1億", "令和元年", "2020-02-30", "-1"],
    *["東京都", "府中市", "〒100-0001", "株式会社", "閉鎖", "yes", "12.345", number(7), " | 注："],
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


@pytest.mark.parametrize("seed", range(10))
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


def test_a_ten_megabyte_description_costs_only_its_row(corpus):
    summary = corpus.labelled({}, {"事業内容": "語" * 3_400_000}, {})
    assert (summary.rejected, corpus.serials()) == (1, [1, 3])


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
