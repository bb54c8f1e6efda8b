"""Matching a list again. What a person decided is final; the other rows are judged anew."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.amounts import is_blank
from jp_enterprise_query.japanese.identifiers import number_in, read_corporate_number
from jp_enterprise_query.search.matching.entries import Entry, Sheet
from jp_enterprise_query.search.matching.matcher import STATUS_LABELS, Match, Matcher, with_closure
from jp_enterprise_query.wording import Message, spellings

CHOSEN, RULED_OUT = Message("chosen by hand"), Message("ruled out by hand")
KEPT = Message("number kept from the file")  # typed over ours, or else the company has moved since

# Excel saves every corporate number of a CSV file as 7.01E+12, which keeps three digits.
_ROUNDED = re.compile(r"[0-9](?:\.[0-9]+)?[Ee]\+12")
_ROUNDING_ERROR = 1e10


class EarlierRow(NamedTuple):
    """A row's cells in our columns, and its choice on the review sheet."""

    match: str = ""
    corporate_number: str = ""
    registered_name: str = ""
    registered_address: str = ""
    reason: str = ""
    candidates: str = ""
    row: str = ""
    choice: str | None = None

    @property
    def by_hand(self) -> str | None:
        """The number that a person settled on. It is blank if they ruled every company out."""
        if self.choice is not None:
            return self.choice
        was_open = status_in(self.match) in ("ambiguous", "none", "")
        was_edited = was_open == bool(self.corporate_number)
        was_settled = self.reason.startswith((*spellings(CHOSEN), *spellings(RULED_OUT)))
        return self.corporate_number if was_edited or was_settled else None


def status_in(cell: str) -> str:
    """The status in a cell of the `match` column, which may be in Japanese."""
    statuses = (status for status, label in STATUS_LABELS.items() if cell in spellings(label))
    return next(statuses, cell.lower())


def read_earlier(sheet: Sheet) -> list[EarlierRow]:
    columns = {name: n for name, n in sheet.added.items() if name in EarlierRow._fields}
    rows = ({name: row[n].strip() for name, n in columns.items()} for row in sheet.rows)
    return [_earlier(cells, sheet.choices) for cells in rows]


def _earlier(cells: Mapping[str, str], choices: Mapping[str, str]) -> EarlierRow:
    filled = {name: text for name, text in cells.items() if not is_blank(text)}
    found = EarlierRow(**filled, choice=None)
    choice, typed = choices.get(found.row), found.by_hand
    if choice is not None and typed and number_in(typed) != number_in(choice):
        raise BadRequest(
            "Row {row} has a number typed in, and another choice on the review sheet. Clear one of "
            "them.",
            row=found.row,
        )
    return found._replace(choice=choice)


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
    pairs = zip(read_earlier(sheet), matches, strict=True)
    return [_settled(index, earlier, fresh, sheet.has_address) for earlier, fresh in pairs]


def _settled(index: Index, earlier: EarlierRow, fresh: Match, has_address: bool) -> Match:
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
    # Without its address columns, this run knows less than the last.
    if (
        is_ours
        and not earlier.reason.startswith(spellings(KEPT))
        and (has_address or fresh.company)
    ):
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
