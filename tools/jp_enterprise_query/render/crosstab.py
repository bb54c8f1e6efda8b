"""A page of groups as rows and columns, each with its total."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.render.cells import UNKNOWN_GROUP, as_cell
from jp_enterprise_query.search.groups import MEASURES, group_key
from jp_enterprise_query.search.page import Group, Page
from jp_enterprise_query.service.columns import Column

MOST_COLUMNS = 10  # with more, a field goes down the side if the other has fewer


class Axis(NamedTuple):
    heading: str
    totals: Sequence[Group]  # one for each value
    is_ordered: bool

    @classmethod
    def of(cls, totals: Sequence[Group], columns: Sequence[Column]) -> "Axis":
        *_, name = (name for name in totals[0] if name not in MEASURES)  # a city ends its key
        column = next(column for column in columns if column.name == name)
        is_ordered = column.field.is_ordered if column.field else name == "month"
        return cls(column.heading, totals, is_ordered)


class CrossTable:
    """Totals are counted, not summed, since a company may be in several groups."""

    def __init__(self, page: Page, columns: Sequence[Column]) -> None:
        assert page.groups and page.totals
        axes = [Axis.of(totals, columns) for totals in page.totals.by_field]
        if len(axes[-1].totals) > max(MOST_COLUMNS, len(axes[0].totals)):
            axes.reverse()
        self.down, self.across = axes[0], axes[1] if len(axes) > 1 else None
        self.overall = page.totals.overall
        self._cells = {group_key(group): group for group in page.groups}

    @cached_property
    def rows(self) -> list[tuple[Group, list[Group]]]:
        """Each total down the side with its cells, and lastly the totals across."""
        across = list(self.across.totals) if self.across else []
        rows = [
            (total, [self._cells.get(group_key({**total, **other}), {}) for other in across])
            for total in self.down.totals
        ]
        return [*rows, (self.overall, across)]


def is_unknown(group: Group) -> bool:
    return any(value is None for name, value in group.items() if name not in MEASURES)


def label(group: Group) -> str:
    values = [as_cell(value) for name, value in group.items() if name not in MEASURES]
    parts = (UNKNOWN_GROUP if value is None else str(value) for value in values)
    return joined(parts, "") or Message("Total")
