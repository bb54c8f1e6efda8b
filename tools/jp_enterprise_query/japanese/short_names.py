"""What a company is called for short: JR東日本, 楽天 for 楽天グループ, 住友電工."""

import re
from functools import cache, lru_cache

from jp_enterprise_query.japanese.folding import fold, fold_kana
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.locations import bundled

# What people leave off the name of a group's head.
_HEADS = (
    "ホールディングス ホールディング グループ グループホールディングス グループ本社 本社 hd "
    "フィナンシャルグループ holdings group"
)
_OF_EMPLOYEES = re.compile("(?:労働|従業員|職員|保険)組合|労組|ユニオン$|基金|持株会|互助会")
_SCRIPTS = re.compile(
    "(?P<latin>[a-z])|(?P<digit>[0-9])|(?P<katakana>[ァ-ヺー])|(?P<hiragana>[ぁ-ゖ])"
    "|(?P<kanji>[一-鿿々])|(?s:.)"
)


@lru_cache(maxsize=1024)
def also_called(key: str) -> tuple[list[str], list[str]]:
    """The keys of the names in full that this is short for, and of their other short forms."""
    table, in_full, others = _table(), list[str](), list[str]()
    at = 0
    while (at := table.find(f" {key} ".encode(), at)) >= 0:
        start, at = table.rfind(b"\n", 0, at), table.index(b"\n", at)
        first, *rest = table[start:at].decode().split()
        in_full += [first] * (first != key)
        others += (each for each in rest if each != key)
    return in_full, others


@cache
def _table() -> bytes:
    """It is searched as it is, since parsing it would take longer than a look-up."""
    lines = bundled("data/short_names.tsv").read_bytes().replace(b"\r", b"").partition(b"\n\n")[2]
    return b"\n " + lines.replace(b"\n", b" \n ")


@lru_cache(maxsize=1024)
def as_head_of_a_group(key: str) -> list[str]:
    """ソニ, which has lost its final ー, gives ソニーグループ too."""
    stems = (key, key + "ー") if re.search("[ァ-ヺ]$", key) else (key,)
    return [name_key(stem + ending) for stem in stems for ending in _HEADS.split()]


def is_abbreviation(short: str, long: str) -> bool:
    """住友電工 of 住友電気工業: its first character, and some of the others in their order."""
    remaining = iter(long)
    return short[:1] == long[:1] and all(character in remaining for character in short)


def is_short_for(short: str, name: str) -> bool:
    """Whether it is a word of the name, or its abbreviation. A union is not its employer."""
    ours, theirs = (fold_kana(parse_name(each).core) for each in (short, name))
    if parse_name(short).legal_form or len(ours) < 2 or _OF_EMPLOYEES.search(theirs):
        return False
    if name_key(name) in as_head_of_a_group(name_key(short)):
        return True
    if ours not in theirs:
        return bool(re.search("[一-鿿]", ours)) and is_abbreviation(ours, theirs)
    before, after = word_breaks(short, name)
    return ours != theirs and before == 1 and after > 0


def word_breaks(part: str, name: str) -> tuple[float, float]:
    """How surely a word starts, and ends, where this part of a name does.

    グリコ is a word of 江崎グリコ, and ルミナ is none of アルミナックス. Kanji leave it open.
    """
    characters = map(re.escape, fold_kana(parse_name(part).core))
    text = " " + re.sub(parse_name(name).legal_form or "$", " ", fold(name)) + " "
    if not (found := re.search(r"\W*".join(characters), text)):
        return 0, 0
    return _break_at(text, found.start()), _break_at(text, found.end())


def _break_at(text: str, position: int) -> float:
    before, after = (each.lastgroup for each in _SCRIPTS.finditer(text, position - 1, position + 1))
    return 1 if before != after or not before else 0.5 * (before == "kanji")
