"""Finding one company by what people call it."""

import random

import pytest

from jp_enterprise_query import BadRequest, Entry, Filters, View
from jp_enterprise_query.japanese.names import name_key
from jp_enterprise_query.locations import bundled
from jp_enterprise_query.search.matching.duplicates import first_rows
from tests.search.corpora import indexed, positions
from tests.support import number, read_cases

CASES = read_cases("search/lookup_cases.tsv")
NAMES = list(dict.fromkeys(name for name, *_ in CASES))
TOYOTA = {"prefecture": "愛知県", "city": "豊田市"}
COMPANIES = [
    {"name": "有限会社ルミナ"},
    {"name": "ルミナグループ株式会社", "employees": 9000, "securities_code": "987A0"},
    {"name": "株式会社アルミナックス", "employees": 40},
    {"name": "かなで税理士法人", "kana": "カナデ", "address": "愛知県豊田市西町2-2", **TOYOTA},
    {"name": "カナデ自動車株式会社", "employees": 5000, "website": "https://kanade.example.jp"}
    | {"address": "愛知県豊田市元町1-1", **TOYOTA},
    {"name": "株式会社青葉", **TOYOTA},
    {"name": "株式会社青葉", "employees": 12},
    {
        "name": "山吹製菓株式会社",
        "description": "主力の「ポッケルン」を製造する。",
        "employees": 800,
    },
    {"name": "株式会社ミズナ"},
    {"name": "ミズナ物流株式会社", "employees": 300},
    {"name": "山口工務店株式会社"},
    {"name": "株式会社白露", "closed": "2020-01-01"},
    {
        "name": "白露産業株式会社",
        "also_known_as": ("朝霧印刷株式会社",),
        "name_en": "Shiratsuyu Corp.",
    },
    {"name": "カナデ自動車労働組合", "address": "愛知県豊田市元町1-1", **TOYOTA},
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("cases"), [{"name": name} for name in NAMES])


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("lookup"), COMPANIES)


@pytest.mark.parametrize(("name", "typed", "expected"), CASES)
def test_a_name_is_found_as_people_write_it(cases, name, typed, expected):
    page = cases.search(Filters(name=typed))
    found = dict.fromkeys((hit.company.name for hit in page.related), "related")
    found |= dict.fromkeys((company.name for company in page.companies), "match")
    assert found.get(name, "none") == expected
    assert page.total == len(page.companies)


@pytest.mark.parametrize(
    ("typed", "position", "by"),
    [
        ("ルミナ", 1, "part of the name"),
        ("有限会社ルミナ", 0, "name"),
        ("987a", 1, "securities_code"),
        ("カナデ", 4, "part of the name"),
        ("ミズナ", 8, "name"),
        ("ポッケルン", 7, "brand"),
        ("やまぶきせいか", 7, "reading"),
        ("山吹製果", 7, "a similar name"),
        ("朝霧印刷", 12, "name in another source"),
        ("shiratsuyu", 12, "English name"),
        ("株式会社白露", 11, "name"),
    ],
)
def test_show_takes_the_clear_best_and_says_so(searcher, typed, position, by):
    page = searcher.show([typed])
    assert positions(page) == [position] and page.applied["taken"][typed]["by"] == by


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("青葉", [6, 5]),
        ("山田工務店", [10]),
        ("株式会社山吹", [7]),
        ("ナックス", [2]),
        ("無関係", []),
    ],
)
def test_in_doubt_show_offers_and_takes_none(searcher, typed, offered):
    with pytest.raises(BadRequest) as raised:
        searcher.show([typed])
    lines = str(raised.value).splitlines()[1:]
    assert [line.split()[0] for line in lines] == list(map(number, offered))


def test_words_that_a_shell_parted_are_one_name_if_a_company_has_it(searcher):
    assert positions(searcher.show(["ミズナ", "物流"])) == [9]
    assert positions(searcher.show(["ミズナ", number(0), "ルミナ"])) == [8, 0, 1]


def test_a_damaged_number_is_not_taken_for_a_name(searcher):
    for typed in ("7.01E+12", number(1)[1:]):
        with pytest.raises(BadRequest, match="not a corporate number"):
            searcher.show([typed])


def test_a_word_at_the_start_comes_before_one_inside_another(searcher):
    assert positions(searcher.search(Filters(name="ルミナ"))) == [1, 0, 2]
    assert positions(searcher.search(Filters(name=number(5)))) == [5]


def test_guesses_obey_the_filters_and_are_in_no_count(searcher):
    page = searcher.search(Filters(name="ポッケルン"))
    assert page.total == 0 and [hit.company.name for hit in page.related] == ["山吹製菓株式会社"]
    assert not searcher.search(Filters(name="ポッケルン", max_employees=10)).related


