"""What to try next when a result is empty, too large to read, or thinner than it looks."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.dates import Closure, Date, first_day, last_day
from jp_enterprise_query.corpus.fields.field import Part
from jp_enterprise_query.corpus.freshness import SourceDates
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import SEMICOLON, Message, in_english_only, joined
from jp_enterprise_query.search.conditions import CLOSED, EXCLUSION, READS_ROWS, Condition, field_of
from jp_enterprise_query.search.filters import FILTERS, Filters, all_clauses, flag_of
from jp_enterprise_query.search.groups import count_parts
from jp_enterprise_query.search.selection import select

MANY = 1000
_SPLITS = ("prefecture", "industry", "employees")
_LAST_RESORTS = ("founded", "legal_form")
_SUGGESTED_SPLITS, _SUGGESTED_VALUES = 2, 3
_FEW_DESCRIPTIONS = 0.9  # of the filtered companies; below it, a text search says so
_FROM_A_DAY = {False: ("=", ">", ">="), True: ("<", "<=")}  # by whether the clause is negated


def searched_rows(index: Index, filters: Filters, conditions: Sequence[Condition]) -> BitMap:
    """A company that a filter cannot judge was searched too, and is as likely to be missed."""
    quick = [condition for condition in conditions if condition.stage != READS_ROWS]
    return select(index, replace(filters, include_unknown=True), quick).rows


def on_missing_descriptions(index: Index, searched: BitMap) -> Iterator[str]:
    blank = searched.difference_cardinality(index.known("description"))
    if len(searched) - blank < _FEW_DESCRIPTIONS * len(searched):
        yield Message(
            "{blank:,} of the {count:,} companies searched have no description, so only their "
            "names could match.",
            blank=blank,
            count=len(searched),
        )


def on_data_end(index: Index, filters: Filters, sources: Sequence[SourceDates]) -> Iterator[str]:
    """Where a filter asks only for days that some of the data does not reach."""
    end = min((dates.oldest for dates in sources), default="")
    for clause in all_clauses(filters):
        if not (end and clause.operator in _FROM_A_DAY[clause.negated]):
            continue
        field = field_of(index, clause)
        if field.is_own or not isinstance(field, Date | Closure):
            continue
        with suppress(ValueError):  # closed=yes
            if clause.operator in (">", "<="):
                is_later = last_day(clause.values[0]) >= end
            else:
                is_later = max(map(first_day, clause.values)) > end
            if is_later:
                ends = (str(dates) if dates.as_of else dates.date for dates in sources)
                yield Message(
                    "The data ends on {ends}, before the dates asked for. Import newer files to "
                    "see those.",
                    ends=joined(dict.fromkeys(ends), SEMICOLON),
                )
                return


def on_nothing(index: Index, filters: Filters, conditions: Sequence[Condition]) -> Iterator[str]:
    closed = [condition for condition in conditions if condition.stage == CLOSED]
    asked = [condition for condition in conditions if condition.stage != CLOSED]
    asked.sort(key=lambda condition: condition.stage)

    def count(kept: Sequence[Condition], unasked: Sequence[Condition] = closed) -> int:
        return len(select(index, filters, [*kept, *unasked]).rows)

    if not index.live:
        yield Message("The index holds no companies. Load some with `company import FILE`.")
    if not (asked and index.live):
        return
    last = next(n for n in range(len(asked)) if not count(asked[: n + 1]))
    if asked[last].stage != EXCLUSION and count(asked, ()):
        yield Message("Every company that matches is closed, hidden or dropped.")
        return
    flag, before = asked[last].flag, count(asked[:last])
    flag = in_english_only(flag, lambda text: text[0].upper() + text[1:])
    yield Message(
        "{condition} emptied the result: {count:,} matched before it.", condition=flag, count=before
    )
    if asked[last].hint:
        yield asked[last].hint
    if len(asked) > 1:
        dropped = (
            Message(
                "{count:,} without {condition}",
                count=count([other for other in asked if other is not each]),
                condition=each.flag,
            )
            for each in asked
        )
        yield Message(
            "Dropping one condition would give {dropped}.", dropped=joined(dropped, SEMICOLON)
        )


def on_many(index: Index, rows: BitMap) -> Iterator[str]:
    """Suggest filters: the largest groups of the fields that split the rows most evenly."""
    splits: list[tuple[float, list[tuple[Part, int]]]] = []
    for name in (*_SPLITS, *_LAST_RESORTS):
        if name in _LAST_RESORTS and len(splits) >= _SUGGESTED_SPLITS:
            break
        # Estimates are divisions, which would be counted apart from the sources' finer terms.
        is_estimated = name == "industry" and index.estimated(name).intersect(rows)
        found = _known_parts(index, rows, "sector" if is_estimated else name)
        if name == "prefecture" and len(found) == 1:
            found = _cities(index, rows, str(found[0][0].values[name]))
        if len(found) > 1:
            # Entropy, in which the rows of unknown value count for nothing.
            known = sum(count for _, count in found)
            evenness = sum(count * math.log(known / count) for _, count in found)
            splits.append((evenness, found))
    for _, found in sorted(splits, key=lambda split: -split[0])[:_SUGGESTED_SPLITS]:
        largest = (part for part, _ in found[:_SUGGESTED_VALUES])
        options = (f"{_flags(part)} ({len(_selected(index, part, rows)):,})" for part in largest)
        yield Message("To narrow it, add one of {options}.", options=joined(options))


def _known_parts(index: Index, rows: BitMap, name: str) -> list[tuple[Part, int]]:
    found = index.schema[name].parts(index, rows)
    return count_parts(rows, [part for part in found if part.values[name] is not None])


def _cities(index: Index, rows: BitMap, prefecture: str) -> list[tuple[Part, int]]:
    keys = index.keys("city", starting=prefecture)
    found = [Part({"city": key.replace("\t", "")}, index.having("city", key)) for key in keys]
    return count_parts(rows, found)


def _selected(index: Index, part: Part, rows: BitMap) -> BitMap:
    """A group holds a company under its first sector alone, and a filter under each."""
    [(field, value)] = part.values.items()
    if field in ("sector", "legal_form"):
        return index.schema[field].compare(index, "=", [str(value)]).test(rows)[0]
    return rows & part.rows


def _flags(part: Part) -> str:
    """The flags that select a group."""
    [(field, value)] = part.values.items()
    field = "location" if field in ("prefecture", "city") else field
    flags = {
        each.operator: flag_of(name)
        for name, each in FILTERS.items()
        if each.field == field and each.metavar
    }
    if not flags:
        return f"--where {field}={value}"
    if part.bounds is None:
        return f"{flags['=']} {value}" if " " not in str(value) else f'{flags["="]} "{value}"'
    bounds = (">=", part.bounds["min"]), ("<=", part.bounds["max"])
    return " ".join(f"{flags[operator]} {bound}" for operator, bound in bounds if bound)
