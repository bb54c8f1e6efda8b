"""The parts of a long katakana word, which MeCab leaves whole: ケア is one of ヘルスケア."""

import re
from functools import lru_cache

from jp_enterprise_query.japanese.words import tagger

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
