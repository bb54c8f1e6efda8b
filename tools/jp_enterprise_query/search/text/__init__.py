"""Searching names and descriptions."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.search.conditions import Condition
from jp_enterprise_query.search.page import Excerpt, Ranking


class TextMatch(NamedTuple):
    """What any kind of text search gives the searcher."""

    conditions: Sequence[Condition]
    excerpt: Callable[[str], Excerpt | None]
    ranking: Ranking | None = None
    advice: Callable[[BitMap], Iterable[str]] | None = None  # given the rows that were searched
    related: "Callable[[], TextMatch] | None" = None  # what may follow too few matches
