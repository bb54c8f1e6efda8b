"""The Japan Standard Industrial Classification, and the groups of data/industry_groups.tsv.

A code starts with its parent's: D, D06, D061.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from jp_enterprise_query.japanese.folding import fold, fold_kana, fold_text, to_katakana
from jp_enterprise_query.locations import bundled_table

DIVISIONS = "ABCDEFGHIJKLMNOPQRST"

_ASIDE = r"（[^（）\n]*）|[,(] ?(?:except|including|n\.e\.c).*"
_CODE = r"([a-t](?![a-z])(?:[ :.-]?\d{2,4})?|\d{2,4})(?:[\s:._-]*(\D.*))?"
_LIST_DEPTH = 3  # down to this length of code, a name with 、 or ・ lists its parts


_MOST_SUGGESTIONS = 5


class Span(NamedTuple):
    """Some classes, less some of their parts. It is written "E16 E18 -E165"."""

    codes: tuple[str, ...] = ()
    but: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str) -> "Span":
        words = text.split()
        return cls(
            tuple(word for word in words if word[0] != "-"),
            tuple(word[1:] for word in words if word[0] == "-"),
        )

    def __str__(self) -> str:
        return " ".join([*self.codes, *(f"-{code}" for code in self.but)])

    def holds(self, other: "Span") -> bool | None:
        """Whether `other` lies within this. None if it only overlaps, so that it is unknown."""
        if all(
            code.startswith(self.codes) and not code.startswith(self.but) for code in other.codes
        ):
            return True
        shared = [code for code in other.codes if code.startswith(self.codes)]
        shared += (code for code in self.codes if code.startswith(other.codes))
        return None if any(not code.startswith(self.but + other.but) for code in shared) else False

    @property
    def code(self) -> str:
        """The finest class that holds all of it. Blank if it crosses divisions."""
        starts = ({code[:length] for code in self.codes} for length in (5, 4, 3, 1))
        return next((each.pop() for each in starts if len(each) == 1), "")


def name_of(code: str) -> str:
    return _names()[code][0]


def label_of(code: str) -> str:
    return f"{code} {name_of(code)}"


def is_class(code: str) -> bool:
    return code in _names()


def read_code(text: str) -> str | None:
    """The class of D06, 06 or "06 総合工事業", but not of E-commerce."""
    if not (found := re.fullmatch(_CODE, fold_text(text[:200]).strip())):
        return None
    code = re.sub(r"\W", "", found[1]).upper()
    if code.isdigit():
        code = next((each for each in _names() if each[1:] == code), "")
    if not is_class(code):
        return None
    return code if not found[2] or _key(found[2]) in _keys_of(code) else None


def read_name(text: str) -> str | None:
    """The class with this name, in either language, with or without its asides."""
    if not (key := _key(text[:200])):
        return None
    found = _by_key(key.isascii()).get(key)
    # 電気業 is three classes, one inside the other. Head offices are dozens, and unrelated.
    return found[0] if found and all(code.startswith(found[0]) for code in found) else None


def mentioning(word: str) -> Span:
    """The classes whose names hold the word. 小売 is only a part of 卸売業、小売業."""
    if len(key := _key(word[:200])) < 2:
        return Span()
    if key.isascii():
        pattern = re.compile(rf"\b{re.escape(fold_text(word).strip())}\b")
        names = re.sub(_ASIDE, "", _all_names(True)).lower().split("\n")
        found = [code for code, name in zip(_names(), names, strict=True) if pattern.search(name)]
    else:
        found = [code for code, name in _plain_keys(False) if key in name]
    # Classes ending in 0 are head offices, and their English names repeat their parent's.
    found = [code for code in found if code[3:4] != "0"]
    lists = {
        code
        for code, following in pairwise(found)
        if following.startswith(code) and len(code) <= _LIST_DEPTH and _is_list(code)
    }
    widest: list[str] = []
    for code in found:
        if code not in lists and not (widest and code.startswith(widest[-1])):
            widest.append(code)
    return Span(tuple(widest))


def _is_list(code: str) -> bool:
    return bool(re.search("[、・]", name_of(code)))


def _keys_of(code: str) -> set[str]:
    return {_key(each) for name in _names()[code] for each in (name, re.sub(_ASIDE, "", name))}


def _key(text: str) -> str:
    return _normalize(fold_text(text).replace("\n", ""))


def _normalize(text: str) -> str:
    """Enough folding for the table's names. It keeps line ends, to fold them all at once."""
    text = fold_kana(to_katakana(text)).lower().replace(" & ", " and ")
    return re.sub(r"[^\w\n]|[_ー]", "", text)


def _all_names(in_english: bool) -> str:
    return "\n".join(names[in_english] for names in _names().values())


@cache
def _plain_keys(in_english: bool) -> list[tuple[str, str]]:
    """Each code, with the key of its name less the asides."""
    keys = _normalize(re.sub(_ASIDE, "", _all_names(in_english))).split("\n")
    return list(zip(_names(), keys, strict=True))


@cache
def _by_key(in_english: bool) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    whole = _normalize(_all_names(in_english)).split("\n")
    for (code, plain), key in zip(_plain_keys(in_english), whole, strict=True):
        for each in {plain, key}:
            codes.setdefault(each, []).append(code)
    return codes


