"""The kinds of value that a filter takes, from a flag, a saved file or Python.

Each function gives the one form that `Filters` holds, or raises ValueError with the reason.
"""

from collections.abc import Iterable
from typing import Any

from jp_enterprise_query.corpus.fields.numbers import Count, Yen
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.filters.clause import Clause, as_tuple
from jp_enterprise_query.wording import Message


def texts(value: Any) -> tuple[str, ...]:
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    several = list(several) if value else []
    if isinstance(value, dict) or any(
        isinstance(each, bool | dict | list | None) for each in several
    ):
        raise ValueError(Message("expected text"))
    return as_tuple(several)


def names(value: Any) -> str | tuple[str, ...] | None:
    several = tuple(
        name for each in texts([value] if value == "" else value) for name in each.split("|")
    )
    return several[0] if len(several) == 1 else several or None


def one_text(value: Any) -> str:
    several = (str(value),) if value in ("", 0) and value is not False else texts(value)
    if len(set(several)) != 1:
        raise ValueError(Message("it takes one value"))
    return several[0]


def count(value: Any) -> int:
    return int(Count("", "").operand(one_text(value).strip()))


def yen(value: Any) -> int:
    return int(Yen("", "").operand(one_text(value).strip()))


def man_yen(value: Any) -> int:
    """As a flag has it: a bare number is 万円."""
    from jp_enterprise_query.japanese.amounts import read_yen

    try:
        return read_yen(one_text(value), unit=10_000)
    except ValueError as error:
        raise ValueError(
            Message("{error}; write 1000 for 1,000万円, or 1億", error=error)
        ) from None


def switch(value: Any) -> bool:
    if not isinstance(value, int):
        raise ValueError(Message("expected true or false"))
    return bool(value)


def clauses(value: Any) -> tuple[Clause, ...]:
    several = [value] if isinstance(value, str | Clause) else value
    if not isinstance(several, Iterable) or isinstance(several, dict):
        raise ValueError(Message("expected clauses such as employees>=100"))
    return tuple(each if isinstance(each, Clause) else Clause.parse(str(each)) for each in several)


def corporate_numbers(value: Any) -> tuple[str, ...]:
    """As the index has them. Another spelling would silently match nothing."""
    return tuple(
        text if len(text) == 13 and text.isascii() and text.isdigit() else read_number(text)
        for text in as_tuple(value)
    )


def read_number(text: str) -> str:
    from jp_enterprise_query.japanese.identifiers import read_corporate_number

    try:
        return read_corporate_number(text)
    except ValueError as error:
        raise BadRequest(
            "{text!r} is not a corporate number: {error}. Find one with `company-search --name "
            "NAME`.",
            text=text[:40],
            error=error,
        ) from None
