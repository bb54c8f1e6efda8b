"""What a record tells of a company's history, for `company changes`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from jp_enterprise_query.corpus.change_log import Change
from jp_enterprise_query.corpus.company import ACCOUNTS, Company, Value
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.name_evidence import is_spelling
from jp_enterprise_query.corpus.provenance import Provenance
from jp_enterprise_query.ingest.records import Filing, Record
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.source import OFFICIAL
from jp_enterprise_query.japanese.addresses import address_key
from jp_enterprise_query.japanese.folding import has_lost_kanji
from jp_enterprise_query.japanese.names import same_spelling

_FIELD_OF_KIND = {"renamed": "name", "moved": "address", "merged": "successor"}
_WATCHED = ("name", "address", "closed")  # whose changes `_observed` reports


class Before(NamedTuple):
    """A company just before a source's record is merged into it."""

    company: Company
    source_is_current: bool  # the file holds what this source last said
    source_is_new: bool  # to the company, and may be taken for the more recent

    @classmethod
    def of(cls, values: dict[str, Value], provenance: Provenance, source: str) -> "Before":
        # Against a more trusted source, another name or state is as likely an old one.
        trust = source_named(source).trust.get("name", 0)
        is_new = source not in provenance.sources and all(
            trust >= min(OFFICIAL, source_named(other).trust.get("name", 0))
            for other in provenance.sources
        )
        # What an account list filled in was never the company's name or site.
        filled = {k for k, its in provenance.origins.items() if its.source.startswith(ACCOUNTS)}
        facts = {k: value for k, value in values.items() if k not in filled} if filled else values
        return cls(Company(facts), provenance.is_current(source), is_new)


def news(
    record: Record, before: Before, merged: Document, today: str, *, has_baseline: bool
) -> list[Change]:
    """The changes to log for a merge. If a list made any, the other sources become overruled."""
    after = Company(merged.values)
    if record.filing:
        return _news_of_filing(record, record.filing, before, after)
    if all(before.company[key] == after[key] for key in _WATCHED):
        return []
    record = replace(record, date=today)  # when it changed is not known, only when it was seen
    if differences := list(_observed(record, before.company, after)):
        # What the others say next is then not taken for news.
        others = {name for name, date in merged.provenance.sources.items() if date}
        merged.provenance.overruled |= others - {record.source}
    # Two lists that go on disagreeing are no news, nor is a head office down the road from the
    # registered one. A list that differs from its last edition is.
    if before.source_is_current and has_baseline:
        return differences
    if not before.source_is_new:
        return []
    is_same_city = before.company["city"] == after["city"]
    return [change for change in differences if not (change.kind == "moved" and is_same_city)]


def _news_of_filing(record: Record, filing: Filing, before: Before, after: Company) -> list[Change]:
    if filing.is_correction and before.source_is_current:
        return []
    changes = announced(record, before.company, after)
    if before.source_is_current:
        named = {change.kind for change in changes}
        changes += (c for c in _observed(record, before.company, after) if c.kind not in named)
    return changes


def announced(
    record: Record, before: Company | None = None, after: Company | None = None
) -> list[Change]:
    """The event that a filing names, if any."""
    if not ((filing := record.filing) and filing.event):
        return []
    # A correction is published today, but its event is old news.
    date = filing.effective if filing.is_correction else record.date
    return [_change(record, filing.event, before, after, date)]


def _observed(record: Record, before: Company, after: Company) -> Iterator[Change]:
    """What differs between two states. A monthly file names only the month's last event."""
    old, new = before.name, after.name
    is_same = not old or same_spelling(old, new) or has_lost_kanji(old, new)
    if not (is_same or (not record.filing and is_spelling(old, new))):
        yield _change(record, "renamed", before, after)
    old, new = before.text("address"), after.text("address")
    if old not in ("", new) and not has_lost_kanji(old, new) and _site(before) != _site(after):
        yield _change(record, "moved", before, after)
    if after["closed"] and not before["closed"]:
        yield _change(record, "merged" if after["successor"] else "closed", before, after)
    if before["closed"] and not after["closed"]:
        yield _change(record, "revived", before, after)


def first_seen(record: Record, today: str) -> Change:
    return Change(today, "new", record.number, today, record.source)


def _change(
    record: Record, kind: str, before: Company | None, after: Company | None, date: str = ""
) -> Change:
    field = _FIELD_OF_KIND.get(kind, "")
    old = before.text(field) if before else ""
    new = str((after or record).values.get(field, ""))
    effective = record.filing.effective if record.filing else record.date
    return Change(
        date or record.date,
        kind,
        record.number,
        effective,
        record.source,
        old if old and old != new else None,
        new or None,
    )


def _site(company: Company) -> tuple[str | None, str]:
    return address_key(company.text("address"), company.text("prefecture") or None)
