"""Someone's list of companies: its rows as written, and the columns that say who each one is."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import accumulate

from jp_enterprise_query.corpus.address_parts import (
    CHOME,
    HOUSE,
    STREET,
    TOWN,
    continued,
    is_a_date,
    join_address,
)
from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.lists import is_second_header, joined_header
from jp_enterprise_query.corpus.output_columns import (
    NOTHING_REMEMBERED,
    TITLE_ROWS,
    Remembered,
    added_columns,
    added_fields,
    remembered_in,
)
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import read_prefecture
from jp_enterprise_query.japanese.name_variants import is_a_count, is_total
from jp_enterprise_query.japanese.names import legal_form_of, parse_name
from jp_enterprise_query.search.matching.headings import (
    CODE,
    CONTACTS,
    IDENTIFIERS,
    PLACE_PARTS,
    choose_columns,
    more_address,
    read_heading,
)
from jp_enterprise_query.tables.rows import ListPlace, is_error, unescaped, without_dittos

_AS_WRITTEN = (*IDENTIFIERS, *CONTACTS, CODE, "postal_code")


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
    securities_code: str = ""


@dataclasses.dataclass(frozen=True)
class Sheet:
    headings: Sequence[str]  # as many as the widest row has cells; blank where there is none
    rows: Sequence[Sequence[str]]
    columns: Mapping[str, int]  # each field's position
    choices: Mapping[str, str] = dataclasses.field(default_factory=dict)  # from its review sheet
    remembered: Remembered = NOTHING_REMEMBERED  # what its output must say of its columns
    place: ListPlace | None = None  # in a workbook that is given back

    @cached_property
    def added(self) -> Mapping[str, int]:
        """The columns that an earlier match gave it."""
        return added_columns(self.headings)

    @cached_property
    def entries(self) -> Sequence[Entry]:
        return [self._entry(row) for row in accumulate(self.rows, without_dittos)]

    @property
    def row_numbers(self) -> Sequence[int]:
        """As the output's spreadsheet counts them."""
        return self.place.rows if self.place and self.place.header else range(2, len(self.rows) + 2)

    def tells_company(self, column: int) -> bool:
        """Whether a column says which company a row is, and nothing of a person or a dealing."""
        return any(n == column and field not in CONTACTS for field, n in self.columns.items())

    @cached_property
    def company_rows(self) -> list[int]:
        """The positions of all rows but those of totals."""
        pairs = enumerate(zip(self.entries, self.rows, strict=True))
        return [n for n, (entry, cells) in pairs if not _is_a_total(entry, cells)]

    @property
    def has_address(self) -> bool:
        return not self.columns.keys().isdisjoint(PLACE_PARTS)

    def _entry(self, row: Sequence[str]) -> Entry:
        texts = ((field, unescaped(row[n]).strip()) for field, n in self.columns.items())
        cells = {field: text for field, text in texts if text and not is_error(text)}
        own = {field: cells.pop(field) for field in list(cells) if field in _AS_WRITTEN}
        return Entry(address=_joined(cells), **own)


def _is_a_total(entry: Entry, cells: Sequence[str]) -> bool:
    """Under 会社名 it has the word, or a count. Nothing else in it tells a company."""
    is_bare = all(not text or is_a_count(text) or is_total(text) for text in vars(entry).values())
    return is_bare and any(map(is_total, cells)) and not parse_name(entry.name).legal_form


def _joined(parts: Mapping[str, str]) -> str:
    """One address out of its columns."""
    parts = {name: text for name, text in parts.items() if not is_a_date(text)}
    values: dict[str, Value] = {name: parts[name] for name in PLACE_PARTS if name in parts}
    lines = [parts[name] for name in sorted(parts.keys() - values.keys())]
    if all(text.isascii() for text in parts.values()):
        order = ("address", CHOME, STREET, HOUSE, TOWN, "city", "prefecture")
        return ", ".join([*(parts[name] for name in order if name in parts), *lines])
    if prefecture := read_prefecture(parts.get("prefecture", "")):
        values["prefecture"] = prefecture  # Salesforce has Tokyo beside 港区
    join_address(values)
    place = "".join(str(values.get(name, "")) for name in ("prefecture", "city"))
    return reduce(continued, lines, str(values.get("address", place)))


