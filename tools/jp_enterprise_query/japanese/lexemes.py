"""What UniDic knows of a word: which lexeme it spells, and how it is read."""

import re
from typing import Any, NamedTuple

from jp_enterprise_query.japanese.words import is_kana, tagger

_LEMMA_READING, _LEMMA, _READING = 6, 7, 17  # among UniDic's features
_READINGS_TRIED = 3
_NOUN_ENDINGS = str.maketrans("ウクグスツヌブムル", "イキギシチニビミリ")
_UNVOICED = str.maketrans(
    "ガギグゲゴザジズゼゾダヂヅデドバビブベボパピプペポ",
    "カキクケコサシスセソタチツテトハヒフヘホハヒフヘホ",
)


class Entry(NamedTuple):
    """A word of a text. One that UniDic lacks has no lemma and no reading."""

    text: str
    kind: str
    detail: str
    conjugation: str
    lemma: str  # 鍍金 for めっき and メッキ; バレー-volley
    lemma_reading: str
    reading: str
    is_person: bool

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
    def lexeme(self) -> tuple[str, str]:
        return self.lemma, self.lemma_reading


def read_entries(text: str) -> list[Entry]:
    return list(map(_entry, tagger("")(text)))


def as_noun(text: str, *, in_compound: bool = False) -> Entry | None:
    """The noun that the whole text spells, unless it is usually another kind of word: ます."""
    entries = read_entries(text)
    if len(entries) > 1:
        entries = read_entries(f"{text}を")[:-1]  # alone, かに is read as two particles
    if len(entries) != 1 or entries[0].text != text or not entries[0].is_noun:
        return None
    if in_compound and entries[0].is_name:  # the ダン of ダンボール is nobody's name
        paths = tagger("").nbestToNodeList(text, _READINGS_TRIED)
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
    kind, detail, is_person = features[0], features[1], features[2] == "人名"
    return Entry(node.surface, kind, detail, features[4], lemma, sound, reading, is_person)
