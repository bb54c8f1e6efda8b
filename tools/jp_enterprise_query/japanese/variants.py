"""The other ways to spell a term, beyond what folding unites.

Rules propose spellings of each word, the index says which of them it has, and UniDic confirms that
they are the same word: ディスプレー is ディスプレイ, but バレー is not バレエ.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, islice, pairwise, product
from typing import NamedTuple, Protocol

from jp_enterprise_query.japanese import numerals
from jp_enterprise_query.japanese.folding import fold_kana, fold_text, to_hiragana, to_katakana
from jp_enterprise_query.japanese.lexemes import Entry, as_noun, read_entries
from jp_enterprise_query.japanese.words import is_kana, is_latin, plain_spelling

_MOST_VARIANTS = 24  # of one term, those with the fewest changes first
_SHORT_LOANWORD = 4  # kana
_MOST_PROPOSED = 128  # for one loanword

# Each pattern in a loanword, and what may be written for it.
_LOANWORD_SOUNDS = {
    "(?<=[エケセテネヘメレゲゼデベペェ])[ーイ]": ("ー", "イ", ""),
    "(?<=[オコソトノホモヨロゴゾドボポォョ])[ーウ]": ("ー", "ウ", ""),
    "(?<=[イキシチニヒミリギジビピィエケセテネメレベペ])[アヤ]": ("ア", "ヤ"),
    "ティ|チ(?![ャュョェ])": ("ティ", "チ", "テ"),
    "ディ|ジ(?![ャュョェ])": ("ディ", "ジ", "デ"),
    "[スズ]$": ("ス", "ズ"),
    "ー": ("ー", ""),
    "ッ": ("ッ", ""),
    "(?<=イ)ン": ("ン", ""),  # エンターテインメント
}


class Vocabulary(Protocol):
    """The words of an index, folded."""

    def holding(self, texts: set[str]) -> set[str]: ...
    def with_accents(self, word: str) -> list[str]: ...
    def with_a_hyphen(self, word: str) -> list[str]: ...


class Variant(NamedTuple):
    text: str
    # What a match's words must show when joined by spaces: かに is not か+に, nor is 十 in 十分.
    marks: tuple[str, ...] = ()
    changes: int = 0

    def fits(self, words: Sequence[str]) -> bool:
        spaced = f" {' '.join(words)} "
        return all(mark in spaced for mark in self.marks)


def variants(term: str, vocabulary: Vocabulary) -> list[Variant]:
    words = _words(fold_text(term).replace("・", " "))
    proposed = [_proposed(word) for word in words]
    held = vocabulary.holding({fold_kana(text) for texts in proposed for text in texts})
    found = [Variant("")]
    for at, word in enumerate(words):
        others = [
            *_confirmed(word, [t for t in proposed[at] if fold_kana(t) in held], len(words) > 1),
            *_in_other_numerals(words, at),
            *map(Variant, _in_other_letters(words, at, vocabulary)),
        ]
        options = [Variant(word.text), *(other._replace(changes=1) for other in others)]
        found = [
            Variant(a.text + b.text, a.marks + b.marks, a.changes + b.changes)
            for a, b in product(found, options)
        ]
        found = sorted(found, key=lambda each: each.changes)[: _MOST_VARIANTS + 1]
    return found[1:]


def _words(text: str) -> list[Entry]:
    entries = read_entries(text)
    if len(entries) > 1 and is_kana(text) and (noun := as_noun(text)):
        return [noun]
    words = []
    for is_numeral, group in groupby(entries, lambda entry: entry.is_numeral):
        run = list(group)
        if is_numeral:  # 二十四 is cut in two
            words.append(run[0]._replace(text="".join(entry.text for entry in run)))
        else:
            is_doubtful = len(entries) > 1 and any(entry.is_name for entry in run)
            words += (
                (is_doubtful and is_kana(e.text) and as_noun(e.text, in_compound=True)) or e
                for e in run
            )
    return words


def _proposed(word: Entry) -> list[str]:
    if not word.is_noun or word.is_numeral or is_latin(word.text[0]):
        return []
    text, lemma = without_repeat_marks(word.text), word.lemma.partition("-")[0]
    found = {text, to_katakana(text), to_hiragana(text)}
    # One lexeme may hold two things: the names 興和 and 光和, or 革 and 皮.
    kanji = [character for character in text if not is_kana(character)]
    if lemma and not word.is_name and (len(kanji) != 1 or kanji[0] in lemma):
        found.add(lemma)
        if is_kana(lemma):
            found.update(_as_loanword(lemma), _as_loanword(to_katakana(text)))
        else:
            found.update(_partly_in_kana(lemma, word.reading))
    found.update([_with_repeat_marks(each) for each in found])
    found = {each for each in found if len(each) > 1 or not is_kana(each)}
    own = plain_spelling(fold_kana(word.text))
    return sorted(each for each in found if plain_spelling(fold_kana(each)) != own)


def _confirmed(word: Entry, proposed: Sequence[str], in_compound: bool) -> Iterator[Variant]:
    sound = to_katakana(without_repeat_marks(word.text))
    for text in proposed:
        noun, folded = as_noun(text, in_compound=in_compound), fold_kana(text)
        sounds_alike = to_katakana(without_repeat_marks(text)) == sound
        is_hiragana = is_kana(text) and text == to_hiragana(text)
        if not (
            (noun and noun.lexeme == word.lexeme) or (sounds_alike and (noun or not is_hiragana))
        ):
            continue
        if is_hiragana:
            yield Variant(text, (folded,))
        elif len(text) > (_SHORT_LOANWORD if is_kana(text) else 1):
            yield Variant(text)
        else:  # only as a whole word: not the タイア of タイアップ, nor the 心 of 中心
            yield Variant(text, (f" {folded} ",))


def _as_loanword(katakana: str) -> Iterator[str]:
    pieces = re.split("|".join(f"({pattern})" for pattern in _LOANWORD_SOUNDS), katakana)
    choices = [(), *_LOANWORD_SOUNDS.values()]  # split gives the text, and then each group
    options = [
        dict.fromkeys([piece, *choices[at % len(choices)]])
        for at, piece in enumerate(pieces)
        if piece
    ]
    return islice(map("".join, product(*options)), _MOST_PROPOSED)


def _partly_in_kana(lemma: str, katakana: str) -> Iterator[str]:
    """子供 → こども, コドモ, 子ども; and much that is no word, such as 子も."""
    spellings = (lemma, katakana, to_hiragana(katakana))
    for first, second in product(spellings, repeat=2):
        if first == second:
            yield first
        elif lemma in (first, second):
            cuts = product(range(1, len(first)), range(1, len(second)))
            yield from (first[:end] + second[start:] for end, start in cuts)
        else:
            yield from (first[:cut] + second[cut:] for cut in range(2, len(first) - 1))


def without_repeat_marks(text: str) -> str:
    text = re.sub("(.)[ゝヽ々]", r"\1\1", text)
    return unicodedata.normalize("NFC", re.sub("(.)[ゞヾ]", "\\1\\1\u3099", text))


def _with_repeat_marks(text: str) -> str:
    for before, after in pairwise(text):
        if "ぁ" <= before <= "ゖ" and unicodedata.normalize("NFD", after)[0] == before:
            text = text.replace(before + after, before + "ゝゞ"[after != before])
        elif before == after and "一" <= before <= "\u9fff":
            text = text.replace(before + after, f"{before}々")
    return text


def _in_other_numerals(words: Sequence[Entry], at: int) -> Iterator[Variant]:
    """1級 and 一級. A number that stands alone, or beside Latin letters, is left as it is."""
    number, around = words[at].text, words[max(at - 1, 0) : at + 2]
    if not words[at].is_numeral or all(is_latin(w.text[0]) for w in around if w != words[at]):
        return
    if re.fullmatch("[1-9][0-9]?|1000?", number):
        kanji = {"100": "百", "1000": "千"}.get(number) or numerals.in_kanji(number)
        other = Variant(kanji, (f"{kanji[-1]} ",))
    elif all(digit in numerals.DIGITS or digit in numerals.UNITS for digit in number):
        kanji, other = number, Variant(numerals.in_digits(number))
    else:
        return
    # MeCab reads 十分 as ten minutes, until に follows it. 三重 is a place in any case.
    after = "".join(word.text for word in words[at + 1 : at + 2])
    if read_entries(f"{kanji}{after}に")[0].is_numeral:
        yield other


def _in_other_letters(words: Sequence[Entry], at: int, vocabulary: Vocabulary) -> Iterator[str]:
    """With or without a hyphen or accents: Wi-Fi, e-スポーツ, Café."""
    text, before = words[at].text, words[at - 1].text if at else ""
    if text == "-" and at + 1 < len(words) and _may_have_a_hyphen(before, words[at + 1].text):
        yield ""
    if _may_have_a_hyphen(before, text):
        yield f"-{text}"
    if len(text) > 2 and text.isalpha() and is_latin(text[0]):
        plain = "".join(
            c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c)
        )
        yield from sorted({plain, *vocabulary.with_accents(plain)} - {text})
        yield from vocabulary.with_a_hyphen(text)


def _may_have_a_hyphen(before: str, after: str) -> bool:
    """Between letters and digits, or after letters and before katakana; but 1-2 is not 12."""
    joint = before[-1:] + after[0]
    return bool(re.fullmatch("[a-z][a-z0-9ァ-ヺ]|[0-9][a-z]", joint))
