import pytest

from jp_enterprise_query.japanese.folding import has_lost_kanji


@pytest.mark.parametrize(
    ("text", "whole", "is_lost"),
    [
        ("＿野家", "𠮷野家", True),
        ("??野家", "𠮷野家", True),
        ("＿橋１－２", "髙橋１−２", True),
        ("＿野家", "吉野家", False),  # Shift_JIS has 吉
        ("＿野屋", "𠮷野家", False),
        ("𠮷野家", "＿野家", False),
        ("Ａ＿Ｂ", "Ａ＿Ｂ", False),
    ],
)
def test_a_placeholder_stands_only_for_a_character_that_shift_jis_lacks(text, whole, is_lost):
    assert has_lost_kanji(text, whole) == is_lost
