"""Companies made ready for the index. This is the costly half of a build, and runs in workers."""

import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from pyroaring import BitMap

from jp_enterprise_query.corpus.company import (
    ACCOUNTS,
    ALSO_KNOWN_AS,
    EXTRA,
    FACTS,
    Estimate,
    Value,
)
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.fields.dates import FIRST_NUMBERED
from jp_enterprise_query.corpus.fields.field import Records
from jp_enterprise_query.corpus.fields.industries import CLASSES, INDUSTRY, JSIC, stated_classes
from jp_enterprise_query.corpus.fields.own import OwnTexts, stored_text
from jp_enterprise_query.corpus.loose import usual_file
from jp_enterprise_query.corpus.schema import Schema, load_schema
from jp_enterprise_query.corpus.sites import SITES
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.bit_slices import BitSlicedColumn
from jp_enterprise_query.index.layout import BitmapKey
from jp_enterprise_query.index.own_business import own_terms
from jp_enterprise_query.index.texts import Packer, row_text
from jp_enterprise_query.index.word_run import WordRun
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.identifiers import site_key
from jp_enterprise_query.japanese.names import name_key, parse_name
from jp_enterprise_query.japanese.streets import town_key, with_grid_in_full
from jp_enterprise_query.japanese.trade_words import Guess, guess_industry
from jp_enterprise_query.japanese.words import reading_of, tokenize_all
from jp_enterprise_query.locations import bundled

Values = Mapping[str, Value]


_TABLES = ("jsic.tsv", "industry_groups.tsv", "industry_words.tsv")


class StoredDocument(NamedTuple):
    """A document, with where and when it lay on disk."""

    document: Document
    file: str
    stamp: int


@dataclass
class Rows:
    """They are numbered from 0 here, and the writer gives them their ids."""

    columns: dict[str, list[Any]] = field(default_factory=dict)  # those that any of them has
    bitmaps: dict[BitmapKey, BitMap] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    @property
    def numbers(self) -> list[str]:
        return self.columns.get("corporate_number", [])


class Revision(NamedTuple):
    """Companies whose words are as they were, so that each can keep its id."""

    rows: Rows
    files: list[str]
    old_stamps: list[int]  # which tell whether the index holds those words


def revision_of(stored: Sequence[StoredDocument], old_stamps: list[int]) -> Revision:
    schema = load_schema()
    rows = rows_of(stored, [completed(each.document, schema) for each in stored])
    return Revision(rows, [each.file for each in stored], old_stamps)


def completed(document: Document, schema: Schema) -> dict[str, Value]:
    """A company's values, with the defaults and derived ones that the index supplies."""
    values = schema.defaults | document.searchable_values()
    if "dr_score" not in values:
        values["dr_score"] = schema.score_for(tuple(values))
    for derived in schema.derived:
        if value := derived.derive(values):
            values[derived.name] = value
    return values


def rows_of(stored: Sequence[StoredDocument], records: Sequence[Values]) -> Rows:
    schema, having = load_schema(), _by_field(records)
    guesses = list(map(guess, records))
    rows = Rows()
    for name in having.keys() & schema.columns:
        rows.columns |= schema[name].sql_cells(records)
    rows.columns |= _other_columns(stored, records, guesses)
    rows.bitmaps[layout.LIVE, layout.KNOWN] = BitMap(range(len(records)))
    rows.bitmaps.update(_of_fields(having, schema))
    rows.bitmaps.update(_lacking(stored, records, schema))
    estimated, bounded = estimated_values(records, guesses, schema)
    rows.bitmaps.update(_of_fields(estimated, schema, layout.ESTIMATED))
    rows.bitmaps.update(class_bitmaps(records, guesses))
    rows.bitmaps.update(bounded)
    rows.bitmaps.update(_of_origins(stored, rows.columns["extra"], schema))
    dated = {pair for each in stored for pair in each.document.provenance.sources.items()}
    rows.sources = dict(sorted(dated))
    return rows


