"""Archives, workbooks and pipes."""

import datetime
import gzip
import io
import lzma
import os
import random
import re
import sys
import threading
import zipfile
from contextlib import suppress
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.reader import read_tables
from tests.support import needs_posix

CSV = "番号,名前\n1,青葉\n".encode()
CELLS = [["番号", "名前"], ["1", "青葉"]]


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def workbook_with(sheet_data):
    """A workbook whose sheet has the given XML, and whose first shared text is long."""
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet("Sheet").write(0, 0, "x" * 30_000)
    with zipfile.ZipFile(buffer) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].decode()
    parts["xl/worksheets/sheet1.xml"] = re.sub("<row.*</row>", sheet_data, sheet)
    return zipped(parts)


def saved(content):
    Path("list").write_bytes(content)
    return Path("list")


def tables(path):
    return {table.name: [row.cells for row in table.rows] for table in read_tables(path)}


PACKED = {
    "plain": CSV,
    "gz": gzip.compress(CSV, mtime=0),
    "xz": lzma.compress(CSV),
    "zip": zipped({"a.csv": CSV}),
    "xlsx": workbook(a=CELLS),
    "gz in zip": zipped({"a": gzip.compress(CSV)}),
    "zip in xz": lzma.compress(zipped({"a.csv": CSV})),
    "xlsx in zip": zipped({"a.xlsx": workbook(a=CELLS)}),
}


@pytest.mark.parametrize("kind", PACKED)
def test_a_file_is_recognised_by_its_content(kind):
    assert list(tables(saved(PACKED[kind])).values()) == [CELLS]


@pytest.mark.parametrize("kind", PACKED)
def test_a_named_pipe_is_read_like_a_file(kind):
    needs_posix("a named pipe")
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[PACKED[kind]], daemon=True).start()
    assert list(tables(Path("pipe")).values()) == [CELLS]


def test_a_dash_is_standard_input(monkeypatch):
    with saved(CSV).open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert tables(Path("-")) == {"standard input": CELLS}


def test_only_the_data_members_of_a_zip_are_tables():
    others = {"a.csv.asc": "x", "guide": "%PDF-1.7", "__MACOSX/._a": "x", "d/": "", "e.csv": ""}
    content = zipped({"a.csv": CSV, **others, "d/b.txt": CSV})
    assert tables(saved(content)) == {"list:a.csv": CELLS, "list:d/b.txt": CELLS}


