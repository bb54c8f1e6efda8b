"""The flags that commands share. The service declares their values, and `Filters` the filters."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from typer import Option

from jp_enterprise_query.cli.app import declared
from jp_enterprise_query.cli.language import Lang
from jp_enterprise_query.search.filters.declaration import FILTERS, FLAGS
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import CALLER_FLAGS, FilterFlags
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.service.searches import Reading

ReportFormat = Annotated[Literal["table", "json"], Option("--output", help="The report's format.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of a text file, such as cp932, if it is not detected rightly."),
]


class FlagHelp(NamedTuple):
    help: str
    metavar: str | None = None
    names: tuple[str, ...] = ()  # if not just its own
    min: int | None = None


_FILTERS = {flag: FILTERS[name] for flag, name in FLAGS.items()} | CALLER_FLAGS

SHARED: dict[Any, dict[str, FlagHelp]] = {
    Reading: {
        "regexp": FlagHelp("The query is an RE2 regular expression.", names=("-E", "--regexp")),
        "fixed": FlagHelp("Find the text literally, anywhere.", names=("-F", "--fixed-strings")),
        "any_word": FlagHelp("Rank by the content words of a sentence.", names=("--any",)),
        "no_synonyms": FlagHelp("Search only for the words given."),
        "own_business": FlagHelp("Keep those in this business, not those that mention it."),
    },
    FilterFlags: {flag: FlagHelp(spec.help, spec.metavar) for flag, spec in _FILTERS.items()},
    Paging: {
        "sort": FlagHelp("Numbers sort downwards and text upwards.", "FIELD[:asc|:desc]"),
        "limit": FlagHelp("Rows to show (50).", "N", ("--limit", "--top"), min=0),
        "offset": FlagHelp("Rows to skip.", "N", min=0),
        "all": FlagHelp("Show every row."),
        "count_only": FlagHelp("Show only how many match.", names=("--count", "-c")),
        "group_by": FlagHelp("Count by one or two fields or own columns.", "FIELD[,FIELD]"),
        "compare": FlagHelp("Also count how many of each group are in a list.", "FILE"),
    },
    Output: {
        "fields": FlagHelp("The fields and own columns to show, or `all`.", "FIELD,…"),
        "output": FlagHelp("The format."),
        "out": FlagHelp("Write every row to a .xlsx, .csv, .json or .jsonl file.", "FILE"),
        "force": FlagHelp("Let --out replace a file."),
        "lang": FlagHelp(""),  # every command has it
        "approved": FlagHelp("For agents: the user agreed to a large export."),
    },
    Data: {
        "data": FlagHelp("The data folder.", "DIR"),
        "db": FlagHelp("The index, if it is kept elsewhere.", "FILE"),
        "demo": FlagHelp("Use the bundled fictional companies."),
    },
}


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
