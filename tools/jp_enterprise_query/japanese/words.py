"""Cutting text into words with MeCab, and what kind of word each one is."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jp_enterprise_query.japanese.folding import fold, fold_kana, fold_text

NEGATIONS = "不非無未"

# A name or a number; any other noun, verb or adjective; 向け or 新; できる or とても; の or 。
Role = Literal["name", "content", "affix", "minor", "stopword"]

_MAX_CALL = 2000  # characters; MeCab leaks on long input, and crashes on very long


def tokenize(text: str) -> str:
    """The folded words of a text, separated by spaces."""
    return tokenize_all([text])[0]


def tokenize_all(texts: Sequence[str]) -> list[str]:
    """`tokenize` for many texts. They are folded as one, which is far faster for short ones."""
    parse = tagger("-Owakati").parse
    # A line end keeps words apart as a full stop does; MeCab would skip it.
    folded = fold_text("\n".join([text.replace("\n", "。") for text in texts])).split("\n")
    cut = [
        text and (parse(text) if len(text) <= _MAX_CALL else " ".join(map(parse, _portions(text))))
        for text in folded
    ]
    words = " " + fold_kana(" \n ".join(cut)).replace("・", " ") + " "
    for negation in NEGATIONS:  # 不動産 is cut 不+動産, and does not speak of 動産
        if f" {negation} " in words:
            words = re.sub(f"{negation}(?<= {negation}) (?=[^\\Wぁ-ゖ])", negation, words)
    return words.split("\n") if texts else []


def squeeze(text: str) -> str:
    """What `tokenize` gives, without the spaces."""
    return "".join(fold(text).replace("\n", "。").replace("・", "").split())


def _portions(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _MAX_CALL
        if end < len(text):
            breaks = (text.rfind(mark, start, end) + 1 for mark in "。、 ")
            end = next((position for position in breaks if position), end)
        yield text[start:end]
        start = end


@cache
def tagger(output: str) -> Any:
    import fugashi
    import unidic_lite

    # Named, or an installed full UniDic would be taken instead. fugashi splits the arguments as
    # a POSIX shell does, which would drop a backslash of \\server\share.
    folder = Path(unidic_lite.DICDIR).as_posix()
    return fugashi.GenericTagger(f'-d "{folder}" -r "{folder}/mecabrc" {output}')


def is_stopword(word: str) -> bool:
    """Particles, endings and punctuation: too common to be indexed with their neighbours."""
    if word[0] > "ゖ" and word[0].isalnum():
        return False
    if all("ぁ" <= character <= "ゖ" for character in word):
        return len(word) <= 2
    return not any(map(str.isalnum, word))


def is_latin(character: str) -> bool:
    return character < "\u0530" and character.isalnum()


def is_kana(text: str) -> bool:
    return all("ぁ" <= character <= "ー" for character in text)


def is_proper_noun(word: str) -> bool:
    return bool(tagger('-O "" -F %f[1], -U ?, -E .').parse(word) == "固有名詞,.")


def content_words(text: str) -> list[str]:
    """The words that carry a sentence's meaning, in order."""
    return [word for word, is_content in tagged_words(text) if is_content]


def tagged_words(text: str) -> list[tuple[str, bool]]:
    """Each word of a text, and whether it is a content word."""
    return [(word.text, word.role not in ("minor", "stopword")) for word in read_words(text)]


class Word(NamedTuple):
    text: str
    role: Role
    is_spaced: bool  # from the word before


def read_words(text: str) -> list[Word]:
    """The words of a text as `tokenize` gives them, each with its part in the meaning."""
    words: list[Word] = []
    for portion in _portions(fold_text(text).replace("\n", "。")):
        for node in tagger("")(portion):
            surface = fold_kana(node.surface)
            word = Word(surface, _role(surface, *node.feature[:2]), bool(node.white_space))
            if words and words[-1].text in NEGATIONS and re.match(r"[^\Wぁ-ゖ]", surface):
                word = Word(words[-1].text + surface, "content", words.pop().is_spaced)
            words.append(word)
    return words


def _role(word: str, kind: str, detail: str) -> Role:
    if is_stopword(word):
        return "stopword"
    if kind in ("接頭辞", "接尾辞"):
        return "affix"
    if detail in ("固有名詞", "数詞"):
        return "minor" if word == "何" else "name"  # MeCab takes the 何 of 何年 for a number
    is_full = kind in ("名詞", "動詞", "形容詞", "形状詞", "記号") or is_latin(word[0])
    return "content" if is_full and detail not in ("非自立可能", "助動詞語幹") else "minor"


def plain_spelling(word: str) -> str:
    """A word without what writers leave out at will: a final ー, and okurigana."""
    if word.endswith("ー"):
        return word[:-1] if len(word) > 3 else word  # サーバー is サーバ, but カバー is not カバ
    if is_kana(word[0]) or not any("ぁ" <= character <= "ゖ" for character in word):
        return word
    return _okurigana().sub("", word)


@cache
def _okurigana() -> re.Pattern[str]:
    # The noun form of a verb ends in the i or e row: 引っ越し, 問い合わせ, 見積もり.
    ending = "[わかがさたなばまらも]?[いきぎしちびみりえけげせてねべめれ]"
    return re.compile(f"(?<=[^ぁ-ー\\W])(?:(?:{ending}|つ)(?=[^ぁ-ー\\W])|{ending}$)")
