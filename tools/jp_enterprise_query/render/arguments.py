"""The arguments of the requests, from which both the flags and the MCP tools are made."""

from typing import Any, NamedTuple

from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FILTER_FLAGS, FilterFlags
from jp_enterprise_query.service.searches import QueryFlags


class FlagHelp(NamedTuple):
    help: str
    metavar: str | None = None
    names: tuple[str, ...] = ()  # if not just its own
    min: int | None = None


SHARED: dict[Any, dict[str, FlagHelp]] = {
    QueryFlags: {
        "regexp": FlagHelp("The query is an RE2 regular expression.", names=("-E", "--regexp")),
        "fixed": FlagHelp("Find the text literally, anywhere.", names=("-F", "--fixed-strings")),
        "any_word": FlagHelp(
            "Count and list related companies with the matches.", names=("--any",)
        ),
        "no_synonyms": FlagHelp("Search only for the words given."),
        "own_business": FlagHelp("Keep those in this business, not those that mention it."),
    },
    FilterFlags: {flag: FlagHelp(spec.help, spec.metavar) for flag, spec in FILTER_FLAGS.items()},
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
        "layout": FlagHelp("The columns of a list to call from, or of address labels."),
        "sheets_by": FlagHelp("In a workbook, a sheet for each value of this field.", "FIELD"),
        "force": FlagHelp("Let --out replace a file."),
        "lang": FlagHelp("The language of messages and headings."),
        "approved": FlagHelp("For agents: the user agreed to a large export."),
    },
    Data: {
        "data": FlagHelp("The data folder.", "DIR"),
        "db": FlagHelp("The index, if it is kept elsewhere.", "FILE"),
        "demo": FlagHelp("Use the bundled fictional companies."),
    },
}

# What single requests take beside those.
OWN: dict[str, FlagHelp] = {
    "query": FlagHelp("What to look for.", "QUERY"),
    "numbers": FlagHelp("Names, securities codes or corporate numbers.", "COMPANY..."),
    "sources": FlagHelp("Also say where each value came from, and its date."),
    "seeds": FlagHelp("The companies to start from, by name, code or number.", "COMPANY..."),
    "like": FlagHelp("Start from a file, - (stdin), favorites[:PROJECT] or list:NAME.", "FILE"),
    "since": FlagHelp("Published on or after this day.", "DATE"),
    "until": FlagHelp("And on or before this day, month or year.", "DATE"),
    "kind": FlagHelp("new, renamed, moved, closed, merged, absorbed, revived, …", "TEXT"),
    "file": FlagHelp("A CSV or .xlsx file, or - for stdin.", "FILE"),
    "name_column": FlagHelp("The column of names: its header, or 1 for the first.", "HEADER"),
    "address_column": FlagHelp(
        "The column of addresses; repeat it for their parts, in order.", "HEADER"
    ),
    "postal_code_column": FlagHelp("The column of postal codes.", "HEADER"),
    "website_column": FlagHelp("The column of websites or mail addresses.", "HEADER"),
    "phone_column": FlagHelp("The column of phone numbers.", "HEADER"),
    "number_column": FlagHelp("The column of corporate or invoice numbers.", "HEADER"),
    "encoding": FlagHelp("Of a text file, such as cp932, if it is not detected rightly.", "NAME"),
}
