"""Counting a set of rows by the values or bands of one or two fields."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.schema import Field, field_name
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.yen import in_man
from jp_enterprise_query.search.page import Group


class Part(NamedTuple):
    values: dict[str, str | None]
    rows: BitMap  # may hold more than the rows asked about
    bounds: tuple[int, int | None] | None = None  # of a band, inclusive


def count_groups(index: Index, rows: BitMap, names: Sequence[str]) -> tuple[Group, ...]:
    """Values from the largest down and bands in their order, with the unknown last."""
    usable = [f.name for f in index.schema.values() if f.type == "category" or f.bands]
    chosen = list(dict.fromkeys(map(field_name, names)))
    if len(chosen) > 2 or not set(chosen) <= set(usable):
        raise BadRequest(f"--group-by takes one or two of: {', '.join(usable)}.")
    if chosen in (["prefecture", "city"], ["city", "prefecture"]):
        chosen = ["city"]  # which names its prefecture anyway
    outer, *inner = (index.schema[name] for name in chosen)
    groups: list[Group] = []
    inner_parts = list(parts(index, rows, inner[0])) if inner else []
    for part, count in counted(rows, list(parts(index, rows, outer))):
        if not inner:
            groups.append({**part.values, "count": count})
            continue
        for second, count in counted(rows & part.rows, inner_parts):
            groups.append({**part.values, **second.values, "count": count})
    return tuple(groups)


def counted(rows: BitMap, candidates: list[Part]) -> list[tuple[Part, int]]:
    counts = [(part, rows.intersection_cardinality(part.rows)) for part in candidates]
    return sorted(
        (entry for entry in counts if entry[1]),
        key=lambda entry: (None in entry[0].values.values(), 0 if entry[0].bounds else -entry[1]),
    )


def parts(index: Index, rows: BitMap, field: Field) -> Iterator[Part]:
    """Sets that do not overlap, and together hold all the rows."""
    name = field.name
    unknown = rows - index.known(name)
    if field.bands:
        yield from _bands(index, rows, field)
    elif name == "city":
        for key, members in index.values(name).items():
            prefecture, _, city = key.partition("\t")
            yield Part({"prefecture": prefecture or None, name: city}, members)
        for part in parts(index, unknown, index.schema["prefecture"]):
            yield Part({**part.values, name: None}, unknown & part.rows)
        return
    else:
        yield from (Part({name: value}, members) for value, members in index.values(name).items())
    yield Part({name: None}, unknown)


def _bands(index: Index, rows: BitMap, field: Field) -> Iterator[Part]:
    numbers, scale = index.sliced(field.name), 10_000 if field.type == "date" else 1
    remaining = rows & numbers.known
    for low, end in zip(field.bands, [*field.bands[1:], None], strict=True):
        above = numbers.at_least(end * scale, remaining) if end else BitMap()
        label = _label(field, low, end)
        yield Part({field.name: label}, remaining - above, (low, end and end - 1))
        remaining = above


def _label(field: Field, low: int, end: int | None) -> str:
    if field.type == "yen":
        below = f"{in_man(end)}未満" if end else ""
        return (f"{in_man(low)}以上" if low else "") + below
    if end is None:
        return f"{low}+"
    return f"{low}-{end - 1}" if low or field.type == "count" else f"before {end}"
