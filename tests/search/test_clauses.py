"""How --where is written, and what it refuses to guess."""

import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query import BadRequest, Clause, Filters, View
from jp_enterprise_query.corpus.fields import texts
from tests.search.corpora import indexed, positions
from tests.support import number

ODD = "a\"b'c.d[0]$\\ %"


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    records = [
        {"prefecture": "東京都", "employees": 100, "founded": "2015-04-01", "industry": "化学"}
        | {"name": "青空", "securities_code": "72030", "former_names": ["旧青空", "旧々"]}
        | {
            "extra": {
                "売上 (百万円)": "1,200",
                "count": "3",
                "顧客No": "17",
                ODD: "x",
                "メモ": "A=B",
            }
        },
        {"prefecture": "大阪府", "city": "堺市堺区", "employees": 101, "founded": "2014"}
        | {"name": "若葉", "securities_code": "130A", "address": "大阪府堺市堺区戎島町1"}
        | {
            "extra": {
                "売上 (百万円)": "90",
                "count": "20",
                "顧客No": "5",
                "支店": "001",
                "ID": "7",
                "訪問": "2026/4/1 15:00",
                "status": "商談中",
            }
        },
        {"name": "若葉商会", "closed": "2024-03-31"},
    ]
    return indexed(tmp_path_factory.mktemp("clauses"), records)


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        (" employees >= 100 ", Clause("employees", ">=", "100")),
        ("従業員数≧100人", Clause("従業員数", ">=", "100人")),
        ("ランク＝A｜B", Clause("ランク", "=", ["A", "B"])),
        ("ランク<>A", Clause("ランク", "=", "A", negated=True)),
        ("name!~商事", Clause("name", "~", "商事", negated=True)),
        ("phone!=*", Clause("phone", "=*", negated=True)),
        ('"売上<税込>"="a|b"|"*"', Clause("売上<税込>", "=", ["a|b", "*"])),
        ("website~example.jp/?a=1", Clause("website", "~", "example.jp/?a=1")),
        ("name~O'Reilly", Clause("name", "~", "O'Reilly")),
    ],
)
def test_a_clause_is_read_as_people_type_it(text, clause):
    assert Clause.parse(text) == clause


TEXTS = st.text("a |｜*=!<>~\"'＝,\n", max_size=6)


@given(
    TEXTS.filter(str.strip), st.sampled_from(["=", "~", "!=", "!~"]), st.lists(TEXTS, min_size=1)
)
def test_any_clause_survives_being_saved(field, operator, values):
    filters = Filters(where=Clause(field, operator, values))
    assert Filters.from_json(filters.to_json()) == filters


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("従業員数>100人", [1]),
        ("社員数=100", [0]),
        ("founded>=平成27年", [0]),
        ("location=堺市", [1]),
        ("location~戎島", [1]),
        ("city!=堺市", [0]),
        ("name=若葉", [1]),
        ("former_names=旧々", [0]),
        ("securities_code=7203", [0]),
        ("証券コード=130a0", [1]),
        ("closed=yes", [2]),
        (f"id={number(1)}", [1]),
        ("売上>=10億", [0]),
        ("売上（百万円）<100", [1]),
        ("count>5", [1]),
        ("ID=7", [1]),
        ("extra.status=商談中", [1]),
        ("支店=001", [1]),
        ("支店=1", []),
        (f"{ODD}=x", [0]),
        ('メモ="a=b"', [0]),
    ],
)
def test_fields_and_own_columns_are_found_by_any_of_their_names(searcher, where, expected):
    assert positions(searcher.search(Filters(where=where), View("name"))) == expected


