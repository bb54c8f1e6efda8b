"""A company's values as a page shows them. The templates escape all that comes from here."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.messages import bilingual
from jp_enterprise_query.render.profile import shown_value
from jp_enterprise_query.search.page import Excerpt, Hit
from jp_enterprise_query.service.answer import Answer

_OPENING = 500  # characters
_USUAL = ("industry", "employees", "capital_yen", "founded", "phone")
_UNDER_THE_NAME = ("corporate_number", "name", "prefecture", "city", "address", "listed", "closed")


def fields_of(answer: Answer) -> list[Field]:
    """The usual ones and those that were asked about, if any company on the page has them."""
    page, asked = answer.page, (column.field for column in answer.columns if column.field)
    fields = {field.name: field for field in (*map(load_schema().__getitem__, _USUAL), *asked)}
    companies = [hit.company for hit in (*page.hits, *(page.related or ()))]
    return [
        field
        for name, field in fields.items()
        if name not in _UNDER_THE_NAME and any(shown_value(each, field).text for each in companies)
    ]


def heading(field: Field) -> str:
    english = field.name.removesuffix("_yen").replace("_", " ").capitalize()
    return field.label if field.is_own else bilingual(english, field.label)


def runs(excerpt: Excerpt) -> Iterator[tuple[str, bool]]:
    """Its text in pieces, each with whether it matched."""
    at = 0
    for start, end in excerpt.highlights:
        yield from ((excerpt.text[at:start], False), (excerpt.text[max(at, start) : end], True))
        at = max(at, end)
    yield excerpt.text[at:], False


def opening(description: str) -> str:
    """To the end of a sentence, since a filing's runs to pages."""
    return description[: description.find("。", _OPENING) + 1 or None]


def changes_of(hits: Iterable[Hit]) -> list[tuple[Company, Mapping[str, object]]]:
    return [(hit.company, hit.details) for hit in hits]


def news_of(rows: Iterable[Mapping[str, Any]]) -> list[tuple[Company, Mapping[str, object]]]:
    """A watch's rows in the shape of `changes_of`."""
    return [(Company({key: its for key, its in row.items() if its}), row) for row in rows]


def link(website: str) -> str | None:
    return website if re.fullmatch(r"(?i)https?://[^\s/\\]\S*", website) else None
