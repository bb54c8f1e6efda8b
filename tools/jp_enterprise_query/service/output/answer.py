"""What a front end is given to show."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jp_enterprise_query.messages import Language
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.service.output.columns import Column


class Table(NamedTuple):
    """What a terminal needs in order to lay a page out itself."""

    columns: Sequence[Column]
    noun: str  # what the total counts
    spare: Sequence[str]  # the columns to leave out, in this order, if the others are cramped
    language: Language


class Answer(NamedTuple):
    page: Page  # defaulted, guarded and capped
    text: Iterable[str]  # the page in the format asked for, in parts; none if it went to a file
    remarks: Sequence[str] = ()  # lines for the reader that the format has no place for
    table: Table | None = None
