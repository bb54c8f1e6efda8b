"""The companies that a user's file lists, for --ids, --exclude and --like."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.archives import display_name
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.search.lists.saved import Rows, read_saved
from jp_enterprise_query.search.matching.entries import Entry, find_sheet
from jp_enterprise_query.search.matching.matcher import Matcher
from jp_enterprise_query.search.matching.report import ADDED
from jp_enterprise_query.search.page import DEFAULT_LIMIT
from jp_enterprise_query.wording import counted

_NUMBER = re.compile(r"(?<!\d)\d{13}(?!\d)")
_FILE = re.compile(r".*[/\\](\d{13})\.md")


class Listed(NamedTuple):
    numbers: tuple[str, ...]
    unresolved: int  # rows that name no company that could be told
    notes: tuple[str, ...] = ()


class _Row(NamedTuple):
    entry: Entry
    candidates: Sequence[str] = ()  # that an earlier `company match` gave it


def read_list(index: Index, path: Path, *, excluding: bool) -> Listed:
    """When `excluding`, doubt counts against a company: calling a customer is the costly error."""
    name, matcher = display_name(path), Matcher(index)
    rows, notes = _read_rows(path)
    numbers: list[str] = []
    unresolved, ambiguous = [], 0
    numbered: list[tuple[str, Entry]] = []
    for entry, candidates in rows:
        if number := number_in(entry.corporate_number):
            numbers.append(number)
            numbered.append((number, entry))
        elif (found := matcher.match(entry)).company:
            numbers.append(found.company.corporate_number)
        elif excluding and (found.candidates or candidates):
            numbers += [*candidates, *(each.corporate_number for each in found.candidates)]
            ambiguous += 1
        else:
            unresolved.append((entry.name or entry.corporate_number or entry.website)[:40])
    for rivals in _rivals(index, numbered) if excluding else ():
        numbers += rivals
        ambiguous += 1
    if ambiguous:
        notes.append(
            f"Every candidate was left out for {counted(ambiguous, 'row')} of {name} in doubt."
        )
    if unresolved:
        example = f", such as {unresolved[0]}" if unresolved[0] else ""
        notes.append(
            f"{counted(len(unresolved), 'row')} of {name} could not be resolved{example}. "
            "Run `company match` to see why."
        )
    if excluding and (successors := _successors(index, numbers)):
        numbers += successors
        notes.append(
            f"Because of mergers, {name} also leaves out {counted(len(successors), 'successor')}."
        )
    return Listed(tuple(dict.fromkeys(numbers)), len(unresolved), tuple(notes))


def _rivals(index: Index, numbered: Sequence[tuple[str, Entry]]) -> Iterator[list[str]]:
    """For each row whose name contradicts its number, the companies that it may mean."""
    rows = index.rows_of(number for number, entry in numbered if entry.name)
    # A saved result has the registered names, and is too long to match row by row.
    names = {n: name for _, n, name in index.columns(rows.values(), "corporate_number", "name")}
    matcher = Matcher(index)
    for number, entry in numbered:
        if entry.name not in ("", names.get(number)) and (found := matcher.match(entry).candidates):
            yield [company.corporate_number for company in found]


def _read_rows(path: Path) -> tuple[list[_Row], list[str]]:
    name = display_name(path)
    rows: list[_Row] = []
    notes = []
    for tables, total in read_saved(path):
        readable = [found for found in map(_rows_of, tables) if found is not None]
        if tables and not readable:
            raise BadRequest(
                f"{name} has no column of corporate numbers or company names. Head one 法人番号 "
                "or 会社名, or run `company match FILE --name-column HEADER --out FILE.csv` first."
            )
        if skipped := len(tables) - len(readable):
            notes.append(
                f"{name} has {counted(skipped, 'sheet')} with no numbers or names to read."
            )
        found = [row for table in readable for row in table]
        rows += found
        again = "Save it again with --all or --out."
        if total is not None and len(found) < total:
            notes.append(f"{name} is only one page, with {len(found):,} of {total:,} rows. {again}")
        elif total is None and len(found) == DEFAULT_LIMIT and found[0].entry.corporate_number:
            notes.append(f"{name} has exactly {DEFAULT_LIMIT} rows and may be one page. {again}")
    return rows, notes if rows else [*notes, f"{name} lists no companies."]


def _rows_of(table: Rows) -> list[_Row] | None:
    """None if the table is no list of companies."""
    if not table:
        return []
    if matched := _earlier_matches(table):
        return matched
    if sheet := find_sheet(table, {}):
        return list(map(_Row, sheet.entries()))
    entries = [entry for cells in table for entry in _bare_entries(cells)]
    is_list = any(entry.corporate_number for entry in entries) or max(map(len, table)) == 1
    return list(map(_Row, entries)) if is_list else None


def _earlier_matches(table: Rows) -> list[_Row]:
    """The rows of `company match`, whose numbers someone may since have filled in by hand."""
    header = [heading.rstrip("_") for heading in table[0]]
    ours = [
        max((n for n, heading in enumerate(header) if heading in (name, ADDED[name])), default=-1)
        for name in ("match", "candidates")
    ]
    if ours[0] < 0 or ours[1] - ours[0] != len(ADDED) - 1:
        return []
    theirs = find_sheet([cells[: ours[0]] for cells in table], {})
    entries = theirs.entries() if theirs and len(theirs.rows) == len(table) - 1 else None
    rows = []
    for position, cells in enumerate(table[1:]):
        added = dict(zip(ADDED, cells[ours[0] :], strict=False))
        entry = entries[position] if entries else Entry()
        if number := number_in(added.get("corporate_number", "")):
            entry = replace(entry, corporate_number=number)
        rows.append(_Row(entry, _NUMBER.findall(added.get("candidates", ""))))
    return rows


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


def _successors(index: Index, numbers: Iterable[str]) -> list[str]:
    """Whoever took these companies over, and whoever took those over in turn."""
    seen = set(numbers)
    found, latest = [], seen.copy()
    while merged := BitMap(index.rows_of(latest).values()) & index.known("successor"):
        latest = {successor for _, successor in index.columns(merged, "successor")} - seen
        seen |= latest
        found += sorted(latest)
    return found
