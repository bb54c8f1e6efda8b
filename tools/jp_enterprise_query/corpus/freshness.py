"""How old each source's data is, and what is missing from it. Imports keep this up to date."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.textfiles import write_text

REGISTER = "register"  # the one source with history

_FILE = "freshness.json"
_MOST_NAMED = 10


class SourceDates(NamedTuple):
    as_of: str  # from the data itself; blank if it has no date
    imported: str  # the day of the latest import
    since: str = ""  # the day from which its changes are known, if that is known
    has_history: bool = False
    prefectures: Mapping[str, Sequence[str]] = MappingProxyType({})  # by the day that they reach
    starts: Mapping[str, Sequence[str]] = MappingProxyType({})  # the same, by their own `since`

    @property
    def date(self) -> str:
        return self.as_of or self.imported

    @property
    def oldest(self) -> str:
        """One prefecture's new file does not make the others current."""
        return min(self.prefectures, default=self.date)

    @property
    def latest_start(self) -> str:
        """A prefecture that was added later has no record of the time before."""
        return max(self.starts, default=self.since)

    def describe_starts(self) -> str:
        known = {day: its for day, its in self.starts.items() if day}
        return _list_days(known) if len(self.starts) > 1 else self.latest_start

    def narrowed(self, prefectures: Collection[str]) -> "SourceDates":
        """With only these prefectures' dates, if it has any."""

        def keep(by_day: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
            kept = {day: [p for p in its if p in prefectures] for day, its in by_day.items()}
            return {day: its for day, its in kept.items() if its}

        if not (reached := keep(self.prefectures)):
            return self
        return self._replace(as_of=max(reached), prefectures=reached, starts=keep(self.starts))

    def __str__(self) -> str:
        if len(self.prefectures) > 1:
            return _list_days(self.prefectures)
        if self.as_of:
            return self.oldest
        return (
            Message("no date, imported {imported}", imported=self.imported)
            if self.imported
            else Message("no date, imported earlier")
        )


class Gap(NamedTuple):
    """Days whose difference is missing, or else a file that is not applied in full."""

    source: str
    runs: Sequence[Sequence[str]] = ()  # of working days that follow each other
    prefectures: Sequence[str] = ()  # that it affects; none for all
    file: str = ""
    lacks_parts: bool = False

    @property
    def days(self) -> list[str]:
        return [day for run in self.runs for day in run]

    def __str__(self) -> str:
        if self.lacks_parts:
            return Message(
                "{file} is one part of a file. Import its other parts too.", file=self.file
            )
        if self.file:
            return Message(
                "The import of {file} has not finished. Unless it is running, repeat it.",
                file=self.file,
            )
        days = self.days
        if len(days) > _MOST_NAMED:
            days = [joined(dict.fromkeys([run[0], run[-1]]), Message(" to ")) for run in self.runs]
        named = joined(days[-_MOST_NAMED:])
        if len(days) > _MOST_NAMED:
            named = Message("{days} and earlier days", days=named)
        companies = (
            Message("companies in {prefectures}", prefectures=_list_prefectures(self.prefectures))
            if self.prefectures
            else Message("companies")
        )
        return Message(
            "The {source}'s differences of {days} are missing or incomplete, so {companies} may be "
            "missing or out of date. Import them, or a later full file.",
            source=self.source,
            days=named,
            companies=companies,
        )


class Freshness(NamedTuple):
    sources: Mapping[str, SourceDates]
    gaps: Sequence[Gap]
    limited_to: Sequence[str] = ()  # the prefectures that the folder keeps to
    minor: Collection[str] = ()  # the sources that know too few of its companies to date it

    @classmethod
    def load(cls, state: Path, indexed: Mapping[str, str]) -> "Freshness":
        """The saved state of the `indexed` sources, else the dates that the index has for them."""
        sources = {
            name: SourceDates(date, "", "", True) if name == REGISTER else SourceDates("", date)
            for name, date in indexed.items()
        }
        with suppress(OSError, ValueError, TypeError, KeyError):  # the next import writes it anew
            saved = json.loads((state / _FILE).read_bytes())
            sources |= {n: SourceDates(**d) for n, d in saved["sources"].items() if n in indexed}
            return cls(sources, [Gap(**gap) for gap in saved["gaps"]], saved.get("limited_to", ()))
        return cls(sources, [])

    def save(self, state: Path) -> None:
        sources = {name: dates._asdict() for name, dates in self.sources.items()}
        saved = {"sources": sources, "gaps": [gap._asdict() for gap in self.gaps]}
        text = json.dumps(saved | {"limited_to": self.limited_to}, default=dict)
        write_text(state / _FILE, text + "\n")

    @property
    def leading(self) -> list[SourceDates]:
        """The sources that date the whole: one with history, else those with a date, else all."""
        every = [dates for name, dates in self.sources.items() if name not in self.minor]
        return [s for s in every if s.has_history] or [s for s in every if s.as_of] or every

    @property
    def data_date(self) -> str | None:
        stated = [dates.oldest for dates in self.leading if dates.as_of]
        return min(stated, default="") or max((s.date for s in self.leading), default="") or None

    @property
    def stated_date(self) -> str | None:
        """`data_date`, unless that is only the day of an import."""
        return self.data_date if any(dates.as_of for dates in self.leading) else None

    def narrowed(self, prefectures: Collection[str]) -> "Freshness":
        return self._replace(sources={n: s.narrowed(prefectures) for n, s in self.sources.items()})

    @property
    def loaded(self) -> set[str]:
        """The prefectures that a whole full file has covered."""
        dated = (dates.prefectures.values() for dates in self.sources.values())
        return {name for by_day in dated for names in by_day for name in names}

    def notes(self, prefectures: Iterable[str] = ()) -> list[str]:
        """The gaps that matter to these prefectures, or to any."""
        asked = set(prefectures)
        notes = [
            str(gap)
            for gap in self.gaps
            if not (asked and gap.prefectures and asked.isdisjoint(gap.prefectures))
        ]
        if self.limited_to and (outside := sorted(asked.difference(self.limited_to))):
            notes.append(
                Message(
                    "This folder is limited to {prefectures}. Add another prefecture with `company "
                    "fetch --prefecture {prefecture}`.",
                    prefectures=_list_prefectures(self.limited_to),
                    prefecture=outside[0],
                )
            )
        elif self.loaded and (outside := sorted(asked - self.loaded)):
            notes.append(
                Message(
                    "The register's full file is not loaded for {prefectures}, so most companies "
                    "there are missing. Import it, or run `company fetch --prefecture {names}`.",
                    prefectures=_list_prefectures(outside),
                    names=",".join(outside),
                )
            )
        return notes


def _list_days(prefectures_by_day: Mapping[str, Sequence[str]]) -> str:
    return joined(
        Message("{day} for {prefectures}", day=day, prefectures=_list_prefectures(its))
        for day, its in prefectures_by_day.items()
    )


def _list_prefectures(prefectures: Sequence[str]) -> str:
    return (
        "、".join(prefectures)
        if len(prefectures) <= 5
        else Message("{count} prefectures", count=len(prefectures))
    )
