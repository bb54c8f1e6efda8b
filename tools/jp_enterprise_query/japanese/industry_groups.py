"""The groups of data/industry_groups.tsv, and which industry values a word takes in."""

from collections.abc import Iterable
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from jp_enterprise_query.files.locations import bundled_table
from jp_enterprise_query.japanese.classification import Span
from jp_enterprise_query.japanese.folding import fold, to_katakana

_MOST_SUGGESTIONS = 5


class Group(NamedTuple):
    names: list[str]
    span: Span
    members: list[str]
    exceptions: list[str]


def group_named(text: str) -> Group | None:
    return next(iter(_groups_by_key().get(_key(text), [])), None)


def group_holding(value: str) -> Group | None:
    """The narrowest group with this whole value as a member. Narrower ones come later."""
    key = _key(value)
    for group in reversed(_groups().values()):
        if any(_key(each) == key for each in group.members if "*" not in each and each[0] != "@"):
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
    exceptions = [_key(text) for group in groups for text in group.exceptions]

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

    values, key = list(dict.fromkeys(values)), _key(wanted)[:80]
    # A misspelt group, such as "manufactring", looks like none of its members.
    meant = get_close_matches(key, _groups_by_key(), n=1, cutoff=0.8)
    members = match_industries(meant[0], values) if meant else []
    alike = sorted(values, key=lambda value: -SequenceMatcher(None, key, _key(value)).ratio())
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
    return [_key(entry) for entry in value.replace("：", "|").replace(":", "|").split("|")]


def _patterns(group: Group) -> list[list[str]]:
    patterns = []
    for member in group.members:
        if member.startswith("@"):
            patterns += _patterns(_groups()[member[1:]])
        else:
            patterns.append([_key(piece) for piece in member.split("*")])
    return patterns


def _key(text: str) -> str:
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
        for key in set(map(_key, group.names)):
            by_key.setdefault(key, []).append(group)
    return by_key
