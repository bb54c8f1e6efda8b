"""What a search should answer, worked out one record at a time. Every fast path must agree."""

import calendar
import operator
from collections import Counter
from functools import cache

from jp_enterprise_query import Clause, Filters
from tests.search.corpora import (
    ABROAD,
    CAPITALS,
    CATEGORIES,
    DATES,
    HEADCOUNTS,
    LEGAL_FORMS,
    OWN,
    PHONES,
    PROFIT,
    RANK,
    VISITED,
)
from tests.support import larger_first, number

# What is typed, and the prefecture and start of the city that it means.
LOCATIONS = {
    "東京": ("東京都", None),
    "京都": ("京都府", None),
    "沖縄県": ("沖縄県", None),
    "渋谷区": ("東京都", "渋谷区"),
    "大阪市": ("大阪府", "大阪市"),
    "大阪市北区": ("大阪府", "大阪市北区"),
    "広島県府中市": ("広島県", "府中市"),
}
NORTH_TO_SOUTH = ["北海道", "東京都", "京都府", "大阪府", "広島県"]
NUMERIC = ["employees", "capital_yen", "founded", "dr_score", "revenue_yen", "fiscal_month"]
NUMERIC += ["listed", PROFIT, VISITED]
COMPARE = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt}
COMPARE |= {">=": operator.ge, "~": operator.contains}
BANDS = {
    "employees": {0: "0-9", 10: "10-49", 50: "50-99", 100: "100-299", 300: "300-999"}
    | {1000: "1000+"},
    "founded": {0: "before 1950", 1950: "1950-1979", 2010: "2010-2019", 2020: "2020+"},
    "capital_yen": {
        0: "300万円未満",
        3 * 10**6: "300万円以上1,000万円未満",
        10**7: "1,000万円以上5,000万円未満",
        10**8: "1億円以上10億円未満",
        10**9: "10億円以上",
    },
}

OLDER = (0,), (2015, 10, 31)  # the days on which one of the first to be numbered was founded
ORDERED = ["=", "<", "<=", ">", ">="]
# For each field: its operators, and each text that is typed with what it means.
CLAUSES = {
    "employees": (ORDERED, {f"{n:,}人": n for n in HEADCOUNTS}),
    "revenue_yen": (ORDERED, {"1": 1, "300万円": 3 * 10**6, "1億": 10**8, "100000001": 10**8 + 1}),
    "dr_score": (ORDERED, {"0": 0, "12.5": 12.5, "50": 50, "50.25": 50.25}),
    "fiscal_month": (ORDERED, {"3": 3, "９月": 9, "12": 12, "1": 1}),
    "founded": (ORDERED, {date: date for date in DATES} | {"平成27年": "2015"}),
    "closed": (ORDERED, {date: date for date in DATES}),
    "listed": (["="], {"yes": True, "上場": True, "no": False}),
    "hidden": (["="], {"yes": True, "no": False}),
    "industry": (["=", "~"], {"化学": "化学", "機械": "機械"}),
    "representative": (["=", "~"], {"甲": "甲", "丙": "丙", "丁": "丁"}),
    "phone": (["=", "~"], {"+81 3 1234 5678": "0312345678", "06-1111-2222": "0611112222"}),
    "description": (["~"], {"物流": "物流", "開発の": "開発の"}),
    "name": (["~"], {"青空": "青空", "葉": "葉"}),
    RANK: (["=", "~"], {"a": "a", "A+": "a+", "Ｂ": "b"}),
    PROFIT: (ORDERED, {"0": 0, "500": 500, "1200万": 1200, "-35": -35, "0.5": 0.5, "-1": -1}),
    VISITED: (ORDERED, {date: date for date in DATES}),
}


# What the last word of a name suggests: the sector, and the values that it is or may be within.
TRADES = {
    "販売": ("卸売業、小売業", {"小売業": None}),
    "製造": ("製造業", {"化学": None, "機械": None}),
    "物流": ("運輸業、郵便業", {}),
    "介護": ("医療、福祉", {}),
    "広告": ("学術研究、専門・技術サービス業", {}),
    "旅館": ("宿泊業、飲食サービス業", {}),
    "漁業": ("漁業", {}),
}
STATED = {"SaaS": "情報通信業", "化学": "製造業", "機械": "製造業", "小売業": "卸売業、小売業"}


def _trade(record):
    if record.get("legal_form") == "宗教法人":
        return "サービス業（他に分類されないもの）", {}
    if record.get("legal_form") == "合同会社" and record["name"].endswith("食品"):
        return "製造業", {}
    return TRADES.get(record["name"][-2:])


