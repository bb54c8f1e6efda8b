"""A matched list as a page: the user's cells, then what was found for each row."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.search.matching.entries import Sheet
from jp_enterprise_query.search.matching.matcher import Match, Status
from jp_enterprise_query.search.page import Hit, Page, View
from jp_enterprise_query.wording import counted

INPUT = "input"  # the user's cells by heading; "input.0" is the first by itself

# The columns that are added, and their Japanese headings.
ADDED = {
    "match": "照合結果",
    "corporate_number": "法人番号",
    "registered_name": "登記上の商号",
    "registered_address": "登記上の所在地",
    "closed": "閉鎖日",
    "successor": "承継先法人番号",
    "reason": "根拠",
    "candidates": "候補",
}

SHOWN_CANDIDATES = 10  # the reason says how many there are
_NO_ADDRESS = (
    "No column of addresses was recognised, and a name alone matches nothing. "
    "Give --address-column once for each part of the address."
)


class _Candidate(dict[str, object]):
    """An object in JSON, and a few words in a cell."""

    @classmethod
    def of(cls, company: Company) -> "_Candidate":
        fields = ("corporate_number", "name", "prefecture", "city", "closed")
        return cls({field: company[field] for field in fields})

    def __str__(self) -> str:
        number, name, prefecture, city, closed = (str(value or "") for value in self.values())
        return " ".join(filter(None, (number, name, prefecture + city, closed and "(closed)")))


def report(sheet: Sheet, matches: Sequence[Match], view: View) -> Page:
    keys = _keys(sheet.headings)
    end = None if view.limit is None else view.offset + view.limit
    shown = list(zip(sheet.rows, matches, strict=True))[view.offset : end]
    hits = tuple(_hit(dict(zip(keys, row, strict=True)), match) for row, match in shown)

    counts = Counter(match.status for match in matches)
    applied = {
        "columns": {field.strip("()"): keys[n] for field, n in sheet.columns.items()},
        "rows": {status: counts[status] for status in get_args(Status)},
    }
    notes = [] if sheet.has_address or "corporate_number" in sheet.columns else [_NO_ADDRESS]
    if closed := sum(bool(match.company and match.company["closed"]) for match in matches):
        notes.append(
            f"{counted(closed, 'row')} matched a closed company. See the successor column."
        )
    if damaged := sum(match.has_unusable_number for match in matches):
        notes.append(
            f"{counted(damaged, 'row')} had an unusable number, so the name was matched instead."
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


def _hit(cells: dict[str, str], match: Match) -> Hit:
    company = match.company or Company({})
    details = {
        INPUT: cells,
        **{f"{INPUT}.{n}": cell for n, cell in enumerate(cells.values())},
        "match": match.status,
        "registered_name": company["name"],
        "registered_address": company["address"],
        "reason": match.reason,
        "candidates": [_Candidate.of(each) for each in match.candidates[:SHOWN_CANDIDATES]],
    }
    return Hit(company, details)
