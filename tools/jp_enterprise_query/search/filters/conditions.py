"""Filters as tests on bitmaps. A test says which rows pass, and which it cannot judge."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.request import Filters

Verdict = tuple[BitMap, BitMap]  # the rows that pass, and those whose value is unknown

_CATEGORIES = ("industry", "sub_industry", "funding_stage", "status", "legal_form")


class NoSuchValue(BadRequest):
    """No company has this value of a category."""

    def __init__(self, message: str, field: str, text: str) -> None:
        super().__init__(message)
        self.field, self.text = field, text


class Condition(NamedTuple):
    flag: str  # what to drop in order to be rid of it
    field: str  # what it needs to know
    applied: Mapping[str, object]
    test: Callable[[BitMap], Verdict]


def among(flag: str, applied: Mapping[str, object], rows: BitMap) -> Condition:
    """A condition that can always judge."""
    return Condition(flag, "", applied, lambda candidates: (candidates & rows, BitMap()))


def conditions(index: Index, filters: Filters) -> Iterator[Condition]:
    """All but the exclusions, which `selection` counts as it makes them."""
    if filters.location:
        from jp_enterprise_query.search.filters.location import location

        yield location(index, filters.location)
    for field in _CATEGORIES:
        if wanted := getattr(filters, field):
            yield _category(index, field, wanted)
    if filters.ids is not None:
        rows = BitMap(index.rows_of(filters.ids).values())
        yield among("--ids", {"ids": {"listed": len(set(filters.ids)), "found": len(rows)}}, rows)
    if filters.name is not None:
        yield among("--name", {"name": filters.name}, named(index, filters.name))
    yield from _range(index, "employees", filters.min_employees, filters.max_employees)
    yield from _range(index, "capital_yen", filters.min_capital_yen, filters.max_capital_yen)
    if filters.founded_after is not None or filters.founded_before is not None:
        from jp_enterprise_query.search.filters.periods import founded

        yield from founded(index, filters.founded_after, filters.founded_before)


def named(index: Index, name: str, *, exactly: bool = False) -> BitMap:
    """The rows with this in their name, reading, English name or a former name."""
    from jp_enterprise_query.japanese.names import name_key

    if len(name) > 200:
        raise BadRequest("--name takes at most 200 characters.")
    if not (key := name_key(name)):
        raise BadRequest(f"--name {name!r} holds no name. For a legal form, use --legal-form.")
    if exactly:
        return index.named([layout.WHOLE_NAME + key])
    rows = index.named(list(key))
    # A key drops the final ー of トーヨー, but that of センター is inside センタービル.
    if len(shorter := key.replace("ー", "")) > 3 and shorter != key:
        for position in (n for n in range(3, len(key)) if key[n] == "ー"):
            rows |= index.named(list(key[:position] + key[position + 1 :]))
    return rows


def _category(index: Index, field: str, wanted: tuple[str, ...]) -> Condition:
    flag = "--" + field.replace("_", "-")
    values = list(dict.fromkeys(v for text in wanted for v in _values(index, field, flag, text)))
    rows = BitMap.union(BitMap(), *(index.having(field, value) for value in values))
    return Condition(flag, field, {field: values}, lambda c: (c & rows, c - index.known(field)))


def _values(index: Index, field: str, flag: str, text: str) -> list[str]:
    from jp_enterprise_query.japanese import industries
    from jp_enterprise_query.japanese.folding import fold

    present = list(index.schema[field].choices or index.keys(field))
    if field.endswith("industry"):
        values = industries.match_industries(text, present)
    elif field == "legal_form" and text not in present:
        from jp_enterprise_query.japanese.names import read_legal_form

        values = [form] if (form := read_legal_form(text)) else []
    else:
        keys = ["".join(filter(str.isalnum, fold(value))) for value in (text, *present)]
        values = [value for value, key in zip(present, keys[1:], strict=True) if key == keys[0]]
    if values:
        return values
    if not present:
        message = f"No company here has a known {field}, so {flag} can match nothing."
        raise NoSuchValue(message, field, text)
    message = (
        f"No {field} here matches {text[:80]!r}. The nearest: "
        f"{', '.join(industries.nearest(text, present))}.\n"
        f"List them all with --group-by {field}, or search the descriptions with company-grep."
    )
    raise NoSuchValue(message, field, text)


def _range(index: Index, field: str, low: int | None, high: int | None) -> Iterator[Condition]:
    flag = field.removesuffix("_yen")
    if (low or 0) < 0 or (high or 0) < 0:
        raise BadRequest(f"--min-{flag} and --max-{flag} cannot be negative.")
    if low is not None and high is not None and low > high:
        raise BadRequest(f"--min-{flag} ({low:,}) is above --max-{flag} ({high:,}). Swap them.")
    if low is not None:
        yield Condition(f"--min-{flag}", field, {f"min_{field}": low}, _in(index, field, low, None))
    if high is not None:
        yield Condition(f"--max-{flag}", field, {f"max_{field}": high}, _in(index, field, 0, high))


def _in(index: Index, field: str, low: int, high: int | None) -> Callable[[BitMap], Verdict]:
    numbers = index.sliced(field)
    return lambda rows: (numbers.between(low, high, rows), rows - numbers.known)
