"""A matched list as a page: the user's cells, then what was found for each row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, get_args

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.output_columns import CHOSEN, RULED_OUT, STATUS_LABELS
from jp_enterprise_query.messages import Message, counted, joined, plural
from jp_enterprise_query.search.matching.duplicates import first_rows
from jp_enterprise_query.search.matching.matcher import Match, Status
from jp_enterprise_query.search.matching.sheet import Sheet
from jp_enterprise_query.search.page import Hit, Page, View

INPUT = "input"  # the user's cells by heading; "input.0" is the first by itself

SHOWN_CANDIDATES = 10  # the reason says how many there are
_NO_ADDRESS = Message(
    "No column of addresses was recognised, and a name alone matches nothing. Give "
    "<address_column> once for each part of the address."
)


class _Candidate(dict[str, object]):
    """An object in JSON, and a few words in a cell."""

    @classmethod
    def of(cls, company: Company) -> "_Candidate":
        fields = ("corporate_number", "name", "prefecture", "city", "closed")
        return cls({field: company[field] for field in fields})

    def __str__(self) -> str:
        number, name, prefecture, city, closed = (str(value or "") for value in self.values())
        words = (number, name, prefecture + city, closed and Message("(closed)"))
        return joined(filter(None, words), " ")


class MatchedList(NamedTuple):
    file: Path
    sheet: Sheet
    matches: Sequence[Match]
    shown: Sequence[int]  # the positions of its columns that the caller may see


def report(matched: MatchedList, view: View) -> Page:
    _, sheet, matches, shown = matched
    keys = _keys(sheet.headings)
    theirs = {n: keys[n] for n in shown if n not in sheet.added.values()}
    firsts = first_rows(zip(sheet.entries, matches, strict=True))
    hits = tuple(
        _hit(sheet, theirs, n, matches[n], firsts[n])
        for n in range(len(matches))[view.offset :][: view.limit]
    )

    counts = Counter(match.status for match in matches)
    applied = {
        "columns": {field.strip("()"): keys[n] for field, n in sheet.columns.items()},
        "rows": {status: counts[status] for status in get_args(Status)},
    }
    has_numbers = not sheet.columns.keys().isdisjoint(("corporate_number", "securities_code"))
    notes = [] if sheet.has_address or has_numbers else [_NO_ADDRESS]
    if closed := sum(bool(match.company and match.company["closed"]) for match in matches):
        notes.append(
            Message(
                "{rows} matched a closed company. See the successor column.",
                rows=counted(closed, "row"),
            )
        )
    if damaged := sum(match.has_unusable_number for match in matches):
        notes.append(
            Message(
                "{rows} had an unusable number, so the name was matched instead.",
                rows=counted(damaged, "row"),
            )
        )
    if by_hand := sum(match.reason.startswith((CHOSEN, RULED_OUT)) for match in matches):
        notes.append(
            plural(
                by_hand,
                "{count:,} row was settled by hand.",
                "{count:,} rows were settled by hand.",
            )
        )
    if repeats := len(firsts) - len(set(firsts)):
        notes.append(
            Message(
                "The list has {duplicates}. See the duplicate_of column.",
                duplicates=counted(repeats, "duplicate"),
            )
        )
    return Page(len(matches), view.offset, len(hits), hits, applied, notes=tuple(notes))


def _keys(headings: Sequence[str]) -> list[str]:
    """The headings, with a position added to any that is blank or repeated."""
    return [
        heading
        if heading and heading not in headings[:n]
        else f"{heading} (column {n + 1})".strip()
        for n, heading in enumerate(headings)
    ]


def _hit(sheet: Sheet, keys: Mapping[int, str], position: int, match: Match, first: int) -> Hit:
    company, cells = match.company or Company({}), sheet.rows[position]
    details = {
        INPUT: {key: cells[n] for n, key in keys.items()},
        **{f"{INPUT}.{n}": cell for n, cell in enumerate(cells)},
        "match": STATUS_LABELS[match.status],
        "registered_name": company["name"],
        "registered_address": company["address"],
        "reason": match.reason,
        "candidates": [_Candidate.of(each) for each in match.candidates[:SHOWN_CANDIDATES]],
        "row": sheet.row_numbers[position],
        "duplicate_of": None if first == position else sheet.row_numbers[first],
    }
    return Hit(company, details)


def review_lines(
    sheet: Sheet, matches: Sequence[Match], page: Page, nobody: str
) -> Iterator[list[str | int | None]]:
    """Under `REVIEW_HEADINGS`: each open row's candidates, and then a line that says `nobody`."""
    rows = list(zip(sheet.row_numbers, sheet.entries, matches, strict=True))
    for row, entry, match in rows[page.offset :][: page.size]:
        if match.company or match.reason == RULED_OUT:
            continue
        for company in (*match.candidates, Company({"name": nobody})):
            theirs = map(company.text, ("name", "address", "closed", "corporate_number"))
            yield [row, None, entry.name, entry.address, *theirs, match.reason]
