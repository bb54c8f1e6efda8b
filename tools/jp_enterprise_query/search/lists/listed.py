"""The companies that a user's file lists, for --ids, --exclude, --like and --compare."""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.search.lists.rows import ListFile, ListRow, PageCaps
from jp_enterprise_query.search.matching.entries import Entry
from jp_enterprise_query.search.matching.matcher import Match, Matcher, is_far_fetched
from jp_enterprise_query.wording import Message, counted

_NOT_SOUGHT = Match("")


class Listed(NamedTuple):
    numbers: tuple[str, ...]
    unresolved: int  # rows that name no company that could be told
    notes: tuple[str, ...] = ()


def read_list(
    index: Index,
    path: Path,
    *,
    excluding: bool,
    caps: PageCaps = PageCaps(),  # noqa: B008 (never changed)
    rows_by_number: dict[str, ListRow] | None = None,
) -> Listed:
    """When `excluding`, doubt counts against a company: calling a customer is the costly error.

    `rows_by_number` is given the first row of each company.
    """
    matcher = Matcher(index)
    file = ListFile(path, caps, lambda entry: matcher.match(entry).status != "none")
    name, notes = file.name, file.notes
    numbers: list[str] = []
    unresolved: list[tuple[bool, str]] = []  # whether each left somebody out, and its name
    ambiguous = 0
    numbered: list[tuple[str, Entry]] = []
    for row in file.rows:
        entry = row.entry
        if row.is_ruled_out:
            number, found = None, _NOT_SOUGHT
        elif number := number_in(entry.corporate_number):
            numbered.append((number, entry))
            found = _NOT_SOUGHT
        else:
            found = matcher.match(entry)
            number = found.company.corporate_number if found.company else None
        if number:
            numbers.append(number)
            if rows_by_number is not None:
                rows_by_number.setdefault(number, row)
            continue
        if excluding and (found.candidates or row.candidates):
            numbers += [*row.candidates, *(each.corporate_number for each in found.candidates)]
            ambiguous += 1
            if not (found.candidates and is_far_fetched(entry, found)):
                continue
        written = (entry.name or entry.corporate_number or entry.website)[:40]
        unresolved.append((bool(excluding and found.candidates), written))
    for rivals in _rivals(index, numbered) if excluding else ():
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
        rows, example = counted(len(unresolved), "row"), min(unresolved, key=itemgetter(0))[1]
        notes.append(
            Message(
                "{rows} of {name} could not be resolved, such as {example}. Run `company match` to "
                "see why.",
                rows=rows,
                name=name,
                example=example,
            )
            if example
            else Message(
                "{rows} of {name} could not be resolved. Run `company match` to see why.",
                rows=rows,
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


def _successors(index: Index, numbers: Iterable[str]) -> list[str]:
    """Whoever took these companies over, and whoever took those over in turn."""
    seen = set(numbers)
    found, latest = [], seen.copy()
    while merged := BitMap(index.rows_of(latest).values()) & index.known("successor"):
        latest = {successor for _, successor in index.columns(merged, "successor")} - seen
        seen |= latest
        found += sorted(latest)
    return found
