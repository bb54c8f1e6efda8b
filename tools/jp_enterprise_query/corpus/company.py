"""What is known about one company."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

Value = str | int | float | bool | tuple[str, ...]

EXTRA = "extra."  # starts the key of a column that maps to no field
ALSO_KNOWN_AS = "also_known_as"  # the names that lost to a more trusted source's
BETWEEN_VALUES = "\uffff"  # of an own column, in the index. No text holds it.
ACCOUNTS = "accounts:"  # starts the name of a source that is an account list
FACTS = "file:"  # starts the name of a source that is a file of facts


class Estimate(NamedTuple):
    value: Value
    basis: str  # what it rests on, such as "name: 工務店"
    is_bound: bool = False  # it only says that the value is at most this


@dataclass(frozen=True)
class Company:
    """Values by field name. An unknown field is absent, and reads as None."""

    values: Mapping[str, Value]
    # Of the fields that no source states. Only a search gives them.
    estimates: Mapping[str, Estimate] = field(default_factory=dict, compare=False)

    def __getitem__(self, field: str) -> Value | None:
        return self.values.get(field)

    def text(self, field: str) -> str:
        """A field's text, or nothing when it is unknown."""
        return str(self.values.get(field, ""))

    def texts(self, field: str) -> tuple[str, ...]:
        """The values of a field that may have several."""
        value = self.values.get(field, ())
        return value if isinstance(value, tuple) else (str(value),)

    @property
    def corporate_number(self) -> str:
        return self.text("corporate_number")

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def former_names(self) -> tuple[str, ...]:
        return self.texts("former_names")

    @property
    def full_address(self) -> str:
        """With its prefecture, which filers leave out, and without a postal code."""
        address, prefecture = self.text("address") or self.text("city"), self.text("prefecture")
        address = re.sub(r"^\W*\d{3}\W\d{4}\s*", "", address)
        return address if prefecture in address else prefecture + address

    @property
    def extra(self) -> dict[str, Value]:
        """The input's columns that map to no field. Several rows may give one several values."""
        return {k.removeprefix(EXTRA): v for k, v in self.values.items() if EXTRA in k}
