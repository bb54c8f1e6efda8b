"""Sharing a long scan among the cores. Threads would spend half of it waiting for each other."""

import sys
import threading
from collections.abc import Callable

from pyroaring import BitMap

from jp_enterprise_query.errors import CompanyError

MANY_ROWS = 3000  # fewer are scanned sooner than processes start
_PARTS_PER_CORE = 4

Scan = Callable[[BitMap], BitMap]

_inherited: list[Scan] = []  # in a child, the scan as its parent had it


def on_every_core(scan: Scan, rows: BitMap) -> BitMap:
    """The union of `scan` over parts of the rows.

    A forked child inherits the open index, so it reads the same state even if the file has been
    replaced. Where forking is not safe, this process does it all.
    """
    if len(rows) < MANY_ROWS or sys.platform != "linux" or threading.active_count() > 1:
        return scan(rows)
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from jp_enterprise_query.index.workers import worker_count

    cores, fork = worker_count(), multiprocessing.get_context("fork")
    size = len(rows) // (cores * _PARTS_PER_CORE) + 1
    parts = (rows[start : start + size] for start in range(0, len(rows), size))
    try:
        with ProcessPoolExecutor(cores, fork, _inherited.append, (scan,)) as pool:
            return BitMap.union(BitMap(), *pool.map(_scan_part, parts))
    except BrokenProcessPool:
        raise CompanyError("A process died while scanning. Run the search again.") from None


def _scan_part(rows: BitMap) -> BitMap:
    return _inherited[0](rows)
