"""What a search should answer, worked out one record at a time. Every fast path must agree."""

import calendar
from collections import Counter

from jp_enterprise_query import Filters
from tests.search.corpora import CAPITALS, CATEGORIES, DATES, HEADCOUNTS
from tests.support import number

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
NUMERIC = ["employees", "capital_yen", "founded", "dr_score"]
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
    }
    chosen = {name: value for name, value in choices.items() if chance.random() < share}
    return Filters(**chosen, include_unknown=chance.random() < 0.3)


def days(date):
    """The first and last day that a date may mean."""
    year, *rest = map(int, date.split("-"))
    month = rest[0] if rest else 12
    return (year, *rest, 1, 1)[:3], (year, month, *rest[1:], calendar.monthrange(year, month)[1])[
        :3
    ]


def verdicts(record, filters):
    """Each filter's field, with True, False, or None if it cannot be judged."""
    if filters.location:
        places = [LOCATIONS[typed] for typed in filters.location]
        found = [_is_in(record, *place) for place in places]
        field = "city" if any(city for _, city in places) else "prefecture"
        yield field, True if True in found else None if None in found else False
    for field in (*CATEGORIES, "status"):
        if wanted := getattr(filters, field):
            yield field, record[field] in wanted if field in record else None
    for field in ("employees", "capital_yen"):
        value = record.get(field)
        if (low := getattr(filters, f"min_{field}")) is not None:
            yield field, None if value is None else value >= low
        if (high := getattr(filters, f"max_{field}")) is not None:
            yield field, None if value is None else value <= high
    first, last = days(record["founded"]) if "founded" in record else ((0,), (9999,))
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
        yield "closed", "closed" not in record and "hidden" not in record
    yield "id", record["corporate_number"] not in (filters.exclude or ())


def _is_in(record, prefecture, city):
    if record.get("prefecture") != prefecture:
        return False if "prefecture" in record else None
    return city is None or (record["city"].startswith(city) if "city" in record else None)


def select(records, filters):
    """The matching records, and how many could not be judged by each field."""
    matching, unknown = [], Counter()
    for record in records:
        found = list(verdicts(record, filters))
        if all(verdict is not False for _, verdict in found):
            unjudged = {field for field, verdict in found if verdict is None}
            unknown.update(unjudged)
            if filters.include_unknown or not unjudged:
                matching.append(record)
    return matching, dict(unknown)


def in_order(records, sort):
    field, _, direction = (sort or "dr_score").partition(":")
    key = NORTH_TO_SOUTH.index if field == "prefecture" else lambda value: value
    records = sorted(records, key=lambda record: record["corporate_number"])
    known = sorted(
        (record for record in records if field in record),
        key=lambda record: key(record[field]),
        reverse=direction == "desc" if direction else field in NUMERIC,
    )
    return [r["corporate_number"] for r in known + [r for r in records if field not in r]]


def groups(records, fields):
    def value(record, field):
        if field not in record or field not in BANDS:
            return record.get(field)
        amount = int(record[field][:4]) if field == "founded" else record[field]
        return BANDS[field][max(start for start in BANDS[field] if start <= amount)]

    fields = {*fields, "prefecture"} if "city" in fields else set(fields)
    return Counter(frozenset((f, value(record, f)) for f in fields) for record in records)
