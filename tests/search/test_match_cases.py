"""Names, addresses and headings as people have them in their lists."""

import random

import pytest

from jp_enterprise_query import Entry, Searcher, import_files
from jp_enterprise_query.search.matching import duplicates
from jp_enterprise_query.search.matching.sheet import blocks, find_sheet
from tests.support import number, read_cases, write_labelled

ROWS = [[*case, "", ""][:7] for case in read_cases("search/match_cases.tsv")]
HEADERS = read_cases("search/heading_cases.tsv")
PARTS = ["岐阜県", "大垣市", "郭町", "2-5"]


def searcher_of(folder, rows):
    import_files(folder, write_labelled(folder / "raw.md", rows))
    return Searcher(folder)


@pytest.fixture(scope="module")
def register(tmp_path_factory):
    rows = [{"name": row[0], "住所": row[1], "website": row[5]} for row in ROWS]
    with searcher_of(tmp_path_factory.mktemp("cases"), rows) as searcher:
        yield searcher


@pytest.fixture(scope="module")
def namesakes(tmp_path_factory):
    rows = [
        {"name": "株式会社青葉", "住所": f"岐阜県大垣市郭町{block}"} for block in ("2-5", "3-1")
    ]
    with searcher_of(tmp_path_factory.mktemp("namesakes"), rows) as searcher:
        yield searcher


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    row = {"name": "株式会社見本電機", "住所": "静岡県沼津市大手町3-2-1", "証券コード": "98810"}
    with searcher_of(tmp_path_factory.mktemp("listed"), [row]) as searcher:
        yield searcher


@pytest.mark.parametrize("position", range(len(ROWS)), ids=[row[2] for row in ROWS])
def test_a_typed_row_finds_its_company_or_nobody(register, position):
    _, _, name, address, expected, _, website = ROWS[position]
    [result] = register.match([Entry(name, address, website=website)])
    offered = [result.company] if result.company else result.candidates
    numbers = [company.corporate_number for company in offered]
    assert result.status == expected.replace("candidate", "ambiguous"), result.reason
    assert numbers == ([] if expected == "none" else [number(position + 1)])


def test_a_list_is_matched_as_each_of_its_rows_is_alone(register):
    entries = [Entry(row[2], row[3], website=row[6]) for row in ROWS]
    assert register.match(entries) == [register.match([each])[0] for each in entries]


def test_duplicates_are_those_of_comparing_every_row(register, monkeypatch):
    chance = random.Random(0)
    entries = [Entry(row[n], row[n + 1], website=row[6]) for row in ROWS for n in (0, 2)]
    rows = list(zip(entries, register.match(entries), strict=True))
    settled, open_ = (
        [row for row in rows if bool(row[1].company) == each] for each in (True, False)
    )
    lists = [chance.sample([*settled, *chance.sample(open_, 4)], len(settled)) for _ in range(10)]
    found = list(map(duplicates.first_rows, lists))

    class Everywhere(duplicates._Row):
        def __init__(self, *row):
            super().__init__(*row)
            self.whereabouts = {"anywhere"}

    monkeypatch.setattr(duplicates, "_Row", Everywhere)
    assert found == list(map(duplicates.first_rows, lists))


@pytest.mark.parametrize(("header", "name", "address"), HEADERS, ids=[row[0] for row in HEADERS])
def test_an_export_is_read_by_its_headings(namesakes, header, name, address):
    *first, last = address.split("+")
    cells = {name: "㈱青葉", last: "".join(PARTS[len(first) :])} | dict(zip(first, PARTS))  # noqa: B905
    headings = header.split(",")
    sheet = find_sheet([headings, [cells.get(heading, "") for heading in headings]], {})
    [result] = namesakes.match(sheet.entries)
    assert (result.reason, result.company.corporate_number) == ("name + address", number(1))


def test_a_stranger_with_the_clipped_name_does_not_hide_the_company_at_the_address(tmp_path):
    rows = [
        {"name": "山鳩HD株式会社", "住所": "福岡県福岡市中央区天神1-1-1"},
        {"name": "山鳩ホールディングス株式会社", "住所": "東京都中央区銀座2-16-10"},
    ]
    with searcher_of(tmp_path, rows) as searcher:
        [result] = searcher.match([Entry("山鳩HD様", "東京都中央区銀座2-16-10")])
    assert result.company.corporate_number == number(2)


