"""The changes of some kinds in a period, counted by the index's layers and read from the log.

Layer 0 holds each company's newest change, layer 1 the one before it, and so on.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

from pyroaring import BitMap

from jp_enterprise_query.corpus.change_log import Change, ChangeLog, newest_first, without_repeats
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.changes import day_number, read_logged
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.order import first


class History:
    """A withdrawn number has no row to filter, but counts if it is among the `listed` ones."""

    def __init__(
        self,
        index: Index,
        log: ChangeLog,
        period: tuple[str, str],
        kinds: Sequence[str],
        listed: Sequence[str],
    ) -> None:
        self._index, self._log, self._kinds = index, log, kinds
        self._first_day, self._last_day = period
        self._marks = index.log_marks if log.continues(index.log_marks) else {}
        unindexed = [
            change
            for month, start in log.grown(self._marks).items()
            if month >= self._first_day[:7]
            for _, change in log.read(month, start)
        ]
        gone = set(listed).difference(index.rows_of(listed))
        # The layers are incomplete for these companies, so their changes are read from the log.
        numbers = {change.corporate_number for change in unindexed}
        unlayered = index.having(layout.CHANGES, layout.UNLAYERED)
        ids = index.rows_of([*numbers, *self._numbers(unlayered)])
        self._unlayered = [
            (ids.get(change.corporate_number), change)
            for change in self._read_log([*ids, *gone], unindexed)
            if change.corporate_number in ids
            or (change.kind == "withdrawn" and change.corporate_number in gone)
        ]
        self._layers = self._in_layers(index.live - BitMap(ids.values())) if self._marks else []
        self.rows = union(self._layers) | BitMap(
            row for row, _ in self._unlayered if row is not None
        )

    def _in_layers(self, among: BitMap) -> list[BitMap]:
        layers = []
        for dates, kinds in map(layout.change_fields, count()):
            if not (rows := self._index.sliced(dates).at_least(day_number(self._first_day), among)):
                break  # the layers below are older still
            rows -= self._index.sliced(dates).at_least(day_number(self._last_day) + 1, rows)
            layers.append(rows & union(self._index.having(kinds, kind) for kind in self._kinds))
        return layers

    def count(self, rows: BitMap) -> Counter[str]:
        """The changes of these rows, by kind."""
        counts = Counter(change.kind for change in self._unlayered_of(rows))
        for layer, in_layer in enumerate(self._layers):
            (_, kinds), changed = layout.change_fields(layer), in_layer & rows
            for kind in set(self._kinds):
                counts[kind] += changed.intersection_cardinality(self._index.having(kinds, kind))
        return counts

    def by_month_and_kind(self, rows: BitMap) -> Iterator[tuple[str, str, BitMap]]:
        """Sets of these rows with one such change each. A withdrawn number's set is empty."""
        for row, change in self._unlayered:
            if row is None or row in rows:
                yield change.date[:7], change.kind, BitMap([] if row is None else [row])
        for layer, in_layer in enumerate(self._layers):
            (days, kinds), remaining = layout.change_fields(layer), in_layer & rows
            while remaining:
                month = self._index.sliced(days).lowest(remaining)[0] // 100
                later = self._index.sliced(days).at_least(100 * (month + 1), remaining)
                in_month, remaining = remaining - later, later
                for kind in set(self._kinds):
                    if changed := in_month & self._index.having(kinds, kind):
                        yield f"{month // 100}-{month % 100:02}", kind, changed

    def newest(self, rows: BitMap, most: int) -> list[Change]:
        """The newest changes of these rows, which are among the newest of each layer."""
        index, chosen = self._index, BitMap()
        for layer, in_layer in enumerate(self._layers):
            dates = index.sliced(layout.change_fields(layer)[0])
            splits = chain(dates.splits(descending=True), index.sliced("corporate_number").splits())
            chosen |= first(in_layer & rows, most, splits)
        layered = self._read_log(self._numbers(chosen))
        return newest_first([*layered, *self._unlayered_of(rows)])[:most]

    def _unlayered_of(self, rows: BitMap) -> list[Change]:
        return [change for row, change in self._unlayered if row is None or row in rows]

    def _numbers(self, rows: BitMap) -> list[str]:
        return [number for _, number in self._index.columns(rows, "corporate_number")]

    def _read_log(self, numbers: list[str], unindexed: Iterable[Change] = ()) -> list[Change]:
        logged = chain(read_logged(self._index.db, self._log, self._marks, numbers), unindexed)
        since = without_repeats(
            change
            for change in logged
            if change.date >= self._first_day and change.kind in self._kinds
        )
        return [change for change in since if change.date <= self._last_day]
