"""Names that differ only in how they were spelt or typed, and names that shorten others.

These tests are too loose for a whole country. They are for the few companies at one address.
"""

import re
import unicodedata
from functools import lru_cache
from string import ascii_lowercase

from jp_enterprise_query.japanese.folding import fold_kana, fold_text, to_katakana
from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.japanese.numerals import in_kanji
from jp_enterprise_query.japanese.variants import without_repeat_marks

_LETTER_NAMES = (
    "エー ビー シー ディー イー エフ ジー エイチ アイ ジェー ケー エル エム エヌ オー ピー キュー "
    "アール エス ティー ユー ブイ ダブリュー エックス ワイ ゼット"
)
_READ_ALOUD = dict(zip(ascii_lowercase, _LETTER_NAMES.split(), strict=True))
_READ_ALOUD |= {"&": "アンド", "+": "プラス"}
# Kanji that look like kana or stand for one, and kanji that one surname is written with.
_SAME = dict(
    zip("卜力工口二夕八之乃齋齊斎嶋嶌冨曾籔藪", "トカエロニタハノノ斉斉斉島島富曽薮薮", strict=True)
)
_PLAIN = str.maketrans(_READ_ALOUD | _SAME)
_SHORTER = {"ホールディングス": "hd", "ホールディング": "hd", "エッチ": "エイチ"}

_LOST_KANJI = re.compile("[_〓?]+")  # a kanji that Shift_JIS lacks
_WILDCARD = "□"
_KANA_OR_LETTER = re.compile("[a-zぁ-ゖァ-ヺー]")
_MIN_LENGTH_FOR_TYPO = 6
_ACCENTS = re.compile("[\u0300-\u036f]")
_DIGITS = re.compile("[0-9]+")
_JOINING_GA = re.compile("(?<=[一-鿿])[ガカ](?=[一-鿿])")  # 緑が丘 and 緑ヶ丘
_KANJI_ONE_FOR_LONG_VOWEL = re.compile("(?<=[ァ-ヺ]{2})一")  # センタ一
_LONG_VOWEL = re.compile(
    "ー|(?<=[エケセテネヘメレゲゼデベペ])イ|(?<=[オコソトノホモヨロゴゾドボポ])ウ"
)


def are_alike(a: str, b: str) -> bool:
    """MKT and エム・ケー・ティー, 第1 and 第一, メイプル and メープル; not 第一 and 第二."""
    ours, theirs = _spelling(a), _spelling(b)
    if _WILDCARD not in ours + theirs or len(ours) != len(theirs) or len(ours) < 3:
        return bool(ours) and ours == theirs
    differing = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    return len(differing) <= 1 and all(_WILDCARD in pair for pair in differing)


def shortens(short: str, long: str) -> bool:
    """住友電工 of 住友電気工業, and 日セラ of 日本セラミック: its characters, in their order.

    青葉 may stand for 青葉運輸, but 株式会社青葉 is a whole name, and so another company's.
    """
    ours, theirs = _spelling(short), _spelling(long)
    if len(ours) < 2 or (ours in theirs and parse_name(short).legal_form):
        return False
    remaining = iter(theirs)
    return all(character in remaining for character in ours)


def is_mistyped(a: str, b: str) -> bool:
    """One kana or letter added, lost or changed in a long name. Another kanji is another name."""
    ours, theirs = parse_name(a).core, parse_name(b).core
    if min(len(ours), len(theirs)) < _MIN_LENGTH_FOR_TYPO or abs(len(ours) - len(theirs)) > 1:
        return False
    return not _single_deletions(ours).isdisjoint(_single_deletions(theirs))


def _single_deletions(name: str) -> set[str]:
    positions = (found.start() for found in _KANA_OR_LETTER.finditer(name))
    return {name, *(name[:at] + name[at + 1 :] for at in positions)}


@lru_cache(maxsize=4096)
def _spelling(name: str) -> str:
    text = without_repeat_marks(parse_name(_LOST_KANJI.sub(_WILDCARD, fold_text(name))).core)
    text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    text = _KANJI_ONE_FOR_LONG_VOWEL.sub("ー", text)
    text = to_katakana(_DIGITS.sub(lambda digits: in_kanji(digits[0]), text))
    for word, shorter in _SHORTER.items():
        text = text.replace(word, shorter)
    text = fold_kana(_JOINING_GA.sub("ケ", text).translate(_PLAIN))
    return _LONG_VOWEL.sub("", text)
