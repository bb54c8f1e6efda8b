"""What a record tells of a company's history, for `company changes`."""

from collections.abc import Iterator
from typing import NamedTuple

from jp_enterprise_query.corpus.changes import Change
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.sources import is_official
from jp_enterprise_query.ingest.records import Filing, Record
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.names import parse_name, same_spelling
from jp_enterprise_query.japanese.streets import street_key

_SHOWN = {"renamed": "name", "moved": "address", "merged": "successor"}


class Before(NamedTuple):
    """A company just before a source's record is merged into it."""

    company: Company
    has_spoken: bool  # the file holds this source's last word
    is_first_word: bool  # the source is new to the company, and may be taken for the more recent

    @classmethod
    def of(cls, document: Document, source: str) -> "Before":
        # A user's list has no date. Against the government's, another name is as likely an old one.
        is_outranked = not is_official(source) and any(map(is_official, document.sources))
        is_first_word = source not in document.sources and not is_outranked
        return cls(Company(dict(document.values)), _stands(document, source), is_first_word)


def news(record: Record, before: Before, merged: Document, *, has_baseline: bool) -> list[Change]:
    """What is worth reporting of a merge. A list that disagrees with others overrules them."""
    after = Company(merged.values)
    if record.filing:
        return _news_of_filing(record, record.filing, before, after)
    if differences := list(_observed(record, before.company, after)):
        _overrule_others(merged, record.source)
    # Two lists that go on disagreeing are no news, nor is a head office down the road from the
    # registered one. A list that differs from its last edition is.
    if before.has_spoken and has_baseline:
        return differences
    if not before.is_first_word:
        return []
    is_same_city = before.company["city"] == after["city"]
    return [change for change in differences if not (change.kind == "moved" and is_same_city)]


def _news_of_filing(record: Record, filing: Filing, before: Before, after: Company) -> list[Change]:
    if filing.is_correction and before.has_spoken:
        return []
    changes = list(announced(record, before.company))
    if before.has_spoken:
        named = {change.kind for change in changes}
        changes += (c for c in _observed(record, before.company, after) if c.kind not in named)
    return changes


def announced(record: Record, before: Company | None = None) -> Iterator[Change]:
    """The event that a row of the register names."""
    if (filing := record.filing) and filing.event:
        change = _change(record, filing.event, before, Company(record.values))
        # A correction is published today, but its event is old news.
        yield change._replace(date=filing.effective) if filing.is_correction else change


def _observed(record: Record, before: Company, after: Company) -> Iterator[Change]:
    """What differs between two states. A monthly file names only the month's last event."""
    is_respelt = not record.filing and parse_name(before.name) == parse_name(after.name)
    if not (same_spelling(before.name, after.name) or is_respelt):
        yield _change(record, "renamed", before, after)
    if before["address"] not in (None, after["address"]) and _site(before) != _site(after):
        yield _change(record, "moved", before, after)
    if after["closed"] and not before["closed"]:
        yield _change(record, "merged" if after["successor"] else "closed", before, after)
    if before["closed"] and not after["closed"]:
        yield _change(record, "revived", before, after)


def _stands(document: Document, source: str) -> bool:
    """Whether the file holds this source's last word on the company's name, site and closure."""
    return document.sources.get(source, "")[:1].isdigit()


def _overrule_others(document: Document, source: str) -> None:
    """Put the other sources' dates in brackets, so that their next word is not taken for news."""
    for other, date in document.sources.items():
        if other != source and _stands(document, other):
            document.sources[other] = f"({date})"


def first_seen(record: Record) -> Change:
    return Change(record.date, "new", record.number, record.date, record.source)


def _change(record: Record, kind: str, before: Company | None, after: Company) -> Change:
    field = _SHOWN.get(kind, "")
    old, new = before.text(field) if before else "", after.text(field)
    effective = record.filing.effective if record.filing else record.date
    return Change(
        record.date,
        kind,
        record.number,
        effective,
        record.source,
        old if old and old != new else None,
        new or None,
    )


def _site(company: Company) -> tuple[str | None, str]:
    address = parse_address(company.text("address"), company.text("prefecture") or None)
    return address.city, street_key(address.rest)
