"""Long work. Each job has a process of its own, so that searches go on and memory is given back."""

import multiprocessing
import threading
import time
from collections.abc import Callable
from typing import Any

from jp_enterprise_query.errors import CompanyError, problem_of
from jp_enterprise_query.index.workers import prepare_child
from jp_enterprise_query.messages import Message
from jp_enterprise_query.service.caller import Caller
from jp_enterprise_query.service.service import Service

_AT_ONCE = 3
_REPORT_SECONDS = 0.2
_DIED = Message("The work stopped before its end. Nothing is lost; try it again.")


class Job:
    """`work` is given the service and a `Progress` before its own arguments."""

    def __init__(self) -> None:
        self.stage: str = Message("Waiting for other work to end")
        self.done, self.share = 0, None
        self.result: Any = None
        self.error: CompanyError | None = None
        self.ended = threading.Event()

    def wait(self) -> Any:
        self.ended.wait()
        if self.error:
            raise self.error
        return self.result

    def at_its_end(self, clean_up: Callable[[], object]) -> None:
        threading.Thread(target=lambda: self.ended.wait() and clean_up(), daemon=True).start()

    def run(self, room: threading.Semaphore, *work: Any) -> None:
        processes = multiprocessing.get_context("spawn")
        ours, theirs = processes.Pipe(duplex=False)
        process = processes.Process(target=_do, args=(theirs, *work))
        try:
            with room, ours:
                self.stage = Message("Starting")
                with theirs:
                    process.start()
                while "stage" in (news := ours.recv()):
                    vars(self).update(news)
                vars(self).update(news)
        except (EOFError, OSError):
            self.error = CompanyError(_DIED)
        finally:
            self.ended.set()
        if process.pid:
            process.join()


class Jobs:
    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}  # of those that a page shows, by their subject
        self._room = threading.Semaphore(_AT_ONCE)

    def start(self, work: Callable[..., Any], caller: Caller, *arguments: object) -> Job:
        job = Job()
        threading.Thread(
            target=job.run, args=(self._room, work, caller, *arguments), daemon=True
        ).start()
        return job

    def is_running(self, subject: str) -> bool:
        return subject in self.latest and not self.latest[subject].ended.is_set()


def _do(pipe: Any, work: Callable[..., Any], caller: Caller, *arguments: object) -> None:
    prepare_child()
    reported = 0.0, ""

    def progress(stage: str, done: int, share: float | None) -> None:
        nonlocal reported
        if time.monotonic() - reported[0] > _REPORT_SECONDS or stage != reported[1]:
            reported = time.monotonic(), stage
            pipe.send({"stage": stage, "done": done, "share": share})

    try:
        pipe.send({"result": work(Service(caller), progress, *arguments)})
    except CompanyError as error:
        pipe.send({"error": error})
    except OSError as error:
        pipe.send({"error": CompanyError(problem_of(error))})
