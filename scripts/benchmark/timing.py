"""Clocks for calls and for whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmark.cases import Case

EMPTY = "python", "-c", "import typer\napp = typer.Typer()\napp.command()(lambda: None)\napp()"


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def seconds(call: Callable[[], object], runs: int = 7) -> float:
    """The median of some runs, after one that warms the caches."""
    call()
    return median(once(call) for _ in range(runs))


def once(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


class Shell:
    """Runs commands as an analyst does: no agent's session, no personal files, output in a pipe."""

    def __init__(self, work: Path, source: Path | None = None) -> None:
        """`source` holds another version of the package."""
        ours = ("COMPANY", "CLAUDE", "PYTHON", "XDG")
        inherited = {key: value for key, value in os.environ.items() if not key.startswith(ours)}
        self._env = inherited | {"COMPANY_DATA": str(work / "data"), "HOME": str(work / "home")}
        self._env |= {"PYTHONPATH": str(source)} if source else {}
        self._work = work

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

    def against(
        self, command: Sequence[str], other: Sequence[str] = EMPTY, runs: int = 7
    ) -> tuple[float, float]:
        """The command's median and another's, run turn about."""
        self.run(command)
        pairs = [
            (once(lambda: self.run(command)), once(lambda: self.run(other))) for _ in range(runs)
        ]
        return median(ours for ours, _ in pairs), median(empty for _, empty in pairs)

    def usage(self, command: Sequence[str]) -> Usage:
        """One run, with the peak of the resident memory of all its processes together."""
        started, peak = time.perf_counter(), 0
        process = self.start(command, subprocess.DEVNULL)
        watched = psutil.Process(process.pid)
        while process.returncode is None:
            with suppress(psutil.Error):
                family = [watched, *watched.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.25)
        if process.returncode:
            sys.exit(f"Failed: {' '.join(command)}")
        return Usage(time.perf_counter() - started, peak)


def say(label: object, **figures: float) -> None:
    shown = (f"{name.replace('_', ' ')} {value:,.2f}" for name, value in figures.items())
    print(f"{label}: {', '.join(shown)}", flush=True)


def time_commands(shell: Shell, title: str, chosen: Sequence[Case]) -> list[float]:
    times, ratios = [], []
    for case in chosen:
        ours, empty = shell.against(case.command())
        say(f"  {case}", ms=ours * 1e3, empty_ms=empty * 1e3, x=ours / empty)
        times.append(ours)
        ratios.append(ours / empty)
    say(title, median_ms=median(times) * 1e3, median_x=median(ratios), slowest_x=max(ratios))
    return times
