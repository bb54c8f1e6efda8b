import csv
from collections import Counter

import pytest

from jp_enterprise_query.japanese.classification import Span
from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.japanese.trade_words import guess_industry
from jp_enterprise_query.locations import bundled_table


def guess(name, licences=()):
    return guess_industry(name, legal_form_of(name) or "", licences)


@pytest.mark.parametrize(
    ("name", "code", "basis"),
    [
        ("株式会社青葉工務店", "D06", "name: 工務店"),
        ("㈱青葉建設工業", "D", "name: 建設工業"),
        ("青葉運輸東日本株式会社", "H", "name: 運輸"),
        ("株式会社青葉塗装鳥取", "D077", "name: 塗装"),
        ("青葉建設機械販売株式会社", "I", "name: 販売"),
        ("ｱｵﾊﾞｿﾌﾄｳｴｱ株式会社", "G391", "name: ソフトウェア"),
        ("ＡＯＢＡ　ＥＳＴＡＴＥ合同会社", "K68 K69", "name: estate"),
        ("青葉バス株式会社", "H43", "name: バス"),
        ("株式会社ホテル青葉", "M751", "name: ホテル"),
        ("医療法人社団青葉建設会", "P83", "legal form: 医療法人"),
        ("医療法人青葉歯科医院", "P833", "name: 歯科医院"),
        ("一般社団法人青葉建設業協会", "R93", "name: 協会"),
        ("青葉農業協同組合", "Q871", "name: 農業協同組合"),
        ("青葉株式会社労働組合", "R932", "name: 労働組合"),
        ("青葉寺", "R942", "name: 寺"),
        ("有限会社青葉電工", "D081", "name: 電工"),
    ],
)
def test_a_name_ends_in_what_the_company_is(name, code, basis):
    assert (str(guess(name).span), guess(name).basis) == (code, basis)


@pytest.mark.parametrize(
    "name",
    [
        *("アズビル株式会社", "株式会社コロンバス", "株式会社ＳＵＭＭＩＴ", "株式会社小野寺"),
        *("青葉建設商事株式会社", "株式会社青葉研究所", "青葉食品ホールディングス株式会社"),
        *("青葉工業株式会社", "青葉電工株式会社", "青葉ローファーム株式会社", "株式会社青葉番組"),
        *("青葉ロジスティクス特定目的会社", "株式会社", ""),
    ],
)
def test_a_word_that_misleads_says_nothing(name):
    assert guess(name) is None


def test_a_licence_speaks_only_for_a_small_body_whose_name_does_not():
    assert guess("合同会社あおば", ["共同生活援助"]) == (Span(("P85",)), "licence: 共同生活援助")
    assert guess("合同会社あおば農園", ["共同生活援助"]).span.code == "A01"
    assert guess("合同会社あおば商事", ["共同生活援助"]) is None
    assert guess("株式会社あおば", ["共同生活援助"]) is None


def test_some_words_hold_only_for_a_young_company():
    assert guess_industry("株式会社青葉システムズ", "株式会社", is_young=True).span.code == "G39"
    assert guess("株式会社青葉システムズ") is None


def test_no_word_stands_twice_in_one_place():
    rows = bundled_table("industry_words.tsv")
    words = Counter((place, fold(word)) for place, _, some in rows for word in some.split())
    assert [word for word, count in words.items() if count > 1] == []


@pytest.mark.realdata
def test_nine_in_ten_estimates_are_right_on_a_quarter_of_real_names(real_data):
    with (real_data / "industry_names.csv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines))
    guesses = [(guess(row["name"]), row["jsic_division"][0]) for row in rows]
    verdicts = [found.span.code[0] == division for found, division in guesses if found]
    assert len(verdicts) >= 0.25 * len(rows) and sum(verdicts) >= 0.9 * len(verdicts)
