"""Where each value of a company's file came from, and the two entries that record it.

    sources: "register 2026-01-05, file:crm 2026-03-02"
    imported:
      - "register 2026-01-05 name=4621da address=8bf8ad"
      - "file:crm employees=8f8600 extra.ec5df0=97a1f4 services+0a1b2c+3d4e5f"

A line of `imported` is a source, the date that its values are as of if that is known, after an @
their edition if that is not the same, and a checksum of each value, by which a hand edit is told.
After a + come the tags that the source gives.
"""

import re
import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from jp_enterprise_query.corpus.company import EXTRA, FACTS, Value
from jp_enterprise_query.corpus.freshness import REGISTER

EITHER = "|"  # joins the sources that a value may have come from, where format 1 did not say which
BLANK = "000000"  # the checksum of no text: the source says that there is no value
_IDENTITY = ("name", "legal_form", "address", "prefecture", "city", "closed", "successor", "hidden")

_LINE = re.compile(
    r'([^\s"\\]+)(?: ([0-9-]+))?(?: @([0-9-]*(?:v[0-9]{1,20}(?:\.[0-9]{1,20})*)?))?'
    r"((?: [\w.]+(?:=[0-9a-f]{6}|(?:\+[0-9a-f]{6})+))*)"
)


class Origin(NamedTuple):
    source: str
    date: str = ""  # as of when the source gave the value; blank if it does not say
    edition: str = ""  # that gave it, unless that is the date: 2026-04-01, v10 or 2026-04v2

    def __str__(self) -> str:
        source, date, edition = self
        return f"{source} {date}".rstrip() + (f" @{edition}" if edition else "")

    @property
    def sources(self) -> list[str]:
        return self.source.split(EITHER)


@dataclass(slots=True)
class Provenance:
    sources: dict[str, str] = field(default_factory=dict)  # data date, else import date
    overruled: frozenset[str] = frozenset()  # sources whose name or address was since replaced
    origins: dict[str, Origin] = field(default_factory=dict)  # of the values, by slot
    checksums: dict[str, str] = field(default_factory=dict)  # likewise
    tags: dict[tuple[str, str], tuple[Origin, frozenset[str]]] = field(default_factory=dict)

    def copy(self) -> "Provenance":
        by_slot = dict(self.origins), dict(self.checksums)
        return Provenance(dict(self.sources), self.overruled, *by_slot, dict(self.tags))

    def record(self, slot: str, origin: Origin, checksum: str) -> None:
        self.origins[slot], self.checksums[slot] = origin, checksum

    def forget(self, slot: str) -> None:
        self.origins.pop(slot, None)
        self.checksums.pop(slot, None)

    def is_current(self, source: str) -> bool:
        """Whether the file holds what this source last said of the name, site and closure."""
        return bool(self.sources.get(source)) and source not in self.overruled

    def sources_line(self) -> str:
        dates = self.sources
        if self.overruled:
            dates = {name: f"({d})" if name in self.overruled else d for name, d in dates.items()}
        return ", ".join(map(" ".join, dates.items()))

    def imported_lines(self) -> list[str]:
        lines: dict[Origin, list[str]] = {}
        words = map("=".join, self.checksums.items())
        for origin, run in groupby(self.origins.values()):
            lines.setdefault(origin, []).extend(islice(words, len(list(run))))
        for (key, _), (origin, tags) in self.tags.items():
            lines.setdefault(origin, []).append("+".join([key, *sorted(tags)]))
        return [f"{origin} {' '.join(its)}" for origin, its in lines.items()]

    def read_sources(self, line: str) -> None:
        for source, _, date in (each.partition(" ") for each in line.split(", ") if each):
            self.sources[source] = date.strip("()")
            if date.startswith("("):
                self.overruled |= {source}

    def read_imported(self, lines: Iterable[object]) -> None:
        """Raises ValueError."""
        for line in lines:
            if not (found := isinstance(line, str) and _LINE.fullmatch(line)):
                raise ValueError
            origin = Origin(found[1], found[2] or "", found[3] or "")
            for word in found[4].split():
                if word[-7] == "=":
                    self.origins[word[:-7]], self.checksums[word[:-7]] = origin, word[-6:]
                else:
                    key, *tags = word.split("+")
                    self.tags[key, origin.source] = origin, frozenset(tags)

    def read_format_1(self, line: str, fields: Iterable[str], values: Mapping[str, Value]) -> None:
        """Format 1 paired checksums of keys and values, and named no source. Raises ValueError.

        This is no migration, since a file may come back from git or a backup at any time.
        """
        if not re.fullmatch(r"(?: *[0-9a-f]{12})* *", line):
            raise ValueError
        names = [name for name in self.sources if re.fullmatch(r'[^\s"\\]+', name)] or ["?"]
        is_one_list = len(names) == 1 and names[0].startswith(FACTS)
        updated = str(values.get("updated", ""))
        anyone = on_identity = Origin(EITHER.join(names), updated if is_one_list else "")
        if REGISTER in names:
            date = self.sources[REGISTER]
            on_identity = Origin(REGISTER, date if re.fullmatch("[0-9-]+", date) else "")
            anyone = on_identity if len(names) == 1 else anyone
        elif self.overruled and (current := [n for n in names if n not in self.overruled]):
            on_identity = Origin(EITHER.join(current))
        slots = {_key_checksum(name): name for name in fields}
        for pair in re.findall("[0-9a-f]{12}", line):
            slot = slots.get(pair[:6], EXTRA + pair[:6])
            origin = on_identity if slot in _IDENTITY else anyone
            self.record(
                slot, origin._replace(date=updated) if slot == "updated" else origin, pair[6:]
            )


def checksum(value: Value) -> str:
    return zlib.crc32(_text(value).encode()).to_bytes(4).hex()[2:]


def checksums(values: Iterable[Value]) -> list[str]:
    """`checksum` of each value, in half the time."""
    crcs = [zlib.crc32((v if type(v) is str else _text(v)).encode()) for v in values]
    return [digits[2:] for digits in struct.pack(f">{len(crcs)}I", *crcs).hex(" ", 4).split()]


def _text(value: Value) -> str:
    return "\n".join(value) if type(value) is tuple else str(value)


_key_checksum = lru_cache(maxsize=1024)(checksum)


@lru_cache(maxsize=1024)
def slot_of(key: str) -> str:
    """A key as `imported` spells it. A user's heading may hold any character, so it is hashed."""
    return EXTRA + checksum(key) if key.startswith(EXTRA) else key