@pytest.mark.parametrize(
    ("contact", "reason"),
    [
        ({"phone": "+81 584-00-0001"}, "name + phone"),
        ({"phone": "584000001"}, "name + phone"),  # Excel dropped the 0
        ({"email": "sales@aoba.example.jp"}, "name + mail domain"),
        ({"phone": "00-0002"}, "name alone; 2 candidates"),
        ({"email": "aoba@gmail.com"}, "name alone; 2 candidates"),
    ],
)
def test_a_phone_or_a_companys_mail_domain_tells_namesakes_apart(tmp_path, contact, reason):
    rows = [
        {"name": "株式会社青葉", "phone": "0584-00-0001", "website": "https://aoba.example.jp/"},
        {"name": "株式会社青葉", "phone": "00-0002", "website": "gmail.com"},
    ]
    with searcher_of(tmp_path, rows) as searcher:
        [result] = searcher.match([Entry("株式会社青葉", **contact)])
    assert result.reason == reason
    assert not result.company or result.company.corporate_number == number(1)


def test_rows_keep_only_the_candidates_asked_for_and_still_count_them_all(tmp_path):
    with searcher_of(tmp_path, [{"name": "株式会社青葉"}] * 30) as searcher:
        results = searcher.match([Entry("株式会社青葉")] * 3, most_candidates=2)
    assert [len(result.candidates) for result in results] == [2, 2, 2]
    assert results[0].reason.endswith("30 candidates")


PHONES = [
    ("055-555-0101", "055-555-0199/055-555-0101", True),
    ("055-555-0102", "TEL 055-555-0102 FAX 055-555-0198", True),
    ("055-555-0103", "055-555-0103～5", True),
    ("055-555-0104", "055-555-0104（9:00～18:00）", True),
    ("090-5550-0105、055-555-0105", "055-555-0105", True),
    ("055-555-0106", "81-55-555-0106", True),
    ("055-555-0107", "+81 (0)55 555 0107 内線12", True),
    ("055-555-0108", "555550108.0", True),
    ("055-555-0109", "055-555-0110", False),
    *((each, each, False) for each in ("000-0000-0000", "090-0000-0000", "03-1234-5678")),
]


def test_any_real_number_of_a_cell_is_evidence_and_no_placeholder_is(tmp_path):
    rows = [{"住所": "静岡県沼津市大手町3-2-1", "phone": phone} for phone, _, _ in PHONES]
    entries = [
        Entry(f"株式会社見本{n}", "北海道旭川市宮下通1-2", phone=typed)
        for n, (_, typed, _) in enumerate(PHONES, 1)
    ]
    with searcher_of(tmp_path, rows) as searcher:
        results = searcher.match(entries)
    assert [bool(result.company) for result in results] == [case[2] for case in PHONES]


@pytest.mark.parametrize(
    ("header", "row", "status"),
    [
        ("証券コード,会社名", "9881,見本電機", "matched"),
        ("証券コード,会社名", "9882,見本電機", "ambiguous"),
        ("日付,コード,銘柄名", "20260331,9881,見本電機", "matched"),
        ("コード,会社名", "9881,見本電機", "ambiguous"),
        ("得意先名１,得意先名２,住所１", "見本電機,経理部,沼津市大手町3-2-1", "matched"),
        ("番,会社名,市区町村,町域,丁目,番地,号", "7,見本電機,沼津市,大手町,3,2,1", "matched"),
        ("会社名,市区町村,町域,丁目,番地,号", "見本電機,沼津市,大手町,3,2,9", "ambiguous"),
        ("会社名,住所1,住所2", "見本電機,沼津市大手町3-2-1,#REF!", "matched"),
    ],
)
def test_one_list_is_matched_by_all_that_its_columns_say(listed, header, row, status):
    sheet = find_sheet([header.split(","), row.split(",")], {})
    assert [result.status for result in listed.match(sheet.entries)] == [status]
    assert len(blocks(sheet)) == 1
