"""The header of an official file: telling it from any other, and refusing one that has changed."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.records import Candidate
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.wording import Message, some_of

_TITLE_ROWS = 10


class Header(NamedTuple):
    row: int  # its position in the sample
    positions: dict[str, int]  # by the key of each heading
    width: int

    def position(self, heading: str) -> int | None:
        return self.positions.get(heading_key(heading))

    def lacks(self, headings: tuple[str, ...]) -> list[str]:
        return [heading for heading in headings if self.position(heading) is None]


@dataclass(frozen=True)
class Layout:
    title: str  # as a message calls the file
    marks: tuple[str, ...]  # a header with most of these is this file's
    needed: tuple[str, ...]
    optional: tuple[str, ...] = ()  # needed too, unless someone has cut the file down...
    full_width: int = 0  # ...to fewer columns than this
    file_name: str = ""  # a pattern, by which a file that has lost its marks is still known

    def find(self, candidate: Candidate) -> Header | None:
        """The header, if it is this file's and has all that is read from it."""
        header = self._marked(candidate)
        return header if header and not self._missing(header) else None

    def refuse_if_changed(self, candidate: Candidate) -> None:
        """For a table that no source has recognised. As a user's list, it would be half read."""
        header = self._marked(candidate)
        if not header and self.matches_file_name(candidate) and candidate.sample:
            header = _header(candidate, 0)
        if header and (missing := self._missing(header)):
            raise changed_layout(
                candidate,
                self.title,
                Message("it has no column {missing}", missing=some_of(missing, 5)),
            )

    def resemblance(self, candidate: Candidate) -> float:
        """The share of its headings that a table has, and one more for its file's name."""
        header, headings = self._marked(candidate), tuple({*self.marks, *self.needed})
        lacking = len(header.lacks(headings)) / len(headings) if header else 1
        return 1 - lacking + self.matches_file_name(candidate)

    def matches_file_name(self, candidate: Candidate) -> bool:
        pattern = rf"(?i)(?:^|[:/])(?:{self.file_name})(?![a-z])"
        return bool(self.file_name and re.search(pattern, candidate.table.name))

    def _marked(self, candidate: Candidate) -> Header | None:
        for row in range(min(_TITLE_ROWS, len(candidate.sample))):
            header = _header(candidate, row)
            if len(header.lacks(self.marks)) < len(self.marks) / 2:
                return header
        return None

    def _missing(self, header: Header) -> list[str]:
        optional = self.optional if header.width >= self.full_width else ()
        return header.lacks(self.needed + optional)


def changed_layout(candidate: Candidate, title: str, how: str) -> BadRequest:
    return BadRequest(
        "{name} looks like {title}, but its layout has changed: {how}. Nothing of it was read. "
        "Download it again unedited, or look for a newer release of this program.",
        name=candidate.table.name,
        title=title,
        how=how,
    )


def _header(candidate: Candidate, row: int) -> Header:
    cells = candidate.sample[row].cells
    positions = {heading_key(cell[:100]): n for n, cell in reversed(list(enumerate(cells)))}
    return Header(row, positions, len(cells))


@lru_cache(maxsize=8192)
def heading_key(heading: str) -> str:
    """Its letters alone. Brackets come in either width, even the two of one pair."""
    return re.sub(r"[\W_ー]", "", fold_text(heading))


def date_in_name(file: str) -> str:
    """The 20260130 or 202603 of a download's name, or else of its archive's. A time may follow."""
    for name in reversed(file.split(":")):
        if found := re.search(r"(?<!\d)(20\d\d)(\d\d)(?:(\d\d)(?:\d{4}|\d{6})?)?(?!\d)", name):
            with suppress(ValueError):
                return read_date("-".join(filter(None, found.groups())))
    return ""
