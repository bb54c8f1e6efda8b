"""The companies that a user's file lists, for --ids, --exclude, --like and --compare.

Its notes go into files for other people, so they count rows and name no customer.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.lists import Rows
from jp_enterprise_query.corpus.output_columns import EarlierRow, added_columns, earlier_row
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.messages import Message, counted, hint
from jp_enterprise_query.search.list_files import Saved, read_saved
from jp_enterprise_query.search.matching.matcher import Matcher, are_all_elsewhere
from jp_enterprise_query.search.matching.rematch import notes_on_choices
from jp_enterprise_query.search.matching.sheet import Entry, Sheet, blocks, find_sheet
from jp_enterprise_query.tables.archives import display_name

_NUMBER = re.compile(r"(?<!\d)\d{13}(?!\d)")
_FILE = re.compile(r".*[/\\](\d{13})\.md")  # a line of `company-grep -l`


class PageCaps(NamedTuple):
    """The page sizes of our own output. A list of just that size may have been cut short."""

    rows: Collection[int]
    characters: int


class ListRow(NamedTuple):
    entry: Entry
    candidates: Sequence[str] = ()  # that an earlier `company match` gave it
    is_ruled_out: bool = False  # a person found it to be none of them
    sheet: Sheet | None = None
    cells: Sequence[str] = ()

    def own_cells(self) -> dict[str, str]:
        """By heading, all but those that say which company it is, and those that we added."""
        if not self.sheet:
            return {}
        read = filter(self.sheet.tells_company, self.sheet.columns.values())
        skipped = {*read, *self.sheet.added.values()}
        pairs = enumerate(zip(self.sheet.headings, self.cells, strict=False))
        return {
            heading: cell for n, (heading, cell) in pairs if heading and cell and n not in skipped
        }


class Listed(NamedTuple):
    numbers: tuple[str, ...]
    unresolved: int  # rows whose company could not be identified
    notes: tuple[str, ...] = ()


def read_list(
    index: Index,
    path: Path,
    *,
    excluding: bool,
    caps: PageCaps,
    rows_by_number: dict[str, list[ListRow]] | None = None,
) -> Listed:
    matcher = Matcher(index)
    file = ListFile(path, caps, lambda entry: matcher.match(entry).status != "none")
    found = resolve(index, file.name, file.rows, excluding=excluding, rows_by_number=rows_by_number)
    return found._replace(notes=(*file.notes, *found.notes))


def resolve(
    index: Index,
    name: str,
    rows: Iterable[ListRow],
    *,
    excluding: bool,
    rows_by_number: dict[str, list[ListRow]] | None = None,
) -> Listed:
    """When `excluding`, doubt counts against a company: calling a customer is the costly error.

    `rows_by_number` is filled in with the rows of each company.
    """
    matcher, notes = Matcher(index), list[str]()
    numbers: list[str] = []
    numbered: list[tuple[str, Entry]] = []
    ambiguous = unresolved = 0
    rows, ahead = tee(rows)
    unnumbered = (r for r in ahead if not (r.is_ruled_out or number_in(r.entry.corporate_number)))
    matches = matcher.match_all(row.entry for row in unnumbered)
    for row in rows:
        entry, number = row.entry, None
        candidates: Sequence[Company] = ()
        if not row.is_ruled_out:
            if number := number_in(entry.corporate_number):
                numbered.append((number, entry))
            else:
                found = next(matches)
                number = found.company.corporate_number if found.company else None
                candidates = found.candidates
        if number:
            numbers.append(number)
            if rows_by_number is not None:
                rows_by_number.setdefault(number, []).append(row)
        elif excluding and (candidates or row.candidates):
            numbers += [*row.candidates, *(each.corporate_number for each in candidates)]
            ambiguous += 1
            # Candidates in other cities are left out too, but may be namesakes.
            unresolved += bool(candidates) and are_all_elsewhere(entry, candidates)
        else:
            unresolved += 1
    for rivals in _rivals(index, matcher, numbered) if excluding else ():
        numbers += rivals
        ambiguous += 1
    if ambiguous:
        note = Message(
            "Every candidate was left out for {rows} of {name} in doubt.",
            rows=counted(ambiguous, "row"),
            name=name,
        )
        notes.append(hint(note, in_doubt=ambiguous))
    if unresolved:
        notes.append(
            Message(
                "{rows} of {name} could not be resolved. Run `company match` to see why.",
                rows=counted(unresolved, "row"),
                name=name,
            )
        )
    if excluding and (successors := _successors(index, numbers)):
        numbers += successors
        note = Message(
            "Because of mergers, {name} also leaves out {successors}.",
            name=name,
            successors=counted(len(successors), "successor"),
        )
        notes.append(hint(note, successors=len(successors)))
    return Listed(tuple(dict.fromkeys(numbers)), unresolved, tuple(notes))


def _rivals(
    index: Index, matcher: Matcher, numbered: Sequence[tuple[str, Entry]]
) -> Iterator[list[str]]:
    """For each row whose name contradicts its number, the companies that it may mean."""
    rows = index.rows_of(number for number, entry in numbered if entry.name)
    # A saved result has the registered names, and is too long to match row by row.
    names = {n: name for _, n, name in index.columns(rows.values(), "corporate_number", "name")}
    for number, entry in numbered:
        if entry.name not in ("", names.get(number)) and (found := matcher.match(entry).candidates):
            yield [company.corporate_number for company in found]


def _successors(index: Index, numbers: Iterable[str]) -> list[str]:
    """Whoever took these companies over, and whoever took those over in turn."""
    seen = set(numbers)
    found, latest = [], seen.copy()
    while merged := BitMap(index.rows_of(latest).values()) & index.known("successor"):
        latest = {successor for _, successor in index.columns(merged, "successor")} - seen
        seen |= latest
        found += sorted(latest)
    return found


class ListFile:
    """`is_known` tells whether any company has an entry's name."""

    def __init__(self, path: Path, caps: PageCaps, is_known: Callable[[Entry], bool]) -> None:
        self.name, self._caps, self._is_known = display_name(path), caps, is_known
        self.notes: list[str] = []
        self.rows = [row for saved in read_saved(path) for row in self._read(saved)]
        if not self.rows:
            self.notes.append(Message("{name} lists no companies.", name=self.name))

    def _read(self, saved: Saved) -> list[ListRow]:
        found = [self._rows_of(table, saved.choices) for table in saved.tables]
        readable = [rows for rows in found if rows is not None]
        if found and not readable:
            raise BadRequest(
                "{name} has no column of corporate numbers or company names. Head one 法人番号 or "
                "会社名, or run `company match FILE --name-column HEADER --out FILE.csv` first.",
                name=self.name,
            )
        if skipped := len(found) - len(readable):
            self.notes.append(
                Message(
                    "{name} has {sheets} with no numbers or names to read.",
                    name=self.name,
                    sheets=counted(skipped, "sheet"),
                )
            )
        rows = [row for table in readable for row in table]
        self._note_if_one_page(saved, rows)
        return rows

    def _note_if_one_page(self, saved: Saved, rows: Sequence[ListRow]) -> None:
        again = Message("Save it again with <all> or <out>.")
        is_full = self._fills_a_page(saved.lines)
        is_usual = is_full or len(rows) in self._caps.rows  # any other size was chosen
        if saved.total is not None and len(rows) < saved.total and is_usual:
            self.notes.append(
                Message(
                    "{name} is only one page, with {count:,} of {total:,} rows. {again}",
                    name=self.name,
                    count=len(rows),
                    total=saved.total,
                    again=again,
                )
            )
        elif saved.total is None and rows and rows[0].entry.corporate_number:
            if len(rows) in self._caps.rows:
                self.notes.append(
                    Message(
                        "{name} has exactly {rows} and may be one page. {again}",
                        name=self.name,
                        rows=counted(len(rows), "row"),
                        again=again,
                    )
                )
            elif is_full and ("corporate_number" in saved.lines[0] or _FILE.match(saved.lines[0])):
                self.notes.append(
                    Message(
                        "{name} is as long as an agent's page, and may be one. Save it with <out>.",
                        name=self.name,
                    )
                )

    def _fills_a_page(self, lines: Sequence[str]) -> bool:
        """Whether it has no room for a further row and the notes."""
        room = self._caps.characters - sum(len(line) + 1 for line in lines)
        return 0 < room < self._caps.characters // 20 + 2 * max(map(len, lines), default=0)

    def _rows_of(self, table: Rows, choices: Mapping[str, str]) -> list[ListRow] | None:
        """None if the table is no list of companies."""
        if not table:
            return []
        sheet = find_sheet(table, {})
        if not sheet and added_columns(table[0]):  # its own columns were named by flags
            sheet = Sheet(table[0], [[*row, *[""] * len(table[0])] for row in table[1:]], {})
        if not sheet:
            entries = [entry for cells in table for entry in _bare_entries(cells)]
            is_list = any(entry.corporate_number for entry in entries) or max(map(len, table)) == 1
            return list(map(ListRow, entries)) if is_list else None
        if sheet.added:
            sheet = replace(sheet, choices=choices)
            self.notes += notes_on_choices(sheet)
            rows = _rows_in(sheet)
            return [_as_settled(row, earlier_row(row.cells, sheet.added, choices)) for row in rows]
        above = self._above_the_header(table[: len(table) - len(sheet.rows) - 1], sheet)
        if len(found := blocks(sheet)) > 1:
            self.notes.append(
                Message(
                    "{name} has {count} lists on one sheet. All of them were read.",
                    name=self.name,
                    count=len(found),
                )
            )
        return [*above, *(row for block in found for row in _rows_in(block))]

    def _above_the_header(self, table: Rows, sheet: Sheet) -> list[ListRow]:
        """Titles, unless they are companies: the header may only start a section."""
        if (upper := find_sheet(table, {})) and len(upper.columns) > 1:
            return self._rows_of(table, {}) or []
        width = len(sheet.headings)
        rows = _rows_in(replace(sheet, rows=[[*row, *[""] * width][:width] for row in table]))
        used, unused = [], 0
        for row in rows:
            may_be_named = width == 1 or parse_name(row.entry.name).legal_form
            if number_in(row.entry.corporate_number) or (
                may_be_named and self._is_known(row.entry)
            ):
                used.append(row)
            elif any(number_in(cell) or parse_name(cell[:200]).legal_form for cell in row.cells):
                unused += 1
        if used:
            self.notes.append(
                Message(
                    "{name} has {companies} above its header. They were read too.",
                    name=self.name,
                    companies=counted(len(used), "company"),
                )
            )
        if unused:
            self.notes.append(
                Message(
                    "{name} has {rows} above its header.",
                    name=self.name,
                    rows=counted(unused, "unused row"),
                )
            )
        return used