@cache
def _names() -> dict[str, list[str]]:
    """In Japanese and in English, by code, with each class before its parts."""
    return {code: names for code, *names in bundled_table("jsic.tsv")}


class Group(NamedTuple):
    names: list[str]
    span: Span
    members: list[str]
    exceptions: list[str]


def group_named(text: str) -> Group | None:
    return next(iter(_groups_by_key().get(_industry_key(text), [])), None)


def group_holding(value: str) -> Group | None:
    """The narrowest group with this whole value as a member. Narrower ones come later."""
    key = _industry_key(value)
    for group in reversed(_groups().values()):
        if any(
            _industry_key(each) == key
            for each in group.members
            if "*" not in each and each[0] != "@"
        ):
            return group
    return None


def group_of(span: Span) -> Group | None:
    return next((group for group in reversed(_groups().values()) if group.span == span), None)


def match_industries(wanted: str, values: Iterable[str]) -> list[str]:
    """The values that contain the request or belong to a group that it names, in their order."""
    request = _words(wanted)
    if not request:
        return []
    groups = _groups_by_key().get("".join(request), [])
    patterns = [pattern for group in groups for pattern in _patterns(group)]
    exceptions = [_industry_key(text) for group in groups for text in group.exceptions]

    def matches(value: str) -> bool:
        words = _words(value)
        key = "".join(words)
        # 製造業 is in 技術サービス業（製造業を除く）, so exceptions overrule the plain match too.
        if any(exception in key for exception in exceptions):
            return False
        return _mentions(words, "".join(request)) or any(
            _fits(entry, pattern) for entry in _entries(value) for pattern in patterns
        )

    return list(filter(matches, values))


def nearest(wanted: str, values: Iterable[str]) -> list[str]:
    """Up to five values to offer in place of a request that matched none, most alike first."""
    from difflib import SequenceMatcher, get_close_matches

    values, key = list(dict.fromkeys(values)), _industry_key(wanted)[:80]
    # A misspelt group, such as "manufactring", looks like none of its members.
    meant = get_close_matches(key, _groups_by_key(), n=1, cutoff=0.8)
    members = match_industries(meant[0], values) if meant else []
    alike = sorted(
        values, key=lambda value: -SequenceMatcher(None, key, _industry_key(value)).ratio()
    )
    return list(dict.fromkeys(members + alike))[:_MOST_SUGGESTIONS]


def _mentions(words: list[str], wanted: str) -> bool:
    """Whether the request is in the words, uncut where it is Latin and not negated."""
    text, edges = "".join(words), set(accumulate(map(len, words), initial=0))
    for start in range(len(text)):
        if (
            text.startswith(wanted, start)
            and (start in edges or not wanted[0].isascii())  # IT is not in Security
            and (start + len(wanted) in edges or not wanted[-1].isascii())
            and not _is_negated(text, start)
        ):
            return True
    return False


def _is_negated(text: str, start: int) -> bool:
    """非製造業 is not 製造業, nor 不動産 動産; but 非鉄金属 is 金属."""
    return text.endswith(("非", "不", "non"), 0, start)


def _fits(key: str, pattern: list[str]) -> bool:
    """Whether the key is the pattern's pieces with anything between them."""
    if len(pattern) == 1:
        return key == pattern[0]
    first, *middle, last = pattern
    if not (key.startswith(first) and key[len(first) :].endswith(last)):
        return False
    return all(piece in key and not _is_negated(key, key.index(piece)) for piece in middle)


def _entries(value: str) -> list[str]:
    """The keys of a value that may list several: "機械|化学"."""
    return [_industry_key(entry) for entry in value.replace("：", "|").replace(":", "|").split("|")]


def _patterns(group: Group) -> list[list[str]]:
    patterns = []
    for member in group.members:
        if member.startswith("@"):
            patterns += _patterns(_groups()[member[1:]])
        else:
            patterns.append([_industry_key(piece) for piece in member.split("*")])
    return patterns


def _industry_key(text: str) -> str:
    return "".join(_words(text))


def _words(text: str) -> list[str]:
    """Folded runs of Latin and of Japanese, without spaces, 中黒 or other punctuation."""
    folded = to_katakana(fold(text)).replace(" & ", " and ")
    runs = groupby(folded, lambda c: (c.isalnum() or c in "+#") and (1 if c.isascii() else 2))
    words = ("".join(run).rstrip("ー") for kind, run in runs if kind)
    return [word for word in words if word]


@cache
def _groups() -> dict[str, Group]:
    """Each row of the table, by its first name."""
    groups = (
        Group(names.split(","), Span.of(span), members.split(","), but[0].split(",") if but else [])
        for names, span, members, *but in bundled_table("industry_groups.tsv")
    )
    return {group.names[0]: group for group in groups}


@cache
def _groups_by_key() -> dict[str, list[Group]]:
    by_key: dict[str, list[Group]] = {}
    for group in _groups().values():
        for key in set(map(_industry_key, group.names)):
            by_key.setdefault(key, []).append(group)
    return by_key
