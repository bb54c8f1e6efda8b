import lzma
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese import folding
from jp_enterprise_query.japanese.folding import fold, fold_kana, fold_text, to_katakana
from jp_enterprise_query.locations import bundled_table

TRICKY = "aZＡ1１-－ー―ｰ サｻﾊﾞﾟ゛ヴァィウかゔぁっ髙𠮷⻑㈱\u3099\u200b\ufe00\x00\n"
texts = st.text(TRICKY, max_size=60) | st.text(max_size=60)


@pytest.fixture(autouse=True, scope="module")
def long_text_takes_the_fast_path():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folding, "_MIN_SEEN_FOR_PATTERN", 0)
        yield


def fold_one_by_one(text):
    """Short text takes the plain path, which looks up every character."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(folding, "_SHORT", len(text))
        return fold_text(text)


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("Ｍ＆Ａ　SaaS", "m&a saas"),
        ("ｿﾌﾄｳｪｱ ﾃﾞｰﾀ", "ソフトウェア データ"),
        ("カ゛ス", "ガス"),
        ("㈱テスト", "(株)テスト"),
        ("サ－バ―の運用", "サーバーの運用"),
        ("ハイツ－１０１", "ハイツ-101"),
        ("１ー２ー３ eーlearning", "1-2-3 e-learning"),
        ("東京―大阪", "東京-大阪"),
        ("髙﨑𠮷邊邉齋齊濵國廣澤嶋會舘", "高崎吉辺辺斎斉浜国広沢島会館"),
        ("⻑野 神⼾", "長野 神戸"),
        ("葛\U000e0100飾\u200b区\ufeff", "葛飾区"),
        ("“It’s”", '"it\'s"'),
        ("a\x00b\tc\ud800d\ne", "a b c d\ne"),
    ],
)
def test_text_is_folded_to_one_spelling(written, folded):
    assert fold_text(written) == folded
    assert fold_text(f"{written}。" * 30) == f"{folded}。" * 30


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("キャノン", "キヤノン"),
        ("ヴィジョン", "ビジョン"),
        ("ヴアイオリン", "バイオリン"),
        ("レヴュー", "レビュー"),
        ("霞ヶ関", "霞ケ関"),
        ("ヱビス", "エビス"),
        ("ビルヂング", "ビルジング"),
        ("きっぷ", "きつぷ"),
    ],
)
def test_interchangeable_kana_are_joined_only_after_mecab(a, b):
    assert fold_text(a) != fold_text(b)
    assert fold(a) == fold(b)


@pytest.mark.parametrize(
    "pair", ["ビール ビル", "パス バス", "ぱん パン", "斉 斎", "栗 慄", "崎 埼"]
)
def test_different_words_stay_apart(pair):
    a, b = pair.split()
    assert fold(a) != fold(b)


def test_everyday_kanji_outside_the_joyo_list_are_left_for_mecab():
    assert fold_text("晃萌遥醤油") == "晃萌遥醤油"


def test_hiragana_becomes_katakana():
    assert to_katakana("いすゞ自動車ゔー") == "イスヾ自動車ヴー"


def test_every_variant_reaches_its_standard_form_in_one_step():
    [variants], [standards] = bundled_table("kanji_variants.tsv")
    assert fold_text(variants) == fold_text(standards) == standards


def test_the_fast_path_misses_no_character():
    everything = "".join(map(chr, [*range(0x10000), *range(0x20B00, 0x20C00), 0xE0100]))
    assert fold_text(everything) == fold_one_by_one(everything)


@given(texts)
def test_the_fast_path_agrees_with_the_plain_one(text):
    text += "。" * 50
    assert fold_text(text) == fold_one_by_one(text)


@given(texts)
def test_folding_twice_changes_nothing(text):
    folded = fold_text(text)
    assert fold_text(folded) == folded == unicodedata.normalize("NFKC", folded)
    assert fold_kana(fold(text)) == fold(text)


@pytest.mark.realdata
def test_real_prose_folds_as_it_would_after_nfkc(real_data):
    with lzma.open(real_data / "listed_companies.md.xz", "rt", encoding="utf-8") as lines:
        for _, line in zip(range(200), lines, strict=False):
            line = line.translate(dict.fromkeys(map(ord, "™´゛゜")))
            assert fold_text(line) == fold_one_by_one(unicodedata.normalize("NFKC", line).lower())