def test_member_names_from_japanese_windows_are_readable():
    content = zipped({"NAME.csv": CSV}).replace(b"NAME", "表示".encode("cp932"))
    assert list(tables(saved(content))) == ["list:表示.csv"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a.csv": data})])
def test_progress_follows_the_file_on_disk(pack):
    numbers = random.Random(0)
    content = "".join(f"{n},{numbers.random()}\n" for n in range(300_000)).encode()
    shares = [table.progress() for table in read_tables(saved(pack(content))) for _ in table.rows]
    assert shares == sorted(shares)
    assert shares[0] < 0.3 < shares[150_000] < 0.8 < 0.99 < shares[-1] <= 1


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(BadRequest, match=r"absent\.csv does not exist"):
        tables(tmp_path / "absent.csv")
    with pytest.raises(BadRequest, match="is a folder"):
        tables(tmp_path)


@pytest.mark.parametrize("kind", ["gz", "xz", "zip", "xlsx"])
def test_a_truncated_archive_is_refused(kind):
    with pytest.raises(BadRequest, match="cut short"):
        tables(saved(PACKED[kind][:-10]))


@pytest.mark.parametrize("kind", PACKED)
def test_damage_anywhere_gives_rows_or_a_refusal(kind):
    chance, read = random.Random(0), 0
    for damaged_bytes in [0, *[1] * 100]:  # in xz, a checksum lets no damage pass
        content = bytearray(PACKED[kind])
        for _ in range(damaged_bytes):
            content[chance.randrange(len(content))] = chance.randrange(256)
        with suppress(BadRequest):
            read += bool(tables(saved(content)))
    assert read > 0


def test_an_encrypted_zip_is_refused():
    content = bytearray(PACKED["zip"])
    content[content.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(BadRequest, match="encrypted"):
        tables(saved(content))


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_an_archive_that_unpacks_out_of_all_proportion_is_refused(pack):
    content = pack((b"x" * 999 + b"\n") * (limits.ANY_RATIO_BYTES // 900))
    with pytest.raises(BadRequest, match="300 times its size"):
        tables(saved(content))


def test_archives_do_not_nest_without_end():
    with pytest.raises(BadRequest, match="too many archives"):
        tables(saved(gzip.compress(gzip.compress(PACKED["gz"]))))


def test_each_sheet_with_values_is_a_table_numbered_as_in_excel():
    path = saved(workbook(a=[[], [], ["x"], [], ["y"]], b=CELLS))
    lines = {table.name: [row.line for row in table.rows] for table in read_tables(path)}
    assert lines == {"list:a": [3, 5], "list:b": [1, 2]}


def test_texts_are_found_in_the_shared_table_where_excel_keeps_them():
    with xlsxwriter.Workbook("list") as book:
        book.add_worksheet("a").write_row(0, 0, ["青葉", "x\r\ny", "青葉", "0600001"])
    assert tables(Path("list")) == {"list:a": [["青葉", "x\ny", "青葉", "0600001"]]}


def test_excel_numbers_and_dates_are_written_plainly():
    values = [9990000000001, 1e15, 35.0, 0.1 + 0.2, 1e-7, datetime.datetime(2015, 4, 1), None, True]
    assert tables(saved(workbook(a=[values])))["list:a"] == [
        ["9990000000001", "1000000000000000", "35", "0.3", "0.0000001", "2015-04-01", "", "TRUE"]
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1000, '#,##0"万円"', "1000万円"),
        (1.5, '0.0" 億円"', "1.5億円"),
        (300, "#,##0\\百\\万\\円;[Red]\\-#,##0", "300百万円"),
        (30, 'General"千万円"', "30千万円"),
        (2, '0"万人"', "2万人"),
        (50_000_400, '#,##0,"千円"', "50000400円"),
        (635_401_900, '#,##0,,"百万円"', "635401900円"),
        (635_401, '#,##0,"百万円"', "635401000円"),
        (10_000_000, '0!.0,"万円"', "10000000円"),
        (10_000_000, '0"."0,"万円"', "10000000円"),
        (1200, '#,##0"円"', "1200"),
        ("非公開", '#,##0"万円"', "非公開"),
    ],
)
def test_a_unit_in_a_number_format_is_part_of_the_cell(value, number_format, text):
    with xlsxwriter.Workbook("list") as book:
        book.add_worksheet("a").write(2, 2, 7)
        sheet = book.add_worksheet("b")
        sheet.write(2, 1, 5)
        sheet.write(2, 2, value, book.add_format({"num_format": number_format}))
    assert tables(Path("list")) == {"list:a": [["7"]], "list:b": [["5", text]]}


@pytest.mark.parametrize(
    "sheet_data",
    [
        '<row><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>1</v></c></row>',
        f'<row>{"<c><v>1</v></c>" * 100}</row><row r="1000000"><c><v>1</v></c></row>',
        '<row><c t="s"><v>0</v></c></row>' * 7000,
    ],
    ids=["far corner", "far row", "repeated text"],
)
def test_a_tiny_workbook_that_claims_a_huge_sheet_is_refused(sheet_data):
    with pytest.raises(BadRequest, match=r"too large.*CSV"):
        tables(saved(workbook_with(sheet_data)))


def test_formatting_in_a_far_corner_does_not_count_as_size():
    sheet_data = '<row><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert tables(saved(workbook_with(sheet_data))) == {"list:Sheet": [["1"]]}


@pytest.mark.parametrize("built_in", [14, 31, 57])
def test_a_date_in_a_built_in_japanese_format_is_a_date(built_in):
    with xlsxwriter.Workbook("list") as book:
        book.add_worksheet("a").write(0, 0, 42095, book.add_format({"num_format": built_in}))
    assert tables(Path("list")) == {"list:a": [["2015-04-01"]]}
