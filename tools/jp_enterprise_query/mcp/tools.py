"""Each tool: its arguments, the files that they may name, and the request that it makes."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from jp_enterprise_query.errors import BadRequest, Refused
from jp_enterprise_query.locations import DataFolder, expanded
from jp_enterprise_query.render.arguments import OWN, SHARED, FlagHelp
from jp_enterprise_query.search import filters
from jp_enterprise_query.search.filters import FILTERS, FLAGS
from jp_enterprise_query.service import searches
from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.matching import match, named_columns
from jp_enterprise_query.service.searches import QueryFlags
from jp_enterprise_query.service.service import Request
from jp_enterprise_query.service.status import status

Given = Mapping[str, Any]
Parameter = tuple[Any, FlagHelp]  # with its type

# A model often gives one value where several may stand.
_Texts = Annotated[list[str], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]
_TYPES = {Sequence[str] | None: _Texts, Path | None: str, int | None: int, str | None: str}
_SINGLE = (filters.count, filters.yen, filters.one_text)  # each may be written as in a file
_LISTS = ("ids", "exclude", "compare", "like")  # the arguments that name files to read
_NOT_OFFERED = ("output", "data", "db")  # the answer is a table, and the data is the user's choice


def _shared(*groups: Any) -> dict[str, Parameter]:
    return {
        name: (_type_of(group, name), flag)
        for group in groups
        for name, flag in SHARED[group].items()
        if name not in _NOT_OFFERED
    }


def _type_of(group: Any, name: str) -> Any:
    if group is not FilterFlags:
        return _TYPES.get(kind := group.__annotations__[name], kind)
    if not SHARED[group][name].metavar:
        return bool
    return str if name in FLAGS and FILTERS[FLAGS[name]].read in _SINGLE else _Texts


def _as_its_flag(name: str, flag: FlagHelp) -> str:
    """So that a note on --count is about `count`."""
    return next((each[2:].replace("-", "_") for each in flag.names if each[1] == "-"), name)


def _own(**types: Any) -> dict[str, Parameter]:
    return {name: (kind, OWN[name]) for name, kind in types.items()}


def _group(group: Any, given: Given) -> Any:
    values = {name: given[name] for name in SHARED[group] if name in given}
    return values if group is FilterFlags else group(**values)


def _narrowed(given: Given) -> dict[str, Any]:
    groups = {"filters": FilterFlags, "paging": Paging, "output": Output}
    return {name: _group(group, given) for name, group in groups.items()}


class NamedFolders:
    """The only folders whose files the server reads and writes."""

    def __init__(self, folders: Sequence[Path], data: Callable[[], DataFolder]) -> None:
        self._folders = [Path(os.path.realpath(expanded(folder))) for folder in folders]
        self._data = data

    def file(self, name: str) -> Path:
        """A relative name is in the first folder that has it, or else in the first of all."""
        if not self._folders:
            raise Refused(
                "This server may use no files. The user can name a folder for them, by adding "
                "--folder DIR to `company mcp` in the client's configuration."
            )
        paths = [Path(os.path.realpath(folder / expanded(name))) for folder in self._folders]
        path = next(filter(os.path.exists, paths), paths[0])
        inside = [path.relative_to(f) for f in self._folders if path.is_relative_to(f)]
        # Hidden folders hold settings, among them the guards and the client's permissions.
        if not any(all(part[0] != "." for part in each.parts) for each in inside):
            raise Refused(
                "{name} is hidden, or outside the folders that the user has named: {folders}.",
                name=name,
                folders=", ".join(map(str, self._folders)),
            )
        return path

    def new_file(self, name: str) -> Path:
        path, data = self.file(name), self._data()
        if any(
            path.is_relative_to(each.resolve()) for each in (data.companies, data.state, data.raw)
        ):
            raise Refused("{name} is among the company data. Write it elsewhere.", name=name)
        return path

    def list_named(self, name: str) -> str:
        is_favorites = name.partition(":")[0] == "favorites" and not os.path.isfile(name)
        return name if is_favorites else str(self.file(name))


class Tool:
    def __init__(
        self,
        description: str,
        parameters: Mapping[str, Parameter],
        request: Callable[[Given], Request[Any]],
        required: str = "",
    ) -> None:
        self.description, self.request = description, request
        self._parameters, self._required = {**parameters, **_shared(Data)}, required

    @property
    def can_export(self) -> bool:
        return "out" in self._parameters

    @cached_property
    def _model(self) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        for name, (kind, flag) in self._parameters.items():
            default = ... if name == self._required else None
            alias = _as_its_flag(name, flag)
            fields[name] = kind, Field(default, alias=alias, description=flag.help, ge=flag.min)
        # A misspelt filter must not be dropped in silence.
        config = ConfigDict(extra="forbid", populate_by_name=True, coerce_numbers_to_str=True)
        return create_model("Arguments", __config__=config, **fields)

    def schema(self) -> dict[str, Any]:
        schema = self._model.model_json_schema()
        for each in (schema, *schema["properties"].values()):  # a client pays for every token
            each.pop("title", None)
            each.pop("default", None)
        return schema

    def read(self, sent: Given, folders: NamedFolders) -> dict[str, Any]:
        """With each file's name checked, and made a path."""
        try:
            model = self._model(**{name: v for name, v in sent.items() if v not in (None, [])})
        except ValidationError as error:
            first = error.errors()[0]
            raise BadRequest(
                "The argument {name} cannot be used: {problem}. This tool takes {names}.",
                name=first["loc"][0],
                problem=first["msg"],
                names=", ".join(self.schema()["properties"]),
            ) from None
        given = {k: v for k, v in model.model_dump(exclude_unset=True).items() if v is not False}
        given |= {
            name: list(map(folders.list_named, given[name])) for name in _LISTS if name in given
        }
        for name, find in (("file", folders.file), ("out", folders.new_file)):
            given |= {name: find(given[name])} if name in given else {}
        return given


