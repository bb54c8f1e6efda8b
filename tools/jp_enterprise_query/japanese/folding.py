"""One spelling for text that readers take to be the same. For matching only, never for display.

Folding has two halves because MeCab cuts ソフトウエア and キヤノン worse than the words as written:
`fold_text` runs before it and `fold_kana` after.
"""

import re
import unicodedata
from functools import cache

from jp_enterprise_query.locations import bundled_table

# Where NFKC does nothing or the wrong thing.
_PUNCTUATION = {
    **dict.fromkeys("‐‑‒–—―−⁃─━﹘⸺⸻", "-"),
    **dict.fromkeys("‘’‚‛´′", "'"),
    **dict.fromkeys("“”„‟〝〞〟", '"'),
    "〜": "~",  # one Shift_JIS character, which some decoders read as 〜 and others as ～
    "゛": "\u3099",  # カ゛ is ガ, but NFKC puts a space before the mark
    "゜": "\u309a",
    "™": " ",  # Acme™ is not acmetm
}

# Everything but lower-case ASCII, kana, 、。 and the main block of kanji.
_UNUSUAL = (
    r"\x00-\x09\x0b-\x1fA-Z\x7f-\u3000\u3003-\u3040\u3097-\u30a0\u30ff-\u4dff\ua000-\U0010ffff"
)

_SHORT = 40  # characters; `str.translate` is faster than the pattern for so short a text
# The pattern is slow to compile, so a process uses it only after this many different characters.
_MIN_SEEN_FOR_PATTERN = 1500

# Each pattern starts with its literal, which the regex engine finds fastest.
# サ-バ- is サーバー, but the dash of ハイツ-101 is a dash.
_DASH_FOR_LONG_VOWEL = re.compile(r"-(?<=[ァ-ヺ]-)(?![0-9a-z])")
_LONG_VOWEL_FOR_DASH = re.compile(r"ー(?<=[0-9a-z]ー)(?=[0-9a-z])")

_KATAKANA = {code: code + 0x60 for code in [*range(ord("ぁ"), ord("ゖ") + 1), *map(ord, "ゝゞ")]}
_HIRAGANA = {katakana: hiragana for hiragana, katakana in _KATAKANA.items()}

_PLAIN_KANA = tuple(
    zip(
        "ァィゥェォッャュョヮヵヶヰヱヂヅぁぃぅぇぉっゃゅょゎゕゖゐゑぢづヷヸヹヺ",
        "アイウエオツヤユヨワカケイエジズあいうえおつやゆよわかけいえじずバビベボ",
        strict=True,
    )
)
_UNPLAIN_KANA = re.compile(f"[ヴゔ{''.join(dict(_PLAIN_KANA))}]")
_V_SOUNDS = (
    *zip(["ヴア", "ヴイ", "ヴエ", "ヴオ", "ヴユ", "ヴ"], [*"バビベボ", "ビユ", "ブ"], strict=True),
    *zip(["ゔあ", "ゔい", "ゔえ", "ゔお", "ゔゆ", "ゔ"], [*"ばびべぼ", "びゆ", "ぶ"], strict=True),
)


# The register writes ＿ for one. Excel writes ?, and ?? for one such as 𠮷.
_PLACEHOLDER = re.compile("[＿〓?]")


def fold(text: str) -> str:
    """`fold_text` and `fold_kana`, for text that does not go through MeCab."""
    return fold_kana(fold_text(text))


def fold_text(text: str) -> str:
    """Fold width, case, dashes, quotes and variant kanji, and clear out what is invisible."""
    if len(text) <= _SHORT or len(_FOLDED) < _MIN_SEEN_FOR_PATTERN:
        text = text.translate(_FOLDED)
    else:
        # Few characters of prose change, so touching only those beats NFKC several times over.
        parts = _changeable().split(text)
        parts[1::2] = map(_FOLDED.__getitem__, map(ord, parts[1::2]))
        text = "".join(parts)
    # Characters were folded one by one, so ｶﾞ is still カ and a mark.
    text = unicodedata.normalize("NFC", text)
    if "-" in text:
        text = _DASH_FOR_LONG_VOWEL.sub("ー", text)
    if "ー" in text:
        text = _LONG_VOWEL_FOR_DASH.sub("-", text)
    return text


def fold_kana(text: str) -> str:
    """Fold the kana that writers use interchangeably: キャノン and キヤノン, ヴィラ and ビラ."""
    if len(text) <= _SHORT and not _UNPLAIN_KANA.search(text):  # as most names are
        return text
    for written, plain in _PLAIN_KANA:
        if written in text:
            text = text.replace(written, plain)
    if "ヴ" in text or "ゔ" in text:
        for written, plain in _V_SOUNDS:
            text = text.replace(written, plain)
    return text


def compose(text: str) -> str:
    """Join voicing marks and accents to their letters. Plain NFC would also replace some kanji."""
    return re.sub(
        ".[\u0300-\u036f\u3099\u309a]+", lambda found: unicodedata.normalize("NFC", found[0]), text
    )


def to_katakana(text: str) -> str:
    return text.translate(_KATAKANA)


def to_hiragana(text: str) -> str:
    return text.translate(_HIRAGANA)


class _FoldedCharacters(dict[int, str]):
    """What each code point folds to, worked out when it is first seen."""

    def __missing__(self, code: int) -> str:
        written = chr(code)
        plain = _PUNCTUATION.get(written) or unicodedata.normalize("NFKC", written).lower()
        folded = self[code] = "".join(map(_standard_form, plain))
        return folded


_FOLDED = _FoldedCharacters()


def _standard_form(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cc", "Cs", "Zl", "Zp"):
        # MeCab stops reading at a NUL, and raises on a lone surrogate.
        return character if character == "\n" else " "
    if category == "Cf" or "VARIATION SELECTOR" in unicodedata.name(character, ""):
        return ""
    return _PUNCTUATION.get(character) or _kanji_variants().get(character, character)


@cache
def _kanji_variants() -> dict[str, str]:
    [variants], [standards] = bundled_table("kanji_variants.tsv")
    return dict(zip(variants, standards, strict=True))


@cache
def _changeable() -> re.Pattern[str]:
    # The others are in _UNUSUAL already, and each one past U+FFFF would be tested separately.
    variants = "".join(kanji for kanji in _kanji_variants() if "\u4e00" <= kanji <= "\u9fff")
    return re.compile(f"([{_UNUSUAL}{variants}])")


def has_lost_kanji(text: str, whole: str) -> bool:
    """Whether `text` is `whole` but for placeholders where that has rare characters."""
    if text == whole or not _PLACEHOLDER.search(text):
        return False
    position = 0
    # The two editions of the register also spell the full-width hyphen and tilde differently.
    text, whole = (each.replace("−", "－").replace("〜", "～") for each in (text, whole))
    for character in whole:
        if text.startswith(character, position):
            position += 1
        elif _PLACEHOLDER.match(text, position) and not character.encode("shift_jis", "ignore"):
            position += 2 if ord(character) > 0xFFFF and text.startswith("??", position) else 1
        else:
            return False
    return position == len(text)
