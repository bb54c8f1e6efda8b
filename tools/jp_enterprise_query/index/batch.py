"""Companies made ready for the index. This is the costly half of a build, and runs in workers."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, pairwise
from operator import and_
from typing import NamedTuple

import numpy as np
from pyroaring import BitMap

from jp_enterprise_query.corpus.company import EXTRA, Company, Estimate, Value
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.fields.field import Records
from jp_enterprise_query.corpus.fields.industries import INDUSTRY
from jp_enterprise_query.corpus.fields.own import OwnTexts
from jp_enterprise_query.corpus.schema import Schema, load_schema
from jp_enterprise_query.corpus.store import usual_file
from jp_enterprise_query.index import estimates, layout
from jp_enterprise_query.index.layout import BitmapKey
from jp_enterprise_query.index.sliced import BitSlicedColumn
from jp_enterprise_query.index.texts import Packer, row_text
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.names import name_key
from jp_enterprise_query.japanese.streets import town_key
from jp_enterprise_query.japanese.websites import site_key
from jp_enterprise_query.japanese.words import is_stopword, tokenize


class StoredDocument(NamedTuple):
    """A document, with where and when it lay on disk."""

    document: Document
    file: str
    stamp: int


@dataclass
class Batch:
    """Rows are numbered from 0 here; the writer moves them to the end of the index."""

    companies: list[tuple[Value | None, ...]] = field(default_factory=list)
    docs: list[tuple[bytes, bytes]] = field(default_factory=list)
    pairs: list[bytes] = field(default_factory=list)
    names: list[bytes] = field(default_factory=list)
    dictionary: tuple[int, bytes] | None = None
    texts: list[tuple[int, bytes]] = field(default_factory=list)
    bitmaps: dict[BitmapKey, BitMap] = field(default_factory=dict)
    words: set[str] = field(default_factory=set)
    sources: dict[str, str] = field(default_factory=dict)


class Preparer:
    """Makes one import's or build's batches. It sends each word, and the dictionary, only once."""

    def __init__(self) -> None:
        self._words, self._packer = _Words(), Packer()

    def prepare(self, stored: list[StoredDocument]) -> Batch:
        schema, batch = load_schema(), Batch()
        companies = [completed(item.document, schema) for item in stored]
        lengths = self._add_words(batch, companies)
        guesses = list(map(estimates.guess, companies))
        batch.companies = [
            _row(*each, schema) for each in zip(companies, stored, guesses, strict=True)
        ]
        batch.names = [_name_tokens(company) for company in companies]
        batch.dictionary, batch.texts = self._packer.pack(list(map(row_text, companies)))
        batch.bitmaps = dict(_bitmaps(companies, stored, schema))
        estimated, bounded = estimates.estimated_values(companies, guesses, schema)
        batch.bitmaps.update(_of_fields(estimated, schema, layout.ESTIMATED))
        batch.bitmaps.update(estimates.class_bitmaps(companies, guesses))
        batch.bitmaps.update(bounded)
        batch.bitmaps.update(_slices(layout.LENGTH, range(len(lengths)), lengths))
        dated = {pair for each in stored for pair in each.document.provenance.sources.items()}
        batch.sources = dict(sorted(dated))
        return batch

    def _add_words(self, batch: Batch, companies: list[Company]) -> list[int]:
        """Fill in the full-text tables, and return each row's length in words."""
        lengths, joint, times, is_content = [], layout.JOINT, layout.TIMES, self._words.__getitem__

        def pairs_in(words: list[str]) -> list[str]:
            kept = list(map(is_content, words))
            return list(map(joint.join, compress(pairwise(words), map(and_, kept, kept[1:]))))

        # MeCab runs first and alone, which keeps its dictionary in the processor's cache.
        names = [tokenize(company.name) for company in companies]
        descriptions = [
            tokenize(text) if (text := c.text("description")) else "" for c in companies
        ]
        for name, description in zip(names, descriptions, strict=True):
            in_name, in_description = name.split(), description.split()
            batch.docs.append((description.encode(), name.encode()))
            pairs = Counter(pairs_in(in_description) + pairs_in(in_name) * layout.NAME_WEIGHT)
            terms = [pair if n == 1 else f"{pair}{times}{n}" for pair, n in pairs.items()]
            batch.pairs.append(" ".join(terms).encode())
            lengths.append(len(in_name) + len(in_description))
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


