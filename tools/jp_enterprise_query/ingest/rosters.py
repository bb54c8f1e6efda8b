"""Which companies each source's last edition listed, so that the next can say who has left it.

A source with a file for each kind of service has a roster for each: its topics.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pyroaring import BitMap64

from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.ingest.jobs import Absent, Listing
from jp_enterprise_query.ingest.records import is_older
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.source import Source
from jp_enterprise_query.wording import Message, counted

# More companies may leave a source at once only if they are less than half of it.
_MOST_LEAVING = 100


@dataclass
class _Roster:
    date: str = ""
    # The files read so far, each with whether enough of its rows have a readable number.
    parts: dict[str, bool] = field(default_factory=dict)
    listed: BitMap64 = field(default_factory=BitMap64)
    earlier: BitMap64 = field(default_factory=BitMap64)  # until it is known which of them left


class Rosters:
    def __init__(self, state: Path, notes: list[str], has_all_parts: bool) -> None:
        self._folder, self._notes = state / "listed", notes
        self._has_all_parts = has_all_parts  # the caller knows so, however few the files are
        self._by_source: dict[str, dict[str, _Roster]] = {}
        self._entered: dict[tuple[str, str], _Roster] = {}  # by this import

    def admit(self, listing: Listing) -> bool:
        """Enter an edition that has been read. False if a newer one is loaded."""
        edition, source = listing.edition, source_named(listing.edition.source)
        rosters = self._of(source.name)
        topics = [(t, rosters.setdefault(t, _Roster()), its) for t, its in listing.topics.items()]
        if topics and all(is_older(edition.date, roster.date) for _, roster, _ in topics):
            return False
        part = str(edition.part or edition.file)
        for topic, roster, numbers in () if edition.is_difference else topics:
            follows = (source.name, topic) in self._entered
            is_same = roster.date == edition.date and bool(edition.date or follows)
            # Tags add up over the files of one edition, while counts would replace each other.
            if not (is_same and (source.parts > 1 or (topic and part not in roster.parts))):
                roster.earlier |= roster.listed
                roster.date, roster.parts, roster.listed = edition.date, {}, BitMap64()
                if is_same and follows:
                    self._notes.append(
                        Message(
                            "{file} was read as a later edition than the file before it. If the "
                            "two are parts of one, join them or put them in one zip, and import "
                            "that.",
                            file=edition.file,
                        )
                    )
            roster.listed |= numbers
            roster.parts[part] = listing.unnumbered <= source.most_unnumbered * edition.rows
            self._entered[source.name, topic] = roster
        self._save(source.name)
        return True

    def absent(self, everyone: Callable[[], BitMap64]) -> Iterator[Absent]:
        """The companies that this import's editions no longer list."""
        for (name, topic), roster in list(self._entered.items()):
            source = source_named(name)
            gone = roster.earlier - roster.listed
            if objection := self._objection(source, roster, gone):
                self._notes.append(f"{' '.join(filter(None, (name, topic)))}: " + objection)
                del self._entered[name, topic]
            elif gone := everyone() - roster.listed if source.covers_everyone else gone:
                yield Absent(name, roster.date, topic, gone)

    def forget_earlier(self) -> None:
        """Call this once the absent companies have been updated."""
        for (source, _), roster in self._entered.items():
            roster.earlier = BitMap64()
            self._save(source)

    def _objection(self, source: Source, roster: _Roster, gone: BitMap64) -> str:
        if len(roster.parts) < source.parts and not self._has_all_parts:
            return Message(
                "Only {count} of this edition's {parts} parts are in, so the companies that it "
                "lacks were left as they are.",
                count=len(roster.parts),
                parts=source.parts,
            )
        if not all(roster.parts.values()) and (gone or source.covers_everyone):
            return Message(
                "This edition has rows with no readable number, so the companies that it lacks "
                "were left as they are."
            )
        if len(gone) > max(_MOST_LEAVING, len(roster.listed)):
            return Message(
                "This edition lacks {companies} of the last and may be only a part, so the "
                "companies that it lacks were left as they are.",
                companies=counted(len(gone), "company"),
            )
        return ""

    def _of(self, source: str) -> dict[str, _Roster]:
        if source not in self._by_source:
            self._by_source[source] = rosters = {}
            with suppress(OSError, ValueError, TypeError):  # then nothing lapses this once
                for topic, date, parts, *sets in json.loads(self._path(source).read_bytes()):
                    listed, earlier = (BitMap64.deserialize(b64decode(each)) for each in sets)
                    rosters[topic] = _Roster(date, parts, listed, earlier)
        return self._by_source[source]

    def _save(self, source: str) -> None:
        saved = [
            [topic, roster.date, roster.parts]
            + [b64encode(its.serialize()).decode() for its in (roster.listed, roster.earlier)]
            for topic, roster in self._by_source[source].items()
        ]
        write_text(self._path(source), json.dumps(saved, ensure_ascii=False) + "\n")

    def _path(self, source: str) -> Path:
        return self._folder / f"{source}.json"
