"""How an answer is asked for, and the answer."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import Bounds
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.clause import as_tuple

DEFAULT_LIMIT = 50
_MOST_NOTES = 2


@dataclass(frozen=True)
class View:
    sort: str | None = None  # FIELD, FIELD:asc or FIELD:desc
    limit: int | None = DEFAULT_LIMIT  # None for every row, 0 for the count alone
    offset: int = 0
    group_by: tuple[str, ...] = ()
    descriptions: bool = False
    excerpts: bool = True
    advice: bool = True  # on what a search could not see, and how to loosen an empty one
    compare: tuple[str, ...] | None = None  # corporate numbers to count in each group
    totals: bool = False  # of the groups, by each of their fields
    related: bool = True  # to fill a first page that the matches of a text or name leave short
    facets: bool = False

    def __post_init__(self) -> None:
        if self.offset < 0 or (self.limit or 0) < 0:
            raise BadRequest("<limit> and <offset> cannot be negative.")
        object.__setattr__(self, "group_by", as_tuple(self.group_by))
        if self.compare is not None and not self.group_by:
            raise BadRequest("<compare> counts a list in each group. Add <group_by>.")


class Excerpt(NamedTuple):
    """A piece of the text as written, and the spans of it that matched."""

    text: str
    highlights: tuple[tuple[int, int], ...] = ()


class Hit(NamedTuple):
    company: Company
    # What this kind of search adds to a company: its score, the words it shares, its change.
    details: Mapping[str, object]
    excerpt: Excerpt | None = None


Ranked = tuple[int, Mapping[str, object]]  # a row, and the details of its hit
# Given the matching rows, an offset and a count: that part of them, in order.
Ranking = Callable[[BitMap, int, int], Iterable[Ranked]]
Group = Mapping[str, str | int | float | None]  # the value of each field grouped by, and "count"


class Totals(NamedTuple):
    by_field: tuple[tuple[Group, ...], ...]
    overall: Group


class Choice(NamedTuple):
    label: str
    total: int  # of the search that it leads to
    where: tuple[str, ...]  # the clauses that narrow the result to these; none if none can


class Facet(NamedTuple):
    field: str
    title: str
    choices: Sequence[Choice]
    unknown: Choice


@dataclass(frozen=True)
class Page:
    total: int
    offset: int = 0
    size: int = 0  # the number of hits
    # A long page is read from the index as it is iterated, so keep its Searcher open.
    hits: Iterable[Hit] = ()
    applied: Mapping[str, object] = field(default_factory=dict)  # how the request was read
    unknown: Mapping[str, int] = field(default_factory=dict)  # companies not judged, by field
    notes: tuple[str, ...] = ()
    groups: tuple[Group, ...] | None = None
    bands: Mapping[str, Mapping[str, Bounds]] = field(default_factory=dict)  # by field and label
    asked: tuple[str, ...] = ()  # the keys of the fields that were filtered or sorted by
    estimated: Mapping[str, int] = field(default_factory=dict)  # matches that rest on one, by field
    totals: Totals | None = None
    related: tuple[Hit, ...] | None = None  # for a text or a name; they are in no count
    closed: int = 0  # companies that would match, were they not closed, hidden or dropped
    data_date: str | None = None  # of the places asked about, if their sources state one
    asides: Mapping[str, object] = field(default_factory=dict)  # counts too minor for a note
    facets: tuple[Facet, ...] = ()

    def with_fewest_notes(self) -> "Page":
        """Past two notes, none is read. The last hints give way, and leave their counts."""
        notes, asides = list(dict.fromkeys(self.notes)), dict(self.asides)
        for note in notes[::-1]:
            if len(notes) > _MOST_NOTES and isinstance(note, Message) and note.brief is not None:
                notes.remove(note)
                asides |= note.brief
        return replace(self, notes=tuple(notes), asides=asides)

    @property
    def next_offset(self) -> int | None:
        end = self.offset + self.size
        return end if self.size and end < self.total else None

    @property
    def companies(self) -> list[Company]:
        return [hit.company for hit in self.hits]
