"""The search box: what a person types is read, matched, ranked, and filled out with the related."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import cast

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Verdict
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.phrases import without_request
from jp_enterprise_query.messages import Message, argument, counted, hint
from jp_enterprise_query.search.conditions import EXCLUSION, Condition, among, conditions
from jp_enterprise_query.search.filters import Filters
from jp_enterprise_query.search.page import DEFAULT_LIMIT, Ranked, Ranking
from jp_enterprise_query.search.selection import select
from jp_enterprise_query.search.text import TextMatch, grammar
from jp_enterprise_query.search.text.excerpts import HighlightTerm, excerpt_of_terms
from jp_enterprise_query.search.text.grammar import Joined, Not, Query, Term
from jp_enterprise_query.search.text.other_names import named_rows
from jp_enterprise_query.search.text.ranking import Weighted, by_relevance
from jp_enterprise_query.search.text.synonyms import Synonyms
from jp_enterprise_query.search.text.terms import FoundQuery, Verdicts
from jp_enterprise_query.search.text.typed_filters import (
    Narrowed,
    is_an_industry,
    may_be_an_industry,
    read_filters,
    with_filters,
)

_AS_READ = 0.75  # the weight of a query's own terms, beside its single words
_BEST_HITS = 5


class SearchBox:
    """`own` keeps those whose own business it is. `loose` counts the related as matches."""

    def __init__(
        self,
        index: Index,
        query: str,
        filters: Filters,
        synonyms: Synonyms,
        *,
        own: bool,
        loose: bool,
    ) -> None:
        self._index, self._synonyms, self._is_own, self._is_loose = index, synonyms, own, loose
        self._read = read = read_filters(index, query, is_prose=loose)
        self.filters, self.flags = with_filters(filters, read, query), read.flags
        self._query: FoundQuery | None = None
        self._named = BitMap()  # the rows that match by more than their text
        self._industry: Condition | None = None
        self._is_only_filters = bool(read.filters) and not read.text
        try:
            if not self._is_only_filters:
                self._query = FoundQuery(index, _parsed(read), synonyms)
        except BadRequest:
            if not loose:  # for which any prose will do
                raise
        # The Tech of HR Tech is no industry.
        if self._query and grammar.required(self._query.tree)[-1] == Term(read.industry):
            self._industry = self._by_industry(self._query, Term(read.industry))
        elif self._query and grammar.is_plain(read.text):
            self._named = named_rows(index, read.text)
            for term in self._query.wanted:
                self._query.widen(term, self._named)

    def match(self) -> TextMatch:
        if self._is_loose and not self._is_only_filters:
            return self._related()
        if not (query := self._query):
            return TextMatch([], lambda _: None, by_relevance(self._index, [], [], []))
        # Each word that must be there is a condition, so that advice can name the one at fault.
        tests = [
            among(f"`{grammar.show(part)}`", query.applied, query.verdicts(part).rows)
            for part in grammar.required(query.tree)
        ]
        tests[-1] = self._industry or tests[-1]
        return self._as_match(
            tests,
            query.verdicts(query.tree).own[0],
            [word.highlight for word in sorted(query.words, key=lambda word: len(word.rows))],
            query.ranking(self._named, self._read.industry),
        )._replace(advice=partial(self._advice, query), related=self._related)

    def _as_match(
        self,
        tests: list[Condition],
        own: BitMap,
        highlights: Sequence[HighlightTerm],
        ranking: Ranking,
    ) -> TextMatch:
        if self._read.is_listed:  # many filers' listing is unknown, and they are kept
            comparison = self._index.schema["listed"].compare(self._index, "=", ["yes"])
            listed, unknown = comparison.test(self._index.live)
            tests.append(among("上場", {"listed_or_unknown": True}, listed | unknown))
        if self._is_own:
            is_own = among(argument("own_business"), {"own_business": {}}, own)
            tests.append(is_own._replace(stage=EXCLUSION))
            ranking = partial(_from_a_half_to_one, ranking)
        return TextMatch(tests, partial(excerpt_of_terms, highlights), ranking)

    def _by_industry(self, query: FoundQuery, term: Term) -> Condition:
        """By text too, but for a company of another industry that only mentions the word."""
        [flag] = conditions(self._index, Filters(industry=(term.text,), include_closed=True))
        self._named, unknown = flag.test(self._index.live)
        query.widen(term, self._named)
        found = query.verdicts(term)
        passing = found.own[0] | (found.rows & unknown)

        def test(rows: BitMap) -> Verdict:
            return rows & passing, (rows & unknown) - passing

        applied = {**query.applied, **flag.applied, "or_by_text": True}
        return flag._replace(flag=f"`{term.text}`", applied=applied, test=test)

    def _related(self) -> TextMatch:
        """With the matches among them, and first."""
        from jp_enterprise_query.search.text.related import Related  # and NumPy, in 70 ms

        index, query = self._index, self._query
        texts = [term.text for term in query.wanted] if query else [self._read.text]
        related = Related(index, texts, self._synonyms)
        if self._is_loose and not related.found:
            raise BadRequest("The sentence has no content word to look for. Add a noun or two.")
        matches, allowed = Verdicts.sure(BitMap()), index.live
        if query:
            matches = query.verdicts(query.tree)
            excluded = (part for part in grammar.required(query.tree) if isinstance(part, Not))
            allowed = allowed.intersection(*(query.verdicts(part).rows for part in excluded))
            related.terms += (Weighted.of(index, word.counts, _AS_READ) for word in query.words)
        # The best hits are those of all companies, so that counts add up across filters.
        described = index.known("description")
        tiers = [matches.rows, described | self._named]
        best = (related.rows | matches.rows) & allowed & described
        hits = by_relevance(index, related.terms, related.bonuses, [])(best, 0, _BEST_HITS)
        related.borrow_from(seeds := [row for row, _ in hits])
        tiers += (BitMap([row]) for row in seeds)  # their own words must not reorder them
        applied = related.applied
        if self._industry:
            applied |= {key: self._industry.applied[key] for key in ("industry", "or_by_text")}
        return self._as_match(
            [among(Message("the sentence"), applied, (related.rows | matches.rows) & allowed)],
            matches.own[0] | (related.own - matches.rows),
            [word.highlight for word in sorted(related.words, key=lambda word: len(word.rows))],
            by_relevance(index, related.terms, related.bonuses, tiers),
        )

    def _advice(self, query: FoundQuery, searched: BitMap) -> Iterator[str]:
        if not (self._is_own or self._industry):
            yield from self._on_filters_meant(query, searched)
        yield from query.on_passed_over(searched)

    def _on_filters_meant(self, query: FoundQuery, searched: BitMap) -> Iterator[str]:
        found, word = query.verdicts(query.tree), without_request(self._read.text)
        first, *others = self._read.text.split()
        if others and not self.flags and len(searched & found.rows) < DEFAULT_LIMIT:
            with suppress(BadRequest):
                if read_filters(self._index, placed := f"{first}の{' '.join(others)}").filters:
                    note = Message(
                        "{word} was looked for as a word. For the place, write {query}.",
                        word=first,
                        query=placed,
                    )
                    yield hint(note)
        if (
            not self.filters.industry
            and may_be_an_industry(word)
            and is_an_industry(self._index, word)
        ):
            by_flag = replace(self.filters, industry=(word,))
            if count := len(select(self._index, by_flag, conditions(self._index, by_flag)).rows):
                note = Message(
                    "This looked for the word alone. <industry> {word} finds {companies}.",
                    word=word,
                    companies=counted(count, "company"),
                )
                yield hint(note, by_industry=count)


def _parsed(read: Narrowed) -> Query:
    """Without the terms that only ask, as the second of 物流 会社 does."""
    query = grammar.parse(read.text)
    if isinstance(query, Term) or not grammar.is_plain(read.text):
        return query
    terms = [term for term, _ in grammar.terms_of(query)]
    kept = [term for term in terms if without_request(term.text) or term.text == read.industry]
    return kept[0] if len(kept) == 1 else Joined("AND", tuple(kept or terms))


def _from_a_half_to_one(
    ranking: Ranking, rows: BitMap, offset: int, count: int
) -> Iterator[Ranked]:
    for row, details in ranking(rows, offset, count):
        yield row, {"score": 1 - 0.5 / (1 + cast(float, details["score"]))}
