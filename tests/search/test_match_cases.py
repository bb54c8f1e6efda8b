"""Names, addresses and headings as people have them in their lists."""

import pytest

from jp_enterprise_query import Entry, Searcher, import_files
from jp_enterprise_query.search.matching.entries import find_sheet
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


@pytest.mark.parametrize("position", range(len(ROWS)), ids=[row[2] for row in ROWS])
def test_a_typed_row_finds_its_company_or_nobody(register, position):
    _, _, name, address, expected, _, website = ROWS[position]
    [result] = register.match([Entry(name, address, website=website)])
    offered = [result.company] if result.company else result.candidates
    numbers = [company.corporate_number for company in offered]
    assert result.status == expected.replace("candidate", "ambiguous"), result.reason
    assert numbers == ([] if expected == "none" else [number(position + 1)])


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
