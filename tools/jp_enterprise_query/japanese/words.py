"""Cutting text into words with MeCab, and what kind of word each one is."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jp_enterprise_query.japanese.folding import fold, fold_kana, fold_text

NEGATIONS = "不非無未"

# A name or a number; any other noun, verb or adjective; 向け or 新; できる or とても; の or 。
Role = Literal["name", "content", "affix", "minor", "stopword"]

_MAX_CALL = 2000  # characters; MeCab leaks on long input, and crashes on very long


_LEMMA_READING, _LEMMA, _READING = 6, 7, 17  # among UniDic's features
_READINGS_TRIED = 3
_NOUN_ENDINGS = str.maketrans("ウクグスツヌブムル", "イキギシチニビミリ")
_UNVOICED = str.maketrans(
    "ガギグゲゴザジズゼゾダヂヅデドバビブベボパピプペポ",
    "カキクケコサシスセソタチツテトハヒフヘホハヒフヘホ",
)


def tokenize(text: str) -> str:
    """The folded words of a text, separated by spaces."""
    return tokenize_all([text])[0]


def tokenize_all(texts: Sequence[str]) -> list[str]:
    """`tokenize` for many texts. They are folded as one, which is far faster for short ones."""
    parse = tagger().parse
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
def tagger(output: str = "-Owakati") -> Any:
    """Each maps the dictionary again, so the usual one also gives nodes."""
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
    nodes = tagger()(word)
    return len(nodes) == 1 and not nodes[0].is_unk and ",固有名詞," in nodes[0].feature_raw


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
    for batch in _portions(fold_text(text).replace("\n", "。")):
        for node in tagger()(batch):
            kind, detail, _ = node.feature_raw.split(",", 2)  # `feature` is far slower
            word = _word(node.surface, kind, detail, bool(node.white_space))
            if words and words[-1].text in NEGATIONS and re.match(r"[^\Wぁ-ゖ]", word.text):
                word = Word(words[-1].text + word.text, "content", words.pop().is_spaced)
            words.append(word)
    return words


@lru_cache(maxsize=8192)
def _word(surface: str, kind: str, detail: str, is_spaced: bool) -> Word:
    folded = fold_kana(surface)
    return Word(folded, _role(folded, kind, detail), is_spaced)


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


class Entry(NamedTuple):
    """A word of a text. One that UniDic lacks has no lemma and no reading."""

    text: str
    kind: str
    detail: str
    conjugation: str
    lemma: str  # 鍍金 for めっき and メッキ; バレー-volley
    lemma_reading: str
    reading: str
    kind_of_name: str

    @property
    def is_noun(self) -> bool:
        return self.kind in ("名詞", "形状詞")

    @property
    def is_numeral(self) -> bool:
        return self.detail == "数詞"

    @property
    def is_name(self) -> bool:
        return self.detail == "固有名詞"

    @property
    def is_person(self) -> bool:
        return self.kind_of_name == "人名"

    @property
    def is_place(self) -> bool:
        return self.kind_of_name == "地名"

    @property
    def lexeme(self) -> tuple[str, str]:
        return self.lemma, self.lemma_reading


def read_entries(text: str) -> list[Entry]:
    return list(map(_entry, tagger()(text)))


def reading_of(name: str) -> str:
    """Its likeliest reading. Names are often read otherwise."""
    # One that UniDic lacks has fewer features, and is left as it is written.
    nodes = ((node.surface, node.feature_raw.split(",")) for node in tagger()(name[:_MAX_CALL]))
    return "".join("".join(features[_READING : _READING + 1]) or text for text, features in nodes)


def as_noun(text: str, *, in_compound: bool = False) -> Entry | None:
    """The noun that the whole text spells, unless it is usually another kind of word: ます."""
    entries = read_entries(text)
    if len(entries) > 1:
        entries = read_entries(f"{text}を")[:-1]  # alone, かに is read as two particles
    if len(entries) != 1 or entries[0].text != text or not entries[0].is_noun:
        return None
    if in_compound and entries[0].is_name:  # the ダン of ダンボール is nobody's name
        paths = tagger().nbestToNodeList(text, _READINGS_TRIED)
        entries += [_entry(path[0]) for path in paths if len(path) == 1]
    return next((e for e in entries if e.lemma and e.is_noun and not e.is_name), entries[0])


def are_other_words(term: str, written: str) -> bool:
    """Whether texts with the same kanji differ in more than spelling: 組合 and 組み合わせ.

    MeCab may misread a spelling that UniDic lacks, so each must have a word that the other has not.
    """
    ours, theirs = read_entries(with_small_tsu(term)), read_entries(with_small_tsu(written))
    if len(ours) == len(theirs) == 1 and ours[0].reading and theirs[0].reading:
        return _sound(ours[0]) not in _sound(theirs[0])  # 住まい and 住
    return _has_another_word(ours, theirs) and _has_another_word(theirs, ours)


def with_small_tsu(folded: str) -> str:
    """Folding made 引つ越し of 引っ越し."""
    return re.sub("(?<=[一-鿿])つ(?![ぁ-ゖ])", "っ", folded) if "つ" in folded else folded


def _has_another_word(entries: list[Entry], others: list[Entry]) -> bool:
    text, sound = "".join(each.text for each in others), "".join(map(_sound, others))
    return any(
        each.reading and not (is_kana(each.text) or each.text in text or _sound(each) in sound)
        for each in entries
    )


def _sound(entry: Entry) -> str:
    """Unvoiced, since 手+作り is テヅクリ. A verb sounds as its noun: 請け負う as 請負."""
    reading = entry.reading
    if entry.kind == "動詞" and reading:
        stem, ending = entry.lemma_reading[:-1], entry.lemma_reading[-1]
        reading = stem + ending.translate(_NOUN_ENDINGS) * entry.conjugation.startswith("五段")
    return reading.translate(_UNVOICED)


def _entry(node: Any) -> Entry:
    features = node.feature
    is_known = len(features) > _READING
    lemma, sound, reading = (
        features[n] if is_known else "" for n in (_LEMMA, _LEMMA_READING, _READING)
    )
    kind, detail, kind_of_name = features[:3]
    return Entry(node.surface, kind, detail, features[4], lemma, sound, reading, kind_of_name)
