"""A query's terms against the index: which rows match, whose business it is, and their order."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, pairwise
from operator import and_, or_
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.layout import OWN_LEVELS
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.spelling import spell
from jp_enterprise_query.japanese import phrases
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.words import is_stopword, squeeze, tokenize
from jp_enterprise_query.search.page import Ranking
from jp_enterprise_query.search.text import grammar
from jp_enterprise_query.search.text.closeness import Link, check_work, standing_close
from jp_enterprise_query.search.text.grammar import MAX_TERM_CHARACTERS, Joined, Not, Query, Term
from jp_enterprise_query.search.text.occurrences import Occurrences, also_searched
from jp_enterprise_query.search.text.passed_over import on_passed_over
from jp_enterprise_query.search.text.ranking import Bonus, Weighted, by_relevance
from jp_enterprise_query.search.text.synonyms import Synonyms

# A run of words with a particle takes about a millisecond in a million descriptions.
MIN_RUNS, RUNS_BY_DESCRIPTIONS = 2000, 5 * 10**9
_FEW_TERMS = 3

# What each level of clarity adds to a score, and whole words, as shares of the query's idf.
_CLARITY, _WHOLE_WORDS = 0.3, 0.3


class Verdicts(NamedTuple):
    """The rows that match; and of those, the rows that match so well."""

    rows: BitMap
    whole: BitMap  # by whole words, as they were typed
    own: Sequence[BitMap]  # as the company's own business, at each level of clarity or above

    @classmethod
    def sure(cls, rows: BitMap) -> "Verdicts":
        return cls(rows, rows, [rows] * OWN_LEVELS)

    @classmethod
    def joined(
        cls, join: Callable[[BitMap, BitMap], BitMap], parts: Sequence["Verdicts"]
    ) -> "Verdicts":
        rows, whole, own = zip(*parts, strict=True)
        levels = zip(*own, strict=True)
        return cls(reduce(join, rows), reduce(join, whole), [reduce(join, its) for its in levels])


class FoundQuery:
    """A query, with the occurrences of each of its terms and of their words."""

    def __init__(self, index: Index, written: Query, synonyms: Synonyms) -> None:
        self._index, self._synonyms, self._written = index, synonyms, written
        self.tree = with_compounds(written, synonyms)
        terms = list(grammar.terms_of(self.tree))
        self.wanted = list(dict.fromkeys(term for term, is_wanted in terms if is_wanted))
        self._readings = {term: self._read(term) for term, _ in terms}
        sought = dict.fromkeys(word for term, _ in terms for word in self._words_of(term))
        grammar.check_terms(sum(map(_count_words, self._readings.values())))
        # A clause is found by its words, so as it was typed it needs no costly other spellings.
        clauses = {term for term, its in self._readings.items() if _drops_words(term, its)}
        _check_particles(index, sought.keys() - clauses)
        self._found = {
            word: Occurrences.of(index, word.text, [tuple(tokenize(word.text).split())])
            if word in clauses
            else Occurrences.find(index, word, synonyms)
            for word in sought
        }
        check_work(map(self._links, chain(*self._readings.values())))
        self._verdicts = {term: self._judge(term) for term in self._readings}
        words = dict.fromkeys(word for term in self.wanted for word in self._words_of(term))
        self.words = [self._found[word] for word in words]

    def _read(self, term: Term) -> list[phrases.Reading]:
        """The readings that find more than the term as it is typed."""
        if not squeeze(term.text):
            raise BadRequest(
                "{text!r} is not indexed. To find it as written, use <fixed_strings>.",
                text=term.text,
            )
        found = (
            [] if term.is_quoted or term.prefix else phrases.readings(term.text, self._synonyms.has)
        )
        if any(len(part.text) > MAX_TERM_CHARACTERS for part in chain(*found)):
            raise BadRequest(
                "A word has at most {limit} characters. Shorten it.", limit=MAX_TERM_CHARACTERS
            )
        found = [its for its in found if all(squeeze(part.text) for part in its)]
        return [its for its in found if [part.text for part in its] != [fold_text(term.text)]]

    def _words_of(self, term: Term) -> list[Term]:
        parts = (Term(part.text) for part in chain(*self._readings[term]))
        return [*[term] * (len(term.text) <= MAX_TERM_CHARACTERS), *parts]

    def _links(self, reading: phrases.Reading) -> list[Link]:
        return [(self._found[Term(part.text)], part.reach) for part in reading]

    def _judge(self, term: Term) -> Verdicts:
        typed = self._found.get(term)
        found = [self._verdicts_on(typed) if typed else Verdicts.sure(BitMap())]
        for reading in self._readings[term]:
            links, undecided = (
                self._links(reading),
                self._index.live.difference(*(f.rows for f in found)),
            )
            rows = standing_close(self._index, links, undecided)
            # Its rarest word names the trade, and its last says what is made of it.
            topics = [self._found[Term(p.text)] for p in reading if p.is_topic] or [links[-1][0]]
            judged = {its.term: its for its in (min(topics, key=lambda t: len(t.rows)), topics[-1])}
            near = Verdicts(rows, rows if len(links) == 1 else BitMap(), [rows] * OWN_LEVELS)
            on_topics = (self._verdicts_on(its) for its in judged.values())
            found.append(Verdicts.joined(and_, [near, *on_topics]))
        return Verdicts.joined(or_, found)

    def _verdicts_on(self, word: Occurrences) -> Verdicts:
        return Verdicts(word.rows, word.whole.known, word.own_business(self._index))

    def widen(self, term: Term, rows: BitMap) -> None:
        """Let a term match these companies too, as the best of its matches."""
        self._verdicts[term] = Verdicts.joined(or_, [self._verdicts[term], Verdicts.sure(rows)])

    def verdicts(self, query: Query) -> Verdicts:
        """AND is as clear as its least clear part, and OR as its clearest."""
        if isinstance(query, Term):
            return self._verdicts[query]
        if isinstance(query, Not):
            return Verdicts.sure(self._index.live - self.verdicts(query.operand).rows)
        join = and_ if query.operator == "AND" else or_
        return Verdicts.joined(join, list(map(self.verdicts, query.operands)))

    @cached_property
    def applied(self) -> dict[str, object]:
        read = {
            term.text: " OR ".join(" ".join(part.text for part in each) for each in readings)
            for term, readings in self._readings.items()
            if readings
        }
        applied = {"query": grammar.show(self._written), **({"read_as": read} if read else {})}
        return applied | also_searched(self._found.values())

    def ranking(self, first: BitMap, industry: str) -> Ranking:
        """`first` match by more than their text. To say 製造業 makes no maker a better one."""
        _, whole, (own, *clearer) = self.verdicts(self.tree)
        words = [word for word in self.words if word.rows and word.term not in industry]
        terms = [Weighted.of(self._index, word.counts) for word in words]
        unit = sum(term.idf for term in terms) or 1
        bonuses = [Bonus(whole, unit * _WHOLE_WORDS), *(Bonus(r, unit * _CLARITY) for r in clearer)]
        return by_relevance(
            self._index, terms, bonuses, [first | self._index.known("description"), own]
        )

    def on_passed_over(self, searched: BitMap) -> Iterator[str]:
        typed = (self._found.get(term) for term in self.wanted if not term.prefix)
        return on_passed_over(
            self._index, list(filter(None, typed)), searched - self.verdicts(self.tree).rows
        )


def _count_words(readings: Sequence[phrases.Reading]) -> int:
    """What its readings share counts once, and what one of them repeats each time."""
    return reduce(or_, map(Counter, readings), Counter[phrases.Part]()).total()


def _drops_words(term: Term, readings: Sequence[phrases.Reading]) -> bool:
    has_hiragana = bool(readings and re.search("[ぁ-ゖ]", term.text))
    spelt = ("".join(part.text for part in reading) for reading in readings)
    return has_hiragana and fold_text(term.text) not in spelt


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


def with_compounds(query: Query, synonyms: Synonyms) -> Query:
    """People leave the quotes off HR Tech, and still mean HRテック too."""
    if isinstance(query, Term):
        return query
    if isinstance(query, Not):
        return Not(with_compounds(query.operand, synonyms))
    operands = [with_compounds(operand, synonyms) for operand in query.operands]
    for position, (a, b) in enumerate(pairwise(operands) if query.operator == "AND" else ()):
        if isinstance(a, Term) and isinstance(b, Term) and synonyms.of(f"{a.text} {b.text}"):
            either = Joined(
                "OR", (Joined("AND", (a, b)), Term(f"{a.text} {b.text}", is_quoted=True))
            )
            rest = with_compounds(Joined("AND", tuple(operands[position + 2 :])), synonyms)
            assert isinstance(rest, Joined)
            return Joined("AND", (*operands[:position], either, *rest.operands))
    return Joined(query.operator, tuple(operands))