def completed(document: Document, schema: Schema) -> Company:
    """The company with the defaults and derived values that the index supplies."""
    values = {**schema.defaults, **document.company().values}
    if "dr_score" not in values:
        values["dr_score"] = sum([points for name, points in schema.points if name in values])
    for derived in schema.derived:
        if value := derived.derive(values):
            values[derived.name] = value
    return Company(values)


def _row(
    company: Company, stored: StoredDocument, guess: Estimate | None, schema: Schema
) -> tuple[Value | None, ...]:
    values = company.values
    if encoded := {f.name: f.to_sql(values[f.name]) for f in schema.encoded if f.name in values}:
        values = {**values, **encoded}
    extra = company.extra
    is_usual = stored.file == usual_file(company.corporate_number, company.text("prefecture"))
    return (
        *map(values.get, schema.columns),
        json.dumps(extra, ensure_ascii=False) if extra else None,
        None if is_usual else stored.file,
        stored.stamp,
        f"{guess.value}\t{guess.basis}" if guess and INDUSTRY not in values else None,
    )


def _name_tokens(company: Company) -> bytes:
    known = company.values.get
    names = [known("name"), known("kana"), known("name_en"), *company.former_names]
    keys = dict.fromkeys(map(name_key, map(str, filter(None, names))))
    # The whole name also keeps a phrase of characters from running on into the next name.
    tokens = [f"{' '.join(key)} {layout.WHOLE_NAME}{key}" for key in keys if key]
    if city := company.text("city"):
        rest = parse_address(company.text("address"), company.text("prefecture") or None).rest
        tokens.append(layout.town_token(city, town_key(rest)))
    if (website := known("website")) and (site := site_key(str(website))):
        tokens.append(layout.SITE + site)
    return " ".join(tokens).encode()


def _bitmaps(
    companies: list[Company], stored: list[StoredDocument], schema: Schema
) -> Iterator[tuple[BitmapKey, BitMap]]:
    records = [company.values for company in companies]
    yield (layout.LIVE, layout.KNOWN), BitMap(range(len(records)))
    yield from _of_fields(records, schema)
    for declared in (each for each in schema.values() if each.stated_by):
        lacking = (
            row
            for row, values in enumerate(records)
            if declared.key not in values
            and declared.is_ruled_out(values, stored[row].document.provenance.sources)
        )
        yield (declared.key, layout.LACKING), BitMap(lacking)


def _of_fields(
    records: Sequence[Mapping[str, Value]], schema: Schema, prefix: str = ""
) -> Iterator[tuple[BitmapKey, BitMap]]:
    for key, having in _by_field(records).items():
        header = key.removeprefix(EXTRA)
        declared = schema.get(key) or OwnTexts(header, header)
        yield (prefix + key, layout.KNOWN), BitMap(having)
        for value, rows in declared.index_keys(having).items():
            yield (prefix + key, value), BitMap(rows)
        for name, (rows, ordinals) in declared.index_numbers(having).items():
            yield from _slices(prefix + name, rows, ordinals)


def _by_field(records: Sequence[Mapping[str, Value]]) -> dict[str, Records]:
    """The rows that have each field or own column, in the order in which those first occur."""
    having: dict[str, dict[int, Mapping[str, Value]]] = defaultdict(dict)
    for row, values in enumerate(records):
        for key in values:
            having[key][row] = values
    return dict(having)


def _slices(
    name: str, rows: Sequence[int], numbers: Sequence[int]
) -> Iterator[tuple[BitmapKey, BitMap]]:
    sliced = BitSlicedColumn.from_arrays(np.array(rows, np.int64), np.array(numbers, np.int64))
    yield (name, layout.KNOWN), sliced.known
    yield from (((name, bit), rows) for bit, rows in enumerate(sliced.bits))
