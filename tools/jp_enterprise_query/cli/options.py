"""Flags, made from the service's declarations of its arguments."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from typer import Argument, Option

from jp_enterprise_query.cli.app import declared
from jp_enterprise_query.cli.language import Lang
from jp_enterprise_query.service.arguments import OWN, SHARED, FlagHelp
from jp_enterprise_query.service.context import FilterFlags


def option(name: str, *flags: str) -> Any:
    return Option(*flags, metavar=OWN[name].metavar, help=OWN[name].help, show_default=False)


def argument(name: str) -> Any:
    return Argument(metavar=OWN[name].metavar, help=OWN[name].help, show_default=False)


ReportFormat = Annotated[Literal["table", "json"], Option("--output", help="The report's format.")]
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


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of each group above that it takes as a parameter."""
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

    return declared(gathered, parameters)
