"""The changes of some kinds in a period, counted by the index's layers and read from the log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

from pyroaring import BitMap

from jp_enterprise_query.corpus.changes import Change, ChangeLog, newest_first, without_repeats
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.logged import day_number, read_logged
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
        listed: Iterable[str],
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
        # The layers do not speak for these companies, whose lines are all read.
        gone = set(listed := tuple(listed)).difference(index.rows_of(listed))
        numbers = {change.corporate_number for change in unindexed}
        unlayered = index.having(layout.CHANGES, layout.UNLAYERED)
        ids = index.rows_of([*numbers, *self._numbers(unlayered)])
        self._read = [
            (ids.get(change.corporate_number), change)
            for change in self._of([*ids, *gone], unindexed)
            if change.corporate_number in ids
            or (change.kind == "withdrawn" and change.corporate_number in gone)
        ]
        self._layers = self._in_layers(index.live - BitMap(ids.values())) if self._marks else []
        self.rows = union(self._layers) | BitMap(row for row, _ in self._read if row is not None)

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
        counts = Counter(change.kind for change in self._read_of(rows))
        for layer, its in enumerate(self._layers):
            its, (_, kinds) = its & rows, layout.change_fields(layer)
            for kind in set(self._kinds):
                counts[kind] += its.intersection_cardinality(self._index.having(kinds, kind))
        return counts

    def by_month_and_kind(self, rows: BitMap) -> Iterator[tuple[str, str, BitMap]]:
        """Sets of these rows with one such change each. A withdrawn number's set is empty."""
        for row, change in self._read:
            if row is None or row in rows:
                yield change.date[:7], change.kind, BitMap([] if row is None else [row])
        for layer, its in enumerate(self._layers):
            (days, kinds), later = layout.change_fields(layer), its & rows
            while later:
                month = self._index.sliced(days).lowest(later)[0] // 100
                its, later = later, self._index.sliced(days).at_least(100 * (month + 1), later)
                in_month = its - later
                for kind in set(self._kinds):
                    if changed := in_month & self._index.having(kinds, kind):
                        yield f"{month // 100}-{month % 100:02}", kind, changed

    def newest(self, rows: BitMap, most: int) -> list[Change]:
        """The first changes of these rows are among the first of each layer."""
        index, chosen = self._index, BitMap()
        for layer, its in enumerate(self._layers):
            dates = index.sliced(layout.change_fields(layer)[0])
            splits = chain(dates.splits(descending=True), index.sliced("corporate_number").splits())
            chosen |= first(its & rows, most, splits)
        return newest_first([*self._of(self._numbers(chosen)), *self._read_of(rows)])[:most]

    def _read_of(self, rows: BitMap) -> list[Change]:
        return [change for row, change in self._read if row is None or row in rows]

    def _numbers(self, rows: BitMap) -> list[str]:
        return [number for _, number in self._index.columns(rows, "corporate_number")]

    def _of(self, numbers: list[str], unindexed: Iterable[Change] = ()) -> list[Change]:
        logged = chain(read_logged(self._index.db, self._log, self._marks, numbers), unindexed)
        since = without_repeats(
            change
            for change in logged
            if change.date >= self._first_day and change.kind in self._kinds
        )
        return [change for change in since if change.date <= self._last_day]
