"""--any: ranking by a sentence's content words, of which a company needs only one.

Affixes, light verbs and neighbouring pairs add to a score, but make no match by themselves.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.bit_slices import Counts
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.words import Word, read_words
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.conditions import among
from jp_enterprise_query.search.text.excerpts import HighlightTerm, excerpt_of_terms
from jp_enterprise_query.search.text.grammar import MAX_CHARACTERS, MAX_TERM_CHARACTERS, Term
from jp_enterprise_query.search.text.occurrences import Occurrences, Synonyms, also_searched
from jp_enterprise_query.search.text.ranking import Weighted
from jp_enterprise_query.search.text.terms import TextMatch

# `scripts/measure_search.py ranking` shows the effect of these.
_WEIGHTS = {"name": 1.3, "content": 1.0, "affix": 0.5, "minor": 0.5}
_PAIR_WEIGHT = 0.4  # of two words that are neighbours in the text as in the sentence
_PARTIAL_WEIGHT = 0.4  # of a word that is only part of the text's

_MOST_EXPANDED = 12  # words also looked for inside other words, which is the costly part
_LONGEST_COMPOUND = 4  # words that together may have a synonym: 電子+商+取引


def match_sentence(index: Index, sentence: str, synonyms: Synonyms) -> TextMatch:
    if len(sentence) > MAX_CHARACTERS:
        raise BadRequest(
            "<any> takes at most {limit:,} characters. Shorten the text.", limit=MAX_CHARACTERS
        )
    as_cut = read_words(sentence)
    words = _rejoined(as_cut)
    words += _compounds(words, synonyms)
    weights = {word.text: _WEIGHTS[word.role] for word in words if word.role != "stopword"}
    wanted = [word.text for word in words if word.role in ("name", "content")]
    if not (wanted := list(dict.fromkeys(wanted or weights))):
        raise BadRequest("The sentence has no content word to look for. Add a noun or two.")

    counts = {word: index.postings.counts([(word,)]) for word in weights}
    found = {word: _as_it_stands(word, counts[word]) for word in wanted}
    # The rarest words decide the order, and a common word is inside the most others.
    expandable = [word for word in wanted if 1 < len(word) <= MAX_TERM_CHARACTERS]
    expandable.sort(key=lambda word: (not synonyms.of(word), len(counts[word].known)))
    for word in expandable[:_MOST_EXPANDED]:
        found[word] = Occurrences.find(index, Term(word), synonyms)

    terms = [
        Weighted.of(index, counts[word], weights[word]) for word in counts if word not in found
    ]
    rows = BitMap()
    for word, each in found.items():
        terms.append(Weighted.of(index, each.whole, weights[word]))
        rows |= each.whole.known
        if each.partial.known:
            # Rare as a part, a word is no rarer for that: it weighs as all its rows together.
            idf = Weighted.of(index, each.whole + each.partial, _PARTIAL_WEIGHT).idf
            terms.append(Weighted(each.partial, idf))
            rows |= each.partial.known
    pairs = [(a.text, b.text) for a, b in pairwise(as_cut) if "stopword" not in (a.role, b.role)]
    for pair in dict.fromkeys(pairs):
        terms.append(Weighted.of(index, index.postings.counts([pair]), _PAIR_WEIGHT))

    applied = {"any": wanted, **also_searched(found.values())}
    excerpt = partial(excerpt_of_terms, [each.highlight for each in found.values()])
    return TextMatch([among(Message("the sentence"), applied, rows)], excerpt, terms)


def _as_it_stands(word: str, counts: Counts) -> Occurrences:
    return Occurrences(word, counts, Counts.of(()), HighlightTerm({word[0]}, {(word,)}))


def _rejoined(words: list[Word]) -> list[Word]:
    """Put together again the pieces that mean nothing apart."""
    joined: list[Word] = []
    for word in words:
        if joined and not word.is_spaced and _belong_together(joined[-1], word):
            joined[-1] = joined[-1]._replace(text=joined[-1].text + word.text, role="content")
        else:
            joined.append(word)
    return joined


def _belong_together(a: Word, b: Word) -> bool:
    lengths, both = (len(a.text), len(b.text)), a.text + b.text
    if re.fullmatch("[ァ-ヺー]+", both):
        return min(lengths) == 1 or max(lengths) == 2  # コンサ+ル, コン+サル
    if re.fullmatch("[a-z0-9][a-z0-9&+#]+", both):
        return True  # m+&+a, b+2+b
    return a.role == b.role == "affix" and lengths == (1, 1)  # 中+小


def _compounds(words: list[Word], synonyms: Synonyms) -> list[Word]:
    """MeCab cuts 人工知能 in two, and neither half means AI."""
    return [Word(text, "content", False) for text in _runs(words) if synonyms.of(text)]


def _runs(words: list[Word]) -> Iterator[str]:
    for length in range(2, _LONGEST_COMPOUND + 1):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if "stopword" not in (run[0].role, run[-1].role):
                yield "".join(word.text for word in run)
