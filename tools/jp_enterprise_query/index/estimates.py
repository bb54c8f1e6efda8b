"""What the index holds beyond the files: each company's classes, and what is estimated of it."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company, Estimate, Value
from jp_enterprise_query.corpus.fields.dates import FIRST_NUMBERED
from jp_enterprise_query.corpus.fields.industries import CLASSES, JSIC, stated_classes
from jp_enterprise_query.corpus.schema import Schema
from jp_enterprise_query.files.locations import bundled
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.layout import BitmapKey
from jp_enterprise_query.japanese.trade_words import guess_industry

_TABLES = ("jsic.tsv", "industry_groups.tsv", "industry_words.tsv")


@cache
def tables_checksum() -> int:
    """An index that was made with other tables is built again."""
    return zlib.crc32(b"".join(bundled(f"data/{name}").read_bytes() for name in _TABLES))


def guess(company: Company) -> Estimate | None:
    """The span of classes that its name or licences suggest, whatever its sources state."""
    licences = company["services"]
    found = guess_industry(
        company.name,
        company.text("legal_form"),
        licences if isinstance(licences, tuple) else (),
        is_young=company.text("registered")[:7] > FIRST_NUMBERED,
    )
    return found and Estimate(str(found.span), found.basis)


def estimated_values(
    companies: Sequence[Company], guesses: Sequence[Estimate | None], schema: Schema
) -> tuple[list[dict[str, Value]], dict[BitmapKey, BitMap]]:
    """Each company's estimates as values, and the bitmaps of those that are only bounds."""
    records: list[dict[str, Value]] = []
    bounded: dict[BitmapKey, BitMap] = defaultdict(BitMap)
    for row, (company, guessed) in enumerate(zip(companies, guesses, strict=True)):
        records.append(values := {})
        for name, estimate in schema.estimates(company.values, guessed).items():
            if estimate.is_bound:
                bounded[layout.ESTIMATED + name, layout.BOUNDED].add(row)
            else:
                values[name] = estimate.value
    return records, bounded


def class_bitmaps(
    companies: Sequence[Company], guesses: Sequence[Estimate | None]
) -> Iterator[tuple[BitmapKey, BitMap]]:
    members: dict[BitmapKey, list[int]] = defaultdict(list)
    for row, (company, guessed) in enumerate(zip(companies, guesses, strict=True)):
        field, stated = CLASSES, stated_classes(company.values)
        spans = list(map(str, stated))
        if guessed and JSIC in company.values:
            agrees = str(guessed.value)[0] in (span.code[:1] for span in stated)
            members[layout.GUESSES, layout.AGREES if agrees else layout.DISAGREES].append(row)
        elif guessed and not (spans or company["industry"]):
            field, spans = layout.ESTIMATED + CLASSES, [str(guessed.value)]
        if spans:
            members[field, layout.KNOWN].append(row)
        for span in spans:
            members[field, span].append(row)
    return ((key, BitMap(rows)) for key, rows in members.items())