def test_pages_of_a_common_name_hold_each_company_once(tmp_path):
    chance = random.Random(5)
    forms = ["青葉", "青葉運輸", "東京青葉", "若葉"]
    records = [
        {"name": chance.choice(forms), "employees": chance.randrange(999)} for _ in range(700)
    ]
    searcher, filters = indexed(tmp_path, records), Filters(name="青葉")
    whole = positions(searcher.search(filters, View(limit=None)))
    pages = (searcher.search(filters, View(limit=70, offset=n)) for n in range(0, 700, 70))
    assert [position for page in pages for position in positions(page)] == whole
    assert sorted(whole) == [n for n, record in enumerate(records) if "青葉" in record["name"]]


def test_no_text_breaks_the_look_up(searcher):
    chance = random.Random(8)
    parts = [
        *'"*()+-^:.\\ ー・\0',
        "NEAR",
        "OR",
        "株式会社",
        "ルミナ",
        "青",
        "hd",
        "第3",
        "𠮷",
        "ｶ)",
    ]
    for _ in range(400):
        typed = "".join(chance.choices(parts, k=chance.randint(1, 6)))
        try:
            assert searcher.show([typed]).total == 1
        except BadRequest as error:
            assert error.exit_code == 2


def test_the_table_of_short_names_is_spelt_as_keys_are():
    words = bundled("data/short_names.tsv").read_text("utf-8").partition("\n\n")[2].split()
    assert sum(name_key(word) != word for word in words) < len(words) / 500


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        (Entry(name="カナデ", address="豊田市"), "ambiguous"),
        (Entry(name="カナデ", address="豊田市元町9-9"), "ambiguous"),
        (Entry(name="カナデ", address="豊田市元町1-1"), "matched"),
        (Entry(name="カナデ", email="info@kanade.example.jp"), "matched"),
    ],
)
def test_a_short_name_is_offered_first_and_settled_only_by_block_or_domain(searcher, entry, status):
    [match] = searcher.match([entry])
    assert match.status == status
    assert (match.company or match.candidates[0]).corporate_number == number(4)


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        (
            {"name": "(株)夕凪 大阪支店", "phone": "06-6111-2233"},
            {"name": "夕凪", "phone": "0661112233"},
            True,
        ),
        (
            {"name": "夕凪HD", "address": "津市栄町1-2"},
            {"name": "夕凪ホールディングス", "address": "三重県津市"},
            True,
        ),
        (
            {"name": "夕凪電機", "email": "a@yunagi.example.jp"},
            {"name": "夕凪", "email": "b@yunagi.example.jp"},
            True,
        ),
        (
            {"name": "山田商店", "address": "津市栄町1-2"},
            {"name": "ﾔﾏﾀﾞｼﾖｳﾃﾝ", "address": "津市栄町１丁目２番"},
            True,
        ),
        (
            {"name": "SK物産", "postal_code": "514-0004"},
            {"name": "エスケー物産", "postal_code": "5140004"},
            True,
        ),
        (
            {"name": "夕凪", "address": "津市栄町1-2"},
            {"name": "夕凪", "address": "津市栄町1-20"},
            False,
        ),
        (
            {"name": "夕凪電機", "address": "津市栄町1-2"},
            {"name": "夕凪運輸", "address": "津市栄町1-2"},
            False,
        ),
        (
            {"name": "(株)夕凪", "address": "津市栄町1-2"},
            {"name": "(有)夕凪", "address": "津市栄町1-2"},
            False,
        ),
        (
            {"name": "夕凪", "email": "a@gmail.com", "address": "津市"},
            {"name": "夕凪", "email": "b@gmail.com", "address": "堺市"},
            False,
        ),
    ],
)
def test_open_rows_that_are_plainly_one_customer_are_duplicates(searcher, first, second, are_one):
    entries = [Entry(**first), Entry(**second)]
    assert first_rows(zip(entries, searcher.match(entries), strict=True)) == [0, 1 - are_one]


def test_addresses_sort_by_their_numbers(tmp_path):
    streets = [
        "元町二丁目３番",
        "元町三丁目１番",
        "元町６番地",
        "元町10番地",
        "元町10番地2",
        "元町10番地11",
    ]
    records = [{"address": f"愛知県豊田市{street}", **TOYOTA} for street in streets[::-1]]
    searcher = indexed(tmp_path, [*records, {}])
    assert positions(searcher.search(view=View(sort="address"))) == [5, 4, 3, 2, 1, 0, 6]
    assert positions(searcher.search(view=View(sort="address:desc"))) == [0, 1, 2, 3, 4, 5, 6]


def test_the_search_box_finds_a_name_whose_legal_form_is_abbreviated(searcher):
    assert positions(searcher.grep("(株)ミズナ")) == [8]
