"""The query language, as a tree that knows nothing of the index.

query := all (OR all)*        all := one ([AND] one)*
one   := NOT one | -one | ( query ) | "phrase" | word | word*
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.phrases import OR_WORDS
from jp_enterprise_query.messages import Message

MAX_CHARACTERS = 1000
MAX_TERMS = 50
MAX_TERM_CHARACTERS = 100
MAX_DEPTH = 10


class Term(NamedTuple):
    text: str
    prefix: bool = False
    is_quoted: bool = False


class Not(NamedTuple):
    operand: "Query"


class Joined(NamedTuple):
    operator: str  # AND or OR
    operands: tuple["Query", ...]


Query = Term | Not | Joined

# Full-width punctuation and letters read as their ASCII forms; only operators are told by them.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x2212: "-"}
_CHUNK = re.compile(
    r'(?:["“”](?P<quoted>[^"“”]*)["“”]|「(?P<cornered>[^」]*)」|『(?P<doubled>[^』]*)』)\*?'
    r'|[^\s"“”「『]+|\S'
)
_OPERATORS = ("AND", "OR", "NOT")


def parse(text: str) -> Query:
    check_length(text)
    tokens = list(_tokens(text.translate(_NARROW)))
    if not tokens:
        raise BadRequest("The query is empty. To search by filters alone, use company-search.")
    check_terms(sum(isinstance(token, Term) for token in tokens))
    tokens.reverse()
    query = _any(tokens, 0)
    if tokens:
        raise BadRequest("The query has a ) with no ( before it. To search for one, quote it.")
    if not _wants_something(query):
        raise BadRequest(
            "The query only excludes, so it would match nearly everything. Give each alternative a "
            "word to look for: SaaS -受託"
        )
    return query


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise BadRequest(
            "A query has at most {limit:,} characters. Shorten it.", limit=MAX_CHARACTERS
        )


def check_terms(count: int) -> None:
    if count > MAX_TERMS:
        raise BadRequest(
            "A query has at most {limit} terms. For a passage, use <any>.", limit=MAX_TERMS
        )


def is_plain(text: str) -> bool:
    """Whether it has no operator and no quotes."""
    with suppress(BadRequest):
        tokens = _tokens(text.translate(_NARROW))
        return all(isinstance(each, Term) and each == Term(each.text) for each in tokens)
    return False


def terms_of(query: Query, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether it is looked for rather than excluded."""
    if isinstance(query, Term):
        yield query, wanted
    elif isinstance(query, Not):
        yield from terms_of(query.operand, not wanted)
    else:
        for operand in query.operands:
            yield from terms_of(operand, wanted)


def required(query: Query) -> tuple[Query, ...]:
    return query.operands if isinstance(query, Joined) and query.operator == "AND" else (query,)


def quoted(query: Query) -> Query:
    """With every term a phrase."""
    if isinstance(query, Joined):
        return query._replace(operands=tuple(map(quoted, query.operands)))
    return Not(quoted(query.operand)) if isinstance(query, Not) else query._replace(is_quoted=True)


def show(query: Query, nested: bool = False) -> str:
    """The query with its reading made plain."""
    if isinstance(query, Term):
        text, star = query.text, "*" * query.prefix
        if re.search('["“”]', text):
            return f"「{text}」{star}"
        return f'"{text}"{star}' if query.is_quoted else text + star
    if isinstance(query, Not):
        return f"NOT {show(query.operand, True)}"
    text = f" {query.operator} ".join(show(operand, True) for operand in query.operands)
    return f"({text})" if nested else text


def _tokens(text: str) -> Iterator[Term | str]:
    for chunk in _CHUNK.finditer(text):
        if (phrase := chunk.lastgroup and chunk[chunk.lastgroup]) and phrase.strip():
            yield Term(" ".join(phrase.split()), chunk[0].endswith("*"), is_quoted=True)
        elif chunk[0][0] in '"“”「『':
            raise BadRequest(
                "The query has an empty or unclosed quote. For literal text, use <fixed_strings>."
            )
        elif chunk[0] == "-" and text[chunk.end() : chunk.end() + 1].strip():
            yield "NOT"  # -"a phrase"
        else:
            yield from _unquoted(chunk[0])


def _unquoted(chunk: str) -> Iterator[Term | str]:
    """A bracket groups, unless its partner is in the same word: (株)テスト is text."""
    pending = [chunk]
    while pending:
        if not (word := pending.pop()):
            continue
        if word.upper() in (*_OPERATORS, "(", ")"):
            yield word.upper()
        elif re.fullmatch(OR_WORDS, word):
            yield "OR"
        elif word[0] == "-" and len(word) > 1:
            yield "NOT"
            pending.append(word[1:])
        elif (position := _grouping_bracket(word)) is not None:
            pending += word[position + 1 :], word[position], word[:position]
        elif word.endswith("*") and word.strip("*"):
            yield Term(word.rstrip("*"), prefix=True)
        else:
            yield Term(word)


def _grouping_bracket(word: str) -> int | None:
    opened = []
    for position, character in enumerate(word):
        if character == "(":
            opened.append(position)
        elif character == ")":
            if not opened:
                return position
            start = opened.pop()
            before, after = word[:start].upper(), word[position + 1 :].upper()
            if before in ("", *_OPERATORS) and re.match(r"$|(AND|OR|NOT)?\(|(AND|OR|NOT)$", after):
                return start
    return opened[0] if opened else None


def _any(tokens: list[Term | str], depth: int) -> Query:
    operands = [_all(tokens, depth)]
    while tokens[-1:] == ["OR"]:
        tokens.pop()
        operands.append(_all(tokens, depth))
    return Joined("OR", tuple(operands)) if len(operands) > 1 else operands[0]


def _all(tokens: list[Term | str], depth: int) -> Query:
    operands = [_one(tokens, depth)]
    while tokens and tokens[-1] not in ("OR", ")"):
        if tokens[-1] == "AND":
            tokens.pop()
        operands.append(_one(tokens, depth))
    return Joined("AND", tuple(operands)) if len(operands) > 1 else operands[0]


def _one(tokens: list[Term | str], depth: int) -> Query:
    if depth > MAX_DEPTH:
        raise BadRequest(
            "A query nests at most {limit} deep. Remove some brackets.", limit=MAX_DEPTH
        )
    token = tokens.pop() if tokens else Message("the end")
    if isinstance(token, Term):
        if len(token.text) > MAX_TERM_CHARACTERS and (token.is_quoted or token.prefix):
            raise BadRequest(
                "A phrase has at most {limit} characters. Drop its quotes, or shorten it.",
                limit=MAX_TERM_CHARACTERS,
            )
        return token
    if token == "NOT":
        operand = _one(tokens, depth + 1)
        return operand.operand if isinstance(operand, Not) else Not(operand)
    if token != "(":
        raise BadRequest(
            "The query needs a word before {token}. Quote an operator to find it.", token=token
        )
    query = _any(tokens, depth + 1)
    if not tokens:
        raise BadRequest("The query has a ( that is never closed. To search for one, quote it.")
    tokens.pop()
    return query


def _wants_something(query: Query) -> bool:
    if isinstance(query, Joined):
        return (any if query.operator == "AND" else all)(map(_wants_something, query.operands))
    return isinstance(query, Term)
