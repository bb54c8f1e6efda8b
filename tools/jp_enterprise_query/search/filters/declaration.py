"""What is asked of the companies, as a value that can be saved and run again.

This is the one declaration of the filters. Flags, help, default filters, watches and `applied`
are made from it. `where` reaches every field, so a filter is added here only as a shorthand.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from jp_enterprise_query.corpus.fields.categories import COMPANY_FORMS
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.filters import arguments
from jp_enterprise_query.search.filters.clause import Clause
from jp_enterprise_query.wording import joined


class FilterSpec(NamedTuple):
    read: Callable[[Any], Any]  # one of `arguments`
    metavar: str = ""  # none for a switch
    help: str = ""  # none if it has no flag
    field: str = ""  # with the operator, the clause that it is short for
    operator: str = "="
    values: tuple[str, ...] = ()  # of a switch's clause
    flag: str = ""  # where it is not the argument's name
    read_flag: Callable[[Any], Any] | None = None  # where the flag has another unit

    @property
    def is_bound(self) -> bool:
        return self.operator in (">=", "<=")


def _any_of(field: str, help: str, metavar: str = "TEXT") -> FilterSpec:
    return FilterSpec(arguments.texts, metavar, help, field)


def _none_of(field: str, help: str, metavar: str = "TEXT") -> FilterSpec:
    return FilterSpec(arguments.texts, metavar, help, field, "!=")


def _employees(operator: str, help: str) -> FilterSpec:
    return FilterSpec(arguments.count, "N", help, "employees", operator)


def _capital(operator: str, flag: str) -> FilterSpec:
    help = "In 万円, or with a unit: 1億."
    return FilterSpec(
        arguments.yen, "AMOUNT", help, "capital_yen", operator, (), flag, arguments.man_yen
    )


def _founded(operator: str, help: str) -> FilterSpec:
    return FilterSpec(arguments.one_text, "DATE", help, "founded", operator)


def _switch(help: str) -> FilterSpec:
    return FilterSpec(arguments.switch, help=help)


Texts = tuple[str, ...]
CorporateNumbers = Annotated[Texts | None, FilterSpec(arguments.corporate_numbers)]


@dataclass(frozen=True)
class Filters:
    """A company passes every filter, and any one of a filter's values. Bounds are inclusive."""

    location: Annotated[
        Texts,
        _any_of("location", "Region, prefecture, city or address prefix. Repeat for OR.", "PLACE"),
    ] = ()
    industry: Annotated[
        Texts,
        _any_of(
            "industry", "An industry, a group such as IT, or a class such as D06. Repeat for OR."
        ),
    ] = ()
    sub_industry: Annotated[Texts, _any_of("sub_industry", "Such as HR Tech.")] = ()
    funding_stage: Annotated[Texts, _any_of("funding_stage", "Such as Seed or Series A.")] = ()
    status: Annotated[Texts, _any_of("status", "seed, crawled or enriched.")] = ()
    legal_form: Annotated[Texts, _any_of("legal_form", "Such as 株式会社.")] = ()
    min_employees: Annotated[int | None, _employees(">=", "At least this many employees.")] = None
    max_employees: Annotated[int | None, _employees("<=", "At most this many employees.")] = None
    min_capital_yen: Annotated[int | None, _capital(">=", "min_capital")] = None
    max_capital_yen: Annotated[int | None, _capital("<=", "max_capital")] = None
    founded_after: Annotated[str | None, _founded(">=", "In or after 2015, 2015-04, …")] = None
    founded_before: Annotated[str | None, _founded("<=", "In or before this date.")] = None
    name: Annotated[
        str | Texts | None,
        FilterSpec(
            arguments.names,
            "TEXT",
            "Part of a name, reading, English or former name. Repeat for OR.",
            "name",
            "~",
        ),
    ] = None
    ids: CorporateNumbers = None  # only these corporate numbers, closed or not
    exclude: CorporateNumbers = None
    blacklist: CorporateNumbers = None  # a second exclusion, reported on its own
    include_unknown: Annotated[bool, _switch("Keep companies that a filter cannot judge.")] = False
    include_closed: Annotated[bool, _switch("Keep closed, hidden and dropped corporations.")] = (
        False
    )
    where: Annotated[
        tuple[Clause | str, ...],
        FilterSpec(
            arguments.clauses,
            "'FIELD OP VALUE'",
            "Any field or own column, with = != < <= > >= ~ (contains) or !~. "
            "a|b is either, and =* is known. Repeat for AND.",
        ),
    ] = ()
    not_location: Annotated[Texts, _none_of("location", "Outside this place.", "PLACE")] = ()
    not_industry: Annotated[Texts, _none_of("industry", "In another industry.")] = ()
    not_legal_form: Annotated[Texts, _none_of("legal_form", "Of another legal form.")] = ()
    companies_only: Annotated[
        bool,
        FilterSpec(
            arguments.switch,
            help="Only 会社: no public bodies, temples, unions or associations.",
            field="legal_form",
            values=COMPANY_FORMS,
        ),
    ] = False
    # A category's value that no company has then matches nothing, instead of being an error.
    lenient: Annotated[bool, FilterSpec(arguments.switch)] = False
    stated_only: Annotated[bool, _switch("Use no estimates (≈).")] = False

    def __post_init__(self) -> None:
        for name, declared in FILTERS.items():
            value, unset = getattr(self, name), getattr(Filters, name)
            if value is not unset:
                object.__setattr__(
                    self, name, unset if value is None else _read(declared.read, name, value)
                )
        list(self.shorthand())  # which checks the texts

    def shorthand(self) -> Iterator[tuple[str, Clause]]:
        """Each argument that is short for a clause, with that clause."""
        for name, declared in FILTERS.items():
            if declared.field and (value := getattr(self, name)) is not getattr(Filters, name):
                yield name, Clause(declared.field, declared.operator, declared.values or value)

    @property
    def clauses(self) -> tuple[Clause, ...]:
        """Those of `where`."""
        return arguments.clauses(self.where)

    def to_json(self) -> dict[str, Any]:
        return {
            name: list(map(str, value)) if isinstance(value, tuple) else value
            for name in FILTERS
            if (value := getattr(self, name)) is not getattr(Filters, name)
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Filters":
        if strange := saved.keys() - FILTERS.keys():
            raise BadRequest("There is no filter called {name}.", name=joined(sorted(strange)))
        return cls(**saved)


FILTERS: dict[str, FilterSpec] = {
    name: hint.__metadata__[0] for name, hint in Filters.__annotations__.items()
}
# The argument that each flag fills, by the flag's name with _ for -.
FLAGS = {each.flag or name: name for name, each in FILTERS.items() if each.help}


def all_clauses(filters: Filters) -> tuple[Clause, ...]:
    return *(clause for _, clause in filters.shorthand()), *filters.clauses


def flag_of(name: str) -> str:
    return "--" + (FILTERS[name].flag or name).replace("_", "-")


def from_flags(typed: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `Filters` that these flags give. A flag's value is as it was typed."""
    if strange := typed.keys() - FLAGS.keys():
        raise BadRequest(
            "There is no filter called {name}. Use {flags}.", name=min(strange), flags=joined(FLAGS)
        )
    given = ((FLAGS[flag], value) for flag, value in typed.items())
    return {n: _read(FILTERS[n].read_flag or FILTERS[n].read, n, value) for n, value in given}


def _read(read: Callable[[Any], Any], name: str, value: Any) -> Any:
    try:
        return read(value)
    except ValueError as error:
        shown = " and ".join(map(str, value)) if isinstance(value, list) else str(value)
        raise BadRequest(
            "{flag} cannot be {shown!r}: {error}.",
            flag=flag_of(name),
            shown=shown[:80],
            error=error,
        ) from None
