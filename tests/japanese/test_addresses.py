from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.addresses import Address, parse_address
from jp_enterprise_query.japanese.municipalities import all_areas
from scripts.measure_addresses import domestic_rows, measure


@pytest.mark.parametrize(
    ("written", "prefecture", "city", "rest"),
    [
        ("東京都渋谷区神宮前１－２－３", "東京都", "渋谷区", "神宮前１－２－３"),
        ("横浜市西区みなとみらい1-1", "神奈川県", "横浜市西区", "みなとみらい1-1"),
        (" 神奈川県　横浜市 西区 北幸1-1 ", "神奈川県", "横浜市西区", "北幸1-1"),
        ("広島県府中町本町1-1", "広島県", "安芸郡府中町", "本町1-1"),
        ("茨城県竜ヶ崎市100", "茨城県", "龍ケ崎市", "100"),
        ("廣島縣吳市中央1", "広島県", "呉市", "中央1"),
        ("福岡県須恵町旅石1", "福岡県", "糟屋郡須惠町", "旅石1"),
        ("山梨県南ｱﾙﾌﾟｽ市小笠原376", "山梨県", "南アルプス市", "小笠原376"),
        ("東京都八丈町大賀郷1", "東京都", "八丈島八丈町", "大賀郷1"),
        ("東京渋谷区神宮前1", "東京都", "渋谷区", "神宮前1"),
        ("大阪狭山市狭山1", "大阪府", "大阪狭山市", "狭山1"),
        ("京都郡苅田町富久町1", "福岡県", "京都郡苅田町", "富久町1"),
        ("東村山市本町1", "東京都", "東村山市", "本町1"),
        ("博多区博多駅前1", "福岡県", "福岡市博多区", "博多駅前1"),
        ("港区芝1", "東京都", "港区", "芝1"),
        ("大阪府港区築港1", "大阪府", "大阪市港区", "築港1"),
        ("浜松市中区元城町103", "静岡県", "浜松市", "中区元城町103"),
        ("大阪府堺市南瓦町3", "大阪府", "堺市", "南瓦町3"),
        ("埼玉県鳩ケ谷市本町1", "埼玉県", None, "鳩ケ谷市本町1"),
        ("栄町2-1", None, None, "栄町2-1"),
        ("1 Raffles Place, Singapore", None, None, "1 Raffles Place, Singapore"),
        ("", None, None, ""),
    ],
)
def test_an_address_is_split_by_longest_match(written, prefecture, city, rest):
    assert parse_address(written) == Address(prefecture, city, rest, None)


@pytest.mark.parametrize(
    "start", ["〒150-0001 ", "１５０ー０００１", "1500001", "日本、〒150-0001 "]
)
def test_a_leading_postal_code_is_taken_off(start):
    expected = Address("東京都", "渋谷区", "神宮前1", "1500001")
    assert parse_address(f"{start}渋谷区神宮前1") == expected


@pytest.mark.parametrize(
    ("written", "hint", "prefecture", "city"),
    [
        ("府中市1-1", None, None, None),
        ("府中市府中町1", None, None, None),  # both have one
        ("府中市1-1", "広島", "広島県", "府中市"),
        ("〒183-0022 府中市1-1", None, "東京都", "府中市"),
        ("府中市宮西町2-24", None, "東京都", "府中市"),
        ("〒650-0001 中央区加納町6", None, "兵庫県", "神戸市中央区"),
        ("中央区北1条西2", "北海道", "北海道", "札幌市中央区"),
        ("神奈川県南区1-1", None, "神奈川県", None),
        ("栄町2-1", "東京都", "東京都", None),
        ("東京都府中市1-1", "広島県", "東京都", "府中市"),
    ],
)
def test_namesakes_are_told_apart_only_by_evidence(written, hint, prefecture, city):
    address = parse_address(written, hint)
    assert (address.prefecture, address.city) == (prefecture, city)


def test_every_municipality_is_read_back_tidy_or_not():
    for area in all_areas():
        if area.name and area.code:
            expected = Address(area.prefecture, area.city, "本町1", None)
            assert parse_address(f"{area.prefecture}{area.city}本町1") == expected
            assert parse_address(f" {area.prefecture} {area.parent} {area.name} 本町1") == expected


@given(st.sampled_from(["", "〒", "東京都", "府中市", "横浜市 "]), st.text())
def test_the_rest_is_always_a_piece_of_what_was_written(start, text):
    assert parse_address(start + text).rest in start + text


@pytest.mark.realdata
def test_the_register_is_read_as_the_tax_agency_splits_it(real_data):
    rows = islice(domestic_rows(real_data / "nta/register_20251231.csv.xz"), 0, 100_000, 5)
    for counts in measure(rows).values():
        assert counts["right"] / counts.total() >= 0.998
        assert counts["wrong"] / counts.total() <= 0.00005