def as_searched(record, stated_only):
    """The record with its sector, and with estimates where it states nothing."""
    estimates = {}
    if "industry" not in record and (trade := _trade(record)):
        estimates |= {"industry": trade[0], "sector": trade[0]}
    if "employees" not in record and record.get("insured"):
        estimates["employees"] = record["insured"]
    numbered = "" if "founded" in record else record.get("registered", "")
    if numbered > "2015-11" and record.get("legal_form") in ("株式会社", "合同会社"):
        estimates["founded"] = numbered
    sector = {"sector": STATED[record["industry"]]} if "industry" in record else {}
    if stated_only:
        return record | sector | {"≈": set()}
    return record | sector | estimates | {"≈": set(estimates), "older": numbered[:7] == "2015-10"}


def is_in_industry(record, wanted):
    if "industry" in record["≈"]:
        return any_of(_trade(record)[1].get(each, False) for each in wanted)
    return record["industry"] in wanted if "industry" in record else None


def random_clause(chance):
    field = chance.choice(list(CLAUSES))
    operators, texts = CLAUSES[field]
    op = chance.choice([*operators, *operators, "=*"])
    count = {"=*": 0, "=": chance.randint(1, 2), "~": chance.randint(1, 2)}.get(op, 1)
    values = chance.sample(list(texts), count)
    return Clause(field.removeprefix("extra."), op, values, negated=chance.random() < 0.4)


def meaning(record, field):
    """A record's value as it is compared, or None."""
    return (OWN.get(field) or PHONES if field in (*OWN, "phone") else {}).get(
        record.get(field), record.get(field)
    )


def any_of(verdicts):
    verdicts = list(verdicts)
    return True if True in verdicts else None if None in verdicts else False


def negation(verdict):
    return None if verdict is None else not verdict


def judge(record, clause):
    field = clause.field if clause.field in CLAUSES else f"extra.{clause.field}"
    if clause.operator == "=*":
        return field in record
    value, wanted = meaning(record, field), [CLAUSES[field][1][text] for text in clause.values]
    if field == "industry" and clause.operator == "=":
        return is_in_industry(record, wanted)
    if field == "founded" and record.get("older"):
        return any_of(_judge_days(OLDER, clause.operator, each) for each in wanted)
    if field == "hidden":
        return bool(value) in wanted
    if value is None:
        is_other_text = field in record and clause.operator == "="
        return False if field == "closed" or is_other_text else None
    if field not in ("founded", "closed", VISITED):
        return any(COMPARE[clause.operator](value, each) for each in wanted)
    return any_of(_judge_date(value, clause.operator, each) for each in wanted)


def _judge_date(value, op, wanted):
    return None if value == "yes" else _judge_days(days(value), op, wanted)


def _judge_days(period, op, wanted):
    """True if every day that a value may mean passes, and False if none does."""
    (first, last), (start, end) = period, days(wanted)
    if op == "=":
        return False if last < start or first > end else (start <= first and last <= end) or None
    ends = {COMPARE[op](day, start if op in (">=", "<") else end) for day in (first, last)}
    return ends.pop() if len(ends) == 1 else None


def random_filters(chance, share=0.2):
    def some(values):
        return tuple(chance.sample(list(values), chance.randint(1, 2)))

    def listed(count):
        return tuple(number(chance.randrange(1000)) for _ in range(count))

    staff, capital = (sorted(chance.choices(values, k=2)) for values in (HEADCOUNTS, CAPITALS))
    after, before = sorted(chance.choices(DATES, k=2), key=days)
    choices = {
        "location": some(LOCATIONS),
        **{field: some(values) for field, values in CATEGORIES.items()},
        "status": some(["seed", "crawled", "enriched"]),
        "min_employees": staff[0],
        "max_employees": staff[1],
        "min_capital_yen": capital[0],
        "max_capital_yen": capital[1],
        "founded_after": after,
        "founded_before": before,
        "name": chance.choice(["青空", "葉", "ミラ"]),
        "ids": listed(400),
        "exclude": listed(100),
        "include_closed": True,
        "legal_form": some(LEGAL_FORMS),
        "not_location": some(LOCATIONS),
        "not_industry": some(CATEGORIES["industry"]),
        "not_legal_form": some(LEGAL_FORMS),
        "companies_only": True,
    }
    chosen = {name: value for name, value in choices.items() if chance.random() < share}
    where = [random_clause(chance) for _ in range(chance.choice([0, 1, 1, 2]))]
    return Filters(
        **chosen,
        where=where,
        include_unknown=chance.random() < 0.3,
        stated_only=chance.random() < 0.3,
    )


