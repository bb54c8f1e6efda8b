import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.words import (
    content_words,
    plain_spelling,
    squeeze,
    tokenize,
    tokenize_all,
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ＡＩとｿﾌﾄｳｪｱの開発", "ai と ソフトウエア の 開発"),
        ("不動産の仲介", "不動産 の 仲介"),
        ("人事\n労務", "人事 。 労務"),
        ("人事・労務", "人事 労務"),
        ("人事\0労務\udc80介護", "人事 労務 介護"),
    ],
)
def test_a_text_is_cut_into_folded_words(text, words):
    assert tokenize(text).split() == words.split()


@given(st.text("不動産のｶﾞ・ヴァー-aＡ1 　\n\0㈱髙。", max_size=60))
def test_cutting_loses_and_adds_nothing(text):
    assert "".join(tokenize(text).split()) == squeeze(text)


@given(st.lists(st.text("不無動産のｶﾞ・ー-aＡ1 \n。", max_size=8), max_size=6))
def test_texts_are_cut_together_as_they_are_one_by_one(texts):
    assert [each.split() for each in tokenize_all(texts)] == [tokenize(t).split() for t in texts]


@pytest.mark.parametrize("piece", ["介護の記録。", "介護記録"])
def test_a_text_too_long_for_one_call_of_mecab_is_cut_to_its_end(piece):
    assert tokenize(piece * 110_000).split().count("介護") == 110_000


@pytest.mark.parametrize(
    "spellings",
    ["サーバー サーバ", "取り扱い 取扱い 取扱", "問い合わせ 問合せ", "見積もり 見積り 見積"],
)
def test_what_writers_leave_out_at_will_makes_no_difference(spellings):
    assert len(set(map(plain_spelling, spellings.split()))) == 1


@pytest.mark.parametrize("word", ["カバー", "ものづくり", "ai", "食品"])
def test_other_words_keep_their_spelling(word):
    assert plain_spelling(word) == word


def test_content_words_leave_out_particles_and_light_verbs():
    assert content_words("不動産の仲介をしている会社です。") == ["不動産", "仲介", "会社"]
