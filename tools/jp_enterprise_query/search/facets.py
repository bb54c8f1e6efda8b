"""The ways to narrow a result, each with the total that it would leave.

A choice is counted by its own clauses, so its count is the total of the search that it leads to.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.dates import FIRST_NUMBERED
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.corpus.fields.places import CITY, PREFECTURE, city_key
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import Message, bilingual
from jp_enterprise_query.search.clause import KNOWN, Clause
from jp_enterprise_query.search.conditions import compare
from jp_enterprise_query.search.field_names import field_of
from jp_enterprise_query.search.page import Choice, Facet

_UNKNOWN = Message("Unknown")
_passing: WeakKeyDictionary[Index, dict[tuple[Clause, ...], BitMap]] = WeakKeyDictionary()


class _Option(NamedTuple):
    label: str
    clauses: tuple[Clause, ...]


def facets(index: Index, rows: BitMap, count: Callable[[BitMap], int] = len) -> tuple[Facet, ...]:
    def facet(title: str, field: str, options: Iterable[_Option], by_size: bool = False) -> Facet:
        found = [(option, its) for option in options if (its := rows & _rows(index, option))]
        choices = [Choice(o.label, count(its), tuple(map(str, o.clauses))) for o, its in found]
        if by_size:
            choices.sort(key=lambda choice: -choice.total)
        rest = rows - union(its for _, its in found)
        unknown = _Option(_UNKNOWN, (Clause(field, KNOWN, negated=True),))
        # A value can be too vague for any choice, and no clause selects just those.
        where = map(str, unknown.clauses) if rest == rows & _rows(index, unknown) else ()
        return Facet(field, title, choices, Choice(_UNKNOWN, count(rest), tuple(where)))

    listed = (Message("Listed"), "yes"), (Message("Not listed"), "no")
    return (
        facet(Message("Place"), *_places(index, rows), by_size=True),
        facet(Message("Industry"), "industry", _industries(index), by_size=True),
        facet(Message("Phone"), "phone", [_Option(Message("Known"), (Clause("phone", KNOWN),))]),
        facet(Message("Employees"), "employees", _sizes(index)),
        facet(Message("Founded"), "founded", _ages()),
        facet(Message("Listing"), "listed", (_equal(text, "listed", v) for text, v in listed)),
    )


def _rows(index: Index, option: _Option) -> BitMap:
    """Of the whole index, which never changes, so that the next search only intersects them."""
    known = _passing.setdefault(index, {})
    if option.clauses not in known:
        known[option.clauses] = BitMap()
        with suppress(BadRequest):  # a city that no longer exists cannot be asked for
            rows = index.live
            for clause in option.clauses:
                rows = compare(index, field_of(index, clause), clause, "", False).test(rows)[0]
            known[option.clauses] = rows
    return known[option.clauses]


def _equal(label: str, field: str, value: str) -> _Option:
    return _Option(label, (Clause(field, "=", (value,)),))


def _places(index: Index, rows: BitMap) -> tuple[str, list[_Option]]:
    """Prefectures, or the cities of the only one."""
    held = [
        each for each in index.keys(PREFECTURE) if index.having(PREFECTURE, each).intersect(rows)
    ]
    if len(held) != 1:
        return PREFECTURE, [_equal(each, PREFECTURE, each) for each in held]
    keys = index.keys(CITY, starting=city_key(held[0], ""))
    cities = (key.partition("\t")[2] for key in keys if index.having(CITY, key).intersect(rows))
    return CITY, [_equal(city, CITY, held[0] + city) for city in cities]


def _industries(index: Index) -> Iterator[_Option]:
    return (_equal(sector, "industry", sector) for sector in index.keys("sector"))


def _between(label: str, field: str, low: int | None, high: int | None) -> _Option:
    bounds = ((operator, end) for operator, end in ((">=", low), ("<=", high)) if end)
    return _Option(label, tuple(Clause(field, operator, (str(end),)) for operator, end in bounds))


def _sizes(index: Index) -> Iterator[_Option]:
    for low, above in pairwise([*index.schema["employees"].bands, None]):
        high = above and above - 1
        english, japanese = (
            (f"{low}-{high}", f"{low}〜{high}人") if high else (f"{low}+", f"{low}人以上")
        )
        yield _between(bilingual(english, japanese), "employees", low, high)


def _ages() -> Iterator[_Option]:
    """Most older companies are known only to have been there when numbers were first given."""
    year, numbered = time.localtime().tm_year, int(FIRST_NUMBERED[:4])
    yield _between(Message("{year} or later", year=year - 1), "founded", year - 1, None)
    for first, last in ((year - 5, year - 2), (numbered + 1, year - 6)):
        yield _between(bilingual(f"{first}-{last}", f"{first}〜{last}年"), "founded", first, last)
    yield _between(Message("{year} or earlier", year=numbered), "founded", None, numbered)
