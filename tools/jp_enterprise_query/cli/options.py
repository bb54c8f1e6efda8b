"""The flags that commands share. The service declares their values, and `Filters` the filters."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple

from typer import Option

from jp_enterprise_query.search.filters.request import FILTERS, FLAGS
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import TypedFilters
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.service.searches import Reading

ReportFormat = Annotated[Literal["table", "json"], Option("--output", help="The report's format.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of a text file, such as cp932, if it is not detected rightly."),
]


class Flag(NamedTuple):
    help: str
    metavar: str | None = None
    names: tuple[str, ...] = ()  # if not just its own
    min: int | None = None


_LIST = "a list, - (stdin) or favorites[:PROJECT]"

SHARED: dict[Any, dict[str, Flag]] = {
    Reading: {
        "regexp": Flag("The query is an RE2 regular expression.", names=("-E", "--regexp")),
        "fixed": Flag("Find the text literally, anywhere.", names=("-F", "--fixed-strings")),
        "any_word": Flag("Rank by the content words of a sentence.", names=("--any",)),
        "no_synonyms": Flag("Search only for the words given."),
    },
    TypedFilters: {
        **{flag: Flag(FILTERS[name].help, FILTERS[name].metavar) for flag, name in FLAGS.items()},
        "id": Flag("A corporate number. Repeat for more.", "NUMBER"),
        "ids": Flag(f"Only the companies of {_LIST}.", "FILE"),
        "exclude": Flag("Leave out a list's companies.", "FILE"),
        "no_personal": Flag("Ignore your default filters and blacklist."),
    },
    Paging: {
        "sort": Flag("Numbers sort downwards and text upwards.", "FIELD[:asc|:desc]"),
        "limit": Flag("Rows to show (50).", "N", ("--limit", "--top"), min=0),
        "offset": Flag("Rows to skip.", "N", min=0),
        "all": Flag("Show every row."),
        "count_only": Flag("Show only how many match.", names=("--count", "-c")),
        "group_by": Flag("Count by one or two fields or own columns.", "FIELD[,FIELD]"),
    },
    Output: {
        "fields": Flag("The fields and own columns to show, or `all`.", "FIELD,…"),
        "output": Flag("The format."),
        "out": Flag("Write every row to a .xlsx, .csv, .json or .jsonl file.", "FILE"),
        "force": Flag("Let --out replace a file."),
        "lang": Flag("The headings' language."),
        "approved": Flag("For agents: the user agreed to a large export."),
    },
    Data: {
        "data": Flag("The data folder.", "DIR"),
        "db": Flag("The index, if it is kept elsewhere.", "FILE"),
        "demo": Flag("Use the bundled fictional companies."),
    },
}


def _parameter(group: Any, name: str, flag: Flag) -> inspect.Parameter:
    kind: Any
    if group is TypedFilters:  # each may be repeated, and `Filters` says what that means
        kind, default = (list[str] | None, None) if flag.metavar else (bool, False)
    else:
        kind, default = group.__annotations__[name], group._field_defaults[name]
        kind = list[str] | None if kind == Sequence[str] | None else kind
    names = flag.names or ["--" + name.replace("_", "-")]
    option = Option(
        *names, help=flag.help, metavar=flag.metavar or None, min=flag.min, show_default=False
    )
    annotation = Annotated[kind, option]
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
            is_typed = group is TypedFilters
            given[name] = {k: v for k, v in values.items() if v} if is_typed else group(**values)
        command(**given)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered
