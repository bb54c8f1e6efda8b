"""What to try next when a result is empty, too large to read, or thinner than it looks."""

import math
from collections.abc import Iterator, Sequence

from pyroaring import BitMap

from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.conditions import Condition
from jp_enterprise_query.search.filters.request import Filters
from jp_enterprise_query.search.filters.selection import select
from jp_enterprise_query.search.groups import Part, counted, parts

MANY = 1000
_SPLITS = ("prefecture", "industry", "employees")
_LAST_RESORTS = ("founded", "legal_form")
_SUGGESTED_SPLITS, _SUGGESTED_VALUES = 2, 3
_FEW_DESCRIPTIONS = 0.9  # of the filtered companies; below it, a text search says so


def on_missing_descriptions(
    index: Index, filters: Filters, conditions: Sequence[Condition]
) -> Iterator[str]:
    if len(described := index.known("description")) == len(index.live):
        return
    searched = select(index, filters, conditions).rows
    blank = searched.difference_cardinality(described)
    if len(searched) - blank < _FEW_DESCRIPTIONS * len(searched):
        yield (
            f"{blank:,} of the {len(searched):,} companies searched have no description, "
            "so only their names could match"
        )


def on_nothing(index: Index, filters: Filters, conditions: Sequence[Condition]) -> Iterator[str]:
    def count(kept: Sequence[Condition]) -> int:
        return len(select(index, filters, kept).rows)

    if not index.live:
        yield "The index holds no companies. Load some: company import FILE"
    if not (conditions and index.live):
        return
    last = next(n for n in range(len(conditions)) if not count(conditions[: n + 1]))
    before = count(conditions[:last])
    yield f"{conditions[last].flag} emptied the result: {before:,} matched before it"
    if len(conditions) == 1:
        return
    dropped = (
        f"{count([other for other in conditions if other is not each]):,} without {each.flag}"
        for each in conditions
    )
    yield f"Dropping one condition would give: {'; '.join(dropped)}"


def on_many(index: Index, rows: BitMap) -> Iterator[str]:
    """The fields that part the rows most evenly, each with its largest parts."""
    splits: list[tuple[float, list[tuple[Part, int]]]] = []
    for name in (*_SPLITS, *_LAST_RESORTS):
        if name in _LAST_RESORTS and len(splits) >= _SUGGESTED_SPLITS:
            break
        found = _known_parts(index, rows, name)
        if name == "prefecture" and len(found) == 1:
            found = _cities(index, rows, str(found[0][0].values[name]))
        if len(found) > 1:
            # Entropy, in which the rows of unknown value count for nothing.
            known = sum(count for _, count in found)
            evenness = sum(count * math.log(known / count) for _, count in found)
            splits.append((evenness, sorted(found, key=lambda entry: -entry[1])))
    for _, found in sorted(splits, key=lambda split: -split[0])[:_SUGGESTED_SPLITS]:
        options = (f"{_flags(part)} ({count:,})" for part, count in found[:_SUGGESTED_VALUES])
        yield f"To narrow it: {', '.join(options)}"


def _known_parts(index: Index, rows: BitMap, name: str) -> list[tuple[Part, int]]:
    found = parts(index, rows, index.schema[name])
    return counted(rows, [part for part in found if part.values[name] is not None])


def _cities(index: Index, rows: BitMap, prefecture: str) -> list[tuple[Part, int]]:
    keys = index.keys("city", starting=prefecture)
    found = [Part({"city": key.replace("\t", "")}, index.having("city", key)) for key in keys]
    return counted(rows, found)


def _flags(part: Part) -> str:
    [(name, value)] = part.values.items()
    if part.bounds is None:
        flag = "location" if name in ("prefecture", "city") else name.replace("_", "-")
        return f"--{flag} {value}" if " " not in str(value) else f'--{flag} "{value}"'
    flags = (
        ("founded-after", "founded-before") if name == "founded" else (f"min-{name}", f"max-{name}")
    )
    return " ".join(
        f"--{flag} {bound}" for flag, bound in zip(flags, part.bounds, strict=True) if bound
    )
