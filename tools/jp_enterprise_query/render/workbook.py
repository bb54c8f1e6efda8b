"""An answer as a workbook: its rows, how they were found, and a report or a sheet to review."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from jp_enterprise_query.corpus.output_columns import FOUND
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.messages import SEMICOLON, Message, bilingual, joined
from jp_enterprise_query.render.cells import Cell, as_cell, grid
from jp_enterprise_query.render.conditions import in_words, without_advice
from jp_enterprise_query.render.crosstab import (
    MOST_COLUMNS,
    CrossTable,
    is_unknown,
    label,
)
from jp_enterprise_query.render.matched import give_back, review_sheet
from jp_enterprise_query.render.spreadsheets import (
    EXCEL_ROWS,
    Block,
    Grid,
    Pairs,
    Report,
    Worksheet,
    write_xlsx,
)
from jp_enterprise_query.render.style import Style, safe
from jp_enterprise_query.search.groups import IN_LIST, figure
from jp_enterprise_query.search.page import Group
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import for_people

DATA_DATE, SOURCE = Message("Data date"), Message("Source")
_ABOUT, _UNKNOWN = Message("About"), Message("(unknown)")
# The widths of a list of calls, which fill a sheet of A4.
_PRINTED = {"name": 30, "phone": 16, "phone_of": 22, "address": 38, "industry": 16}
_PRINTED |= {"employees": 11, "date": 12, "change": 10, "call_date": 10, "call_result": 26}
_MOST_SHEETS, _MOST_DIVIDED = 250, 200_000
_MOST_BARS = 20  # of a field that has no order
_IN_LIST, _SHARE_IN_LIST = Message("In my list"), Message("Share in my list")


def write_workbook(path: Path, answer: Answer, style: Style) -> Answer:
    """Returns the answer with the notes on its workbook."""
    if answer.row_count >= EXCEL_ROWS:
        raise BadRequest(
            "{count:,} rows are more than a sheet's {limit:,}. Add a filter or <limit>, or write a "
            ".csv file.",
            count=answer.row_count,
            limit=EXCEL_ROWS - 1,
        )
    page, columns, matched = answer.page, answer.columns, answer.matched
    review, notes = review_sheet(matched, page, style) if matched else ([], [])
    answer = answer._replace(page=replace(page, notes=(*page.notes, *notes)))
    shown = {n for n, column in enumerate(columns) if column.is_always_shown}
    rows = Grid(style.say(Message("Companies")), *grid(page, columns, style), shown)
    if answer.output.layout == "calls":
        rows = rows._replace(printed=[_PRINTED.get(each.name, 16) for each in columns[:-1]])
    elif answer.output.layout:
        rows = rows._replace(printed=[12, 48, 32, 44, *(16 for _ in columns[4:])])
    others: list[Worksheet] = [_about(answer, style), *review]
    if page.totals:
        others.append(ReportSheet(answer, style).sheet())
    if matched and matched.sheet.place:
        give_back(path, matched.sheet, columns, page.offset, rows, others)
    else:
        write_xlsx(path, [*_divided(rows, answer, style), *others])
    return answer


def _divided(rows: Grid, answer: Answer, style: Style) -> list[Grid]:
    """A sheet for each value of --sheets-by. A company with several is on each of their sheets."""
    if not ((column := answer.sheets_by) and answer.page.size):
        return [rows]
    if answer.page.size > _MOST_DIVIDED:
        raise BadRequest("<sheets_by> takes at most {limit:,} rows.", limit=_MOST_DIVIDED)
    found: dict[str, list[Sequence[Cell]]] = {}
    for hit, cells in zip(answer.page.hits, rows.rows, strict=True):
        value = for_people(column).value(hit)
        for each in value if isinstance(value, tuple | list) else [value]:
            text = "" if each is None else str(style.say_all(as_cell(each))).removeprefix("≈")
            found.setdefault(text, []).append(cells)
        if len(found) > _MOST_SHEETS:
            raise BadRequest(
                "{name} has over {limit} values, which is too many sheets. Add a filter.",
                name=column.name,
                limit=_MOST_SHEETS,
            )
    taken = {style.say(_ABOUT).lower(), "history"}  # which Excel keeps for itself
    in_order = sorted(found, key=lambda text: (not text, -len(found[text]), text))
    names = (_sheet_name(text or style.say(_UNKNOWN), taken) for text in in_order)
    return [
        rows._replace(name=name, rows=found[t]) for t, name in zip(in_order, names, strict=True)
    ]


def _sheet_name(text: str, taken: set[str]) -> str:
    """One that Excel accepts, and that no other sheet has."""
    stem = re.sub(r"[][:*?/\\']", "_", safe(text)).encode("utf-16-le", "replace")[:52]
    name = first = stem.decode("utf-16-le", "ignore").strip() or "_"
    for serial in count(2):
        if name.lower() not in taken:
            break
        name = f"{first} {serial}"
    taken.add(name.lower())
    return name


def _about(answer: Answer, style: Style) -> Pairs:
    """What someone who is handed the workbook needs in order to trust it."""
    page, sources = answer.page, answer.freshness.sources.items()
    plain = style._replace(translates_labels=True, spells_flags=False)
    entries = [
        (FOUND, f"{page.total:,}"),
        *in_words(page, plain),
        *((Message("Note"), without_advice(plain.say(note))) for note in page.notes),
        (DATA_DATE, page.data_date or answer.freshness.data_date or ""),
        (Message("Exported"), time.strftime("%Y-%m-%d %H:%M")),
        *((SOURCE, joined([source_named(name).credit, str(dates)])) for name, dates in sources),
    ]
    say = plain.say
    return Pairs(say(_ABOUT), [(say(name), say(text)) for name, text in entries if text])


class ReportSheet:
    """The sheet that goes with groups: tables with totals and shares, and charts."""

    def __init__(self, answer: Answer, style: Style) -> None:
        self._page, self._freshness, columns = answer.page, answer.freshness, answer.columns
        self._table = CrossTable(answer.page, columns)
        self._style = style._replace(translates_labels=True)
        self._say = self._style.say
        self._axes = [axis for axis in (self._table.down, self._table.across) if axis]
        self._counted = next(column.heading for column in columns if column.name == "count")
        self._is_compared = IN_LIST in self._table.overall

    def sheet(self) -> Report:
        title = " × ".join(axis.heading for axis in self._axes)
        tables = self._crossed() if self._table.across else [self._simple()]
        charts = [chart for chart in self._charts(title) if chart.rows and chart.headings[1:]]
        remarks = list(map(self._say, self._remarks()))
        name, chart_data = self._say(Message("Report")), self._say(Message("Chart data"))
        return Report(name, title, remarks, list(tables), charts, chart_data)

    def _label(self, group: Group) -> str:
        return self._say(label(group))

    def _simple(self) -> Block:
        headings = [self._table.down.heading, self._counted, self._say(Message("Share"))]
        headings += [self._say(_IN_LIST), self._say(_SHARE_IN_LIST)] * self._is_compared
        rows: list[list[Cell]] = []
        for total, _ in self._table.rows:
            rows.append([self._label(total), figure(total), _share(total, self._table.overall)])
            rows[-1] += [figure(total, IN_LIST), _share_listed(total)] if self._is_compared else []
        return Block(self._counted, headings, rows, (2, 4))

    def _crossed(self) -> Iterator[Block]:
        table = self._table
        yield self._block(self._counted, lambda cell, _: figure(cell))
        yield self._block(self._say(Message("Share of each row")), _share, are_shares=True)
        caption = self._say(Message("Share of the total"))
        yield self._block(caption, lambda cell, _: _share(cell, table.overall), are_shares=True)
        if self._is_compared:
            yield self._block(self._say(_IN_LIST), lambda cell, _: figure(cell, IN_LIST))
            caption = self._say(_SHARE_IN_LIST)
            yield self._block(caption, lambda cell, _: _share_listed(cell), are_shares=True)

    def _block(
        self, caption: str, value: Callable[[Group, Group], Cell], are_shares: bool = False
    ) -> Block:
        """`value` is given a cell and the total of its row."""
        rows = self._table.rows
        headings = [self._table.down.heading, *map(self._label, [*rows[-1][1], rows[-1][0]])]
        cells = [[self._label(t), *(value(cell, t) for cell in (*its, t))] for t, its in rows]
        return Block(caption, headings, cells, range(1, len(headings)) if are_shares else ())

    def _charts(self, title: str) -> Iterator[Block]:
        """The unknown are left out, as they would dwarf the rest. Each chart's title says so."""
        down, across = self._table.down, self._table.across
        *rows, (overall, totals) = self._table.rows
        known = [row for row in rows if not is_unknown(row[0])]
        shown = known if down.is_ordered else known[:_MOST_BARS]
        series = [n for n, total in enumerate(totals) if not is_unknown(total)]
        limits: list[str] = []
        if len(shown) < len(known):
            limits.append(Message("the largest {n}", n=len(shown)))
        if len(known) < len(rows) or len(series) < len(totals):
            limits.append(Message("without the unknown"))
        if any(self._page.estimated.values()):
            limits.append(Message("with estimates"))
        aside = f" ({self._say(joined(limits))})" if limits else ""
        bars: list[list[Cell]]
        if across:
            own = series if len(series) <= MOST_COLUMNS else series[: MOST_COLUMNS - 1]
            stacks, names = [[n] for n in own], [self._label(totals[n]) for n in own]
            if others := series[len(own) :]:
                stacks.append(others)
                names.append(self._say(Message("Others")))
            bars = [
                [self._label(total), *(sum(figure(cells[n]) for n in its) for its in stacks)]
                for total, cells in shown
            ]
        else:
            names, bars = [self._counted], [[self._label(t), figure(t)] for t, _ in shown]
        yield Block(f"{self._counted}: {title}{aside}", [down.heading, *names], bars)
        if figure(overall, IN_LIST):
            name = self._say(_SHARE_IN_LIST)
            shares = [[self._label(total), _share_listed(total)] for total, _ in shown]
            yield Block(f"{name}: {down.heading}{aside}", [down.heading, name], shares, (1,))

    def _remarks(self) -> Iterator[str]:
        schema, freshness = load_schema(), self._freshness

        def called(name: str) -> str:
            return bilingual(name, schema[name].label) if name in schema else name

        page, total = self._page, figure(self._table.overall)
        if page.applied:
            conditions = (f"{name}: {text}" for name, text in in_words(page, self._style))
            yield joined(conditions, SEMICOLON)
        for axis in self._axes:
            field = axis.heading
            if n := sum(figure(group) for group in axis.totals if is_unknown(group)):
                yield Message(
                    "{field} is unknown for {n:,} of {total:,}.", field=field, n=n, total=total
                )
            if sum(map(figure, axis.totals)) > total:
                yield Message("A company may be in several groups of {field}.", field=field)
        for name, n in page.estimated.items():
            yield Message("{field} is an estimate for {n:,}.", field=called(name), n=n)
        for name, n in page.unknown.items():
            field = called(name)
            if page.applied.get("include_unknown"):
                yield Message("{n:,} may not match, since {field} is unknown.", n=n, field=field)
            else:
                yield Message("{n:,} were left out, since {field} is unknown.", n=n, field=field)
        if freshness.data_date:
            yield DATA_DATE + ": " + freshness.data_date
        for source in freshness.sources:
            yield SOURCE + ": " + source_named(source).credit


def _share(cell: Group, whole: Group) -> float:
    return figure(cell) / figure(whole)


def _share_listed(cell: Group) -> float | None:
    return figure(cell, IN_LIST) / figure(cell) if cell else None
