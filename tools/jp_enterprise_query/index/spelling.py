"""The runs of indexed words that spell a term, however MeCab cut the text.

コンサル is コンサ+ル in one text and the start of コンサルティング in another. So a term is cut in
every way that the index's own words allow:

- it may end inside a word, or start inside a common one (電池 in 蓄電|池);
- it may not do both across two words (人事 in 個人|事業);
- Latin letters never match part of a longer run of them, and two kana only where they are a word
  of their own (ケア in ヘルスケア, but not パン in ジャパン).
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.variants import has_part
from jp_enterprise_query.japanese.words import (
    are_other_words,
    is_kana,
    is_latin,
    is_stopword,
    plain_spelling,
    squeeze,
    tokenize,
)

_LONGEST_WORD = 30
_FEW_WORDS = 8
_MAX_CUTS = 24  # ways to reach one position in the term, the least doubtful first


class Spellings(NamedTuple):
    whole: set[Phrase]  # start and end with the term
    partial: set[Phrase]  # run on before or after it


class _Run(NamedTuple):
    """Words that spell the term up to some position."""

    firsts: list[str]  # any one of these...
    rest: Phrase  # ...and then all of these
    starts_inside: bool
    guesses: int  # cuts that neither the table of pairs nor MeCab vouches for


def spell(index: Index, term: str, *, prefix: bool = False) -> Spellings:
    return _Speller(index, term, prefix).spellings()


def inside_longer_words(index: Index, term: str) -> set[Phrase]:
    """Words that the last rule above keeps a term from matching, and some that it does match."""
    text = squeeze(term)
    if len(text) == 2 and is_kana(text):
        return {(found.word,) for found in index.vocabulary.containing(text)}
    # After the & of M&A, every word that starts with an A would have to be tried.
    if len(text) > 1 and text.isalnum() and is_latin(text[-1]) and not text[-1].isdecimal():
        return spell(index, term, prefix=True).partial
    return set()


class _Speller:
    def __init__(self, index: Index, term: str, prefix: bool) -> None:
        self._vocabulary, self._postings = index.vocabulary, index.postings
        self._term, self._text, self._prefix = term, squeeze(term), prefix
        text = self._text
        pieces = {
            text[start:end]
            for start in range(len(text))
            for end in range(start + 1, min(start + _LONGEST_WORD, len(text)) + 1)
        }
        self._known = self._vocabulary.spelt(pieces | set(map(plain_spelling, pieces)))
        self._found = Spellings(set(), set())
        self._before_initial: dict[tuple[str, ...], list[str]] = {}

    def spellings(self) -> Spellings:
        text = self._text
        if text:
            self._within_one_word()
        runs: list[list[_Run]] = [[] for _ in text]  # by the position that they reach
        for position in range(1, len(text)):
            if not self._may_cut(position):
                continue
            runs[position] += self._openings(position)
            runs[position].sort(key=self._doubt)
            for run in runs[position][:_MAX_CUTS]:
                for end in range(position + 1, min(position + _LONGEST_WORD, len(text)) + 1):
                    for word in self._words(position, end):
                        if longer := self._extended(run, word, position):
                            self._finish(longer) if end == len(text) else runs[end].append(longer)
                if not run.starts_inside:
                    self._end_inside(run, position)
        whole, partial = ({p for p in found if self._is_the_term(p)} for found in self._found)
        return Spellings(whole, partial - whole)

    def _is_the_term(self, phrase: Phrase) -> bool:
        """Without their okurigana, 預金 and 預り金 look alike."""
        written = "".join(phrase)
        return self._text.removesuffix("ー") in written or not are_other_words(self._text, written)

    def _doubt(self, run: _Run) -> tuple[int, int, int]:
        return sum(word not in self._text for word in run.rest), run.guesses, len(run.rest)

    def _words(self, start: int, end: int) -> list[str]:
        """The whole words that a piece spells."""
        return list({w for form in self._forms(start, end) for w in self._known.get(form, ())})

    def _forms(self, start: int, end: int) -> set[str]:
        """A piece, with and without okurigana. The し of 提供し is a word of its own."""
        piece = self._text[start:end]
        if (plain := plain_spelling(piece)) == piece or any(
            "ぁ" <= self._text[cut] <= "ゖ" and not is_kana(self._text[cut - 1])
            for cut in self._mecab_cuts
            if start < cut < end
        ):
            return {piece}
        return {piece, plain}

    def _partial_forms(self, start: int, end: int) -> set[str]:
        """How a piece may be written as part of a word. 香り must not shrink to the 香 of 香港."""
        return {form for form in self._forms(start, end) if len(form) > 1 or end - start == 1}

    def _within_one_word(self) -> None:
        text = self._text
        self._found.whole.update((word,) for word in self._words(0, len(text)))
        is_short = is_kana(text) and len(text) <= 2
        may_run_on = self._prefix or not (is_short or is_latin(text[-1]))
        for form in self._partial_forms(0, len(text)) if may_run_on else ():
            for word, starts_inside, ends_inside in self._vocabulary.containing(form):
                # Inside a long loanword there is no telling where its parts begin.
                is_loanword = is_kana(form) and not is_short
                if not starts_inside or is_loanword or not (ends_inside or is_short):
                    self._found.partial.add((word,))
        if is_short and len(text) == 2:
            words = {found.word for found in self._vocabulary.containing(text)}
            self._found.partial.update((word,) for word in words if self._stands_alone_in(word))
            self._found.partial.update(self._miscut(words))

    def _miscut(self, words: set[str]) -> Iterator[Phrase]:
        """MeCab cuts ガスタービン as ガスター and ビン."""
        for word in words:
            if re.fullmatch(f"{self._text}[ァ-ヺー]{{1,2}}", word) and not self._stands_alone_in(
                word
            ):
                following = self._postings.following(word, "")
                yield from (
                    (word, each) for each in following if self._stands_alone_in(word + each)
                )

    def _stands_alone_in(self, word: str) -> bool:
        """Beside kanji, two kana are plainly a word of their own: 肺がん, そば粉."""
        if "".join(filter(is_kana, word)) == self._text:
            return True
        return any(has_part(run, self._text) for run in re.findall("[ァ-ヺー]{4,}", word))

    def _may_cut(self, position: int) -> bool:
        around = self._text[position - 1 : position + 1]
        return not around.isdecimal() or position in self._mecab_cuts  # 12 is not 1+2

    def _openings(self, end: int) -> Iterator[_Run]:
        piece = self._text[:end]
        if words := self._words(0, end):
            yield _Run(words, (), False, 0)
        if not (is_stopword(piece) or is_latin(piece[0])):
            ending = {
                w
                for form in self._partial_forms(0, end)
                for w in self._vocabulary.ending_with(form)
            }
            if ending := ending.difference(words):
                yield _Run(list(ending), (), True, 0)

    def _extended(self, run: _Run, word: str, position: int) -> _Run | None:
        """The run with one more word, if the index may hold such a run."""
        befores = list(run.rest[-1:]) or run.firsts
        paired = (
            [] if is_stopword(word) else [before for before in befores if not is_stopword(before)]
        )
        possible = self._preceding(paired, word)
        guesses = run.guesses
        if len(paired) < len(befores):
            guesses += position not in self._mecab_cuts
            if guesses <= 1:
                possible += set(befores).difference(paired)
        if not possible:
            return None
        firsts = run.firsts if run.rest else possible
        return _Run(firsts, (*run.rest, word), run.starts_inside, guesses)

    def _preceding(self, befores: list[str], word: str) -> list[str]:
        """Many words end in 子. One look finds the few that may precede 会, 会社 or 会い."""
        if len(befores) > _FEW_WORDS:
            if (key := (word[0], *befores)) not in self._before_initial:
                self._before_initial[key] = self._postings.preceding(befores, word[0], prefix=True)
            befores = self._before_initial[key]
        return self._postings.preceding(befores, word) if befores else []

    def _finish(self, run: _Run) -> None:
        found = self._found.partial if run.starts_inside else self._found.whole
        found.update((first, *run.rest) for first in run.firsts)

    def _end_inside(self, run: _Run, position: int) -> None:
        piece = self._text[position:]
        if is_latin(piece[-1]) and not self._prefix:
            return
        for form in self._partial_forms(position, len(self._text)):
            for first in run.firsts:
                last = (first, *run.rest)[-1]
                if not is_stopword(last):
                    words = self._postings.following(last, form)
                elif not is_stopword(piece) and position in self._mecab_cuts:
                    words = [
                        x.word for x in self._vocabulary.containing(form) if not x.starts_inside
                    ]
                else:
                    words = []
                self._found.partial.update((first, *run.rest, word) for word in words)

    @cached_property
    def _mecab_cuts(self) -> set[int]:
        words = tokenize(self._term).split()
        return {sum(map(len, words[:count])) for count in range(1, len(words))}
