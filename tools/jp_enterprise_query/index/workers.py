"""Worker processes, each working through its own lane of jobs in order.

They are fresh interpreters talking over pipes: nothing is inherited, the caller's `__main__` is
not run again, and a worker ends the moment its parent does, however that dies.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from jp_enterprise_query.errors import CompanyError

Job = TypeVar("Job")
Result = TypeVar("Result")

_JOBS_AHEAD = 2  # for each worker, so that it is never idle and memory stays bounded
_START = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve()"


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4)  # more would only wait for the one process that writes the index


def run(
    work: Callable[[Job], Result], jobs: Iterable[tuple[int, Job]], lanes: int
) -> Generator[Result, None, None]:
    """Results in the order of the (lane, job) pairs. With no lanes, work in this process."""
    if not lanes:
        yield from (work(job) for _, job in jobs)
        return
    workers: list[_Worker] = []
    try:
        workers += (_Worker() for _ in range(lanes))
        for worker in workers:
            worker.send(work)
        waiting: deque[_Worker] = deque()
        for lane, job in jobs:
            workers[lane].send(job)
            waiting.append(workers[lane])
            if len(waiting) > _JOBS_AHEAD * lanes:
                yield waiting.popleft().receive()
        while waiting:
            yield waiting.popleft().receive()
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
        assert self._process.stdin and self._process.stdout
        self._jobs, self._results = self._process.stdin, self._process.stdout

    def send(self, message: object) -> None:
        try:
            self._jobs.write(pickle.dumps(message))
            self._jobs.flush()
        except BrokenPipeError:
            raise self._death() from None

    def receive(self) -> Any:
        try:
            result = pickle.load(self._results)
        except (EOFError, pickle.UnpicklingError):
            raise self._death() from None
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._results.close()
        with suppress(BrokenPipeError):
            self._jobs.close()

    def _death(self) -> CompanyError:
        code = self._process.wait()
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return CompanyError(
            f"A worker process died ({cause}), perhaps for lack of memory. Nothing is lost: "
            "run the same command again."
        )


def serve() -> None:
    """A worker's life. Threads keep both pipes moving while it works."""
    import gc

    inbox: SimpleQueue[Any] = SimpleQueue()
    outbox: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(pickle.load(sys.stdin.buffer))

    def answer() -> None:
        with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb") as pipe:
            while True:
                pipe.write(outbox.get())
                pipe.flush()

    def until_the_parent_is_gone(task: Callable[[], None]) -> None:
        try:
            task()
        finally:
            os._exit(1)

    gc.set_threshold(100_000)  # a batch is many small objects, and no cycles
    sys.setswitchinterval(0.0005)
    for task in (listen, answer):
        threading.Thread(target=until_the_parent_is_gone, args=[task], daemon=True).start()
    work = inbox.get()
    while True:
        try:
            result = work(inbox.get())
        except (CompanyError, OSError) as error:
            result = error
        outbox.put(pickle.dumps(result))
