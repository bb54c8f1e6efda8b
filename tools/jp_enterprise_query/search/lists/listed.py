"""The companies that a user's file lists, for --ids, --exclude, --like and --compare.

Its notes go into files for other people, so they count rows and name no customer.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.search.lists.rows import ListFile, ListRow, PageCaps
from jp_enterprise_query.search.matching.entries import Entry
from jp_enterprise_query.search.matching.matcher import Matcher, are_all_elsewhere
from jp_enterprise_query.wording import Message, counted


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
    """When `excluding`, doubt counts against a company: calling a customer is the costly error.

    `rows_by_number` is filled in with the rows of each company.
    """
    matcher = Matcher(index)
    file = ListFile(path, caps, lambda entry: matcher.match(entry).status != "none")
    name, notes = file.name, list(file.notes)
    numbers: list[str] = []
    numbered: list[tuple[str, Entry]] = []
    ambiguous = unresolved = 0
    for row in file.rows:
        entry, number = row.entry, None
        candidates: Sequence[Company] = ()
        if not row.is_ruled_out:
            if number := number_in(entry.corporate_number):
                numbered.append((number, entry))
            else:
                found = matcher.match(entry)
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
        notes.append(
            Message(
                "Every candidate was left out for {rows} of {name} in doubt.",
                rows=counted(ambiguous, "row"),
                name=name,
            )
        )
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
        notes.append(
            Message(
                "Because of mergers, {name} also leaves out {successors}.",
                name=name,
                successors=counted(len(successors), "successor"),
            )
        )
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
