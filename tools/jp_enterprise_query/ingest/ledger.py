"""Which files have been applied, in full or not, and from that each source's dates and gaps."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

from jp_enterprise_query.corpus.freshness import Freshness, Gap, SourceDates
from jp_enterprise_query.files.atomic import append_text
from jp_enterprise_query.ingest.records import Edition
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.working_days import working_days

_FIRST_DAY = "2015-10-04"  # no corporation had a number before it


class Ledger:
    """An edition is entered before its first row is applied, and again after its last."""

    def __init__(self, state: Path) -> None:
        self._state, self._path = state, state / "editions.jsonl"
        self.editions: list[Edition] = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # cut short by a full disk
                self.editions.append(Edition(**json.loads(line)))

    def enter(self, edition: Edition) -> None:
        append_text(self._path, json.dumps(asdict(edition), ensure_ascii=False) + "\n")
        self.editions.append(replace(edition))
        self.freshness().save(self._state)

    def freshness(self) -> Freshness:
        by_source = defaultdict(list)
        for each in self.editions:
            by_source[each.source].append(each)
        dates = {source: found for source, its in by_source.items() if (found := _dates(its))}
        gaps = [gap for its in by_source.values() for gap in _gaps(its)]
        return Freshness(dates, gaps)


def is_whole(edition: Edition, at_hand: Sequence[Edition], known: Sequence[Edition] = ()) -> bool:
    """Whether a file, with those of its other parts that are at hand, leaves no row out."""
    parts = {each.part: each for each in _parts_of(edition, at_hand)} or {0: edition}
    if edition.part:
        count = max(2, *parts, *(each.part for each in _parts_of(edition, known)))
        if len(parts) < count:
            return False
    reached = 0
    for _, part in sorted(parts.items()):
        if part.first_row > reached + 1 or part.rows <= part.last_row - part.first_row:
            return not part.last_row
        reached = part.last_row
    return True


def _parts_of(edition: Edition, editions: Sequence[Edition]) -> list[Edition]:
    def whole(each: Edition) -> str:
        return re.sub(rf"(?<!\d)0?{each.part}(?=\D*$)", "", each.file.rpartition(":")[2])

    parts = (each for each in editions if edition.part and each.part and each.is_finished)
    return [each for each in parts if whole(each) == whole(edition)]


def _dates(editions: list[Edition]) -> SourceDates | None:
    if not (finished := [each for each in editions if each.is_finished]):
        return None
    latest, imported = max(each.as_of for each in finished), finished[-1].imported
    if not source_named(finished[0].source).has_history:
        return SourceDates(finished[-1].as_of and latest, imported, finished[0].imported)
    differences = [day for each in finished if each.is_difference for day in each.days]
    full = _full_dates(finished)
    places = defaultdict(list)
    for place, date in full.items():
        places[max([date, *differences])].append(place)
    # What the release loaded has no file here, nor a known first day.
    since = min(
        min(each.days, default="") if each.is_difference else each.as_of for each in finished
    )
    since = since if finished[0].file else ""
    return SourceDates(latest, imported, since, True, dict(sorted(places.items())))


def _full_dates(finished: Sequence[Edition]) -> dict[str, str]:
    """By prefecture, the date of its latest whole full file."""
    dates: dict[str, str] = {}
    for each in sorted(finished, key=lambda each: each.as_of):
        if not each.is_difference and is_whole(each, finished):
            dates |= dict.fromkeys(filter(None, each.prefectures), each.as_of)
    return dict(sorted(dates.items()))


def _gaps(editions: list[Edition]) -> Iterator[Gap]:
    source, finished = editions[0].source, [each for each in editions if each.is_finished]
    if not source_named(source).has_history:
        if not editions[-1].is_finished:
            yield Gap(source, file=editions[-1].file)
        return
    full = _full_dates(finished)
    for each in {each.file: each for each in editions if not each.is_difference}.values():
        lacks_parts = bool(each.part) and not is_whole(each, finished)
        places = [place for place in each.prefectures if full.get(place, "") < each.as_of and place]
        if places and (lacks_parts or not each.is_finished):
            yield Gap(source, file=each.file, lacks_parts=each.is_finished)
    yield from _missing_days(source, editions, full)


def _missing_days(source: str, editions: list[Edition], full: dict[str, str]) -> Iterator[Gap]:
    differences = [each for each in editions if each.is_difference]
    begun = {day for each in differences for day in each.days if len(day) == len(_FIRST_DAY)}
    finished = (each for each in differences if each.is_finished and not each.rejected)
    applied = {day for each in finished if is_whole(each, [each]) for day in each.days}
    places = {place for each in editions for place in each.prefectures if place} or {""}
    places_by_start = defaultdict(list)
    for place in sorted(places) if begun else ():
        # With no whole file to start from, a part of one or the first difference starts it.
        parts = (
            each.as_of for each in editions if not each.is_difference and place in each.prefectures
        )
        places_by_start[full.get(place) or min(parts, default="")].append(place)
    places_by_runs: dict[tuple[tuple[str, ...], ...], list[str]] = defaultdict(list)
    for start, its_places in places_by_start.items():
        after = max(_FIRST_DAY, start if len(start) == len(_FIRST_DAY) else min(begun))
        due = sorted({*working_days(after, max(begun)), *(day for day in begun if day > start)})
        grouped = groupby(due, applied.__contains__)
        runs = tuple(tuple(days) for is_applied, days in grouped if not is_applied)
        places_by_runs[runs] += its_places
    for runs, its_places in places_by_runs.items():
        if runs:
            yield Gap(source, runs, its_places if len(its_places) < len(places) else ())
