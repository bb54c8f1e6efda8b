"""Which files have been applied, in full or not, and from that each source's dates and gaps."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import groupby
from pathlib import Path

from jp_enterprise_query.corpus.freshness import Freshness, Gap, SourceDates
from jp_enterprise_query.ingest.records import Edition
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.dates import working_days
from jp_enterprise_query.japanese.municipalities import PREFECTURES, read_prefecture
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.textfiles import append_text, read_utf8, write_text

_FIRST_DAY = "2015-10-04"  # no corporation had a number before it
_LIMIT = "prefectures.txt"  # one on each line, or none for the whole country


class ImportLog:
    """An edition is entered before its first row is applied, and again after its last."""

    def __init__(self, state: Path) -> None:
        self._state, self._path = state, state / "editions.jsonl"
        self.editions: list[Edition] = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # cut short by a full disk
                self.editions.append(Edition(**json.loads(line)))

    def enter(self, edition: Edition) -> None:
        append_text(self._path, _line(edition))
        self.editions.append(replace(edition))
        self.save_freshness()

    def disown(self, day: str) -> None:
        """Mark the imports from this day on as unfinished."""
        for each in self.editions:
            each.is_finished = each.is_finished and each.imported < day
        write_text(self._path, "".join(map(_line, self.editions)))
        self.save_freshness()

    def has_applied(self, edition: Edition) -> bool:
        ours = edition.source, edition.date, edition.version, edition.checksum
        finished = (each for each in self.editions if each.is_finished and each.checksum)
        return any((e.source, e.date, e.version, e.checksum) == ours for e in finished)

    def save_freshness(self) -> None:
        self.freshness().save(self._state)

    @property
    def is_limit_chosen(self) -> bool:
        return (self._state / _LIMIT).exists()

    @property
    def limit(self) -> list[str]:
        """The prefectures that the folder keeps to, if it does. A full file adds its own."""
        if not (chosen := set(map(read_prefecture, read_utf8(self._state / _LIMIT).split()))):
            return []
        places = chosen.union(*(each.prefectures for each in self.full_files()))
        return [] if self.has_whole_country else [name for name in PREFECTURES if name in places]

    def choose_limit(self, prefectures: Iterable[str]) -> None:
        write_text(self._state / _LIMIT, "".join(f"{name}\n" for name in prefectures))
        self.save_freshness()

    def limit_for(self, edition: Edition) -> list[str]:
        """The limit applies to the national files of official sources, not to a user's own list."""
        source = source_named(edition.source)
        is_national = edition.is_difference if source.has_history else bool(source.download)
        return self.limit if is_national and source.creates_companies else []

    def full_files(self) -> list[Edition]:
        """An entry whose file is unknown counts only if it has one prefecture."""
        known = (each for each in self.editions if each.file or len(each.prefectures) == 1)
        return [e for e in known if source_named(e.source).has_history and not e.is_difference]

    @property
    def has_whole_country(self) -> bool:
        finished = [each for each in self.full_files() if each.is_finished]
        is_national = any("zenkoku" in e.file and is_whole(e, finished) for e in finished)
        return is_national or _full_dates(finished).keys() >= set(PREFECTURES)

    def loaded(self, source: str, place: str) -> tuple[str, set[str]]:
        """The date of a prefecture's whole full file, and the days of the differences applied."""
        full = [each for each in self.full_files() if each.source == source and each.is_finished]
        its = [each for each in self.editions if each.source == source]
        return _full_dates(full).get(place, ""), _applied_days(its, place)

    def freshness(self) -> Freshness:
        by_source = defaultdict(list)
        for each in self.editions:
            by_source[each.source].append(each)
        dates = {source: found for source, its in by_source.items() if (found := _dates(its))}
        limit = self.limit
        gaps = [gap for its in by_source.values() for gap in _gaps(its, limit)]
        return Freshness(dates, gaps, limit)


def open_import_log(folder: DataFolder) -> ImportLog:
    log = ImportLog(folder.state)
    if log.editions:
        log.save_freshness()  # the last writer may have been killed before it did
    return log


def is_whole(edition: Edition, given: Sequence[Edition], known: Sequence[Edition] = ()) -> bool:
    """Whether a file and its parts in `given` hold every row. `known` may show more parts."""
    parts = {each.part: each for each in parts_of(edition, given)} or {0: edition}
    if edition.part:
        count = max(2, *parts, *(each.part for each in parts_of(edition, known)))
        if len(parts) < count:
            return False
    reached = 0
    for _, part in sorted(parts.items()):
        if part.first_row > reached + 1 or part.rows <= part.last_row - part.first_row:
            return not part.last_row  # rows without sequence numbers cannot show a gap
        reached = part.last_row
    return True


