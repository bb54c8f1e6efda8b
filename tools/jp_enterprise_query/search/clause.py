"""One filter, which --where writes as FIELD OP VALUE."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message

KNOWN = "=*"  # the operator that takes no value
OPERATORS = ("=", "<", "<=", ">", ">=", "~", KNOWN)
MOST_CHARACTERS = 10_000

_SPELLINGS = str.maketrans(
    {"＝": "=", "！": "!", "＜": "<", "＞": ">", "〜": "~", "～": "~", "≠": "!="}
    | {"≦": "<=", "≤": "<=", "≧": ">=", "≥": ">="}
)
_MARKS = "=!<>~" + "".join(map(chr, _SPELLINGS))
_SYNONYMS = {"==": "=", "<>": "!=", "~=": "~"}
_ON_WILDCARDS = Message("Write ~ for contains, =* for known and !=* for unknown.")
_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'"""
_CLAUSE = rf"(?s)\s*({_QUOTED}|[^{_MARKS}]*)\s*([{_MARKS}]+)(.*)"
_VALUE = rf"(?s)\s*(?:({_QUOTED})\s*|([^|｜]*))([|｜]|\Z)"
# The start of a second clause, which would otherwise be read as a part of the first one's value.
_SECOND_CLAUSE = (
    r"(?i)(?:\s(?:and|or)\s|&&|[,;、\s])\s*[^\s=<>]+\s*[=<>＝＜＞]|^[^=<>/?]+[=<>＝＜＞≦≧]"
)


@dataclass(frozen=True)
class Clause:
    """A company passes if its field compares so with any one of the values.

    Under negation it passes if it compares so with none, and an unknown value is still unknown.
    """

    field: str  # a field's name or label, or the header of one of the user's own columns
    operator: str  # one of OPERATORS, which a ! before it negates
    values: tuple[str, ...] = ()  # as they would be written in a file
    negated: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "field", self.field.strip())
        object.__setattr__(self, "values", as_tuple(self.values))
        if self.operator.startswith("!") and self.operator[1:] in OPERATORS:
            object.__setattr__(self, "operator", self.operator[1:])
            object.__setattr__(self, "negated", not self.negated)
        if self.operator not in OPERATORS:
            raise BadRequest(
                "{operator!r} is not an operator. Use =, !=, <, <=, >, >=, ~ or !~.",
                operator=self.operator[:10],
            )
        if (self.operator == KNOWN) == bool(self.values):
            raise BadRequest(
                "{clause} needs a value, unless it is =* (known) or !=* (unknown).", clause=self
            )
        for text in (self.field, *self.values):
            check_text(text, Message("A filter"))

    @classmethod
    def parse(cls, text: str) -> "Clause":
        if len(text) > MOST_CHARACTERS:
            raise BadRequest(
                "A <where> has at most {limit:,} characters. Try <ids>.", limit=MOST_CHARACTERS
            )
        if not ((found := re.fullmatch(_CLAUSE, text)) and found[1].strip()):
            raise BadRequest(
                "<where> takes FIELD OP VALUE, not {text!r}. Put it in quotes, so that the shell "
                "leaves < and > alone: <where> 'employees>=100'",
                text=text[:80],
            )
        field, operator = _unquoted(found[1].strip()), found[2].translate(_SPELLINGS)
        operator = _SYNONYMS.get(operator, operator)
        if found[3].strip() in ("*", "＊") and operator in ("=", "!="):
            return cls(field, f"{operator}*")
        return cls(field, operator, _values(found[3], text))

    def __str__(self) -> str:
        """As --where takes it."""
        operator = "!" * self.negated + self.operator
        field = _quoted(self.field) if re.search(f"[{_MARKS}]|^['\"]", self.field) else self.field
        needs_quotes = rf"[|｜*＊{_MARKS}]|^['\"\s]|\s$|^$"
        values = (_quoted(v) if re.search(needs_quotes, v) else v for v in self.values)
        return f"{field}{operator}{'|'.join(values)}"


def _values(written: str, clause: str) -> tuple[str, ...]:
    values = []
    for found in re.finditer(_VALUE, written):
        bare = (found[2] or "").strip()
        if not (found[1] or bare):
            raise BadRequest(
                "<where> {clause!r} lacks a value. {advice}",
                clause=clause[:80],
                advice=_ON_WILDCARDS,
            )
        if "*" in (bare[:1], bare[-1:]):
            raise BadRequest(
                "<where> {clause!r} has a *, which is no wildcard. {advice}",
                clause=clause[:80],
                advice=_ON_WILDCARDS,
            )
        if re.search(_SECOND_CLAUSE, bare[:500]):
            raise BadRequest(
                "<where> {clause!r} holds two conditions. Repeat <where> for AND, write a|b for "
                "OR, or put the value in double quotes.",
                clause=clause[:80],
            )
        values.append(_unquoted(found[1]) if found[1] else bare)
        if not found[3]:
            break
    return tuple(values)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0]) if re.fullmatch(_QUOTED, text) else text


def as_tuple(values: Any) -> tuple[str, ...]:
    """One value or several, each as text."""
    is_several = isinstance(values, Iterable) and not isinstance(values, str)
    several = list(values) if is_several else [values]
    if None in several:
        raise BadRequest("None is not a value. To ask for unknown values, write !=*.")
    return tuple(map(str, several))


def check_text(text: str, what: str) -> None:
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise BadRequest("{what} is not UTF-8 text. Check the terminal's encoding.", what=what)
