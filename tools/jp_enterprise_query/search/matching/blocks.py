"""A sheet that holds several lists: under each other, or side by side."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from jp_enterprise_query.search.matching.entries import Sheet, find_sheet
from jp_enterprise_query.search.matching.headings import IDENTIFIERS, read_heading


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
    if cell.isdecimal() or (cell and cell not in above.headings and not read_heading(cell)):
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
