"""A page cut at a whole row, so that an agent reads all of what it is sent."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.page import Hit, Page

_REMARKS = 500  # characters kept for the lines beside the text


def fits(text: Iterable[str], characters: int) -> bool:
    return sum(map(len, text)) < characters - _REMARKS


def fitted(page: Page, render: Callable[[Page], Iterable[str]], characters: int) -> Page:
    """For a page that does not fit as it is."""
    hits, groups = tuple(page.hits), page.groups

    def first(size: int) -> Page:
        if groups is not None:
            note = Message(
                "Only {size:,} of {count:,} groups fit. Add a filter, or use --out.",
                size=size,
                count=len(groups),
            )
            return replace(page, groups=groups[:size], notes=(*page.notes, note))
        note = Message(
            "The page was cut to stay under {characters:,} characters.", characters=characters
        )
        return replace(page, hits=hits[:size], size=size, notes=(*page.notes, note))

    sizes = range(1, len(hits if groups is None else groups))
    size = bisect_left(sizes, True, key=lambda size: not fits(render(first(size)), characters))
    if size or groups is not None or not hits:
        return first(size)
    page, length = first(1), characters  # one company is too long by itself
    while not fits(render(page), characters) and (length := length * 3 // 4):
        page = replace(page, hits=(_shortened(hits[0], length),))
    return replace(
        page, notes=(*page.notes, Message("Long text is cut at …, but --out writes all of it."))
    )


def _shortened(hit: Hit, length: int) -> Hit:
    def short(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: short(each) for key, each in value.items()}
        return f"{value[:length]}…" if isinstance(value, str) and len(value) > length else value

    company = replace(hit.company, values=short(hit.company.values))
    return hit._replace(company=company, details=short(hit.details))
