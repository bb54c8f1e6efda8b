"""Matching a list again. What a person decided is final; the other rows are judged anew."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.output_columns import (
    CHOSEN,
    KEPT,
    RULED_OUT,
    EarlierRow,
    earlier_row,
    spellings,
)
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.identifiers import read_corporate_number
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.matching.matcher import Match, Matcher, with_closure
from jp_enterprise_query.search.matching.sheet import Entry, Sheet

# Excel saves every corporate number of a CSV file as 7.01E+12, which keeps three digits.
_ROUNDED = re.compile(r"[0-9](?:\.[0-9]+)?[Ee]\+12")
_ROUNDING_ERROR = 1e10


def notes_on_choices(sheet: Sheet) -> Iterator[str]:
    numbered = {row[sheet.added["row"]].strip() for row in sheet.rows if "row" in sheet.added}
    if lost := [row for row in sheet.choices if row not in numbered]:
        yield Message(
            "The review sheet has choices for rows that the list no longer numbers, such as "
            "{row}. They were not used.",
            row=lost[0],
        )


def settle(index: Index, sheet: Sheet, matches: Sequence[Match]) -> list[Match]:
    """Apply what a person decided to `matches`, which come from the user's own columns alone."""
    if not sheet.added:
        return list(matches)
    before = (earlier_row(row, sheet.added, sheet.choices) for row in sheet.rows)
    rows = zip(sheet.entries, before, matches, strict=True)
    return [
        _settled(index, earlier, fresh, sheet.has_address and bool(entry.name))
        for entry, earlier, fresh in rows
    ]


def _settled(index: Index, earlier: EarlierRow, fresh: Match, is_whole: bool) -> Match:
    if (by_hand := earlier.by_hand) == "":
        return Match(RULED_OUT)
    if not (written := by_hand or earlier.corporate_number):
        return fresh
    if not by_hand and fresh.company and fresh.company.corporate_number == written:
        return fresh
    try:
        company = _company(index, written, earlier)
    except ValueError as error:
        reason = Message(
            "unusable number {written} ({error}); {reason}",
            written=written[:40],
            error=error,
            reason=fresh.reason,
        )
        return replace(fresh, reason=reason, has_unusable_number=True)
    if by_hand:
        return with_closure(Match(CHOSEN, company))
    shown = earlier.registered_name, earlier.registered_address
    is_ours = shown == (company.name, company.text("address"))
    # Without its address columns or its name, this run knows less than the last.
    if is_ours and not earlier.reason.startswith(spellings(KEPT)) and (is_whole or fresh.company):
        return fresh
    return with_closure(Match(KEPT, company))


def _company(index: Index, written: str, earlier: EarlierRow) -> Company:
    """The company of a number, or ValueError.

    A rounded number is accepted if it fits the company whose name and address stand beside it.
    """
    if _ROUNDED.fullmatch(written):
        entry = Entry(name=earlier.registered_name, address=earlier.registered_address)
        company = Matcher(index).match(entry).company
        if company and abs(float(written) - int(company.corporate_number)) < _ROUNDING_ERROR:
            return company
    if not (rows := index.rows_of([read_corporate_number(written)])):
        raise ValueError(Message("not in the index"))
    return index.companies_at(list(rows.values()))[0]


def row_key(cells: Sequence[str]) -> str:
    """It stays the same whichever columns are read, and rows that are alike share it."""
    return hashlib.sha256("\t".join(cells).encode(errors="replace")).hexdigest()[:16]


def with_choices(
    index: Index, sheet: Sheet, matches: Sequence[Match], choices: Mapping[str, str]
) -> Iterator[Match]:
    """`choices` has a corporate number by `row_key`, or a blank for no company."""
    for cells, match in zip(sheet.rows, matches, strict=True):
        choice = choices.get(row_key(cells)) if choices else None
        yield match if choice is None else _settled(index, EarlierRow(choice=choice), match, True)
