"""A query's terms against the index: which rows match, and what ranks them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import and_, or_
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.words import squeeze
from jp_enterprise_query.search.filters.conditions import Condition, among
from jp_enterprise_query.search.page import Excerpt
from jp_enterprise_query.search.text import grammar
from jp_enterprise_query.search.text.excerpts import excerpt_of_terms
from jp_enterprise_query.search.text.grammar import Joined, Not, Query, Term
from jp_enterprise_query.search.text.occurrences import Occurrences, also_searched
from jp_enterprise_query.search.text.passed_over import on_passed_over
from jp_enterprise_query.search.text.ranking import Weighted
from jp_enterprise_query.search.text.synonyms import Synonyms


class TextMatch(NamedTuple):
    """What any kind of text search gives the searcher."""

    conditions: Sequence[Condition]
    excerpt: Callable[[str], Excerpt | None]
    terms: Sequence[Weighted] = ()  # none if the matches are not ranked
    whole: BitMap | None = None  # the rows that match by whole words, and so rank first
    advice: Callable[[BitMap], Iterable[str]] | None = None  # given the rows that were searched


def match_query(index: Index, text: str, synonyms: Synonyms) -> TextMatch:
    written = grammar.parse(text)
    query = with_compounds(written, synonyms)
    found: dict[Term, Occurrences] = {}
    for term, _ in _terms(query):
        if not squeeze(term.text):
            raise BadRequest(f"{term.text!r} is not indexed. To find it as written, use -F.")
        found[term] = found.get(term) or Occurrences.find(index, term, synonyms)
    counts = {term: each.whole + each.partial for term, each in found.items()}

    def rows(query: Query, wholly: bool = False) -> BitMap:
        if isinstance(query, Term):
            return (found[query].whole if wholly else counts[query]).known
        if isinstance(query, Not):
            return index.live - rows(query.operand)
        operands = (rows(operand, wholly) for operand in query.operands)
        return reduce(and_ if query.operator == "AND" else or_, operands)

    applied = {"query": grammar.show(written), **also_searched(found.values())}
    # Each word that must be there is a condition of its own, so advice can name the one at fault.
    required = query.operands if isinstance(query, Joined) and query.operator == "AND" else [query]
    wanted = list(dict.fromkeys(term for term, is_wanted in _terms(query) if is_wanted))
    return TextMatch(
        [among(f"`{grammar.show(part)}`", applied, rows(part)) for part in required],
        partial(excerpt_of_terms, [found[term].highlight for term in wanted]),
        [Weighted.of(index, counts[term]) for term in wanted],
        rows(query, wholly=True),
        partial(on_passed_over, index, [found[term] for term in wanted if not term.prefix]),
    )


def _terms(query: Query, wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    if isinstance(query, Term):
        yield query, wanted
    elif isinstance(query, Not):
        yield from _terms(query.operand, not wanted)
    else:
        for operand in query.operands:
            yield from _terms(operand, wanted)


def with_compounds(query: Query, synonyms: Synonyms) -> Query:
    """People leave the quotes off HR Tech, and still mean HRテック too."""
    if isinstance(query, Term):
        return query
    if isinstance(query, Not):
        return Not(with_compounds(query.operand, synonyms))
    operands = [with_compounds(operand, synonyms) for operand in query.operands]
    for position, (a, b) in enumerate(pairwise(operands) if query.operator == "AND" else ()):
        if isinstance(a, Term) and isinstance(b, Term) and synonyms.of(f"{a.text} {b.text}"):
            either = Joined("OR", (Joined("AND", (a, b)), Term(f"{a.text} {b.text}")))
            rest = with_compounds(Joined("AND", tuple(operands[position + 2 :])), synonyms)
            assert isinstance(rest, Joined)
            return Joined("AND", (*operands[:position], either, *rest.operands))
    return Joined(query.operator, tuple(operands))
