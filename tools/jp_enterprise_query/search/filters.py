"""What is asked of the companies, as a value that can be saved and run again.

This is the one declaration of the filters. Flags, help, default filters, watches and `applied`
are made from it. `where` reaches every field, so a filter is added here only as a shorthand.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from jp_enterprise_query.corpus.fields.categories import COMPANY_FORMS
from jp_enterprise_query.corpus.fields.numbers import Count, Yen
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message, argument, joined
from jp_enterprise_query.search.clause import Clause, as_tuple


def texts(value: Any) -> tuple[str, ...]:
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    several = list(several) if value else []
    if isinstance(value, dict) or any(
        isinstance(each, bool | dict | list | None) for each in several
    ):
        raise ValueError(Message("expected text"))
    return as_tuple(several)


def names(value: Any) -> str | tuple[str, ...] | None:
    several = tuple(
        name for each in texts([value] if value == "" else value) for name in each.split("|")
    )
    return several[0] if len(several) == 1 else several or None


def one_text(value: Any) -> str:
    several = (str(value),) if value in ("", 0) and value is not False else texts(value)
    if len(set(several)) != 1:
        raise ValueError(Message("it takes one value"))
    return several[0]


def count(value: Any) -> int:
    return int(Count("", "").operand(one_text(value).strip()))


def yen(value: Any) -> int:
    return int(Yen("", "").operand(one_text(value).strip()))


def man_yen(value: Any) -> int:
    """As a flag has it: a bare number is 万円."""
    from jp_enterprise_query.japanese.amounts import read_yen

    try:
        return read_yen(one_text(value), unit=10_000)
    except ValueError as error:
        raise ValueError(
            Message("{error}; write 1000 for 1,000万円, or 1億", error=error)
        ) from None


def switch(value: Any) -> bool:
    if not isinstance(value, int):
        raise ValueError(Message("expected true or false"))
    return bool(value)


def clauses(value: Any) -> tuple[Clause, ...]:
    several = [value] if isinstance(value, str | Clause) else value
    if not isinstance(several, Iterable) or isinstance(several, dict):
        raise ValueError(Message("expected clauses such as employees>=100"))
    return tuple(each if isinstance(each, Clause) else Clause.parse(str(each)) for each in several)


def corporate_numbers(value: Any) -> tuple[str, ...]:
    """As the index has them. Another spelling would silently match nothing."""
    return tuple(
        text if len(text) == 13 and text.isascii() and text.isdigit() else read_number(text)
        for text in as_tuple(value)
    )


def is_meant_as_a_number(text: str) -> bool:
    """Rightly written or not, as 7.01E+12 is. A shorter run of digits is a code or a name."""
    return bool(re.fullmatch(r"\W*[TtＴ]?(?:[\Wー]*\d){6,}\W*|[\d.]+[Ee]\+\d+", text[:100]))


def read_number(text: str) -> str:
    from jp_enterprise_query.japanese.identifiers import read_corporate_number

    try:
        return read_corporate_number(text)
    except ValueError as error:
        raise BadRequest(
            "{text!r} is not a corporate number: {error}. Find one with `company-search --name "
            "NAME`.",
            text=text[:40],
            error=error,
        ) from None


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
    return FilterSpec(texts, metavar, help, field)


def _none_of(field: str, help: str, metavar: str = "TEXT") -> FilterSpec:
    return FilterSpec(texts, metavar, help, field, "!=")


def _employees(operator: str, help: str) -> FilterSpec:
    return FilterSpec(count, "N", help, "employees", operator)


def _capital(operator: str, flag: str) -> FilterSpec:
    help = "In 万円, or with a unit: 1億."
    return FilterSpec(yen, "AMOUNT", help, "capital_yen", operator, (), flag, man_yen)


def _founded(operator: str, help: str) -> FilterSpec:
    return FilterSpec(one_text, "DATE", help, "founded", operator)


def _switch(help: str) -> FilterSpec:
    return FilterSpec(switch, help=help)


Texts = tuple[str, ...]
CorporateNumbers = Annotated[Texts | None, FilterSpec(corporate_numbers)]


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
            names,
            "TEXT",
            "A name or a part of one, a short name, a reading or a code. Repeat for OR.",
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
            clauses,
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
            switch,
            help="Only 会社: no public bodies, temples, unions or associations.",
            field="legal_form",
            values=COMPANY_FORMS,
        ),
    ] = False
    # A category's value that no company has then matches nothing, instead of being an error.
    lenient: Annotated[bool, FilterSpec(switch)] = False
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
        return clauses(self.where)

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
    return argument(FILTERS[name].flag or name)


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