_NARROWING = _shared(FilterFlags, Paging, Output)
_COLUMNS = _own(
    name_column=str,
    address_column=_Texts,
    postal_code_column=str,
    website_column=str,
    phone_column=str,
    number_column=str,
)
_ROWS = {name: _NARROWING[name] for name in ("limit", "offset")}

TOOLS = {
    "company_search": Tool(
        "Find, count or export Japanese companies by their fields: place, industry, size, age, "
        "listing, name or any other.",
        _NARROWING,
        lambda given: searches.search(**_narrowed(given)),
    ),
    "company_grep": Tool(
        "Find Japanese companies by trade, product or theme, best first. Pass the user's words in "
        "Japanese. Rows after Related: are near misses. Few companies have a description.",
        _own(query=str) | _shared(QueryFlags) | _NARROWING,
        lambda given: searches.grep(given["query"], _group(QueryFlags, given), **_narrowed(given)),
        required="query",
    ),
    "company_show": Tool(
        "A profile of each company. Give the name as the user said it, a code or a number. The "
        "user's own columns come only where fields names them.",
        _own(numbers=_Texts, sources=bool) | _shared(Output),
        lambda given: searches.show(given["numbers"], "sources" in given, _group(Output, given)),
        required="numbers",
    ),
    "company_similar": Tool(
        "More companies like these, by their words, industry and size, under any filters.",
        {"numbers": (_Texts, OWN["seeds"])} | _own(like=_Texts) | _NARROWING,
        lambda given: searches.similar(
            given.get("numbers", ()), given.get("like", ()), **_narrowed(given)
        ),
    ),
    "company_match": Tool(
        "Find the corporate number of each row of the user's list (名寄せ). Report how many are "
        "matched, ambiguous and none, and leave the choice among candidates to the user.",
        _own(file=str) | _COLUMNS | _own(encoding=str) | _ROWS | _shared(Output),
        lambda given: match(
            given["file"],
            named_columns(*map(given.get, _COLUMNS)),
            given.get("encoding"),
            given.get("limit"),
            given.get("offset", 0),
            _group(Output, given),
        ),
        required="file",
    ),
    "company_changes": Tool(
        "Companies that are new, renamed, moved, closed or merged, newest first, under any "
        "filters. group_by also takes month and kind.",
        _own(since=str, until=str, kind=_Texts) | _NARROWING,
        lambda given: searches.changes(
            given["since"], given.get("kind", ()), until=given.get("until"), **_narrowed(given)
        ),
        required="since",
    ),
    "company_status": Tool(
        "How many companies the data holds, its dates and sources, how complete each field is, "
        "and the user's own columns.",
        {"lang": _NARROWING["lang"]},
        lambda given: status(),
    ),
}