def _other_columns(
    stored: Sequence[StoredDocument], records: Sequence[Values], guesses: Sequence[Estimate | None]
) -> dict[str, list[Any]]:
    """The columns of the table that are no field."""
    usual = (usual_file(str(its["corporate_number"]), its.get("prefecture")) for its in records)
    return {
        "extra": list(map(_extra, records)),
        "file": [None if s.file == file else s.file for s, file in zip(stored, usual, strict=True)],
        "stamp": [each.stamp for each in stored],
        "guess": [
            f"{guess.value}\t{guess.basis}" if guess and INDUSTRY not in values else None
            for values, guess in zip(records, guesses, strict=True)
        ],
    }


def _extra(values: Values) -> str | None:
    if not (headers := _headers_among(tuple(values))):
        return None
    return json.dumps(
        {header: stored_text(values[key]) for key, header in headers}, ensure_ascii=False
    )


@lru_cache(maxsize=1024)
def _headers_among(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(key, key.removeprefix(EXTRA)) for key in keys if key.startswith(EXTRA)]


def _of_origins(
    stored: Sequence[StoredDocument], extras: Sequence[str | None], schema: Schema
) -> Iterator[tuple[BitmapKey, BitMap]]:
    members: dict[BitmapKey, list[int]] = defaultdict(list)
    labelled = {field.label: field.key for field in schema.values()}
    for row, ((document, _, _), extra) in enumerate(zip(stored, extras, strict=True)):
        for source in document.provenance.sources:
            members[layout.SOURCES, source].append(row)
        for key, header in _headers_among(tuple(document.values)) if extra else ():
            # An official file's spare column, or what only repeats a field.
            source = origin.source if (origin := document.origin(key)) else ACCOUNTS
            is_repeated = labelled.get(header.partition(" (")[0]) in document.values
            if not (source.startswith(ACCOUNTS) or (source.startswith(FACTS) and not is_repeated)):
                members[layout.SPARE, header].append(row)
    return ((key, BitMap(rows)) for key, rows in members.items())


def _lacking(
    stored: Sequence[StoredDocument], records: Sequence[Values], schema: Schema
) -> Iterator[tuple[BitmapKey, BitMap]]:
    for declared in (each for each in schema.values() if each.stated_by):
        lacking = [
            row
            for row, values in enumerate(records)
            if declared.key not in values
            and declared.is_ruled_out(values, stored[row].document.provenance.sources)
        ]
        yield (declared.key, layout.LACKING), BitMap(lacking)


def _of_fields(
    by_field: Mapping[str, Records], schema: Schema, prefix: str = ""
) -> Iterator[tuple[BitmapKey, BitMap]]:
    for key, having in by_field.items():
        header = key.removeprefix(EXTRA)
        declared = schema.get(key) or OwnTexts(header, header)
        yield (prefix + key, layout.KNOWN), BitMap(having)
        for value, rows in declared.index_keys(having).items():
            yield (prefix + key, value), BitMap(rows)
        for name, (rows, ordinals) in declared.index_numbers(having).items():
            yield from slices(prefix + name, rows, ordinals)


def _by_field(records: Sequence[Values]) -> dict[str, Records]:
    """The rows that have each field or own column, in the order in which those first occur."""
    alike: dict[tuple[str, ...], dict[int, Values]] = defaultdict(dict)
    for row, values in enumerate(records):
        alike[tuple(values)][row] = values
    having: dict[str, dict[int, Values]] = defaultdict(dict)
    for keys, rows in alike.items():
        for key in keys:
            having[key] |= rows
    return dict(having)


def slices(
    name: str, rows: Sequence[int], numbers: Sequence[int]
) -> Iterator[tuple[BitmapKey, BitMap]]:
    sliced = BitSlicedColumn.from_arrays(np.array(rows, np.int64), np.array(numbers, np.int64))
    yield (name, layout.KNOWN), sliced.known
    yield from (((name, bit), rows) for bit, rows in enumerate(sliced.bits))


@cache
def tables_checksum() -> int:
    """An index that was made with other tables is built again."""
    return zlib.crc32(b"".join(bundled(f"data/{name}").read_bytes() for name in _TABLES))


def guess(values: Mapping[str, Any]) -> Estimate | None:
    """The span of classes that its name or licences suggest, whatever its sources state."""
    found = guess_industry(
        values["name"],
        values.get("legal_form", ""),
        values.get("services", ()),
        values.get("registered", "")[:7] > FIRST_NUMBERED,
    )
    return found and _as_estimate(found)


