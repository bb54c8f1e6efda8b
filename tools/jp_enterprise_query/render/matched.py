"""A matched list as it comes back: the user's columns with ours, and the sheet to review."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from jp_enterprise_query.corpus.output_columns import (
    ADDED,
    ADDED_LAST,
    MARK,
    REMEMBERED,
    REVIEW_HEADINGS,
    added_fields,
    status_in,
)
from jp_enterprise_query.messages import Message
from jp_enterprise_query.render.cells import Cell
from jp_enterprise_query.render.spreadsheets import Grid, Worksheet
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.search.matching.report import INPUT, MatchedList, review_lines
from jp_enterprise_query.search.matching.sheet import Sheet
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import Column, for_people

_MOST_REVIEWED = 100_000  # lines


def columns_of_list(answer: Answer, style: Style) -> list[Column]:
    assert answer.matched
    (_, sheet, _, shown), format = answer.matched, answer.output.format()
    ours = _our_columns(answer.columns, style.has_japanese_headings)
    if format in ("json", "jsonl"):
        return [Column(INPUT, INPUT), *ours]
    hidden = {f"{INPUT}.{n}" for n in range(len(sheet.headings)) if n not in shown}
    return [column for column in _beside_theirs(sheet, ours, format) if column.name not in hidden]


def _our_columns(asked: Sequence[Column], is_japanese: bool) -> list[Column]:
    def of(names: Mapping[str, str]) -> Iterator[Column]:
        return (Column(n, h, is_always_shown=n == "corporate_number") for n, h in names.items())

    ours = [*of(ADDED), *(column for column in asked if column.name not in ADDED), *of(ADDED_LAST)]
    return ours if is_japanese else [column._replace(heading=column.name) for column in ours]


def _beside_theirs(sheet: Sheet, ours: Sequence[Column], format: str) -> list[Column]:
    """The user's columns under their own headings, then ours, which give way on a clash.

    Those of ours that the list already has keep their place and their heading.
    """
    columns = [
        Column(f"{INPUT}.{n}", heading, is_always_shown=True)
        for n, heading in enumerate(sheet.headings)
    ]
    for n, its in added_fields(sheet.headings, sheet.remembered).items():
        column = Column(its.name, sheet.headings[n], its)
        column = for_people(column) if format == "xlsx" else column
        columns[n] = column._replace(read=partial(_updated, column, n, sheet))
    new: list[Column] = []
    for column in ours:
        if (place := sheet.added.get(column.name)) is not None:
            columns[place] = column._replace(heading=sheet.headings[place])
        elif all(column.name != other.name for other in columns):
            while any(column.heading == other.heading for other in (*columns, *new)):
                column = column._replace(heading=f"{column.heading}_")
            new.append(column)
    late = [column.heading for column in new if sheet.place and "row" in sheet.added]
    remembered = sheet.remembered._replace(fields=[*sheet.remembered.fields, *late]).cell()
    [(name, japanese)] = REMEMBERED.items()
    is_japanese = ADDED["match"] in (
        c.heading.rstrip("_") for c in (*columns, *new) if c.name == "match"
    )
    memory = Column(name, japanese if is_japanese else name, read=lambda _: remembered)
    if (place := sheet.added.get(name)) is not None:
        columns[place] = memory._replace(heading=sheet.headings[place])
    last = [memory] if remembered and place is None and format != "table" else []
    place = len(columns) if sheet.place else sheet.added.get("row", len(columns))
    return [*columns[:place], *new, *columns[place:], *last]


def give_back(
    path: Path,
    sheet: Sheet,
    columns: Sequence[Column],
    offset: int,
    grid: Grid,
    sheets: Sequence[Worksheet],
) -> None:
    """Write our cells of the grid into the user's workbook. With no header, it is a new sheet."""
    from jp_enterprise_query.render.own_workbook import AddedColumn, write_with_additions

    assert sheet.place
    if not sheet.place.header:
        write_with_additions(path, sheet.place, [], [grid, *sheets])
        return
    rows = list(zip(sheet.place.rows[offset:], sheet.rows[offset:], grid.rows, strict=False))
    added = []
    for n, column in enumerate(columns):
        if n >= len(sheet.headings):
            added.append(AddedColumn(None, column.heading, {line: new[n] for line, _, new in rows}))
        elif not column.name.startswith(INPUT):
            # What is the same stays, with its type, its format or its formula.
            cells = {line: new[n] for line, old, new in rows if old[n] != _as_read(new[n])}
            added.append(AddedColumn(n, column.heading, cells))
    write_with_additions(path, sheet.place, added, sheets)


def _as_read(cell: Cell) -> str:
    return "" if cell is None else str(cell)


def _updated(column: Column, position: int, sheet: Sheet, hit: Hit) -> object:
    """Where we know nothing, what someone typed stays, unless the row is now another company."""
    if (value := column.value(hit)) is not None:
        return value
    earlier = hit.details[f"{INPUT}.{sheet.added['corporate_number']}"]
    was_matched = status_in(str(hit.details[f"{INPUT}.{sheet.added['match']}"])) == "matched"
    is_the_same = not was_matched or earlier == hit.company.corporate_number
    return (hit.details[f"{INPUT}.{position}"] or None) if is_the_same else None


def review_sheet(matched: MatchedList, page: Page, style: Style) -> tuple[list[Grid], list[str]]:
    """The sheet of what needs a person, if anything does, and notes on it."""
    _, sheet, matches, _ = matched
    found = review_lines(sheet, matches, page, Message("(none of these)"))
    if not (lines := style.say_all(list(islice(found, _MOST_REVIEWED)))):
        return [], []
    name, choice = style.say(Message("Review")), list(REVIEW_HEADINGS).index("choice")
    while sheet.place and name in sheet.place.their_sheets:
        name += "_"
    headings = list(REVIEW_HEADINGS.values() if style.is_japanese else REVIEW_HEADINGS)
    shown = [n for n, key in enumerate(REVIEW_HEADINGS) if key != "closed"]
    notes: list[str] = [
        Message(
            "The sheet {name} has the open rows. Choose a line for each with {mark}, save the "
            "workbook, and match it again.",
            name=name,
            mark=MARK,
        )
    ]
    if next(found, None):
        notes.append(
            Message(
                "It stops at {limit:,} lines. The next match brings the others.",
                limit=_MOST_REVIEWED,
            )
        )
    return [Grid(name, headings, lines, shown, {choice: [MARK]}, is_ruled=True)], notes