def _rows_in(sheet: Sheet) -> list[ListRow]:
    return [ListRow(sheet.entries[n], sheet=sheet, cells=sheet.rows[n]) for n in sheet.company_rows]


def _as_settled(row: ListRow, earlier: EarlierRow) -> ListRow:
    """With what `company match` found, or what someone has since decided."""
    if earlier.by_hand == "":
        return row._replace(is_ruled_out=True)
    if number := number_in(earlier.by_hand or ""):
        return row._replace(entry=Entry(corporate_number=number))
    number = number_in(earlier.corporate_number) or row.entry.corporate_number
    entry = replace(row.entry, corporate_number=number)
    return row._replace(entry=entry, candidates=_NUMBER.findall(earlier.candidates))


def _bare_entries(cells: Sequence[str]) -> Iterator[Entry]:
    """A row under no header: numbers, a path from `company-grep -l`, or a name."""
    line = " ".join(cells).strip()
    if line.startswith("#"):
        return
    words = [found[1]] if (found := _FILE.fullmatch(line)) else re.split(r"[\s,;:：|]+", line)
    numbers = [number for word in words if (number := number_in(word))]
    if not numbers and (spaced_out := number_in(line)):
        numbers = [spaced_out]
    yield from [Entry(corporate_number=number) for number in numbers] or [Entry(name=line)]
