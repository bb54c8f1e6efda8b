"""--any: ranking by a sentence's content words, of which a company needs only one."""

from functools import partial
from itertools import pairwise

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.words import is_glue, tagged_words
from jp_enterprise_query.search.conditions import among
from jp_enterprise_query.search.excerpts import excerpt_of_terms
from jp_enterprise_query.search.grammar import MAX_CHARACTERS, Term
from jp_enterprise_query.search.ranking import Weighted
from jp_enterprise_query.search.synonyms import Synonyms
from jp_enterprise_query.search.text import Occurrences, TextMatch

_PAIR_WEIGHT = 0.3  # of two words that are neighbours in the text as in the sentence
_PARTIAL_WEIGHT = 0.5  # of a word that is only part of the text's


def match_sentence(index: Index, sentence: str, synonyms: Synonyms) -> TextMatch:
    if len(sentence) > MAX_CHARACTERS:
        raise BadRequest(f"--any takes at most {MAX_CHARACTERS:,} characters. Shorten the text.")
    tagged = _with_loanwords_whole(tagged_words(sentence))
    words = list(dict.fromkeys(word for word, is_content in tagged if is_content))
    if not words:
        raise BadRequest("The sentence has no content word to look for. Add a noun or two.")

    found = [Occurrences.find(index, Term(word), synonyms) for word in words]
    terms, rows = [], BitMap()
    for word, each in zip(words, found, strict=True):
        whole = Weighted.of(index, each.whole)
        terms.append(whole)
        rows |= each.whole.known
        if len(word) > 1:
            # Rare as a part, a word is no rarer for that: it weighs as all its rows together.
            idf = Weighted.of(index, each.whole + each.partial, _PARTIAL_WEIGHT).idf
            terms.append(Weighted(each.partial, idf))
            rows |= each.partial.known
    for pair in dict.fromkeys(pairwise(word for word, _ in tagged)):
        if not any(map(is_glue, pair)):
            terms.append(Weighted.of(index, index.postings.counts([pair]), _PAIR_WEIGHT))

    applied: dict[str, object] = {"any": words}
    if used := {w: each.synonyms for w, each in zip(words, found, strict=True) if each.synonyms}:
        applied["synonyms"] = used
    excerpt = partial(excerpt_of_terms, [each.sought for each in found])
    return TextMatch([among("the sentence", applied, rows)], excerpt, terms)


def _with_loanwords_whole(tagged: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """MeCab cuts コンサル into コンサ+ル, and a lone kana is no word."""
    words: list[tuple[str, bool]] = []
    for word, is_content in tagged:
        pair = (words[-1][0], word) if words else ("x", "x")
        if all("ァ" <= c <= "ー" and c != "・" for c in "".join(pair)) and min(map(len, pair)) == 1:
            words[-1] = "".join(pair), True
        else:
            words.append((word, is_content))
    return words
