"""The `logged` table, which finds a company's lines in the log of changes.

Each company's newest change is also in the first layer of bitmaps, its next in the second, and so
on. A layer has the date as a number, and a bitmap for each kind.

An SQL table alone would be simpler, but on a million companies it takes 150 ms just to list five
years of changes, where the layers give the whole answer in 20.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import apsw

from jp_enterprise_query.corpus.change_log import Change, ChangeLog, Marks
from jp_enterprise_query.index.layout import Damaged
from jp_enterprise_query.messages import Message

_OFFSET_BITS = 32  # a place is a month's position among the marks, then an offset in its file


def place_of(month: int, offset: int) -> int:
    return month << _OFFSET_BITS | offset


def read_logged(
    db: apsw.Connection, log: ChangeLog, marks: Marks, numbers: Iterable[str]
) -> Iterator[Change]:
    """These companies' changes as far as the marks, each month's in the order of its file."""
    if not marks:
        return
    found = db.execute(
        """SELECT place, number FROM json_each(?) CROSS JOIN logged ON number = value
           ORDER BY place""",
        (str(sorted(set(map(int, numbers)))),),
    )
    months, wanted = list(marks), defaultdict[int, dict[int, int]](dict)
    for place, number in found:
        month, offset = divmod(place, 1 << _OFFSET_BITS)
        wanted[month][offset] = number
    for month, its in wanted.items():
        for number, change in zip(its.values(), log.read_at(months[month], its), strict=True):
            if not change or change.corporate_number != f"{number:013}":
                raise Damaged(
                    Message(
                        "state/changes/{month}.jsonl was edited after it was built",
                        month=months[month],
                    )
                )
            yield change


@lru_cache(maxsize=8192)
def day_number(date: str) -> int:
    """YYYYMMDD, with 00 for what is not known. Raises ValueError."""
    return int(date.replace("-", "").ljust(8, "0"))
