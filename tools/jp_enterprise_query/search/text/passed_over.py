"""What a short term does not match inside longer words, told with examples."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

from pyroaring import BitMap

from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.spelling import inside_longer_words
from jp_enterprise_query.japanese.words import is_latin
from jp_enterprise_query.messages import Message, hint, joined, plural
from jp_enterprise_query.search.text.occurrences import Occurrences

_ROWS_READ, _EXAMPLES = 20, 3
_TERMS_TOLD = 3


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
            note = plural(
                len(rows),
                "{rule} At least {count:,} company has it only there. Use <fixed_strings> to find "
                "it anywhere.",
                "{rule} At least {count:,} companies have it only there. Use <fixed_strings> to "
                "find it anywhere.",
                rule=rule,
            )
            yield hint(note, inside_longer_words=len(rows))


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