def find_sheet(rows: Sequence[Sequence[str]], named: Mapping[str, str]) -> Sheet | None:
    """The rows under the first header that says who they are.

    `named` gives some fields their columns, by header or by position, and a blank gives one none.
    With positions the table needs no header. A list that was matched before remembers them.
    """
    width = max(map(len, rows), default=0)
    rows = [[*row, *[""] * (width - len(row))] for row in rows]
    remembered = remembered_in(rows)
    kept = remembered.named.items()
    named = {f: h for f, h in kept if not (f.startswith("address") and "address" in named)} | {
        **named
    }
    headers = [(n, _columns(row, named, remembered)) for n, row in enumerate(rows[:TITLE_ROWS])]
    headers = [(n, found) for n, found in headers if found and _is_header(rows[n], named)]
    if headers:
        # A title may be a word such as 取引先 by itself; the header under it names more.
        n, columns = max(headers[:2], key=lambda header: len(header[1]))
        header, rows = rows[n], rows[n + 1 :]
        names = [columns[field] for field in IDENTIFIERS if field in columns]
        if rows and is_second_header(header, rows[0], names, is_heading):
            joined = joined_header(header, rows[0], Headers())
            if found := _columns(joined, named, remembered):
                header, rows, columns = joined, rows[1:], found
    elif not (columns := _columns(header := [""] * width, named, remembered)):
        return None
    lasting = {field: its and lasting_name(header, columns[field]) for field, its in named.items()}
    return Sheet(header, rows, columns, remembered=remembered._replace(named=lasting))


def lasting_name(header: Sequence[str], n: int) -> str:
    """A column's heading, which goes with it when it is moved, or else its position."""
    return header[n] if header[n].strip() and header.index(header[n]) == n else str(n + 1)


def _is_header(row: Iterable[str], named: Mapping[str, str]) -> bool:
    return not all(map(str.isdecimal, filter(None, named.values()))) or any(map(read_heading, row))


def _columns(
    header: Sequence[str], named: Mapping[str, str], remembered: Remembered
) -> dict[str, int]:
    """Each field's position, or nothing if this row cannot be the header."""
    columns: dict[str, int] = {}
    folded = [fold_text(cell[:200]).strip() for cell in header]
    for field, given in named.items():
        if not given:
            continue
        if (wanted := fold_text(given).strip()) in folded:
            columns[field] = folded.index(wanted)
        elif wanted.isdecimal() and 1 <= int(wanted) <= len(header):
            columns[field] = int(wanted) - 1
        else:
            return {}
    ours = (*added_columns(header).values(), *added_fields(header, remembered))
    taken = {*ours, *columns.values()}  # what we wrote is no evidence
    found = choose_columns(["" if n in taken else cell for n, cell in enumerate(header)])
    if more_address(2) in named:  # then every part was named
        found = {field: n for field, n in found.items() if field in _AS_WRITTEN}
    columns |= {field: n for field, n in found.items() if field not in named}
    return columns if columns.keys() & IDENTIFIERS else {}


def is_heading(heading: str) -> bool:
    return Headers().is_label(heading) or bool(read_heading(heading))


def blocks(sheet: Sheet) -> list[Sheet]:
    """Each list with its own columns."""
    return [sheet] if sheet.added else [b for s in _stacked(sheet) for b in _side_by_side(s)]


def _stacked(sheet: Sheet) -> Iterator[Sheet]:
    current, start = sheet, 0
    for n, row in enumerate(sheet.rows):
        if following := _headed_by(row, current):
            yield replace(current, rows=sheet.rows[start:n])
            current, start = following, n + 1
    yield replace(current, rows=sheet.rows[start:])


def _headed_by(row: Sequence[str], above: Sheet) -> Sheet | None:
    """A header has a heading where a company belongs. One word alone only titles a section."""
    cell = row[next(above.columns[field] for field in IDENTIFIERS if field in above.columns)]
    is_a_company = cell.isdecimal() or legal_form_of(cell[:200])
    if cell and cell not in above.headings and (is_a_company or not read_heading(cell)):
        return None
    found = find_sheet([row], {})
    return found if found and len(found.columns) >= min(2, len(above.columns)) else None


def _side_by_side(sheet: Sheet) -> Iterator[Sheet]:
    """The next list starts where the first of the columns that are read comes again."""
    headings = [re.sub(r"[\d\s()（）]", "", heading) for heading in sheet.headings]
    first = min(sheet.columns.values())
    names = {headings[sheet.columns[field]] for field in IDENTIFIERS[:2] if field in sheet.columns}
    again = [n for n in range(first + 1, len(headings)) if headings[n] == headings[first]]
    is_repeated = again and names and names <= {*headings[: again[0]]} & {*headings[again[0] :]}
    # 得意先名1 and 得意先名2 are two lines of one name if they share the columns after them.
    if not is_repeated or (
        sheet.headings[first] != sheet.headings[again[0]]
        and any(headings[n] not in headings[: again[0]] for n in sheet.columns.values())
    ):
        yield sheet
        return
    for part in (slice(again[0]), slice(again[0], None)):
        rows = [row[part] for row in (sheet.headings, *sheet.rows)]
        if block := find_sheet(rows[:1], {}):
            yield from _side_by_side(replace(block, rows=[row for row in rows[1:] if any(row)]))
