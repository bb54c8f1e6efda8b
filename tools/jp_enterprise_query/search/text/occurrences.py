"""Where a term occurs: as typed, in its other spellings, and as its synonyms."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.index.bit_slices import Counts
from jp_enterprise_query.index.layout import OWN_LEVELS
from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.spelling import Spellings, spell
from jp_enterprise_query.japanese.folding import fold_kana, fold_text
from jp_enterprise_query.japanese.variants import Variant, variants
from jp_enterprise_query.japanese.words import is_stopword, squeeze, with_small_tsu
from jp_enterprise_query.search.text.excerpts import HighlightTerm
from jp_enterprise_query.search.text.grammar import Term
from jp_enterprise_query.search.text.synonyms import Synonyms

# After these, いか is no squid and のり no seaweed.
_VERB_ENDINGS = ("ない", "なく", "なかつ", "なけれ", "ず", "せ", "れ", "ます", "まし", "て", "た")


class Occurrences(NamedTuple):
    term: str
    whole: Counts
    partial: Counts
    highlight: HighlightTerm
    synonyms: Sequence[str] = ()
    spellings: Sequence[str] = ()  # the others that the index holds

    @property
    def counts(self) -> Counts:
        return self.whole + self.partial

    @property
    def rows(self) -> BitMap:
        return self.whole.known | self.partial.known

    def own_business(self, index: Index) -> list[BitMap]:
        """The rows whose own business it is, at each level of clarity or above."""
        rows = self.rows
        clarity = index.postings.own_business(self.highlight.phrases if rows else ())
        own = [clarity.at_least(level, rows) for level in range(OWN_LEVELS)]
        return [own[0] | (rows - index.known("description")), *own[1:]]  # a bare name passes

    @classmethod
    def of(cls, index: Index, term: str, phrases: Collection[Phrase]) -> "Occurrences":
        """Just these runs of words, with no search for other cuts or spellings."""
        highlight = HighlightTerm(set(phrases))
        return cls(term, index.postings.counts(phrases), Counts.of(()), highlight)

    @classmethod
    def find(cls, index: Index, term: Term, synonyms: Synonyms) -> "Occurrences":
        others = [] if term.prefix else synonyms.of(term.text)
        whole = partial = Counts.of(())
        phrases: set[Phrase] = set()
        spellings = []
        for text in (term.text, *others):
            for variant in (Variant(text), *variants(text, index.vocabulary)):
                found = _new_phrases(index, variant, term.prefix, phrases)
                wholly, partly = map(index.postings.counts, found)
                if variant.changes and len(variant.text) == 2 and is_stopword(variant.text):
                    wholly = _without_verbs(index, fold_kana(variant.text), wholly)
                if wholly.known or partly.known:
                    whole, partial = whole + wholly, partial + partly
                    phrases.update(*found)
                    spellings += [variant.text] if variant.changes else []
                    spellings += _okurigana(index, variant.text, found.whole)
        # The table's match only as whole words: インフル is not in インフルエンサー.
        for text in () if term.prefix or term.is_quoted else synonyms.sure(term.text):
            if (wholly := index.postings.counts(new := spell(index, text).whole - phrases)).known:
                whole, others = whole + wholly, [*others, text]
                phrases |= new
        highlight = HighlightTerm(phrases)
        return cls(term.text, whole, partial, highlight, others, list(dict.fromkeys(spellings)))


def also_searched(found: Iterable[Occurrences]) -> dict[str, object]:
    """For `applied`: what was looked for without being typed."""
    applied: dict[str, dict[str, list[str]]] = {"synonyms": {}, "spellings": {}}
    for each in found:
        for key, texts in (("synonyms", each.synonyms), ("spellings", each.spellings)):
            if texts:
                applied[key][each.term] = list(texts)
    return {key: by_term for key, by_term in applied.items() if by_term}


def _new_phrases(index: Index, variant: Variant, prefix: bool, seen: set[Phrase]) -> Spellings:
    found = spell(index, variant.text, prefix=prefix)
    whole, partial = (set(filter(variant.fits, phrases - seen)) for phrases in found)
    return Spellings(whole | partial, set()) if prefix else Spellings(whole, partial)


def _without_verbs(index: Index, word: str, counts: Counts) -> Counts:
    as_a_verb = index.postings.counts((word, ending) for ending in _VERB_ENDINGS)
    return counts.within(counts.known - counts.equalling(as_a_verb))


def _okurigana(index: Index, text: str, phrases: set[Phrase]) -> list[str]:
    """The spellings among these phrases that differ from the text in more than a final ー."""
    typed = squeeze(text)
    others = (p for p in phrases if "".join(p).replace("ー", "") != typed.replace("ー", ""))
    held = {"".join(p) for p in others if len(p) == 1 or index.postings.has(p)}
    unfolded = {ord(fold_kana(kana)[0]): kana for kana in fold_text(text) if "ァ" <= kana <= "ョ"}
    return sorted(with_small_tsu(each).translate(unfolded) for each in held if typed not in each)
