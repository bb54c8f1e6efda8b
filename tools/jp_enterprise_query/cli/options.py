"""The flags that commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from typer import Option

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.searcher import Mode

Format = Literal["table", "json", "jsonl", "csv", "xlsx"]
ReportFormat = Annotated[Literal["table", "json"], Option("--output", help="The report's format.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of a text file, such as cp932, if it is not detected rightly."),
]


def _flag(metavar: str, help: str, *names: str, **settings: Any) -> Any:
    return Option(*names, metavar=metavar, help=help, show_default=False, **settings)


class DataFlags(NamedTuple):
    data: Annotated[Path | None, _flag("DIR", "The data folder.", "--data")] = None
    db: Annotated[Path | None, _flag("FILE", "The index, if it is kept elsewhere.", "--db")] = None
    demo: Annotated[bool, Option("--demo", help="Use the bundled fictional companies.")] = False


class QueryFlags(NamedTuple):
    regexp: Annotated[
        bool, Option("-E", "--regexp", help="The query is an RE2 regular expression.")
    ] = False
    fixed: Annotated[
        bool, Option("-F", "--fixed-strings", help="Find the text literally, anywhere.")
    ] = False
    any_word: Annotated[bool, Option("--any", help="Rank by the content words of a sentence.")] = (
        False
    )
    no_synonyms: Annotated[
        bool, Option("--no-synonyms", help="Search only for the words given.")
    ] = False

    def mode(self) -> Mode:
        if self.regexp + self.fixed + self.any_word > 1:
            raise BadRequest("-E, -F and --any are different ways to read the query. Choose one.")
        if self.any_word:
            return "any"
        return "regex" if self.regexp else "literal" if self.fixed else "query"


class FilterFlags(NamedTuple):
    location: Annotated[
        list[str] | None,
        _flag("PLACE", "Region, prefecture, city or address prefix. Repeat for OR."),
    ] = None
    industry: Annotated[
        list[str] | None, _flag("TEXT", "An industry, or a group such as 製造業. Repeat for OR.")
    ] = None
    sub_industry: Annotated[list[str] | None, _flag("TEXT", "Such as HR Tech.")] = None
    funding_stage: Annotated[list[str] | None, _flag("TEXT", "Such as Seed or Series A.")] = None
    status: Annotated[list[str] | None, _flag("TEXT", "seed, crawled or enriched.")] = None
    legal_form: Annotated[list[str] | None, _flag("TEXT", "Such as 株式会社.")] = None
    min_employees: Annotated[int | None, _flag("N", "At least this many employees.")] = None
    max_employees: Annotated[int | None, _flag("N", "At most this many employees.")] = None
    min_capital: Annotated[str | None, _flag("AMOUNT", "In 万円, or with a unit: 1億.")] = None
    max_capital: Annotated[str | None, _flag("AMOUNT", "In 万円, or with a unit: 1億.")] = None
    founded_after: Annotated[str | None, _flag("DATE", "In or after 2015, 2015-04, …")] = None
    founded_before: Annotated[str | None, _flag("DATE", "In or before this date.")] = None
    name: Annotated[
        str | None, _flag("TEXT", "Part of a name, reading, English or former name.", "--name")
    ] = None
    id: Annotated[
        list[str] | None, _flag("NUMBER", "A corporate number. Repeat for more.", "--id")
    ] = None
    ids: Annotated[
        list[str] | None,
        _flag("FILE", "Only the companies of a list, - (stdin) or favorites[:PROJECT].", "--ids"),
    ] = None
    exclude: Annotated[list[str] | None, _flag("FILE", "Leave out a list's companies.")] = None
    include_unknown: Annotated[
        bool, Option("--include-unknown", help="Keep companies that a filter cannot judge.")
    ] = False
    include_closed: Annotated[
        bool, Option("--include-closed", help="Keep closed and hidden corporations.")
    ] = False
    no_personal: Annotated[
        bool, Option("--no-personal", help="Ignore your default filters and blacklist.")
    ] = False


class ViewFlags(NamedTuple):
    sort: Annotated[
        str | None, _flag("FIELD[:asc|:desc]", "Numbers sort downwards and text upwards.")
    ] = None
    limit: Annotated[int | None, _flag("N", "Rows to show (50).", "--limit", "--top", min=0)] = None
    offset: Annotated[int, _flag("N", "Rows to skip.", min=0)] = 0
    all: Annotated[bool, Option("--all", help="Show every row.")] = False
    count_only: Annotated[bool, Option("--count", "-c", help="Show only how many match.")] = False
    group_by: Annotated[
        str | None, _flag("FIELD[,FIELD]", "Count by prefecture, city, industry, employees, …")
    ] = None


class OutputFlags(NamedTuple):
    fields: Annotated[str | None, _flag("FIELD,…", "The columns to show, or `all`.")] = None
    output: Annotated[Format | None, Option(help="The format.", show_default=False)] = None
    out: Annotated[
        Path | None, _flag("FILE", "Write every row to a .xlsx, .csv, .json or .jsonl file.")
    ] = None
    force: Annotated[bool, Option("--force", help="Let --out replace a file.")] = False
    lang: Annotated[
        Literal["ja", "en"] | None, Option(help="The headings' language.", show_default=False)
    ] = None
    approved: Annotated[
        bool, Option("--approved", help="For agents: the user agreed to a large export.")
    ] = False


_GROUPS = (DataFlags, QueryFlags, FilterFlags, ViewFlags, OutputFlags)


def with_shared_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of each group above that it takes as a parameter."""
    parameters, groups = [], {}
    for parameter in inspect.signature(command).parameters.values():
        if parameter.annotation in _GROUPS:
            groups[parameter.name] = group = parameter.annotation
            parameters += [
                parameter.replace(name=name, annotation=kind, default=group._field_defaults[name])
                for name, kind in group.__annotations__.items()
            ]
        else:
            parameters.append(parameter)
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]

    @functools.wraps(command)
    def gathered(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(field) for field in group._fields))
        command(**given)

    gathered.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gathered
