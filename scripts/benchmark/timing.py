"""Clocks for calls and for whole processes."""

import compileall
import io
import os
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmark.cases import Case

EMPTY = "python", "-c", "import typer\napp = typer.Typer()\napp.command()(lambda: None)\napp()"


class Usage(NamedTuple):
    seconds: float
    cpu: float  # seconds, of all its processes
    peak_bytes: int


def seconds(call: Callable[[], object], runs: int = 7) -> float:
    """The median of some runs, after one that warms the caches."""
    call()
    return median(once(call) for _ in range(runs))


def once(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def in_turn(calls: Sequence[Callable[[], object]], runs: int = 5) -> list[float]:
    """The median of each, after a round that warms the caches."""
    rounds = [list(map(once, calls)) for _ in range(runs + 1)]
    return [median(times) for times in zip(*rounds[1:], strict=True)]


class Shell:
    """Runs commands as an analyst does: no agent's session, no personal files, output in a pipe."""

    def __init__(self, work: Path, source: Path | None = None) -> None:
        """`source` holds another version of the package."""
        ours = ("COMPANY", "CLAUDE", "PYTHON", "XDG")
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
        self._env = inherited | {"COMPANY_DATA": str(work / "data"), "HOME": str(work / "home")}
        self._env |= {"PYTHONPATH": str(source)} if source else {}
        self._work = work

    @classmethod
    def at(cls, commit: str, work: Path) -> "Shell":
        """For the commands of another version, whose dependencies must be installed too."""
        archive = subprocess.run(["git", "archive", commit], capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as source:
            source.extractall(work / "source", filter="data")
        compileall.compile_dir(work / "source/tools", quiet=1)
        return cls(work, work / "source/tools")

    def start(
        self, command: Sequence[str], output: int, quiet: bool = False
    ) -> "subprocess.Popen[bytes]":
        program = Path(sys.executable).with_name(command[0])
        words = [str(program) if program.exists() else command[0], *command[1:]]
        return subprocess.Popen(
            words,
            stdout=output,
            stderr=subprocess.DEVNULL if quiet else None,
            env=self._env,
            cwd=self._work,
        )

    def run(self, command: Sequence[str], quiet: bool = False) -> bytes:
        process = self.start(command, subprocess.PIPE, quiet)
        output, _ = process.communicate()
        if process.returncode and command[0] != "rg":
            sys.exit(f"Failed: {' '.join(command)}")
        return output

    def against(self, command: Sequence[str], other: Sequence[str] = EMPTY) -> list[float]:
        return in_turn([partial(self.run, each, True) for each in (command, other)])

    def usage(self, command: Sequence[str]) -> Usage:
        """One run, with the peak of the resident memory of all its processes together."""
        started, before, peak = time.perf_counter(), os.times(), 0
        process = self.start(command, subprocess.DEVNULL)
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            with suppress(psutil.Error):
                family = [watched, *watched.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25 if time.perf_counter() - started > 5 else 0.02)
        if process.returncode:
            sys.exit(f"Failed: {' '.join(command)}")
        cpu = sum(os.times()[2:4]) - sum(before[2:4])
        return Usage(time.perf_counter() - started, cpu, peak)


def say(label: object, **figures: float) -> None:
    shown = (f"{name.replace('_', ' ')} {value:,.2f}" for name, value in figures.items())
    print(f"{label}: {', '.join(shown)}", flush=True)


def time_commands(
    shell: Shell, title: str, chosen: Sequence[Case], earlier: Shell | None = None
) -> list[float]:
    """Each is run in turn with an empty command, and with the earlier release."""
    times, ratios, theirs = [], [], list[float]()
    for case in chosen:
        calls = [partial(each.run, case.command(), True) for each in (shell, earlier) if each]
        empty, ours, *other = in_turn([partial(shell.run, EMPTY), *calls])
        beside = {"release_x": other[0] / empty} if other else {}
        say(f"  {case}", ms=ours * 1e3, empty_ms=empty * 1e3, x=ours / empty, **beside)
        times.append(ours)
        ratios.append(ours / empty)
        theirs += beside.values()
    say(title, median_ms=median(times) * 1e3, median_x=median(ratios), slowest_x=max(ratios))
    if theirs:
        say(f"{title}, RELEASE", median_x=median(theirs), slowest_x=max(theirs))
    return times