@cache
def _as_estimate(found: Guess) -> Estimate:
    return Estimate(str(found.span), found.basis)


def estimated_values(
    records: Sequence[Mapping[str, Value]], guesses: Sequence[Estimate | None], schema: Schema
) -> tuple[dict[str, Records], dict[BitmapKey, BitMap]]:
    """Each field's estimates as values, and the bitmaps of those that are only bounds."""
    estimated: dict[str, Records] = {}
    bounded: dict[BitmapKey, BitMap] = {}
    for its in schema.estimated:
        name, estimates = its.name, enumerate(map(its.estimate, records, guesses))
        found = [(row, each) for row, each in estimates if each and name not in records[row]]
        estimated[name] = {row: {name: each.value} for row, each in found if not each.is_bound}
        bounds = [row for row, each in found if each.is_bound]
        bounded[layout.ESTIMATED + name, layout.BOUNDED] = BitMap(bounds)
    return estimated, bounded


def class_bitmaps(
    records: Sequence[Mapping[str, Value]], guesses: Sequence[Estimate | None]
) -> Iterator[tuple[BitmapKey, BitMap]]:
    members: dict[BitmapKey, list[int]] = defaultdict(list)
    for row, (values, guessed) in enumerate(zip(records, guesses, strict=True)):
        if not ((stated := stated_classes(values)) or guessed):
            continue
        field, spans = CLASSES, list(map(str, stated))
        if guessed and JSIC in values:
            agrees = str(guessed.value)[0] in (span.code[:1] for span in stated)
            members[layout.GUESSES, layout.AGREES if agrees else layout.DISAGREES].append(row)
        elif guessed and not (spans or INDUSTRY in values):
            field, spans = layout.ESTIMATED + CLASSES, [str(guessed.value)]
        if spans:
            members[field, layout.KNOWN].append(row)
        for span in spans:
            members[field, span].append(row)
    return ((key, BitMap(rows)) for key, rows in members.items())


# All that the tables of words and texts are made from.
_NAMES, _NAME_LISTS = ("name", "kana", "name_en"), ("former_names", ALSO_KNOWN_AS)
_WORDED = (*_NAMES, *_NAME_LISTS, "prefecture", "city", "address", "website", "description", SITES)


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
        self._words, self._packer = {""}, Packer()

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
        # MeCab runs first and alone, which keeps its dictionary in the processor's cache.
        names = tokenize_all([str(values["name"]) for values in records])
        descriptions = tokenize_all(list(map(_searched_text, records)))
        run = WordRun(names, descriptions)
        terms = zip(run.spelt(run.occurrences * (run.first > 0)), own_terms(run), strict=True)
        batch.pairs = [(pairs + own).encode() for pairs, own in terms]
        batch.name_words = list(map(str.encode, names))
        batch.description_words = list(map(str.encode, descriptions))
        batch.words = set(run.words) - self._words
        self._words |= batch.words
        return list(run.lengths.tolist())


def _searched_text(values: Mapping[str, Any]) -> str:
    """The names of its sites follow its description, each as a sentence."""
    text: str = values.get("description", "")
    return "\n".join([*filter(None, [text]), *values[SITES]]) if SITES in values else text


def _name_tokens(values: Mapping[str, Any]) -> bytes:
    known = values.get
    names = [*map(known, _NAMES), *known("former_names", ()), *known(ALSO_KNOWN_AS, ())]
    keys = map(name_key, filter(None, names))
    # The whole name also keeps a phrase of characters from running on into the next name.
    tokens = [f"{' '.join(key)} {layout.WHOLE_NAME}{key}" for key in dict.fromkeys(keys) if key]
    if "description" in values and "kana" not in values:  # as is true of many listed companies
        tokens.append(layout.SOUND + name_key(reading_of(parse_name(values["name"]).core)))
    if city := known("city"):
        rest = parse_address(known("address", ""), known("prefecture")).rest
        tokens.append(layout.town_token(city, town_key(with_grid_in_full(rest))))
    if (website := known("website")) and (site := site_key(website)):
        tokens.append(layout.SITE + site)
    return " ".join(tokens).encode()
