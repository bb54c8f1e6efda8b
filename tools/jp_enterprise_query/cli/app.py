"""What all commands share: how they start, how they write, and their one way out."""

import errno
import gc
import io
import os
import shlex
import sys
from typing import NoReturn

import typer

from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.wording import safe


def new_app(help: str | None = None) -> typer.Typer:
    # Plain help and errors: rich would box them, wrap them and slow every mistake down.
    return typer.Typer(
        help=help,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def run(app: typer.Typer, name: str) -> NoReturn:
    if sys.getfilesystemencoding() == "ascii":
        # With no locale, neither 13_東京都 nor a Japanese argument can be spelt. Start again.
        again = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, again, {**os.environ, "PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a cp932 console has no 𠮷
            stream.reconfigure(errors="backslashreplace")
    sys.argv[0] = name
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads slows NumPy's import
    try:
        app(prog_name=name)
    except CompanyError as error:
        fail(str(error), error.exit_code)
    except MemoryError:
        fail("Out of memory. Nothing is lost; close other programs and try again.", 1)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        advice = "Free some disk space and run it again." if is_full else "Check the path."
        fail(f"{error.filename or 'A write failed'}: {error.strerror or error}. {advice}", 1)
    finally:
        gc.freeze()  # the interpreter need not search for cycles on its way out
    sys.exit(0)


def fail(message: str, code: int) -> NoReturn:
    tell(f"Error: {message}")
    sys.exit(code)


def command_line() -> str:
    """This call as it could be typed again."""
    words = (word if word.isalnum() else shlex.quote(word) for word in sys.argv)
    return " ".join(words).encode(errors="replace").decode()


def tell(message: str) -> None:
    """A message for the reader, kept out of the data."""
    print("\n".join(map(safe, message.split("\n"))), file=sys.stderr)


def write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        leave_quietly()


def leave_quietly() -> NoReturn:
    """The reader has seen enough, as `| head` does."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    raise typer.Exit
