import pytest

from jp_enterprise_query.japanese.classification import match_industries, nearest
from jp_enterprise_query.locations import bundled_table

MANUFACTURING = [
    "機械",
    "化学",
    "食料品",
    "電気機器",
    "非鉄金属",
    "化学工業",
    "家具製造業",
]
OTHERS = [
    "非製造業",
    "機械器具卸売業",
    "卸売業",
    "銀行業",
    "情報・通信業",
    "電気・ガス業",
    "EC",
]


@pytest.mark.parametrize(
    "wanted", ["製造業", "メーカー", "ﾒｰｶ", "Manufacturing", "制造业", "製造業 "]
)
def test_manufacturing_covers_its_sectors_and_nothing_else(wanted):
    assert match_industries(wanted, OTHERS + MANUFACTURING) == MANUFACTURING


@pytest.mark.parametrize(
    ("wanted", "hits", "misses"),
    [
        ("情報通信", ["情報・通信業"], ["サービス業"]),
        ("金属", ["非鉄金属", "金属製品"], ["鉄鋼"]),
        ("非製造業", ["非製造業"], ["製造業"]),
        ("IT", ["IT", "ＩＴサービス", "情報・通信業", "SaaS"], ["Security", "Hospitality"]),
        ("HRTech", ["HR Tech", "hr-tech"], ["HR", "HR Technology"]),
        ("HR Tech", ["HRTech"], ["FinTech"]),
        ("金融", ["銀行業", "保険業", "証券、商品先物取引業"], ["不動産業"]),
        ("物流", ["陸運業", "倉庫・運輸関連"], ["輸送用機器"]),
        ("Real Estate", ["不動産業"], ["建設業"]),
        ("Iron & Steel", ["鉄鋼"], ["非鉄金属"]),
        ("医药", ["医薬品"], ["化学"]),
        ("・", [], ["情報・通信業"]),
        ("宇宙", [], ["機械"]),
    ],
)
def test_a_request_matches_by_substring_or_by_group(wanted, hits, misses):
    assert match_industries(wanted, iter(hits + misses)) == hits


def test_every_group_refers_to_rows_that_exist():
    for names, *_ in bundled_table("industry_groups.tsv"):
        name = names.split(",")[0]
        assert match_industries(name, [name]) == [name]


def test_the_nearest_values_come_first():
    assert nearest("情報通心業", OTHERS)[0] == "情報・通信業"
    assert nearest("manufactring", OTHERS + MANUFACTURING) == MANUFACTURING[:5]
    assert nearest("機械", []) == []
