"""Putting a request to the service, and printing: answers, reports, messages and progress."""

import errno
import os
import shlex
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, NoReturn, TextIO

import typer

from jp_enterprise_query.batches import Progress, batched
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.preferences import (
    chosen_language,
    system_language,
)
from jp_enterprise_query.render.answers import as_shown, render
from jp_enterprise_query.render.style import ERROR, Style
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.service import Request, Result, Service

if TYPE_CHECKING:
    from jp_enterprise_query.render.reports import Report


@cache
def style_of(stream: TextIO) -> Style:
    on_terminal = stream.isatty()
    code = flagged_language() or chosen_language() or (system_language() if on_terminal else "en")
    is_utf8 = str(stream.encoding).lower().replace("-", "") == "utf8"
    return Style(
        code == "ja", on_terminal, spells_flags=True, on_terminal=on_terminal, is_utf8=is_utf8
    )


def flagged_language() -> str | None:
    """Help and usage errors are printed before typer has read --lang."""
    arguments = takewhile("--".__ne__, sys.argv[1:])
    words = [part for argument in arguments for part in argument.split("=", 1)]
    given = [value for flag, value in pairwise(words) if flag == "--lang"]
    return given[-1] if given and given[-1] in ("ja", "en") else None


def ask(request: Request[Result], data: Data = Data()) -> Result:
    return Service(Caller.from_environment(data)).run(request, command_line())


def print_answer(answer: Answer) -> None:
    style, output = style_of(sys.stdout), answer.output
    if style.on_terminal and (answer.shape, output.format(), output.out) == ("rows", "table", None):
        from rich.console import Console

        from jp_enterprise_query.render.terminal import on_terminal

        console = Console(highlight=False)
        for part in on_terminal(*as_shown(answer, style), console.width):
            # rich wraps text at spaces, of which Japanese has few.
            console.print(part, soft_wrap=style.is_japanese and hasattr(part, "plain"))
        return
    text, remarks = render(answer, style)
    for parts in batched(text, 1000):
        write("".join(parts))
    tell(*remarks)


def print_report(report: "Report", format: str = "table") -> None:
    if format == "json":
        print_json(report.data)
    else:
        tell(*report.problems)
        say(*report.lines)
    tell(*report.remarks)


def print_json(value: Mapping[str, object]) -> None:
    style = style_of(sys.stdout)._replace(translates_labels=False)
    write(style.json(style.say_all(value)) + "\n")


def fail(message: str, code: int) -> NoReturn:
    tell(ERROR + message)
    sys.exit(code)


def command_line() -> str:
    """This call as it could be typed again."""
    words = (word if word.isalnum() else shlex.quote(word) for word in sys.argv)
    return " ".join(words).encode(errors="replace").decode()


def tell(*messages: str) -> None:
    """Messages for the reader, kept out of the data."""
    style = style_of(sys.stderr)
    sys.stderr.write(style.lines(line for each in messages for line in style.say(each).split("\n")))


def say(*lines: str) -> None:
    """Lines of a command's own report."""
    write(style_of(sys.stdout).lines(lines))


def write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # as Windows calls a closed pipe
            raise
        leave_quietly()


def leave_quietly() -> NoReturn:
    """The reader has seen enough, as `| head` does."""
    discard_output()
    raise typer.Exit


def discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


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

    style = style_of(sys.stderr)

    def report(stage: str, done: int, share: float | None) -> None:
        stage = style.say(stage)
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
            rate=style.say(rate) if done else "",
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
