"""The other ways to spell a term, beyond what folding unites.

Rules propose spellings of each word, the index says which of them it has, and UniDic confirms that
they are the same word: ディスプレー is ディスプレイ, but バレー is not バレエ.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice, pairwise, product
from typing import NamedTuple, Protocol

from jp_enterprise_query.japanese import numerals
from jp_enterprise_query.japanese.folding import fold_kana, fold_text, to_hiragana, to_katakana
from jp_enterprise_query.japanese.words import (
    Entry,
    as_noun,
    is_kana,
    is_latin,
    plain_spelling,
    read_entries,
    tagger,
)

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


# Every dictionary word in a text: its bytes, its part of speech, and its lemma such as ケア-care.
_LATTICE = '-a -O "" -F "%ps,%pe,%f[0],%f[1],%f[7];" -U ";" -B "" -E ";"'
_KANA_BYTES = 3
_REACH = 8  # kana on either side of a part that are read

# Folding made small kana large, and UniDic knows words only as written, so both are tried.
_SMALL = re.compile(
    "(?<=[キシチニヒミリギジビピ])[ヤユヨ]|(?<=[テデフ])[イユ]|(?<=フ)[アエオ]|(?<=[シジチウ])エ"
    "|(?<=ウ)[イオ]|(?<=[^ーンイ])ツ(?=[カキクケコサシスセソタチテトパピプペポグジズド])"
)
# Their parts are words, but say nothing of them.
_NO_COMPOUNDS = ("カーペット", "フライパン", "アウトドア", "インドア", "ブルペン")
_PREFIXES = ("プロ", "アド", "パー", "イン")  # as of プロテイン and アドバイス

Span = tuple[int, int]
Nouns = dict[Span, set[str]]  # each with the foreign words that it comes from; a name has none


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


def has_part(word: str, part: str) -> bool:
    """Whether a part is a word of its own inside a folded katakana word."""
    return any(
        _is_a_part(word[:start][-_REACH:], part, word[end:][:_REACH])
        for start, end in (found.span() for found in re.finditer(part, word))
        # A short look settles the thousands of names that end in ジャパン.
        if _nouns_around(word[:start][-2:], part, "")
    )


def _is_a_part(before: str, part: str, after: str) -> bool:
    """It is, unless a longer word than its neighbour runs into it: アンド in アンドアイ."""
    if 1 in (len(before), len(after)) or not (nouns := _nouns_around(before, part, after)):
        return False
    start, end = len(before), len(before) + len(part)
    left = max((start - first for first, last in nouns if last == start), default=0)
    right = max((last - end for first, last in nouns if first == end), default=0)
    # What follows is a word, or long enough to be one that UniDic lacks: ケアコネクト.
    is_cut = right == len(after) or (len(after) > 3 and after[0] not in "ーンツアイウエオヤユヨ")
    return (is_cut or right > 2) and all(
        last - first <= max(2, neighbour)
        for edge, neighbour in ((start, left), (end, right))
        for first, last in nouns
        if first < edge < last
    )


@lru_cache(maxsize=4096)
def _nouns_around(before: str, part: str, after: str) -> Nouns:
    """All but the part's compounds. None at all if it is no noun, or only a piece of one."""
    folded = before + part + after
    text = _SMALL.sub(lambda kana: chr(ord(kana[0]) - 1), folded)
    start, end = span = len(before), len(before) + len(part)
    if not (nouns := _nouns_in(folded) | _nouns_in(text)).get(span):
        return {}
    wholes = [each for each in nouns if each[0] <= start and end <= each[1] and each != span]
    # ガスタービン does not hold the name ガスター, since タービン runs on past it.
    reach = max((b for a, b in nouns if a == end and b - a > 3 and nouns[a, b]), default=0)
    doubtful = [(a, b) for a, b in wholes if nouns[a, b] or a < start or b >= reach]
    if not all(_is_a_compound(text, whole, span, nouns) for whole in doubtful):
        return {}
    return {each: origins for each, origins in nouns.items() if each not in wholes}


def _nouns_in(text: str) -> Nouns:
    nouns: Nouns = {}
    for node in filter(None, tagger(_LATTICE).parse(text).split(";")):
        first, last, kind, detail, lemma = node.split(",", 4)
        span = int(first) // _KANA_BYTES, int(last) // _KANA_BYTES
        if span[1] - span[0] > 1 and kind in ("名詞", "形状詞"):
            origins = nouns.setdefault(span, set())
            if detail != "固有名詞":
                origins.add(lemma.partition("-")[2].partition("（")[0])
    return nouns


def _is_a_compound(text: str, whole: Span, part: Span, nouns: Nouns) -> bool:
    """バイオガス is bio and gas, and ヘルスケア was put together here. ハムスター has no ham."""
    if text[slice(*whole)] in _NO_COMPOUNDS or text[slice(*part)] in _PREFIXES:
        return False
    if whole[0] == part[0]:
        halves = part, (part[1], whole[1])
    elif whole[1] == part[1]:
        halves = (whole[0], part[0]), part
    else:
        return False
    firsts, seconds = (nouns.get(half, set()) - {""} for half in halves)
    spelt = {first + second for first in firsts for second in seconds}
    return any(
        origin in spelt or nouns[part] & set(re.split("[ -]", origin)) if origin else spelt
        for origin in nouns[whole]
    )
