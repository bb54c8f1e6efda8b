"""What every format's mapping makes of a row."""

from dataclasses import dataclass, field
from typing import Protocol

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.files.rows import Row


@dataclass(slots=True)
class Filing:
    """What a row of the register says beyond the company's values."""

    event: str | None  # a kind of change
    effective: str
    is_correction: bool
    is_history: bool


@dataclass(slots=True)
class Record:
    number: str
    values: dict[str, Value]
    source: str
    date: str
    unread: list[str] = field(default_factory=list)  # fields whose text was kept as an extra
    filing: Filing | None = None


class Rejected(Exception):
    """The row cannot be used. It goes to the rejects file, with this reason."""


class Skipped(Exception):
    """The row is sound, and is left out for this reason."""


class RowMapping(Protocol):
    """One table's rows as records. It is sent to the workers, so it must pickle."""

    @property
    def source(self) -> str: ...

    def number_text(self, row: Row) -> str:
        """The row's corporate number as written, found cheaply."""

    def read(self, row: Row, today: str) -> Record: ...
