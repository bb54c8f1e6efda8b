"""What to try next when a result is empty, or thinner than it looks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.dates import Closure, Date, first_day, last_day
from jp_enterprise_query.corpus.freshness import SourceDates
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import SEMICOLON, Message, hint, joined
from jp_enterprise_query.search.conditions import CLOSED, EXCLUSION, READS_ROWS, Condition
from jp_enterprise_query.search.field_names import field_of
from jp_enterprise_query.search.filters import Filters, all_clauses
from jp_enterprise_query.search.selection import select

_FEW_DESCRIPTIONS = 0.9  # of the filtered companies; below it, a text search says so
_FROM_A_DAY = {False: ("=", ">", ">="), True: ("<", "<=")}  # by whether the clause is negated


def searched_rows(index: Index, filters: Filters, conditions: Sequence[Condition]) -> BitMap:
    """A company that a filter cannot judge was searched too, and is as likely to be missed."""
    quick = [condition for condition in conditions if condition.stage != READS_ROWS]
    return select(index, replace(filters, include_unknown=True), quick).rows


def on_missing_descriptions(index: Index, searched: BitMap) -> Iterator[str]:
    described = searched.intersection_cardinality(index.known("description"))
    if described < _FEW_DESCRIPTIONS * len(searched):
        note = Message(
            "Only {described:,} of {count:,} companies have a description; the rest can match "
            "by name alone.",
            described=described,
            count=len(searched),
        )
        yield hint(note, described=f"{described}/{len(searched)}")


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
        yield Message(
            "Every company that matches is closed, hidden or dropped. Add <include_closed>."
        )
        return
    flag, before = asked[last].flag, count(asked[:last])
    sentences: list[str] = [
        Message(
            "Adding {condition} emptied the result: {count:,} matched before it.",
            condition=flag,
            count=before,
        ),
        asked[last].hint,
    ]
    if len(asked) > 1:
        dropped = (
            Message(
                "{count:,} without {condition}",
                count=count([other for other in asked if other is not each]),
                condition=each.flag,
            )
            for each in asked
        )
        sentences.append(
            Message(
                "Dropping one condition would give {dropped}.", dropped=joined(dropped, SEMICOLON)
            )
        )
    yield joined(filter(None, sentences), " ")
