"""Sharing a long scan among the cores. Threads would spend half of it waiting for each other."""

import sys
import threading
from collections.abc import Callable, Iterator

from pyroaring import BitMap

from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.index.progress import Progress
from jp_enterprise_query.wording import Message

MANY_ROWS = 3000  # fewer are scanned sooner than processes start
_FEWEST_PARTS, _LARGEST_PART = 16, 30_000  # rows

Scan = Callable[[BitMap], BitMap]

_inherited: list[Scan] = []  # in a child, the scan as its parent had it


def on_every_core(scan: Scan, rows: BitMap, progress: Progress) -> BitMap:
    """The union of `scan` over parts of the rows."""
    if len(rows) < MANY_ROWS:
        return scan(rows)
    size = min(len(rows) // _FEWEST_PARTS + 1, _LARGEST_PART)
    parts = [rows[start : start + size] for start in range(0, len(rows), size)]
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    found = BitMap()
    for done, part in enumerate(_forked(scan, parts) if can_fork else map(scan, parts), 1):
        found |= part
        progress(Message("Reading the texts"), min(done * size, len(rows)), done / len(parts))
    return found


def _forked(scan: Scan, parts: list[BitMap]) -> Iterator[BitMap]:
    """A child inherits the open index, so it reads the same state even if the file is replaced."""
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from jp_enterprise_query.index.workers import worker_count

    cores, fork = worker_count(), multiprocessing.get_context("fork")
    try:
        with ProcessPoolExecutor(cores, fork, _inherited.append, (scan,)) as pool:
            yield from pool.map(_scan_part, parts)
    except BrokenProcessPool:
        raise CompanyError("A process died while scanning. Run the search again.") from None


def _scan_part(rows: BitMap) -> BitMap:
    return _inherited[0](rows)
