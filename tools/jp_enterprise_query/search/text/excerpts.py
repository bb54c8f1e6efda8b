"""The piece of a text, as written, that shows why it matched."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, count

from jp_enterprise_query.japanese.business_cues import rate_ending
from jp_enterprise_query.japanese.words import squeeze, tokenize
from jp_enterprise_query.search.page import Excerpt

_LENGTH = 70  # characters
_LEAD = 20  # of them before the first match
_SENTENCES_TRIED, _ENOUGH = 6, 3  # that match, in search of one with so many of the terms
# One that runs on is taken up to a comma or a space, so that no term is split.
_SENTENCE = re.compile(r"[^。\n]{1,400}(?:。|$|(?=\n)|(?<=[、，\s]))|[^。\n]{1,400}")

Span = tuple[int, int]


class HighlightTerm:
    """One term: the runs of words that count as it."""

    def __init__(self, phrases: set[tuple[str, ...]]) -> None:
        self.phrases = phrases

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[str, ...]]]:
        phrases: dict[str, list[tuple[str, ...]]] = {}
        for phrase in self.phrases:
            phrases.setdefault(phrase[0], []).append(phrase)
        return phrases

    @cached_property
    def _shortest(self) -> list[str]:
        """Every phrase has one of these in it. A thousand may have the same."""
        texts: list[str] = []
        for text in sorted(map("".join, self.phrases), key=len):
            texts += [] if any(map(text.__contains__, texts)) else [text]
        return texts

    def may_be_in(self, squeezed: str) -> bool:
        return any(map(squeezed.__contains__, self._shortest))

    def spans(self, words: list[str]) -> Iterator[Span]:
        for start in compress(count(), map(self._by_first_word.__contains__, words)):
            for phrase in self._by_first_word[words[start]]:
                if tuple(words[start : start + len(phrase)]) == phrase:
                    yield start, start + len(phrase)


def excerpt_of_terms(terms: Sequence[HighlightTerm], text: str) -> Excerpt | None:
    """A sentence with the first of the terms that the text has, and with most of the others.

    Among those, one that tells of no customer or use.
    The text is cut as the index cut it, so that 京都 is never marked in 東京都.
    """
    squeezed = squeeze(text) if len(terms) > 1 else ""
    terms = [term for term in terms if not squeezed or term.may_be_in(squeezed)]
    matching, sought = [], terms
    for sentence in _SENTENCE.finditer(text):
        squeezed = squeeze(sentence[0])
        if not any(term.may_be_in(squeezed) for term in sought):
            continue
        words = tokenize(sentence[0]).split()
        if found := [its for term in terms if (its := list(term.spans(words)))]:
            rated = {span: rate_ending(words[span[1] : span[1] + 2]) for span in chain(*found)}
            rating = max(rated.values())
            spans = sorted(
                span for span in rated if len(found) > 1 or rated[span] >= min(0, rating)
            )
            has_first = any(terms[0].spans(words))
            matching.append(((has_first, len(found), rating), spans, sentence, words))
            is_best = has_first and len(found) >= min(_ENOUGH, len(terms)) and rating >= 0
            sought = terms[:1]  # having one to fall back on
            if is_best or len(matching) == _SENTENCES_TRIED:
                break
    if not matching:
        return None
    _, ordered, sentence, words = max(matching, key=lambda entry: entry[0])
    # Only the matches near the first can be shown, and finding each one's place takes time.
    near = [span for span in ordered if span[0] - ordered[0][0] < _LENGTH // 2]
    return around(text, [_as_written(sentence, words, span) for span in near], sentence.start())


def _as_written(sentence: re.Match[str], words: list[str], span: Span) -> Span:
    """Where some words lie in the whole text, whose characters folding may have split or joined."""
    text = sentence[0]

    def reaching(length: int) -> int:
        return bisect_left(range(len(text)), length, key=lambda end: len(squeeze(text[:end])))

    start, end = (sum(map(len, words[:count])) for count in span)
    # Most often the matched words stand in the text as they are, a few dropped spaces further on.
    matched = "".join(words[slice(*span)])
    shift = text.find(matched, start) - start
    if shift >= 0 and len(squeeze(text[: start + shift])) == start:
        start, end = start + shift, end + shift
    elif len(text) != sum(map(len, words)) or squeeze(text[start:end]) != matched:
        start, end = reaching(start + 1) - 1, reaching(end)
        end += text[end : end + 1] in ("ﾞ", "ﾟ")
    return sentence.start() + start, sentence.start() + end


def around(text: str, spans: Sequence[Span], earliest: int = 0) -> Excerpt:
    """A window on the text from a little before the first span, on one line."""
    start = max(earliest, spans[0][0] - _LEAD) if spans else 0
    start += len(text[start:]) - len(text[start:].lstrip())
    end = min(len(text), start + _LENGTH)
    lead = "…" if start > earliest and text[earliest:start].strip() else ""
    shift = len(lead) - start
    highlights: list[Span] = []
    for low, high in ((low + shift, min(high, end) + shift) for low, high in spans):
        if highlights and low <= highlights[-1][1]:  # 勤怠, 勤怠管理 and 管理 are marked as one
            low, high = highlights[-1][0], max(high, highlights.pop()[1])
        if (low := max(low, len(lead))) < high:
            highlights.append((low, high))
    window = text[start:end].replace("\n", " ")
    return Excerpt(lead + window + ("…" if end < len(text) else ""), tuple(highlights))
