"""A query's terms against the index: which rows match, and what ranks them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain, pairwise
from operator import and_, or_
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.words import is_latin, is_stopword, squeeze
from jp_enterprise_query.messages import Message, joined, plural
from jp_enterprise_query.search.conditions import Condition, among
from jp_enterprise_query.search.page import DEFAULT_LIMIT, Excerpt, Ranking
from jp_enterprise_query.search.text import grammar
from jp_enterprise_query.search.text.excerpts import excerpt_of_terms
from jp_enterprise_query.search.text.grammar import Joined, Not, Query, Term
from jp_enterprise_query.search.text.occurrences import Occurrences, Synonyms, also_searched
from jp_enterprise_query.search.text.ranking import Weighted
from jp_enterprise_query.search.text.spelling import inside_longer_words, spell

# A run of words with a particle takes about a millisecond in a million descriptions.
MIN_RUNS, RUNS_BY_DESCRIPTIONS = 2000, 5 * 10**9
_FEW_TERMS = 3


_ROWS_READ, _EXAMPLES = 20, 3
_TERMS_TOLD = 3


class TextMatch(NamedTuple):
    """What any kind of text search gives the searcher."""

    conditions: Sequence[Condition]
    excerpt: Callable[[str], Excerpt | None]
    terms: Sequence[Weighted] = ()  # none if the matches are not ranked
    whole: BitMap | None = None  # the rows that match by whole words, and so rank first
    advice: Callable[[BitMap], Iterable[str]] | None = None  # given the rows that were searched
    ranking: Ranking | None = None  # in place of BM25


class FoundQuery:
    """A query, with the occurrences of each of its terms."""

    def __init__(self, index: Index, text: str, synonyms: Synonyms) -> None:
        self._index, self._written = index, grammar.parse(text)
        self.tree = with_compounds(self._written, synonyms)
        _check_particles(index, {term for term, _ in _terms(self.tree)})
        self.found: dict[Term, Occurrences] = {}
        for term, _ in _terms(self.tree):
            if not squeeze(term.text):
                raise BadRequest(
                    "{text!r} is not indexed. To find it as written, use <fixed_strings>.",
                    text=term.text,
                )
            self.found[term] = self.found.get(term) or Occurrences.find(index, term, synonyms)
        self._counts = {term: each.whole + each.partial for term, each in self.found.items()}
        self._wanted = list(dict.fromkeys(term for term, wanted in _terms(self.tree) if wanted))
        self.highlights = [self.found[term].highlight for term in self._wanted]

    def rows(self, query: Query, wholly: bool = False) -> BitMap:
        if isinstance(query, Term):
            return (self.found[query].whole if wholly else self._counts[query]).known
        if isinstance(query, Not):
            return self._index.live - self.rows(query.operand)
        operands = (self.rows(operand, wholly) for operand in query.operands)
        return reduce(and_ if query.operator == "AND" else or_, operands)

    def match(self) -> TextMatch:
        tree = self.tree
        applied = {"query": grammar.show(self._written), **also_searched(self.found.values())}
        # Each word that must be there is a condition, so that advice can name the one at fault.
        required = tree.operands if isinstance(tree, Joined) and tree.operator == "AND" else [tree]
        return TextMatch(
            [among(f"`{grammar.show(part)}`", applied, self.rows(part)) for part in required],
            partial(excerpt_of_terms, self.highlights),
            [Weighted.of(self._index, self._counts[term]) for term in self._wanted],
            self.rows(tree, wholly=True),
            self._advice,
        )

    def on_passed_over(self, searched: BitMap) -> Iterator[str]:
        whole_words = [self.found[term] for term in self._wanted if not term.prefix]
        return on_passed_over(self._index, whole_words, searched)

    def _advice(self, searched: BitMap) -> Iterator[str]:
        yield from self.on_passed_over(searched)
        if len(searched & self.rows(self.tree) & self._index.known("description")) > DEFAULT_LIMIT:
            yield (
                Message(
                    "A description may only mention the words, as a customer or a use. "
                    "<own_business> keeps the companies that are in that business."
                )
            )


def _check_particles(index: Index, terms: set[Term]) -> None:
    """品の製 is each word in 品, の, and each word in 製. Each such run is sought on its own."""
    with_kana = [term for term in terms if re.search("[ぁ-ゖ]", term.text)]
    if len(with_kana) <= _FEW_TERMS:
        return
    limit = max(MIN_RUNS, RUNS_BY_DESCRIPTIONS // (len(index.known("description")) or 1))
    runs = 0
    for term in with_kana:
        phrases = chain(*spell(index, term.text, prefix=term.prefix))
        runs += sum(any(map(is_stopword, phrase)) for phrase in phrases)
        if runs > limit:
            raise BadRequest(
                "The terms with particles stand for over {limit:,} runs of words, which is this "
                "index's limit. Use fewer, put whole words beside each particle, or use <regexp>.",
                limit=limit,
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


def on_passed_over(index: Index, terms: Sequence[Occurrences], among: BitMap) -> Iterator[str]:
    strict = ((each, inside_longer_words(index, each.term)) for each in terms)
    for each, phrases in [entry for entry in strict if entry[1]][:_TERMS_TOLD]:
        rows = among & index.postings.counts(phrases - each.highlight.phrases).known
        if rows := rows - each.whole.known - each.partial.known:
            if examples := _examples(index, each.term, rows):
                rule = Message(
                    "`{term}` does not match inside a longer word, such as {examples}.",
                    term=each.term,
                    examples=joined(examples),
                )
            else:
                rule = Message("`{term}` does not match inside a longer word.", term=each.term)
            yield plural(
                len(rows),
                "{rule} At least {count:,} company has it only there. Use <fixed_strings> to find "
                "it anywhere.",
                "{rule} At least {count:,} companies have it only there. Use <fixed_strings> to "
                "find it anywhere.",
                rule=rule,
            )


def _examples(index: Index, term: str, rows: BitMap) -> list[str]:
    """The commonest longer words in a sample of the rows, as they are written."""
    term = unicodedata.normalize("NFKC", term)
    script = "[a-z0-9]" if is_latin(term[-1]) else "[ァ-ヺー]" if term[0] > "ゖ" else "[ぁ-ゖ]"
    longer = re.compile(f"{script}{{0,8}}{re.escape(term)}{script}{{0,8}}", re.IGNORECASE)
    words = Counter[str]()
    for company in index.companies_at(list(rows[:: len(rows) // _ROWS_READ + 1]), described=True):
        text = unicodedata.normalize("NFKC", f"{company.name}\n{company.text('description')}")
        words.update(list(dict.fromkeys(w for w in longer.findall(text) if len(w) > len(term))))
    return [word for word, _ in words.most_common(_EXAMPLES)]
