"""Running the real commands, and writing small raw files for them."""

import gc
import io
import json
import os
import re
import subprocess
import sys
import sysconfig
from contextlib import chdir, contextmanager, suppress
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from unittest.mock import patch

import pytest
import typer
from hypothesis import reject

from jp_enterprise_query.japanese.identifiers import check_digit

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "data/sample/enterprises_all.md"
BIN = Path(sysconfig.get_path("scripts"))
SCRIPTS = distribution("jp-enterprise-query").entry_points
ON_WINDOWS = sys.platform == "win32"

_command_of = cache(typer.main.get_command)  # most of the time of a short command


def needs_posix(what):
    """Skip the rest of a test on Windows."""
    if ON_WINDOWS:
        pytest.skip(f"it needs {what}")


@contextmanager
def refusal_skips(error):
    """A refused example does not count, and Hypothesis fails a test in which none does."""
    try:
        yield
    except error:
        reject()


def home_at(folder):
    """The variables that move the user's home, and the data and cache folders with it."""
    data = Path(folder, "AppData/Local")
    return {"HOME": folder, "USERPROFILE": folder, "WIN_PD_OVERRIDE_LOCAL_APPDATA": data}


def run(command, *arguments, code=0, env=None, cwd=None, input=""):
    """Call a console script in this process, and check its exit code unless `code` is None."""
    argv = [command, *map(str, arguments)]
    streams = {
        name: io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="\n")
        for name, text in (("stdin", input), ("stdout", ""), ("stderr", ""))
    }
    with (
        patch.dict(os.environ, {key: str(value) for key, value in (env or {}).items()}),
        patch.multiple(sys, argv=list(argv), **streams),
        patch("typer.main.get_command", _command_of),
        patch("gc.freeze"),  # a command's last step, which here would keep all its garbage
        chdir(cwd or "."),
    ):
        try:
            returned = SCRIPTS[command].load()() or 0
        except SystemExit as stopped:
            returned = stopped.code or 0
    if ON_WINDOWS:
        gc.collect()  # which closes the index, as the end of its process would
    done = subprocess.CompletedProcess(
        argv, returned, _written(streams["stdout"]), _written(streams["stderr"])
    )
    return _checked(done, code)


def spawn(command, *arguments, code=0, env=None, **options):
    """`run` in a process of its own, for what only a process shows. It also runs `python`."""
    if command == "python":
        env = {"PYTHONIOENCODING": "utf-8", **(env or {})}
    done = subprocess.run(
        [sys.executable if command == "python" else BIN / command, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        **options,
    )
    return _checked(done, code)


def _written(stream):
    stream.flush()
    return stream.buffer.getvalue().decode().replace("\r\n", "\n")


def _checked(done, code):
    assert "Traceback" not in done.stderr, done.stderr
    assert code in (None, done.returncode), done.stderr + done.stdout
    return done


def run_json(command, *arguments, by=run, **options):
    return json.loads(by(command, *arguments, "--output", "json", **options).stdout)


def on_terminal(columns, command, *arguments):
    """The lines that a terminal of this width is sent, without their colours."""
    needs_posix("a pseudo-terminal")
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    env = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "NO_COLOR")}
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    sent = b""
    with subprocess.Popen([BIN / command, *arguments], env=env | {"TERM": "xterm"}, **streams):
        os.close(theirs)
        with suppress(OSError):  # how a terminal says that the program has ended
            while data := os.read(ours, 65536):
                sent += data
    os.close(ours)
    return re.sub(r"\x1b\[[\d;]*m", "", sent.decode()).split("\r\n")


def number(serial):
    """A valid corporate number that no registry office issues."""
    base = f"99{serial:010d}"
    return f"{check_digit(base)}{base}"


def larger_first(record):
    people = (
        record.get("insured") or None if record.get("employees") is None else record["employees"]
    )
    sizes = (people, record.get("capital_yen"))
    return *(1 if size is None else -size for size in sizes), record["corporate_number"]


def read_cases(file):
    """The rows of a tab-separated table under tests/."""
    lines = (ROOT / "tests" / file).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and line[0] != "#"]


def write_labelled(path, rows):
    """Rows are dicts by label or field name; one without a number gets that of its position."""
    lines = []
    for serial, row in enumerate(rows, 1):
        row = {"corporate_number": number(serial), "name": f"株式会社見本{serial}"} | row
        lines.append(" | ".join(f"{label}：{value}" for label, value in row.items()) + "\n")
    path.write_text("".join(lines), encoding="utf-8")
    return path
