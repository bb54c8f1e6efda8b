"""Text files as people and their programs save them."""

import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.lines import encoding_named
from jp_enterprise_query.tables.reader import read_tables
from jp_enterprise_query.tables.rows import Row
from tests.support import refusal_skips

is_label = {"法人番号", "企業名", "住所", "業種"}.__contains__

TABLE = [
    ["法人番号", "企業名", "事業内容"],
    ["1990000000001", "㈱髙野ソフト", "設計, 開発, 保守"],
    ["1990000000002", "青葉　商店", '「"匠"の技」\n二行目'],
]
LABELLED = "法人番号：1990000000001 | 企業名：青葉 | 事業内容：a, b, c"


def read(content, labels=is_label, encoding=None):
    """The layout and rows of a file with this content."""
    path = Path("input")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    tables = read_tables(path, labels, encoding_named(encoding))
    [table] = [(table.layout, list(table.rows)) for table in tables]
    return table


def rows(content):
    return read(content)[1]


def cells(content):
    """The cells of a sound file, which are the same with no headings to go by."""
    found = rows(content)
    assert not any(row.problem for row in found)
    assert read(content, lambda _: False)[1] == found
    return [row.cells for row in found]


def damaged_lines(content):
    return [row.line for row in rows(content) if row.problem]


def as_csv(table, **dialect):
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n", **dialect).writerows(table)
    return stream.getvalue()


