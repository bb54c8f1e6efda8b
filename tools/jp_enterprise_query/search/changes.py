"""What has happened since a date to the companies that pass some filters."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pyroaring import BitMap

from jp_enterprise_query.corpus.changes import KINDS, Change, ChangeLog
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.dates import first_day as first_day_of
from jp_enterprise_query.corpus.freshness import FORMAT_1_REGISTER, Freshness
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search import advice
from jp_enterprise_query.search.filters.conditions import among, conditions
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.search.filters.selection import count_estimates, select
from jp_enterprise_query.search.groups import count_groups
from jp_enterprise_query.search.page import Hit, Page, View


def changes(
    index: Index,
    state: Path,
    freshness: Freshness,
    since: str,
    filters: Filters,
    view: View,
    kinds: Sequence[str],
) -> Page:
    """Filters see a company as it is now."""
    if not set(kinds) <= set(KINDS):
        raise BadRequest(f"--kind takes {', '.join(KINDS)}.")
    if view.sort:
        raise BadRequest("Changes come newest first and cannot be sorted. Drop --sort.")
    try:
        first_day = first_day_of(str(since))
    except ValueError as error:
        raise BadRequest(f"--since {str(since)[:40]} cannot be read: {error}.") from None
    logged = ChangeLog(state).since(first_day)
    found = _without_repeats(change for change in logged if change.kind in (kinds or KINDS))
    with index.reading():
        ids = index.rows_of({change.corporate_number for change in found})
        changed = among("--since", {"since": first_day}, BitMap(ids.values()))
        tests = [changed, *conditions(index, replace(filters, include_closed=True))]
        selection = select(index, replace(filters, include_closed=False), tests)
        rows, applied, unknown, notes, _ = selection
        # A withdrawn number has no record to filter, but one's own list should still hear of it.
        gone = set(filters.ids or ()) - ids.keys()
        found = [
            change
            for change in found
            if (change.kind == "withdrawn" and change.corporate_number in gone)
            or (change.corporate_number in ids and ids[change.corporate_number] in rows)
        ]
        grouping = count_groups(index, rows, view.group_by)
        estimated, on_estimates = count_estimates(index, selection, grouping.fields)
        shown = found[view.offset :][: view.limit]
        wanted = [ids[c.corporate_number] for c in shown if c.corporate_number in ids]
        companies = {
            company.corporate_number: company
            for company in index.companies_at(
                wanted, described=view.descriptions, bounded=estimated
            )
        }
        if view.advice and ids and not rows:
            notes += advice.on_nothing(index, filters, tests)
    notes += on_estimates
    if kinds:
        applied["kind"] = list(kinds)
    if counts := Counter(change.kind for change in found):
        listed = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if counts[kind])
        notes.append(f"The changes are {listed}.")
    applied["covers"], more = _coverage(freshness, first_day)
    notes += more
    hits = tuple(_hit(change, companies) for change in shown)
    total = len(rows) if view.group_by else len(found)
    page = Page(total, view.offset, len(hits), hits, applied, unknown, (*notes, *grouping.notes))
    asked = tuple(condition.column for condition in tests if condition.column)
    return replace(
        page, groups=grouping.groups, bands=grouping.bands, asked=asked, estimated=estimated
    )


def _coverage(freshness: Freshness, first_day: str) -> tuple[dict[str, str], list[str]]:
    """The period in which changes could be seen, and notes on how the request exceeds it."""
    sources = freshness.leading
    if any(dates.has_history for dates in sources):
        start, end = min(each.since for each in sources), freshness.data_date or ""
        ends = "; ".join(map(str, sources))
        before = "Of the time before that, only each company's latest change may be known."
    else:  # a list's changes are dated by its imports
        sources = list(freshness.sources.values())
        start = min((dates.since for dates in sources), default="")
        ends = end = max((dates.imported for dates in sources), default="")
        before = "Nothing earlier is known."
    notes = []
    if start and first_day < start:
        notes.append(f"The record of changes starts on {start}. {before}")
    if end:
        is_past = first_day > max(dates.date for dates in sources) and first_day > end
        advice = f", before {first_day}. Import newer files to see changes" if is_past else ""
        notes.append(f"The record of changes ends on {ends}{advice}.")
    return {key: day for key, day in (("from", start), ("to", end)) if day}, notes


def _without_repeats(logged: Iterable[Change]) -> list[Change]:
    """An event may be logged again by a correction, or by an import that was run twice."""
    seen: set[tuple[str, ...]] = set()
    kept = []
    logged = sorted(logged, key=lambda change: (change.before is None, change.date))
    # Format 1 logged a swap of names for a list that had a company twice, at each import.
    swaps = {c._replace(before=c.after, after=c.before) for c in logged if _is_from_a_list(c)}
    for change in (change for change in logged if change not in swaps):
        event = change.corporate_number, change.kind, change.after or ""
        keys = {(*event, "published", change.date), (*event, "effective", change.effective)}
        if seen.isdisjoint(keys):
            kept.append(change)
        seen |= keys
    kept.sort(key=lambda change: (change.corporate_number, KINDS.index(change.kind)))
    return sorted(kept, key=lambda change: change.date, reverse=True)


def _is_from_a_list(change: Change) -> bool:
    return change.before is not None and change.source != FORMAT_1_REGISTER


def _hit(change: Change, companies: dict[str, Company]) -> Hit:
    number = change.corporate_number
    details = {
        "change": change.kind,
        "date": change.date,
        "effective": change.effective,
        "before": change.before,
        "after": change.after,
        "source": change.source,
    }
    return Hit(companies.get(number) or Company({"corporate_number": number}), details)
