import pytest
import yaml

from jp_enterprise_query.japanese.municipalities import (
    PREFECTURES,
    all_areas,
    folder_name,
    place_key,
    read_prefecture,
)
from jp_enterprise_query.locations import bundled


def test_the_prefectures_agree_with_the_map_and_the_table():
    mapped = yaml.safe_load(bundled("data/prefecture_map.yaml").read_text(encoding="utf-8"))
    assert mapped == {f"{number:02}": name for number, name in enumerate(PREFECTURES, 1)}
    assert mapped == {area.code: area.prefecture for area in all_areas() if not area.name}


def test_the_table_was_generated_with_the_current_folding():
    for area in all_areas():
        assert area.full_keys[0] == place_key(area.name or area.prefecture)
        for key in area.full_keys + area.bare_keys + area.town_keys:
            assert key.isascii() or place_key(key) == key


@pytest.mark.parametrize(
    ("prefecture", "folder"),
    [("東京都", "13_東京都"), ("北海道", "01_北海道"), (None, "99_その他"), ("火星", "99_その他")],
)
def test_a_folder_is_named_by_code_and_prefecture(prefecture, folder):
    assert folder_name(prefecture) == folder


@pytest.mark.parametrize(
    "text", ["東京", "東京都", "13", "１３", " Tokyo ", "TŌKYŌ-TO", "Toukyou", "ﾄｳｷｮｳ", "东京"]
)
def test_a_prefecture_is_read_in_any_spelling(text):
    assert read_prefecture(text) == "東京都"


@pytest.mark.parametrize("text", ["", " ", "48", "0", "東京都渋谷区", "横浜", "北海", "\ud800"])
def test_anything_else_is_no_prefecture(text):
    assert read_prefecture(text) is None
