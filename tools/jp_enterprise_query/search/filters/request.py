"""What is asked of the companies, as a value that can be saved and run again."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from jp_enterprise_query.errors import BadRequest

_REPEATABLE = ("location", "industry", "sub_industry", "funding_stage", "status", "legal_form")


@dataclass(frozen=True)
class Filters:
    """A company passes every filter, and any one of a filter's values. Bounds are inclusive."""

    location: tuple[str, ...] = ()
    industry: tuple[str, ...] = ()
    sub_industry: tuple[str, ...] = ()
    funding_stage: tuple[str, ...] = ()
    status: tuple[str, ...] = ()
    legal_form: tuple[str, ...] = ()
    min_employees: int | None = None
    max_employees: int | None = None
    min_capital_yen: int | None = None
    max_capital_yen: int | None = None
    founded_after: str | None = None  # YYYY, YYYY-MM or YYYY-MM-DD
    founded_before: str | None = None
    name: str | None = None
    ids: tuple[str, ...] | None = None  # only these corporate numbers, closed or not
    exclude: tuple[str, ...] | None = None
    blacklist: tuple[str, ...] | None = None  # a second exclusion, reported on its own
    include_unknown: bool = False
    include_closed: bool = False

    def __post_init__(self) -> None:
        for name in _REPEATABLE:
            object.__setattr__(self, name, as_tuple(getattr(self, name) or ()))
        for name in ("ids", "exclude", "blacklist"):
            if (numbers := getattr(self, name)) is not None:
                object.__setattr__(self, name, as_numbers(numbers))
        if self.name:
            check_text(self.name, "--name")

    def to_json(self) -> dict[str, Any]:
        unset = asdict(Filters())
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
            if value != unset[name]
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Filters":
        if strange := saved.keys() - {field.name for field in fields(cls)}:
            raise BadRequest(f"There is no filter called {', '.join(sorted(strange))}.")
        return cls(**saved)


def as_tuple(values: Iterable[str] | str) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def as_numbers(numbers: Iterable[str] | str) -> tuple[str, ...]:
    """Corporate numbers as the index has them. Another spelling would silently match nothing."""
    texts = map(str, as_tuple(numbers))
    return tuple(
        text if len(text) == 13 and text.isascii() and text.isdigit() else read_number(text)
        for text in texts
    )


def read_number(text: str) -> str:
    from jp_enterprise_query.japanese.identifiers import read_corporate_number

    try:
        return read_corporate_number(text)
    except ValueError as error:
        raise BadRequest(
            f"{text[:40]!r} is not a corporate number: {error}. "
            "Find one with: company-search --name NAME"
        ) from None


def check_text(text: str, what: str) -> None:
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise BadRequest(f"{what} is not UTF-8 text. Check the terminal's encoding.")
