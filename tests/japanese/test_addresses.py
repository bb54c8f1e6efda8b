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
        ("大阪府堺市南瓦町3", "大阪府", "堺市", "南瓦町3"),
        ("長崎県諌早市東小路町7", "長崎県", "諫早市", "東小路町7"),
        ("名古屋中区栄1", "愛知県", "名古屋市中区", "栄1"),
        ("東京都品川区東京都品川区東品川1", "東京都", "品川区", "東品川1"),
        ("東京都大阪府大阪市北区梅田1", "大阪府", "大阪市北区", "梅田1"),
        ("京都市中京区京都市役所前", "京都府", "京都市中京区", "京都市役所前"),
        ("栄町2-1", None, None, "栄町2-1"),
        ("1 Raffles Place, Singapore", None, None, "1 Raffles Place, Singapore"),
        ("", None, None, ""),
    ],
)
def test_an_address_is_split_by_longest_match(written, prefecture, city, rest):
    assert parse_address(written) == Address(prefecture, city, rest, None)


@pytest.mark.parametrize(
    "label",
    ["本社", "東京本社：", "【本社】 ", "(登記上) ", "本社・工場 ", "■所在地: ", "Address: "],
)
def test_a_leading_label_is_taken_off(label):
    assert parse_address(f"{label}群馬県太田市浜町2") == Address("群馬県", "太田市", "浜町2", None)


@pytest.mark.parametrize(
    ("written", "prefecture", "city"),
    [
        ("浜松市中区元城町103", "静岡県", "浜松市中央区"),
        ("浜松市北区初生町1", "静岡県", "浜松市中央区"),
        ("浜松市北区細江町気賀1", "静岡県", "浜松市浜名区"),
        ("浜松市北区1", "静岡県", "浜松市"),
        ("鳩ケ谷市本町1", "埼玉県", "川口市"),
        ("愛知県長久手町岩作100", "愛知県", "長久手市"),
        ("愛知県一色町1-2", "愛知県", None),  # or a neighbourhood of Nagoya
        ("那珂川町馬頭1", "栃木県", "那須郡那珂川町"),
        ("那珂川町中原1", None, None),  # no town of Tochigi's, and Fukuoka had a 那珂川町 too
    ],
)
def test_a_former_municipality_is_read_as_the_one_that_took_it_in(written, prefecture, city):
    assert parse_address(written)[:2] == (prefecture, city)


@pytest.mark.parametrize(
    ("written", "prefecture", "city"),
    [
        ("1 Chome-2-3 Shibaura, Minato City, Tokyo 108-0023, Japan", "東京都", "港区"),
        ("Tokyo-to Minato-ku Shibaura 1-2-3", "東京都", "港区"),
        ("2-4 Umeda, Kita-ku, Osaka", "大阪府", "大阪市北区"),
        ("1-1 Aramoto, Higashi Osaka-shi, Osaka", "大阪府", "東大阪市"),
        ("1-2 Fukushima, Fukushima-ku, Osaka", "大阪府", "大阪市福島区"),
        ("1-2 Minatomirai, Yokohama, Japan", "神奈川県", "横浜市"),
        ("1-2 Shiba, Minato-ku, 105-0014", "東京都", "港区"),
        ("1-2-3 Umeda, Osaka, Japan", "大阪府", None),
        ("1-2-3 Sakae, Chiba", "千葉県", None),
        ("2-4 Umeda, Kita-ku", None, None),
        ("Saga House, 1 High Street, London", None, None),
    ],
)
def test_an_address_in_separate_words_is_read_in_any_order(written, prefecture, city):
    assert parse_address(written)[:2] == (prefecture, city)


@pytest.mark.parametrize(
    "start",
    ["〒150-0001 ", "１５０ー０００１", "1500001", "日本、〒150-0001 ", "本社 (〒150-0001)"],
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
        ("北区梅田1", None, "大阪府", "大阪市北区"),
        ("北区梅田1-2-3", "東京都", "大阪府", "大阪市北区"),
        ("府中市宮西町2", "広島県", "東京都", "府中市"),
        ("北区見本町1", "東京都", "東京都", "北区"),
        ("中央区日本橋1", "大阪府", "大阪府", "大阪市中央区"),
        ("那珂川町中原1", "福岡県", "福岡県", "那珂川市"),
        ("府中市1-1", "大阪府", None, None),
        ("中央区日本橋1", None, "東京都", "中央区"),  # Osaka has one too
        ("中央区見本町1", None, None, None),
        ("神奈川県南区1-1", None, "神奈川県", None),
        ("栄町2-1", "東京都", "東京都", None),
        ("東京都府中市1-1", "広島県", "東京都", "府中市"),
    ],
)
def test_namesakes_are_told_apart_only_by_evidence(written, hint, prefecture, city):
    address = parse_address(written, hint)
    assert (address.prefecture, address.city) == (prefecture, city)


def test_a_stated_prefecture_beats_the_town():
    assert parse_address("北区梅田1", "東京都", is_stated=True)[:2] == ("東京都", "北区")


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


def test_a_prefecture_may_be_repeated_any_number_of_times():
    assert parse_address("東京都" * 1500 + "港区芝1") == Address("東京都", "港区", "芝1", None)