@pytest.mark.parametrize("delimiter", ",\t;|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_every_way_of_saving_gives_the_same_cells(delimiter, line_end, encoding):
    text = as_csv(TABLE, delimiter=delimiter).replace("\n", line_end)
    assert cells(text.encode(encoding)) == TABLE


def test_a_row_knows_its_line_and_original_text():
    assert rows('\na,b\n,\n \n"x\r\ny",2\nz, 3') == [
        Row(2, ["a", "b"], "a,b", None),
        Row(5, ["x\ny", "2"], '"x\ny",2', None),
        Row(7, ["z", " 3"], "z, 3", None),
    ]


def test_a_crlf_between_two_reads_is_one_line_end():
    assert rows("a,b\r\n" * 70_000)[-1].line == 70_000


def test_unicode_separators_do_not_end_a_line():
    assert cells("a,b\nx\u2028y\x85z\x0cw,2\n")[1] == ["x\u2028y\x85z\x0cw", "2"]


@pytest.mark.parametrize("encoding", ["cp932", "utf-8"])
def test_japanese_may_first_appear_after_many_rows_of_ascii(encoding):
    text = f"1,{'x' * 100}\n" * 9000 + "2,髙野\n"
    assert cells(text.encode(encoding))[-1] == ["2", "髙野"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
@pytest.mark.parametrize("damage", [b"\0", b"\x81"])
def test_a_bad_byte_costs_only_its_row(encoding, damage):
    text = "法人番号,企業名\n" + "0,若葉\n" * 1000 + "1,青葉商店?!,x\n2,ﾐｷ\n"
    content = text.encode(encoding).replace(b"?", damage)
    assert damaged_lines(content) == [1002]
    assert rows(content)[-1].cells == ["2", "ﾐｷ"]
    assert "青葉商店" in rows(content)[-2].text


def test_a_bad_byte_that_hides_the_encoding_asks_for_it():
    content = "id,name\n1,ﾐｷ\n2,青葉?!\n".encode("cp932").replace(b"?", b"\x81")
    with pytest.raises(BadRequest, match="`encoding`"):
        read(content)
    _, found = read(content, encoding="Shift_JIS")
    assert [(row.cells[1], row.problem) for row in found if row.line == 2] == [("ﾐｷ", None)]
    assert "not Shift_JIS" in found[2].problem


@pytest.mark.parametrize("name", ["ﾄﾖﾀｼﾞﾄﾞｳｼｬ", "ｶ)ｱｵﾊﾞｼｮｳﾃﾝ", "髙野", "株式会社ＡＢＣ　Ｊａｐａｎ"])
def test_one_short_name_is_enough_to_tell_cp932(name):
    assert cells(f"id,name\n1,{name}\n".encode("cp932"))[1] == ["1", name]


@pytest.mark.parametrize("encoding", ["euc_jp", "iso2022_jp", "utf-32"])
def test_a_rarer_encoding_is_read_too(encoding):
    assert cells("法人番号,企業名\n1,青葉商店\n".encode(encoding))[1] == ["1", "青葉商店"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_file_is_judged_by_whole_characters(encoding, shift):
    mark = "\ufeff" * ("16" in encoding)
    text = f"{mark}id,name{'s' * shift}\n" + "1,株式会社青葉商店の上の店\n" * 9000
    assert cells(text.encode(encoding))[-1] == ["1", "株式会社青葉商店の上の店"]


@pytest.mark.parametrize("name", ["klingon", "base64", ""])
def test_an_encoding_that_does_not_exist_is_refused(name):
    with pytest.raises(BadRequest, match="`encoding` takes"):
        encoding_named(name)


def test_nuls_that_pad_a_value_are_dropped():
    assert cells("番号,名前\n1\0\0\0,青葉商店\0\0\0\0\n")[1] == ["1", "青葉商店"]


def test_damage_in_utf16_costs_only_its_row():
    content = ("a,b\n" * 999 + "1,\ud800x\n2,y\n3,z").encode("utf-16", "surrogatepass")[:-1]
    assert damaged_lines(content) == [1000, 1002]


def test_utf8_joined_to_a_cp932_file_is_not_read_as_mojibake():
    content = ("1,株式会社青葉\n" * 9000).encode("cp932") + "2,あおば商店\n".encode("utf-8-sig")
    assert damaged_lines(content) == [9001]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n1,Société Générale à Paris\n".encode("cp1252"), "`encoding`"),
        (bytes(range(256)) * 9, "binary"),
        (bytes(5000), "binary"),
        (b"%PDF-1.7", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n \r\n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(BadRequest, match=cause):
        read(content)


@pytest.mark.parametrize(
    "later",
    ["2,b,y\n3,c,z\n", '2,"b",y\n3,"c",z\n', '2,b,y\n3,c 12",z\n', '2,b,y\n3,c,12"\n'],
)
def test_a_stray_quote_does_not_swallow_the_next_rows(later):
    found = rows('n,name,note\n1,"a,x\n' + later)
    assert [(row.cells[0], bool(row.problem)) for row in found[1:]] == [
        ("1", True),
        ("2", False),
        ("3", False),
    ]


def test_two_stray_quotes_do_not_join_two_companies():
    assert damaged_lines('法人番号,企業名\n1990000000001,"青葉\n1990000000002,若葉"\n') == [2]


def test_a_cell_may_have_a_comma_on_each_of_its_lines():
    table = [["a", "b"], ["1", "x, y\nz, w\nu, v"], ["2", "t"]]
    assert cells(as_csv(table)) == table


def test_quotes_inside_unquoted_text_are_kept():
    assert cells('a\tb\n"匠" の技\t12" disk\n')[1] == ['"匠" の技', '12" disk']


def test_a_space_may_stand_between_a_comma_and_a_quote():
    assert cells('a, b\n1, "x, y"\n')[1] == ["1", "x, y"]


def test_titles_do_not_mislead_the_choice_of_delimiter():
    found = cells("List, 2026\nTokyo, Osaka\n\na;b;c\n1;2;3\n")
    assert found[2:] == [["a", "b", "c"], ["1", "2", "3"]]


def test_commas_in_descriptions_do_not_mislead_it_either():
    assert cells("a\tb\n" + "1\tx, y, z, w\n" * 50)[-1] == ["1", "x, y, z, w"]


def test_a_list_in_every_row_does_not_make_a_pipe_table():
    assert cells("a,b,c\n" + "1,x|y|z|w,2\n" * 400)[-1] == ["1", "x|y|z|w", "2"]


def test_excel_may_declare_the_delimiter():
    assert rows("sep=;\na,b;c\n") == [Row(2, ["a,b", "c"], "a,b;c", None)]


def test_a_single_column_is_not_split_at_a_comma_in_a_name():
    assert cells('name\nAoba Co., Ltd.\n"青葉"\n若葉\n')[1:3] == [["Aoba Co., Ltd."], ["青葉"]]
    assert rows("企業名\nA Co., Ltd.\nB Co., Ltd.\n")[1].cells == ["A Co., Ltd."]


@pytest.mark.parametrize("edge", ["", "|"])
def test_a_markdown_table_is_read_with_or_without_outer_pipes(edge):
    lines = ["a | b | c", ":--|---|--:", r" | x \| y | 1<br>2", "- | - | "]
    text = "# Title, with a comma\n\n" + "".join(f"{edge}{line}{edge}\n" for line in lines)
    assert cells(text)[1:] == [["a", "b", "c"], ["", "x | y", "1\n2"], ["-", "-", ""]]


def test_a_markdown_table_may_have_one_column():
    assert cells("| a |\n|---|\n| 1 |\n") == [["a"], ["1"]]


@pytest.mark.parametrize("start", ["", "- ", "1. ", "| ", "・"])
@pytest.mark.parametrize("colon", "：:")
def test_labelled_lines_come_whole(start, colon):
    line = start + LABELLED.replace("：", colon)
    layout, found = read(f"# 企業一覧\n作成日：2026-01-05, 第2版\n\n{line}\n")
    assert (layout, found[-1]) == ("labelled", Row(4, [line], line, None))


@pytest.mark.parametrize("title", ["業種：SaaS", "業種：SaaS | 住所：東京"])
def test_a_title_with_a_label_does_not_make_a_table_labelled(title):
    layout, found = read(f"{title}\n{as_csv(TABLE)}")
    assert (layout, found[1].cells) == ("cells", TABLE[0])


@pytest.mark.parametrize("size", [limits.CELL_CHARACTERS + 1, limits.LINE_CHARACTERS * 2])
@pytest.mark.parametrize("line", [LABELLED, "a,b", "a | b"])
def test_an_over_long_row_is_shortened_and_the_rest_go_on(line, size):
    _, long, last = rows(f"{line}\n{line}{'x' * size}\n{line}\n")
    assert "long" in long.problem
    assert len(long.text) < 2000
    assert (last.line, last.text, last.problem) == (3, line, None)


def test_a_table_of_too_many_columns_is_refused():
    with pytest.raises(BadRequest, match="over 2,000 columns"):
        read("法人番号,会社名" + ",x" * 2000 + "\n1,青葉\n")


def test_a_line_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 1000)
    monkeypatch.setattr(limits, "ENDLESS_LINE_CHARACTERS", 5000)
    with pytest.raises(BadRequest, match="line of over 5,000 characters"):
        read("x" * 9000)


@given(
    st.lists(st.lists(st.text('a青ｱ ,;|\t"\n', max_size=6), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",\t;"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_csv_writes_is_read_back(body, delimiter, quoting):
    table = [["法人番号", "企業名", "住所"], *([str(n), *row] for n, row in enumerate(body))]
    assert [row.cells for row in rows(as_csv(table, delimiter=delimiter, quoting=quoting))] == table


PIECES = [*(bytes([byte]) for byte in b'a,;|\t"\n\r\0\\- \xff\x81'), "住所：".encode(), b"sep="]


@given(st.lists(st.sampled_from(PIECES)).map(b"".join) | st.binary())
def test_any_bytes_give_rows_in_order_or_a_refusal(content):
    with refusal_skips(BadRequest):
        found = rows(content)
        assert [row.line for row in found] == sorted({row.line for row in found})
        assert all(row.cells and "\0" not in row.text for row in found)


def test_millions_of_blank_lines_are_refused_and_a_sheet_s_worth_is_not(monkeypatch):
    monkeypatch.setattr(limits, "BLANK_LINES", 2000)
    table = "法人番号,企業名\n1,青葉\n"
    assert len(rows(table + "\n" * 1500)) == 2 and len(rows(table * 1500)) == 3000
    for blank in ("\n", "\r\n", ",\n"):
        with pytest.raises(BadRequest, match="2,000 lines, nearly all blank"):
            rows(table + blank * 3000)


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("name", "count", "width"),
    [
        ("listed_companies.md.xz", 3910, 1),
        ("nta/31_tottori_all_20260731.csv", 20_214, 30),
        ("nta/diff_20210824.csv", 2404, 30),
        ("edinet/Edinetcode.zip", 4046, 13),
        ("match_filers.csv", 3563, 4),
    ],
)
def test_real_files_are_read_whole(real_data, name, count, width):
    [found] = [list(table.rows) for table in read_tables(real_data / name, is_label)]
    assert len(found) == count
    assert {(len(row.cells), row.problem) for row in found[1:]} == {(width, None)}
