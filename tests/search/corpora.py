"""Small corpora for the search tests, indexed from real Markdown files."""

import json
import random

from jp_enterprise_query import DataFolder, Searcher, View, build
from tests.support import number

EVERY_ROW = View(limit=None, excerpts=False)

# No word here is part of another, so a term's matches are just its whole words.
WORDS = ["事業", "開発", "販売", "製造", "物流", "介護", "食品", "金融", "広告", "旅館", "漁業"]
PLACES = [
    *[("東京都", "渋谷区"), ("東京都", "港区"), ("東京都", "府中市"), ("東京都", None)],
    *[("広島県", "府中市"), ("京都府", "宇治市"), ("北海道", "小樽市"), (None, None)],
    *[("大阪府", "大阪市北区"), ("大阪府", "大阪市中央区"), ("大阪府", "東大阪市")],
]
CATEGORIES = {
    "industry": ["SaaS", "化学", "機械", "小売業"],
    "sub_industry": ["HR Tech", "FinTech"],
    "funding_stage": ["Seed", "Series A", "Series B"],
}
HEADCOUNTS = [0, 1, 9, 10, 49, 50, 51, 63, 64, 299, 300, 1000, 70_000]
CAPITALS = [1, 2_999_999, 3_000_000, 10**7, 10**8, 10**8 + 1, 2**32, 635 * 10**9]
DATES = ["1949", "1950-01-01", "2015", "2015-01", "2015-04", "2015-04-01", "2015-04-30"]
DATES += ["2015-12", "2015-12-31", "2016-02", "2016-02-29", "2020-01-01"]
LEGAL_FORMS = ["株式会社", "株式会社", "合同会社", "宗教法人"]
ABROAD = "1 Raffles Place, Singapore"
PHONES = {"03-1234-5678": "0312345678", "０６（１１１１）２２２２": "0611112222"}
# The user's own columns: each cell as written, and what it means. None is neither number nor date.
RANK, PROFIT, VISITED = "extra.ランク", "extra.粗利(万円)", "extra.訪問日"
OWN = {
    RANK: {"A": "a", "Ａ": "a", "A+": "a+", "B": "b"},
    PROFIT: {"0": 0, "500": 500, "1,200": 1200, "1億円": 10_000, "△35": -35, "0.5": 0.5}
    | {"5,000円": 0.5, "-0.25": -0.25, "非公開": None},
    VISITED: {"2015/4/1": "2015-04-01", "平成27年4月": "2015-04", "2016年": "2016", "未定": None}
    | {"2015-12-31": "2015-12-31"},
}


def write_records(root, records):
    (root / "companies").mkdir(parents=True, exist_ok=True)
    for record in records:
        fields = [
            f"{name}: {json.dumps(value, ensure_ascii=False)}\n"
            for name, value in record.items()
            if name != "description" and name not in OWN
        ]
        if own := {name[6:]: record[name] for name in OWN if name in record}:
            fields.append(f"extra: {json.dumps(own, ensure_ascii=False)}\n")
        text = f"---\n{''.join(fields)}---\n{record.get('description', '')}\n"
        (root / f"companies/{record['corporate_number']}.md").write_text(text, encoding="utf-8")


def indexed(root, records):
    """A Searcher. A record without a number gets that of its position, from 0."""
    defaults = ({"corporate_number": number(n), "name": "見本"} for n in range(len(records)))
    write_records(root, [usual | record for usual, record in zip(defaults, records, strict=True)])
    assert not build(DataFolder.at(root)).problems
    return Searcher(root)


def described(root, descriptions):
    return indexed(root, [{"description": text} for text in descriptions])


def numbers(page):
    return [company.corporate_number for company in page.companies]


def positions(page):
    """Which of the records given to `indexed` are on a page, in its order."""
    return [int(found[3:]) for found in numbers(page)]


def random_record(chance, serial):
    prefecture, city = chance.choice(PLACES)
    words = chance.choices(WORDS, [2**-n for n in range(len(WORDS))], k=chance.randint(1, 40))
    optional = {
        **{field: chance.choice(values) for field, values in CATEGORIES.items()},
        "employees": chance.choice([*HEADCOUNTS, chance.randrange(500)]),
        "capital_yen": chance.choice(CAPITALS),
        "founded": chance.choice(DATES),
        "legal_form": chance.choice(LEGAL_FORMS),
        "listed": chance.random() < 0.3,
        "insured": chance.choice([0, 3, 50, 300]),
        "registered": chance.choice(["2015-10-05", "2015-12-31", "2016-02-29", "2020-01-01"]),
        "fiscal_month": chance.choice([3, 3, 9, 12]),
        "revenue_yen": chance.choice(CAPITALS),
        "phone": chance.choice(list(PHONES)),
        **{column: chance.choice(list(cells)) for column, cells in OWN.items()},
        "representative": chance.choice(["甲", "乙", "丙"]),
        "description": "".join(word + chance.choice(["、", "。", "の"]) for word in words) + "等。",
    }
    record = {
        "corporate_number": number(serial),
        "name": f"株式会社{chance.choice(['青空', '若葉', 'ミライ'])}{chance.choice(WORDS)}",
        "prefecture": prefecture,
        "city": city,
        "address": ABROAD if not prefecture and chance.random() < 0.5 else None,
        "status": chance.choice(["seed", "crawled", "enriched"]),
        "dr_score": chance.choice([0, 12.5, 50, 50.25, 100]),
        "closed": chance.choice(["yes", *DATES]) if chance.random() < 0.08 else None,
        "hidden": True if chance.random() < 0.04 else None,
        **{field: value for field, value in optional.items() if chance.random() < 0.8},
    }
    return {field: value for field, value in record.items() if value is not None}


def random_corpus(root, size, seed):
    """The records, indexed and then partly changed, so that the index has retired rows too."""
    chance = random.Random(seed)
    records = [random_record(chance, serial) for serial in range(size)]
    indexed(root, records).close()
    for record in records[:20]:
        (root / f"companies/{record['corporate_number']}.md").unlink()
    changed = [random_record(chance, serial) for serial in [*range(20, 50), size, size + 1]]
    write_records(root, changed)
    assert not build(DataFolder.at(root)).rebuilt
    return [*changed, *records[50:]]
