"""Long work on stderr: a bar on a terminal, an occasional line anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.cli.app import tell
from jp_enterprise_query.cli.language import language_of
from jp_enterprise_query.messages import Message


@contextmanager
def showing_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield ProgressLines(seconds=10)
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[rate]}"),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
    )

    language = language_of(sys.stderr)

    def report(stage: str, done: int, share: float | None) -> None:
        stage = language.say(stage)
        if not bar.tasks or bar.tasks[0].description != stage:
            for task in bar.task_ids:
                bar.remove_task(task)
            bar.add_task(stage, total=None, rate="")
        [current] = bar.tasks
        seconds = max(current.elapsed or 0, 1)
        rate = Message("{done:,} at {rate:,.0f}/s", done=done, rate=done / seconds)
        bar.update(
            current.id,
            total=None if share is None else 1,
            completed=share,
            rate=language.say(rate) if done else "",
        )

    with bar:
        yield report


class ProgressLines:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._last = seconds, time.monotonic()

    def __call__(self, stage: str, done: int, share: float | None) -> None:
        if time.monotonic() - self._last >= self._seconds:
            self._last = time.monotonic()
            tell(stage + (f": {done:,}" if done else "") + (f" ({share:.0%})" if share else ""))
