"""The output of `company match` as rows to import. Only those that are settled count."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from jp_enterprise_query.corpus.headers import Column
from jp_enterprise_query.corpus.output_columns import added_columns, added_fields, remembered_in
from jp_enterprise_query.corpus.review import earlier_row
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.columns import NUMBER, Columns
from jp_enterprise_query.ingest.list_columns import PLACE_COLUMNS, as_own
from jp_enterprise_query.ingest.records import Record, Skipped
from jp_enterprise_query.wording import Message

_READ = {"corporate_number": NUMBER, "registered_name": "name", "registered_address": "address"}


@dataclass(frozen=True)
class MatchedRows(Columns):
    added: Mapping[str, int] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)

    def number_text(self, row: Row) -> str:
        earlier = earlier_row(self._cells(row), self.added, self.choices)
        return earlier.corporate_number if earlier.by_hand is None else earlier.by_hand

    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)  # an open row is nobody's, and does not hold up pruning

    def read(self, row: Row) -> Record:
        if not (number := self.number_text(row)):
            raise Skipped(Message("a row that no match has settled"))
        cells = self._cells(row)
        earlier = earlier_row(cells, self.added, self.choices)
        cells[self.added[NUMBER]] = number
        # The registered name and address are read, and the user's only where there are none.
        for key, fields in (("registered_name", ["name"]), ("registered_address", PLACE_COLUMNS)):
            is_registered = bool(getattr(earlier, key)) and number == earlier.corporate_number
            for n, column in enumerate(self.columns):
                if (
                    column
                    and column.field in fields
                    and (n == self.added.get(key)) != is_registered
                ):
                    cells[n] = ""
        return super().read(row._replace(cells=cells))

    def _cells(self, row: Row) -> list[str]:
        return [*row.cells, *[""] * (len(self.columns) - len(row.cells))]


def matched_columns(
    columns: Sequence[Column], header: Sequence[str], rows: Sequence[Row]
) -> list[Column | None]:
    """Of what the match added, only a company's fields are read, and none over the user's."""
    remembered = remembered_in([header, *(row.cells for row in rows)])
    added, fields = added_columns(header), added_fields(header, remembered)
    found: list[Column | None] = [None if c.field == NUMBER else c for c in columns]
    for key, its in (("name", ["name"]), ("address", PLACE_COLUMNS)):
        if key in remembered.named:  # then a 会社名 beside it is someone else's
            for n, column in enumerate(columns):
                if column.field in its and column.header not in remembered.named.values():
                    found[n] = as_own(column)
    theirs = {c.field for n, c in enumerate(columns) if n not in fields}
    for n in fields:
        if columns[n].field in (None, *theirs, "name", *PLACE_COLUMNS):
            found[n] = None
    for name, n in added.items():
        found[n] = Column(columns[n].header, _READ[name]) if name in _READ else None
    return found
