"""What all commands share: how they start, how they write, and their one way out."""

import errno
import functools
import gc
import inspect
import io
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

import typer
from typer.core import TyperCommand, TyperGroup

from jp_enterprise_query.cli.language import Lang, language_of
from jp_enterprise_query.errors import CompanyError, cause_of
from jp_enterprise_query.messages import ERROR, Message, safe

# Typer exports none of the base classes of its errors.
_UsageError: Any = typer.BadParameter.__base__
Function = TypeVar("Function", bound=Callable[..., Any])


class _Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return _help_in_japanese(self, ctx) or super().get_help(ctx)


class _Group(TyperGroup):
    def get_help(self, ctx: Any) -> str:
        return _help_in_japanese(self, ctx) or super().get_help(ctx)


def _help_in_japanese(command: _Command | _Group, context: Any) -> str | None:
    if not language_of(sys.stdout).is_japanese:
        return None
    from jp_enterprise_query.cli.usage import help_in_japanese

    return help_in_japanese(command, context)


class App(typer.Typer):
    """Each of its commands takes --lang."""

    def __init__(self, help: str | None = None, no_args_is_help: bool = False) -> None:
        """`help` is for a group of commands."""
        # Plain help and errors: rich would box them, wrap them and slow every mistake down.
        super().__init__(
            help=help,
            cls=_Group,
            callback=_with_lang(lambda: None) if help else None,
            no_args_is_help=no_args_is_help,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )

    def add(self, name: str | None = None) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self.command(name, cls=_Command)(_with_lang(function))
            return function

        return register


def _with_lang(function: Callable[..., Any]) -> Callable[..., Any]:
    parameters = inspect.signature(function).parameters
    if "lang" in parameters:
        return function

    @functools.wraps(function)
    def command(lang: str | None, **given: Any) -> Any:
        return function(**given)

    lang = inspect.Parameter("lang", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Lang)
    return declared(command, [*parameters.values(), lang])


def declared(command: Function, parameters: Sequence[inspect.Parameter]) -> Function:
    """Make typer see these parameters."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def run(app: typer.Typer, name: str) -> NoReturn:
    if sys.getfilesystemencoding() == "ascii":
        # With no locale, neither 13_東京都 nor a Japanese argument can be spelt. Start again.
        again = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, again, {**os.environ, "PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # cp932 has no 𠮷
            stream.reconfigure(errors="backslashreplace")
    if sys.platform == "win32":
        from jp_enterprise_query.cli import windows

        windows.prepare()
    sys.argv[0] = name
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads slows NumPy's import
    try:
        # Or on Windows the query 物流* would become the names of files.
        code = app(prog_name=name, standalone_mode=False, windows_expand_args=False)
    except _UsageError as error:
        _tell_usage(error)
        code = error.exit_code
    except CompanyError as error:
        fail(str(error), error.exit_code)
    except MemoryError:
        fail(Message("Out of memory. Nothing is lost; close other programs and try again."), 1)
    except OSError as error:
        if error.errno == errno.EINVAL and {"-h", "--help"} & set(sys.argv):
            _discard_output()  # the help went to a closed pipe
            sys.exit(1)
        subject = error.filename2 or error.filename or Message("A write failed")
        problem = Message(
            "{subject}: {cause}. {advice}",
            subject=subject,
            cause=cause_of(error),
            advice=_advice_on(error),
        )
        fail(problem, 1)
    finally:
        gc.freeze()  # the interpreter need not search for cycles on its way out
    sys.exit(code or 0)


def _advice_on(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Message("Free some disk space and run it again.")
    if sys.platform == "win32" and isinstance(error, PermissionError):
        return Message("If Excel or another program has it open, close it and try again.")
    return Message("Check the path.")


def _tell_usage(error: Any) -> None:
    is_help = type(error).__name__ == "NoArgsIsHelpError"
    if is_help or not language_of(sys.stderr).is_japanese:
        error.show()
        return
    from jp_enterprise_query.cli.usage import error_in_japanese

    tell(ERROR + error_in_japanese(error.format_message()))
    command = error.ctx.command_path if error.ctx else sys.argv[0]
    tell(Message("Try `{command} -h` for help.", command=command))


def fail(message: str, code: int) -> NoReturn:
    tell(ERROR + message)
    sys.exit(code)


def command_line() -> str:
    """This call as it could be typed again."""
    words = (word if word.isalnum() else shlex.quote(word) for word in sys.argv)
    return " ".join(words).encode(errors="replace").decode()


def tell(message: str) -> None:
    """A message for the reader, kept out of the data."""
    lines = language_of(sys.stderr).say(message).split("\n")
    print("\n".join(map(safe, lines)), file=sys.stderr)


def say(*lines: str) -> None:
    """Lines of a command's own report."""
    language = language_of(sys.stdout)
    write("".join(safe(language.say(line)) + "\n" for line in lines))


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
    _discard_output()
    raise typer.Exit


def _discard_output() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
