"""Someone's list of companies: its rows as written, and the columns that say who each one is."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from jp_enterprise_query.corpus.address_parts import STREET, TOWN, join_address
from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import read_prefecture
from jp_enterprise_query.search.matching.added import added_columns, written_by_us
from jp_enterprise_query.search.matching.headings import (
    CONTACTS,
    IDENTIFIERS,
    PLACE_PARTS,
    choose_columns,
    more_address,
    read_heading,
)

_TITLE_ROWS = 20  # that may come before the header
_AS_WRITTEN = (*IDENTIFIERS, *CONTACTS, "postal_code")


@dataclasses.dataclass(frozen=True)
class Entry:
    """What one row says of a company, as written."""

    name: str = ""
    address: str = ""
    postal_code: str = ""
    website: str = ""
    corporate_number: str = ""
    email: str = ""
    phone: str = ""


@dataclasses.dataclass(frozen=True)
class Sheet:
    headings: Sequence[str]  # as many as the widest row has cells; blank where there is none
    rows: Sequence[Sequence[str]]
    columns: Mapping[str, int]  # each field's position
    choices: Mapping[str, str] = dataclasses.field(default_factory=dict)  # from its review sheet

    @cached_property
    def added(self) -> Mapping[str, int]:
        """The columns that an earlier match gave it."""
        return added_columns(self.headings)

    @cached_property
    def entries(self) -> Sequence[Entry]:
        return [self._entry(row) for row in self.rows]

    @property
    def has_address(self) -> bool:
        return not self.columns.keys().isdisjoint(PLACE_PARTS)

    def _entry(self, row: Sequence[str]) -> Entry:
        cells = {field: text for field, n in self.columns.items() if (text := row[n].strip())}
        own = {field: cells.pop(field) for field in list(cells) if field in _AS_WRITTEN}
        return Entry(address=_joined(cells), **own)


def _joined(parts: Mapping[str, str]) -> str:
    """One address out of its columns."""
    values: dict[str, Value] = {name: parts[name] for name in PLACE_PARTS if name in parts}
    lines = [parts[name] for name in sorted(parts.keys() - values.keys())]
    if all(text.isascii() for text in parts.values()):
        order = ("address", STREET, TOWN, "city", "prefecture")
        return ", ".join([*(parts[name] for name in order if name in parts), *lines])
    if prefecture := read_prefecture(parts.get("prefecture", "")):
        values["prefecture"] = prefecture  # Salesforce has Tokyo beside 港区
    join_address(values)
    place = "".join(str(values.get(name, "")) for name in ("prefecture", "city"))
    address = str(values.get("address", place))
    for line in lines:  # a space keeps 1-2-3 and 5F apart
        address += "" if line in address else " " * address[-1:].isdecimal() + line
    return address


def find_sheet(rows: Sequence[Sequence[str]], named: Mapping[str, str]) -> Sheet | None:
    """The rows under the first header that says who they are.

    `named` gives some fields their columns, by header or by position. With positions the table
    needs no header.
    """
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    headers = [(n, _columns(row, named)) for n, row in enumerate(rows[:_TITLE_ROWS])]
    headers = [(n, found) for n, found in headers if found and _is_header(rows[n], named)]
    if headers:
        # A title may be a word such as 取引先 by itself; the header under it names more.
        n, columns = max(headers[:2], key=lambda header: len(header[1]))
        return Sheet(rows[n], rows[n + 1 :], columns)
    columns = _columns([""] * width, named)
    return Sheet([""] * width, rows, columns) if columns else None


def _is_header(row: Iterable[str], named: Mapping[str, str]) -> bool:
    return not all(map(str.isdecimal, named.values())) or any(map(read_heading, row))


def _columns(header: Sequence[str], named: Mapping[str, str]) -> dict[str, int]:
    """Each field's position, or nothing if this row cannot be the header."""
    columns: dict[str, int] = {}
    folded = [fold_text(cell[:200]).strip() for cell in header]
    for field, given in named.items():
        if (wanted := fold_text(given).strip()) in folded:
            columns[field] = folded.index(wanted)
        elif wanted.isdecimal() and 1 <= int(wanted) <= len(header):
            columns[field] = int(wanted) - 1
        else:
            return {}
    taken = written_by_us(header).union(columns.values())  # what we wrote is no evidence
    found = choose_columns(["" if n in taken else cell for n, cell in enumerate(header)])
    if more_address(2) in named:  # then every part was named
        found = {field: n for field, n in found.items() if field in _AS_WRITTEN}
    columns |= {field: n for field, n in found.items() if field not in columns}
    return columns if columns.keys() & IDENTIFIERS else {}


def is_heading(heading: str) -> bool:
    return Headers().is_label(heading) or bool(read_heading(heading))
