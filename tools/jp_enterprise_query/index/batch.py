"""Companies made ready for the index. This is the costly half of a build, and runs in workers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise
from operator import and_
from typing import Any

from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.rows import Rows, StoredDocument, Values, completed, rows_of, slices
from jp_enterprise_query.index.texts import Packer, row_text
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.identifiers import site_key
from jp_enterprise_query.japanese.names import name_key
from jp_enterprise_query.japanese.streets import town_key, with_grid_in_full
from jp_enterprise_query.japanese.words import is_stopword, tokenize_all

# All that the tables of words and texts are made from.
_NAMES = ("name", "kana", "name_en")
_WORDED = (*_NAMES, "former_names", "prefecture", "city", "address", "website", "description")


@dataclass
class Batch:
    """Rows are numbered from 0 here; the writer moves them to the end of the index."""

    rows: Rows = field(default_factory=Rows)
    name_words: list[bytes] = field(default_factory=list)
    description_words: list[bytes] = field(default_factory=list)
    pairs: list[bytes] = field(default_factory=list)
    names: list[bytes] = field(default_factory=list)
    dictionary: tuple[int, bytes] | None = None
    texts: list[tuple[int, bytes]] = field(default_factory=list)
    words: set[str] = field(default_factory=set)


def have_same_words(before: Values, after: Values) -> bool:
    return list(map(before.get, _WORDED)) == list(map(after.get, _WORDED))


class Preparer:
    """Makes one import's or build's batches. It sends each word, and the dictionary, only once."""

    def __init__(self) -> None:
        self._words, self._packer = _Words(), Packer()

    def prepare(self, stored: list[StoredDocument]) -> Batch:
        schema = load_schema()
        records = [completed(each.document, schema) for each in stored]
        batch = Batch(rows_of(stored, records))
        batch.names = list(map(_name_tokens, records))
        lengths = self._add_words(batch, records)
        batch.rows.bitmaps.update(slices(layout.LENGTH, range(len(lengths)), lengths))
        batch.dictionary, batch.texts = self._packer.pack(list(map(row_text, records)))
        return batch

    def _add_words(self, batch: Batch, records: Sequence[Values]) -> list[int]:
        """Fill in the full-text tables, and return each row's length in words."""
        lengths, joint, is_content = [], layout.JOINT, self._words.__getitem__
        in_a_name = f"{layout.TIMES}{layout.NAME_WEIGHT}"

        def pairs_in(words: list[str]) -> list[str]:
            kept = list(map(is_content, words))
            return list(map(joint.join, compress(pairwise(words), map(and_, kept, kept[1:]))))

        # MeCab runs first and alone, which keeps its dictionary in the processor's cache.
        names = tokenize_all([str(values["name"]) for values in records])
        descriptions = tokenize_all([str(values.get("description", "")) for values in records])
        for name, description in zip(names, descriptions, strict=True):
            in_name, in_description = name.split(), description.split()
            pairs = pairs_in(in_name)
            if in_description or len(set(pairs)) < len(pairs):
                counts = Counter(pairs_in(in_description) + pairs * layout.NAME_WEIGHT).items()
                terms = [pair if n == 1 else f"{pair}{layout.TIMES}{n}" for pair, n in counts]
            else:  # the same, for a company that is only a name
                terms = [pair + in_a_name for pair in pairs]
            batch.pairs.append(" ".join(terms).encode())
            lengths.append(len(in_name) + len(in_description))
        batch.name_words = list(map(str.encode, names))
        batch.description_words = list(map(str.encode, descriptions))
        batch.words, self._words.new = self._words.new, set()
        return lengths


class _Words(dict[str, bool]):
    """Every word seen so far, and whether it is more than a stopword."""

    def __init__(self) -> None:
        self.new: set[str] = set()

    def __missing__(self, word: str) -> bool:
        self.new.add(word)
        kept = self[word] = not is_stopword(word)
        return kept


def _name_tokens(values: Mapping[str, Any]) -> bytes:
    known = values.get
    keys = map(name_key, filter(None, [*map(known, _NAMES), *known("former_names", ())]))
    # The whole name also keeps a phrase of characters from running on into the next name.
    tokens = [f"{' '.join(key)} {layout.WHOLE_NAME}{key}" for key in dict.fromkeys(keys) if key]
    if city := known("city"):
        rest = parse_address(known("address", ""), known("prefecture")).rest
        tokens.append(layout.town_token(city, town_key(with_grid_in_full(rest))))
    if (website := known("website")) and (site := site_key(website)):
        tokens.append(layout.SITE + site)
    return " ".join(tokens).encode()