def parts_of(edition: Edition, editions: Sequence[Edition]) -> list[Edition]:
    def name_without_part(each: Edition) -> str:
        return re.sub(rf"(?<!\d)0?{each.part}(?=\D*$)", "", each.file.rpartition(":")[2])

    parts = (each for each in editions if edition.part and each.part)
    return [each for each in parts if name_without_part(each) == name_without_part(edition)]


def _dates(editions: list[Edition]) -> SourceDates | None:
    if not (finished := [each for each in editions if each.is_finished]):
        return None
    latest, imported = max(each.as_of for each in finished), finished[-1].imported
    if not source_named(finished[0].source).has_history:
        return SourceDates(finished[-1].as_of and latest, imported, finished[0].imported)
    ends, starts = defaultdict(list), defaultdict(list)
    for place, date in _full_dates(finished).items():
        differences = list(_differences(finished, place))
        full = [each for each in finished if not each.is_difference and place in each.prefectures]
        ends[max([date, *(day for each in differences for day in each.days)])].append(place)
        starts[_first_day(full + differences)].append(place)
    by_end, by_start = dict(sorted(ends.items())), dict(sorted(starts.items()))
    return SourceDates(latest, imported, _first_day(finished), True, by_end, by_start)


def _first_day(editions: Sequence[Edition]) -> str:
    if not all(each.file for each in editions):
        return ""
    return min(min(e.days, default="") if e.is_difference else e.as_of for e in editions)


def _full_dates(finished: Sequence[Edition]) -> dict[str, str]:
    """By prefecture, the date of its latest whole full file."""
    dates: dict[str, str] = {}
    for each in sorted(finished, key=lambda each: each.as_of):
        if not each.is_difference and is_whole(each, finished):
            dates |= dict.fromkeys(filter(None, each.prefectures), each.as_of)
    return dict(sorted(dates.items()))


def _differences(editions: Sequence[Edition], place: str) -> Iterator[Edition]:
    """Those that were applied to this prefecture."""
    return (e for e in editions if e.is_difference and place in (e.limited_to or [place]))


def _applied_days(editions: Sequence[Edition], place: str) -> set[str]:
    finished = (e for e in _differences(editions, place) if e.is_finished and not e.rejected)
    return {day for each in finished if is_whole(each, [each]) for day in each.days}


def _gaps(editions: list[Edition], limit: Sequence[str]) -> Iterator[Gap]:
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
    yield from _missing_days(source, editions, full, limit)


def _missing_days(
    source: str, editions: list[Edition], full: dict[str, str], limit: Sequence[str]
) -> Iterator[Gap]:
    differences = [each for each in editions if each.is_difference]
    begun = {day for each in differences for day in each.days if len(day) == len(_FIRST_DAY)}
    places = set(limit) or {p for each in editions for p in each.prefectures if p} or {""}
    limits = {tuple(each.limited_to) for each in differences}
    places_by_start = defaultdict(list)
    for place in sorted(places) if begun else ():
        # With no whole file to start from, a part of one or the first difference starts it.
        parts = (
            each.as_of for each in editions if not each.is_difference and place in each.prefectures
        )
        start = full.get(place) or min(parts, default="")
        places_by_start[start, frozenset(each for each in limits if place in each)].append(place)
    places_by_runs: dict[tuple[tuple[str, ...], ...], list[str]] = defaultdict(list)
    for (start, _), its_places in places_by_start.items():
        applied = _applied_days(editions, its_places[0])
        after = max(_FIRST_DAY, start if len(start) == len(_FIRST_DAY) else min(begun))
        due = sorted({*working_days(after, max(begun)), *(day for day in begun if day > start)})
        grouped = groupby(due, applied.__contains__)
        runs = tuple(tuple(days) for is_applied, days in grouped if not is_applied)
        places_by_runs[runs] += its_places
    for runs, its_places in places_by_runs.items():
        if runs:
            yield Gap(source, runs, its_places if len(its_places) < len(places) else ())


def _line(edition: Edition) -> str:
    return json.dumps(asdict(edition), ensure_ascii=False) + "\n"
