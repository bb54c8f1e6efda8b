"""Worker processes, each doing its own jobs in order."""

import atexit
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack
from types import ModuleType
from typing import Any, TypeVar

from jp_enterprise_query.errors import CompanyError

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_AHEAD = 2  # for each worker, so that it is never idle and memory stays bounded

_work: list[Callable[[Any], Any]] = []  # in a worker: what it does, which lasts from job to job


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4)  # more would only wait for the one process that writes the index


def run(
    work: Callable[[Job], Result], jobs: Iterable[tuple[int, Job]], processes: int
) -> Generator[Result, None, None]:
    """Results in the order of the (worker, job) pairs. With no processes, work in this process."""
    if not processes or multiprocessing.current_process().daemon:  # which may have no children
        yield from (work(job) for _, job in jobs)
        return
    try:
        with ExitStack() as stack:
            executors = [_start(work, stack) for _ in range(processes)]
            waiting: deque[Future[Result]] = deque()
            for worker, job in jobs:
                waiting.append(executors[worker].submit(_do, job))
                if len(waiting) > _JOBS_AHEAD * processes:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
    except BrokenExecutor:
        raise CompanyError(
            "A worker process died: it crashed, or the system killed it. Nothing is lost; run the "
            "same command again."
        ) from None


def _start(work: Callable[[Job], Result], stack: ExitStack) -> ProcessPoolExecutor:
    executor = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), prepare_child)
    stack.callback(executor.shutdown, cancel_futures=True)
    # A spawned process runs __main__ again, and that may be a script with no guard against it.
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        executor.submit(_take_on, work)
    finally:
        sys.modules["__main__"] = main
    return executor


def prepare_child() -> None:
    import gc

    def leave_with_the_parent() -> None:
        # Its lock is gone however it died, so nothing more may be written.
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=leave_with_the_parent, daemon=True).start()
    atexit.register(os._exit, 0)  # freeing its memory piece by piece would keep the parent waiting
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(100_000)  # a batch is many small objects, and no cycles


def _take_on(work: Callable[[Any], Any]) -> None:
    _work.append(work)


def _do(job: Any) -> Any:
    try:
        return _work[0](job)
    except (CompanyError, OSError, MemoryError):
        raise
    except Exception as error:
        import traceback

        where = traceback.extract_tb(error.__traceback__)[-1]
        raise CompanyError(
            "A worker process met a fault in this program: {error}, at {file}:{line}. Nothing is "
            "lost; please report it.",
            error=repr(error),
            file=os.path.basename(where.filename),
            line=where.lineno,
        ) from error
