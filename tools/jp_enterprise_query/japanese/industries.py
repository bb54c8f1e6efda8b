"""What an industry means, as `--industry` asks for it and as a source states it."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from jp_enterprise_query.files.locations import bundled_table
from jp_enterprise_query.japanese import classification
from jp_enterprise_query.japanese.classification import Span
from jp_enterprise_query.japanese.folding import fold, to_katakana

_MOST_SUGGESTIONS = 5
# gBizINFO's E:製造業-09:食料品製造業-091:, of which しょくばらぼ gives the first step.
_PATH = r"(?s)[A-T](?:\d{2,4}|[:：].*|-\d\d(?:[:：-].*)?)?"
# A value that ends so is in that group, whatever it makes or sells.
_ENDINGS = {
    "製造": "製造業",
    "メーカー": "製造業",
    "卸売": "卸売業",
    "小売": "小売業",
    "工事": "建設業",
}


class Request(NamedTuple):
    """The classes that a typed industry stands for."""

    label: str  # as `applied` shows it
    span: Span = Span()
    is_word: bool = True  # to be looked for in the values too, unlike a code


class _Group(NamedTuple):
    names: list[str]
    span: Span
    members: list[str]
    exceptions: list[str]


def read_request(text: str) -> Request:
    """A group, else a class by its code or name, else the classes whose names hold the word."""
    if groups := _groups_by_key().get(_key(text)):
        return Request(groups[0].names[0], groups[0].span)
    if code := classification.read_code(text):
        return Request(classification.label_of(code), Span((code,)), is_word=False)
    if code := classification.read_name(text):
        return Request(classification.label_of(code), Span((code,)))
    return Request(text.strip(), classification.mentioning(text))


def is_coded(value: str) -> bool:
    """Whether it gives classes by code. Its words then name their ancestors too, and mislead."""
    return all(re.fullmatch(_PATH, part.strip()) for part in value.strip("| ").split("|"))


@lru_cache(maxsize=20_000)
def stated_spans(value: str) -> tuple[Span, ...]:
    """The classes of each business that a value names, the first first. None of one's own terms."""
    if not value:
        return ()
    if is_coded(value):
        return tuple(Span((_last_step(part),)) for part in value.strip("| ").split("|"))
    if span := _named(value):
        return (span,)
    spans = [_named(part) or _by_ending(part) for part in re.split("[、,，/／|;；・]", value)]
    return tuple(filter(None, spans if all(spans) else [_by_ending(value)]))


def spans_of_a_code(value: str) -> tuple[Span, ...]:
    """The same for a cell that is known to hold a class, and so may have its digits alone."""
    code = classification.read_code(value)
    # A spreadsheet makes 611 of 0611, which is another class.
    is_in_doubt = value.isdecimal() and classification.read_code(f"0{value}")
    return () if is_in_doubt else (Span((code,)),) if code else stated_spans(value)


def _last_step(path: str) -> str:
    """A code that a later revision has dropped gives way to its parent."""
    path = path.strip()
    steps = re.findall(r"(?:^[A-T]|-)(\d{2,4})(?=[:：-]|$)", path)
    codes = (path[0] + step[:length] for step in reversed(steps) for length in (4, 3, 2))
    return next(filter(classification.is_class, codes), path[0])


def _named(value: str) -> Span | None:
    key = _key(value)
    if groups := _groups_by_key().get(key):
        return groups[0].span
    # Digits alone may be the user's own codes.
    code = None if key.isdigit() else classification.read_code(value)
    if code := code or classification.read_name(value):
        return Span((code,))
    # Narrower groups stand lower in the table.
    holding = [group for group in _groups().values() if key in map(_key, _whole_members(group))]
    return holding[-1].span if holding else None


def _whole_members(group: _Group) -> list[str]:
    return [member for member in group.members if "*" not in member and member[0] != "@"]


def _by_ending(value: str) -> Span | None:
    found = re.search(f"(?<![非不])({'|'.join(_ENDINGS)})業?$", value.strip())
    return _groups()[_ENDINGS[found[1]]].span if found else None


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
    text, edges = "".join(words), {0}
    for word in words:
        edges.add(max(edges) + len(word))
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


def _patterns(group: _Group) -> list[list[str]]:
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
def _groups() -> dict[str, _Group]:
    """Each row of the table, by its first name."""
    groups = (
        _Group(
            names.split(","), Span.of(span), members.split(","), but[0].split(",") if but else []
        )
        for names, span, members, *but in bundled_table("industry_groups.tsv")
    )
    return {group.names[0]: group for group in groups}


@cache
def _groups_by_key() -> dict[str, list[_Group]]:
    by_key: dict[str, list[_Group]] = {}
    for group in _groups().values():
        for key in set(map(_key, group.names)):
            by_key.setdefault(key, []).append(group)
    return by_key