@pytest.mark.parametrize(
    ("filters", "advice"),
    [
        ({"where": "employees"}, "in quotes"),
        ({"where": "employees=>5"}, "not an operator"),
        ({"where": "employees>"}, "lacks a value"),
        ({"where": "name=青*"}, "no wildcard"),
        ({"where": "employees>5 and listed=yes"}, "Repeat `where`"),
        ({"where": "10<employees<50"}, "Repeat `where`"),
        ({"where": "メモ=A,支店=001"}, "Repeat `where`"),
        ({"where": "employees>5|10"}, "one value"),
        ({"where": "employees~5"}, "only by"),
        ({"where": "employees=10〜50"}, "a range"),
        ({"where": "メモ>5"}, "only by"),
        ({"where": "売上>たくさん"}, "not a number"),
        ({"where": "売上>5人"}, "counts yen"),
        ({"where": "訪問>2026/4/1 12:00"}, "leave the time out"),
        ({"where": "city~''"}, "empty"),
        ({"where": "status=商談中"}, "extra.status"),
        ({"where": "顧客=5"}, "Did you mean 顧客No"),
        ({"where": "listed=maybe"}, "neither yes nor no"),
        ({"where": "fiscal_month=13"}, "month"),
        ({"where": "city=大阪"}, "in full"),
        ({"where": "height>5"}, "own columns are 売上 (百万円)"),
        ({"location": "-東京"}, "`not_location` 東京"),
        ({"location": "東京以外"}, "`not_location` 東京"),
        ({"industry": "!化学"}, "`not_industry` 化学"),
        ({"legal_form": "not 株式会社"}, "`not_legal_form` 株式会社"),
        ({"status": "-seed"}, "`where` 'status!=seed'"),
        ({"not_industry": "科学"}, "nearest are 化学"),
        ({"min_employees": "約"}, "`min_employees`"),
        ({"min_employees": True}, "`min_employees`"),
        ({"exclude": [None]}, "None is not a value"),
        ({"include_closed": "no"}, "true or false"),
    ],
)
def test_what_could_be_read_as_something_else_is_refused(searcher, filters, advice):
    with pytest.raises(BadRequest, match=re.escape(advice)):
        searcher.search(Filters(**filters))


@pytest.mark.parametrize(
    "arguments",
    [
        {"founded_after": 2015},
        {"founded_after": datetime.date(2015, 4, 1)},
        {"max_employees": "100人"},
        {"max_employees": 100.0},
        {"location": 13},
        {"location": 13, "max_employees": 2**63 - 1},
        {"name": ["青空", "青海"]},
        {"name": "青海|青空"},
        {"where": Clause("employees", "<", 101)},
    ],
)
def test_python_values_are_read_like_typed_ones(searcher, arguments):
    assert positions(searcher.search(Filters(**arguments))) == [0]


def test_a_bare_figure_in_a_header_s_unit_is_owned_up_to(searcher):
    assert "as 1億円" in searcher.search(Filters(where="売上>=100")).notes[0]


def test_a_value_that_no_cell_has_is_named_even_under_negation(searcher):
    assert "'001、002'" in searcher.search(Filters(where="支店!=001、002")).notes[-1]


def test_text_among_numbers_keeps_its_group_and_differs_from_each(tmp_path):
    searcher = indexed(tmp_path, [{"extra": {"ランク": rank}} for rank in "123SS"])
    assert searcher.search(Filters(where="ランク!=1")).total == 4
    assert searcher.search(Filters(where="ランク>1")).unknown == {"ランク": 2}
    groups = searcher.search(view=View(group_by="ランク")).groups
    assert [tuple(group.values()) for group in groups] == [(1, 1), (2, 1), (3, 1), ("S", 2)]


def test_an_empty_field_is_not_answered_from_a_column_with_a_like_header(tmp_path):
    searcher = indexed(tmp_path, [{"extra": {"Employees (male)": "9", "上場区分": "上場"}}])
    assert searcher.search(Filters(min_employees=5)).unknown == {"employees": 1}
    assert searcher.search(Filters(where="上場区分=上場")).total == 1


def test_a_cell_of_several_lines_is_one_value(tmp_path):
    searcher = indexed(tmp_path, [{"extra": {"メモ": text}} for text in ("再訪\n見積", "見積")])
    assert positions(searcher.search(Filters(where="メモ=見積"))) == [1]
    assert positions(searcher.search(Filters(where="メモ~再訪 見積"))) == [0]


def test_a_clause_does_not_read_more_descriptions_than_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "MOST_BODIES", 1)
    searcher = indexed(tmp_path, [{"description": "物流", "employees": n} for n in (1, 2)])
    with pytest.raises(BadRequest, match="company-grep -F"):
        searcher.search(Filters(where="description~物流"))
    assert searcher.search(Filters(where="description~物流", min_employees=2)).total == 1
    assert searcher.search(Filters(where="description~介護", min_employees=2)).total == 0


def test_advice_blames_the_exclusion_that_emptied_a_result(searcher):
    notes = searcher.search(Filters(name="青空", exclude=number(0))).notes
    assert notes == (
        "Adding `exclude` emptied the result: 1 matched before it. "
        "Dropping one condition would give 1 without `name`; 1 without `exclude`.",
    )
    assert "closed, hidden or dropped" in searcher.search(Filters(name="商会")).notes[-1]