@cache
def days(date):
    """The first and last day that a date may mean."""
    year, *rest = map(int, date.split("-"))
    month = rest[0] if rest else 12
    return (year, *rest, 1, 1)[:3], (year, month, *rest[1:], calendar.monthrange(year, month)[1])[
        :3
    ]


def verdicts(record, filters):
    """Each filter's field, with True, False, or None if it cannot be judged."""
    for typed, turn in ((filters.location, lambda same: same), (filters.not_location, negation)):
        if places := [LOCATIONS[text] for text in typed]:
            field = "city" if any(city for _, city in places) else "prefecture"
            yield field, turn(any_of(_is_in(record, *place) for place in places))
    if filters.industry:
        yield "industry", is_in_industry(record, filters.industry)
    if filters.not_industry:
        yield "industry", negation(is_in_industry(record, filters.not_industry))
    for field in ("sub_industry", "funding_stage", "status", "legal_form"):
        if wanted := getattr(filters, field):
            yield field, record[field] in wanted if field in record else None
        if unwanted := getattr(filters, f"not_{field}", None):
            yield field, record[field] not in unwanted if field in record else None
    if filters.companies_only:
        yield "legal_form", "会社" in record["legal_form"] if "legal_form" in record else None
    for clause in filters.where:
        verdict = judge(record, clause)
        yield clause.field, negation(verdict) if clause.negated else verdict
    for field in ("employees", "capital_yen"):
        value = record.get(field)
        if (low := getattr(filters, f"min_{field}")) is not None:
            yield field, None if value is None else value >= low
        if (high := getattr(filters, f"max_{field}")) is not None:
            yield field, None if value is None else value <= high
    first, last = days(record["founded"]) if "founded" in record else ((0,), (9999,))
    first, last = OLDER if record.get("older") else (first, last)
    if filters.founded_after:
        bound = days(filters.founded_after)[0]
        yield "founded", True if first >= bound else False if last < bound else None
    if filters.founded_before:
        bound = days(filters.founded_before)[1]
        yield "founded", True if last <= bound else False if first > bound else None
    if filters.name:
        yield "name", filters.name in record["name"]
    if filters.ids is not None:
        yield "id", record["corporate_number"] in filters.ids
    elif not filters.include_closed:
        unasked = {"closed", "hidden"} - {clause.field for clause in filters.where}
        yield "closed", unasked.isdisjoint(record)
    yield "id", record["corporate_number"] not in (filters.exclude or ())


def _is_in(record, prefecture, city):
    if record.get("prefecture") != prefecture:
        return False if "prefecture" in record or record.get("address") == ABROAD else None
    return city is None or (record["city"].startswith(city) if "city" in record else None)


def select(records, filters):
    """The matching records, and how many could not be judged by each field."""
    matching, unknown = [], Counter()
    for record in (as_searched(record, filters.stated_only) for record in records):
        unjudged = set()
        for field, verdict in verdicts(record, filters):
            if verdict is False:
                break
            if verdict is None:
                unjudged.add(field)
        else:
            unknown.update(unjudged)
            if filters.include_unknown or not unjudged:
                matching.append(record)
    return matching, dict(unknown)


def in_order(records, sort):
    field, _, direction = (sort or "dr_score").partition(":")
    key = NORTH_TO_SOUTH.index if field == "prefecture" else lambda value: value
    records = sorted(records, key=larger_first)
    value = meaning if field in (PROFIT, VISITED) else dict.get
    known = sorted(
        (record for record in records if value(record, field) is not None),
        key=lambda record: key(value(record, field)),
        reverse=direction == "desc" if direction else field in NUMERIC,
    )
    unknown = [record for record in records if value(record, field) is None]
    return [record["corporate_number"] for record in known + unknown]


def groups(records, fields):
    def value(record, field):
        if field in (PROFIT, VISITED):
            meant = meaning(record, field)
            return record.get(field) if meant is None else meant[:4] if field == VISITED else meant
        if field not in record or field not in BANDS:
            return record.get(field)
        amount = int(record[field][:4]) if field == "founded" else record[field]
        return BANDS[field][max(start for start in BANDS[field] if start <= amount)]

    fields = {*fields, "prefecture"} if "city" in fields else set(fields)
    return Counter(
        frozenset((f.removeprefix("extra."), value(record, f)) for f in fields)
        for record in records
    )
