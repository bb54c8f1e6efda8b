"""What the index holds beyond the files: each company's classes, and what is estimated of it."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Estimate, Value
from jp_enterprise_query.corpus.fields.dates import FIRST_NUMBERED
from jp_enterprise_query.corpus.fields.field import Records
from jp_enterprise_query.corpus.fields.industries import CLASSES, INDUSTRY, JSIC, stated_classes
from jp_enterprise_query.corpus.schema import Schema
from jp_enterprise_query.files.locations import bundled
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.layout import BitmapKey
from jp_enterprise_query.japanese.trade_words import Guess, guess_industry

_TABLES = ("jsic.tsv", "industry_groups.tsv", "industry_words.tsv")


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
    for field in schema.estimated:
        name, estimates = field.name, enumerate(map(field.estimate, records, guesses))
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
