"""How old each source's data is, and what is missing from it. Imports keep this up to date."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from jp_enterprise_query.files.atomic import write_text

FORMAT_1_REGISTER = "register"  # the one source whose dates format 1 took from the data

_FILE = "freshness.json"
_MOST_NAMED = 10


class SourceDates(NamedTuple):
    as_of: str  # from the data itself; blank if it has no date
    imported: str  # last
    since: str = ""  # the day from which its changes are known, if that is known
    has_history: bool = False
    prefectures: Mapping[str, Sequence[str]] = MappingProxyType({})  # by the day that they reach

    @property
    def date(self) -> str:
        return self.as_of or self.imported

    @property
    def oldest(self) -> str:
        """One prefecture's new file does not make the others current."""
        return min(self.prefectures, default=self.date)

    def __str__(self) -> str:
        if len(self.prefectures) > 1:
            return ", ".join(f"{day} for {_named(its)}" for day, its in self.prefectures.items())
        return self.oldest if self.as_of else f"no date, imported {self.imported or 'earlier'}"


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
            return f"{self.file} is one part of a file. Import its other parts too."
        if self.file:
            return f"The import of {self.file} has not finished. Unless it is running, repeat it."
        days = self.days
        if len(days) > _MOST_NAMED:
            days = [" to ".join(dict.fromkeys([run[0], run[-1]])) for run in self.runs]
        named = ", ".join(days[-_MOST_NAMED:]) + " and earlier days" * (len(days) > _MOST_NAMED)
        where = f" in {_named(self.prefectures)}" if self.prefectures else ""
        return (
            f"The {self.source}'s differences of {named} are missing or incomplete, so companies"
            f"{where} may be missing or out of date. Import them, or a later full file."
        )


class Freshness(NamedTuple):
    sources: Mapping[str, SourceDates]
    gaps: Sequence[Gap]
    limited_to: Sequence[str] = ()  # the prefectures that the folder keeps to

    @classmethod
    def load(cls, state: Path, indexed: Mapping[str, str]) -> "Freshness":
        """For the sources of an index, which itself has only the dates that the files hold."""
        sources = {
            name: SourceDates(date, "", "", True)
            if name == FORMAT_1_REGISTER
            else SourceDates("", date)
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
        every = list(self.sources.values())
        return [s for s in every if s.has_history] or [s for s in every if s.as_of] or every

    @property
    def data_date(self) -> str | None:
        stated = [dates.oldest for dates in self.leading if dates.as_of]
        return min(stated, default="") or max((s.date for s in self.leading), default="") or None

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
                f"This folder is limited to {_named(self.limited_to)}. Add another prefecture with "
                f"`company fetch --prefecture {outside[0]}`."
            )
        return notes


def _named(prefectures: Sequence[str]) -> str:
    return "、".join(prefectures) if len(prefectures) <= 5 else f"{len(prefectures)} prefectures"
