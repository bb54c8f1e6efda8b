"""What all commands share: their flags, how they start, and their one way out."""

import errno
import functools
import gc
import inspect
import io
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn, TypeVar

import typer
from typer import Argument, Option
from typer.core import TyperCommand, TyperGroup

from jp_enterprise_query.claude.skill import MANIFEST
from jp_enterprise_query.cli.output import discard_output, fail, flagged_language, style_of
from jp_enterprise_query.errors import BadRequest, CompanyError, problem_of
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.preferences import language_in_environment
from jp_enterprise_query.render.arguments import OWN, SHARED, FlagHelp
from jp_enterprise_query.service.answer import Output
from jp_enterprise_query.service.context import FilterFlags

# Typer exports none of the base classes of its errors.
_UsageError: Any = typer.BadParameter.__base__
ReportFormat = Annotated[Literal["table", "json"], Option("--output", help="The report's format.")]
Function = TypeVar("Function", bound=Callable[..., Any])


def _asked_for(given: str | None) -> str | None:
    code = given or flagged_language() or language_in_environment()
    return code and ("ja" if code == "ja" else "en")


Lang = Annotated[
    Literal["ja", "en"] | None,
    typer.Option(
        "--lang",
        callback=_asked_for,
        help=SHARED[Output]["lang"].help,
        show_default=False,
    ),
]


# Listed first in the help.
_EVERYDAY = (
    *("location", "industry", "name", "min_employees", "max_employees", "companies_only"),
    *(
        "own_business",
        "where",
        "exclude",
        "sort",
        "limit",
        "count_only",
        "group_by",
        "fields",
        "out",
        "layout",
    ),
)
# What people type for a flag or a command that has another name here.
_MEANT = {
    **dict.fromkeys(["--prefecture", "--city", "--address", "--region", "--area"], "--location"),
    **dict.fromkeys(["--employees", "--size"], "--min-employees"),
    **dict.fromkeys(["--json", "--format"], "--output json"),
    **dict.fromkeys(["--csv", "--excel", "--xlsx", "--export"], "--out FILE"),
    **dict.fromkeys(["grep", "--query", "--keyword", "--text"], "company-grep WORDS"),
    "search": "company-search",
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = self.name == "search"
        try:
            words = super().parse_args(ctx, args)
        except _UsageError as error:
            if "location" in (parameter.name for parameter in self.params):
                _point_to_what_is_meant(getattr(error, "option_name", ""))
            raise
        if words and not ctx.resilient_parsing:
            raise BadRequest(
                "company-search takes only flags. For a company, give <name> {words}; for a trade "
                "or a product, run `company-grep {words}`.",
                words=" ".join(words)[:80],
            )
        return words

    def get_help(self, ctx: Any) -> str:
        return _help_in_japanese(self, ctx) or super().get_help(ctx)


class _Group(TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if not (ctx.parent or ctx.resilient_parsing):
            _point_to_what_is_meant(args[0])
        return super().resolve_command(ctx, args)

    def get_help(self, ctx: Any) -> str:
        return _help_in_japanese(self, ctx) or super().get_help(ctx)


def _point_to_what_is_meant(typed: str) -> None:
    meant = _MEANT.get(typed) if typed.isascii() else f"company show {typed[:80]}"
    if meant:
        raise BadRequest("There is no {typed}. Use `{meant}`.", typed=typed[:80], meant=meant)


def _help_in_japanese(command: _Command | _Group, context: Any) -> str | None:
    if not style_of(sys.stdout).is_japanese:
        return None
    from jp_enterprise_query.render.help import help_in_japanese

    return help_in_japanese(command, context)


class App(typer.Typer):
    """Each of its commands takes --lang, and the flags of each shared group that it names."""

    def __init__(self, help: str | None = None, no_args_is_help: bool = False) -> None:
        """`help` is for a group of commands."""
        # Plain help and errors: rich would box them, wrap them and slow every mistake down.
        super().__init__(
            help=help,
            short_help=help and help.partition(". ")[0].removesuffix(".") + ".",
            cls=_Group,
            callback=_with_lang(lambda: None) if help else None,
            no_args_is_help=no_args_is_help,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )

    def add(self, name: str | None = None) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            summary = (function.__doc__ or "").partition("\n")[0]  # which typer would cut short
            self.command(name, cls=_Command, short_help=summary)(
                _with_lang(_with_shared_flags(function))
            )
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
        _prepare_windows()
    sys.argv[0] = name
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads slows NumPy's import
    try:
        # Or on Windows the query 物流* would become the names of files.
        code = app(prog_name=name, standalone_mode=False, windows_expand_args=False)
    except _UsageError as error:
        error.show()
        code = error.exit_code
    except CompanyError as error:
        fail(str(error), error.exit_code)
    except MemoryError:
        fail(Message("Out of memory. Nothing is lost; close other programs and try again."), 1)
    except OSError as error:
        if error.errno == errno.EINVAL and {"-h", "--help"} & set(sys.argv):
            discard_output()  # the help went to a closed pipe
            sys.exit(1)
        fail(problem_of(error), 1)
    finally:
        gc.freeze()  # the interpreter need not search for cycles on its way out
    sys.exit(code or 0)


def _prepare_windows() -> None:
    """What a POSIX shell and its locale would have seen to before a command starts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            # A console is written in Unicode. A pipe would get cp932, and CSV \r\r\n.
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors=stream.errors, newline="\n")
    skill = Path(sys.argv[0]).absolute().parent.parent
    if (skill / MANIFEST).is_file():  # this is an installed skill's launcher
        os.environ.setdefault("COMPANY_SKILL_DIR", str(skill))
    sys.argv[1:] = [
        os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word
        for word in sys.argv[1:]
    ]


def option(name: str, *flags: str) -> Any:
    return Option(*flags, metavar=OWN[name].metavar, help=OWN[name].help, show_default=False)


def positional(name: str) -> Any:
    return Argument(metavar=OWN[name].metavar, help=OWN[name].help, show_default=False)


Encoding = Annotated[str | None, option("encoding")]


def _parameter(group: Any, name: str, flag: FlagHelp) -> inspect.Parameter:
    kind: Any
    if group is FilterFlags:  # each may be repeated, and `Filters` says what that means
        kind, default = (list[str] | None, None) if flag.metavar else (bool, False)
    else:
        kind, default = group.__annotations__[name], group._field_defaults[name]
        kind = list[str] | None if kind == Sequence[str] | None else kind
    names = flag.names or ["--" + name.replace("_", "-")]
    option = Option(
        *names, help=flag.help, metavar=flag.metavar or None, min=flag.min, show_default=False
    )
    annotation = Lang if name == "lang" else Annotated[kind, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of each group of `SHARED` that it takes as a parameter."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for parameter in inspect.signature(command).parameters.values():
        if group := next((each for each in SHARED if each is parameter.annotation), None):
            groups[parameter.name] = group
            parameters += (_parameter(group, *each) for each in SHARED[group].items())
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        for name, group in groups.items():
            values = {flag: given.pop(flag) for flag in SHARED[group]}
            is_typed = group is FilterFlags
            given[name] = {k: v for k, v in values.items() if v} if is_typed else group(**values)
        command(**given)

    if FilterFlags in groups.values():
        places = {name: n for n, name in enumerate(_EVERYDAY)}
        places |= dict.fromkeys(inspect.signature(command).parameters.keys() - groups.keys(), -1)
        parameters.sort(key=lambda parameter: places.get(parameter.name, len(places)))
    return declared(gathered, parameters)
