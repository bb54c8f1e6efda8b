import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.streets import street_key, town_key


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("神宮前1-2-3", ["神宮前一丁目２番３号", "神宮前１ー２ー３", "神宮前 1丁目 2番地の3"]),
        ("神宮前1-2-3", ["神宮前一丁目二番三号", "神宮前一の二の三", "神宮前01-02-03"]),
        ("神宮前1-2-3", ["神宮前1-2-3 5F", "神宮前1-2-3-405", "神宮前1丁目2番3号第2青葉ビル"]),
        ("本町12", ["本町12番地3階", "本町十二番地", "本町12番地三井ビル", "本町12 3"]),
        ("高井1205-1", ["大字高井1205番地1", "字高井千二百五番地の一"]),
        ("霞ケ関3", ["霞が関3", "霞ヶ関三丁目", "霞ガ関３丁目"]),
        ("中ノ島2", ["中之島2", "中の島二丁目", "中ノ島ニ丁目"]),
        ("北一条西2", ["北1条西2丁目", "北一条西二丁目"]),
        ("北二十四条西2", ["北２４条西2", "北二十四条西2"]),
        ("三番町5", ["三番町5番地", "3番町5"]),
        ("麻布十番1-2", ["麻布十番一丁目2番", "麻布十番1-2", "麻布10番1丁目2"]),
        ("南郷通1-北2-3", ["南郷通1丁目北2番3号", "南郷通一丁目北2-3"]),
        ("三宝町5-2", ["三宝町5丁2番", "三宝町五丁2番地"]),
    ],
)
def test_spellings_of_one_block_share_a_key(key, spellings):
    assert {street_key(spelling) for spelling in spellings} == {key}


@pytest.mark.parametrize(
    "town", ["三番町", "八丁堀", "六本木", "一番町", "麻布十番", "二ノ宮", "七番丁"]
)
@pytest.mark.parametrize("block", ["", "1-2", "三丁目2番1号", "５番地"])
def test_numerals_in_a_town_name_stay_in_it(town, block):
    assert town_key(town + block) == town


@given(st.text("神宮前大字のーニ一二十千〇012３①丁目番地号条町階北f- ") | st.text())
def test_the_town_key_is_the_street_key_up_to_its_first_digit(rest):
    assert town_key(rest) == re.split(r"\d", street_key(rest))[0]
