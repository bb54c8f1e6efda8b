"""An answer in the format that was asked for: as text, cut to an agent's page, or in a file."""

import io
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from jp_enterprise_query import textfiles
from jp_enterprise_query.batches import batched
from jp_enterprise_query.locations import file_edition
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.render.cells import Cell, grid, record_of, records, write_csv
from jp_enterprise_query.render.style import Style, safe
from jp_enterprise_query.render.table import remarks, table_text
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import Column
from jp_enterprise_query.textfiles import replacing

_TABLE_HEADINGS = {"corporate_number": "ID", "employees": "EMP", "capital_yen": "CAPITAL"}
_REMARKS = 500  # characters of an agent's page that are kept for the lines beside the text


class Printout(NamedTuple):
    text: Iterable[str]  # in parts; none if it went to a file
    remarks: Sequence[str]  # messages that the format has no place for


def render(answer: Answer, reader: Style) -> Printout:
    """`reader` is the style of where the text goes."""
    answer, style = as_shown(answer, reader)
    if answer.output.out:
        return Printout((), _write(answer, style, answer.output.out))
    if answer.most_characters:
        answer = _fitted(answer, style, answer.most_characters)
    format = answer.output.format()
    has_notes = format == "json" or (format == "table" and answer.shape not in ("count", "paths"))
    return Printout(_text(answer, style), () if has_notes else remarks(answer))


def as_shown(answer: Answer, reader: Style) -> tuple[Answer, Style]:
    """The answer with its columns as they are headed, and the style to put it in."""
    style, is_table = _style_for(answer, reader), answer.output.format() == "table"
    if answer.matched:
        from jp_enterprise_query.render.matched import columns_of_list

        return answer._replace(columns=columns_of_list(answer, style)), style
    if style.has_japanese_headings:
        return answer, style

    def english(column: Column) -> Column:
        name, is_theirs = column.name, column.field and column.field.is_own
        heading = _TABLE_HEADINGS.get(name, name.upper()) if is_table and not is_theirs else name
        return column._replace(heading=heading)

    return answer._replace(columns=list(map(english, answer.columns))), style


def _style_for(answer: Answer, reader: Style) -> Style:
    """A workbook is for people, so it is Japanese unless another language is asked for.

    Its codes, such as `matched`, change only on request: a formula may count them. A preference
    alone does not change the headings that a program reads.
    """
    output, format = answer.output, answer.output.format()
    if reader.on_terminal and format == "table" and not output.out:
        return reader._replace(has_japanese_headings=reader.is_japanese)
    asked = output.lang or answer.preferred_language
    is_japanese = asked == "ja" or (format == "xlsx" and not asked)
    has_headings = is_japanese and (format == "xlsx" or output.lang == "ja")
    has_codes = answer.noun == "news" or (format == "xlsx" and asked == "ja")
    style = Style(is_japanese, has_headings and has_codes, has_headings, reader.spells_flags)
    if output.out:
        return style
    return style._replace(on_terminal=reader.on_terminal, is_utf8=reader.is_utf8)


def _text(answer: Answer, style: Style) -> Iterable[str]:
    format = answer.output.format()
    if answer.shape == "count" and format != "json":
        return [f"{answer.page.total}\n"]
    if answer.shape == "paths":
        return (safe(str(hit.details["file"])) + "\n" for hit in answer.page.hits)
    if answer.shape in ("profiles", "sources"):
        from jp_enterprise_query.render.profile import profiles_text

        return profiles_text(answer, style)
    return FORMATS[format](answer, style)


def _json(answer: Answer, style: Style) -> Iterator[str]:
    page = answer.page
    keys = "total", "offset", "next_offset", "applied", "unknown", "notes", "estimated"
    envelope = {key: getattr(page, key) for key in (*keys, "closed", "data_date")}
    if page.groups is not None:
        envelope["groups"] = list(records(page, answer.columns))
    # The companies follow one at a time, since a million would not fit in memory.
    yield style.json(style.say_all(envelope)).removesuffix("}")
    for key, hits in (("companies", page.hits), ("related", page.related)):
        if hits is None:
            continue
        yield f', "{key}": ['
        for position, hit in enumerate(hits):
            record = record_of(hit, answer.columns)
            if hit.excerpt and "excerpt" in record:
                record["highlights"] = hit.excerpt.highlights
            yield ("," if position else "") + "\n" + style.json(style.cells(record))
        yield "]"
    yield "}\n"


def _json_lines(answer: Answer, style: Style) -> Iterator[str]:
    return (style.json(style.cells(each)) + "\n" for each in records(answer.page, answer.columns))


def _csv(answer: Answer, style: Style) -> Iterator[str]:
    headings, cells = grid(answer.page, answer.columns, style)
    rows: Iterator[Sequence[Cell]] = chain([headings], cells)
    if style.on_terminal:
        rows = ([safe(c) if isinstance(c, str) else c for c in row] for row in rows)
    for batch in batched(rows, 20):
        write_csv(text := io.StringIO(), batch)
        yield text.getvalue()


# A new format is a function here, and its name in `service.answer`. A workbook is no text.
FORMATS: dict[str, Callable[[Answer, Style], Iterable[str]]] = {
    "table": table_text,
    "json": _json,
    "jsonl": _json_lines,
    "csv": _csv,
}


def _write(answer: Answer, style: Style, path: Path) -> list[str]:
    """The file appears whole or not at all. Returns what to say of it."""
    made_from = answer.matched.file if answer.matched else None
    with _keeping_own_work(path, made_from) as kept, replacing(path) as temporary:
        answer = write_file(answer, style, temporary)
    rows = counted(answer.row_count, "row")
    if answer.page.totals and answer.output.format() == "xlsx":
        written = Message(
            "Wrote {rows} to {file}, with totals and a chart on its third sheet",
            rows=rows,
            file=path,
        )
    else:
        written = Message("Wrote {rows} to {file}", rows=rows, file=path)
    return [written, *kept, *remarks(answer)]


def write_file(answer: Answer, style: Style, path: Path) -> Answer:
    """Of an answer `as_shown`. Returns it with any notes on the file."""
    if (format := answer.output.format()) == "xlsx":
        from jp_enterprise_query.render.workbook import write_workbook

        return write_workbook(path, answer, style)
    encoding = "utf-8-sig" if format == "csv" else "utf-8"  # or Excel reads it as cp932
    with path.open("w", encoding=encoding, newline="") as file:
        file.writelines(_text(answer, style))
    return answer


@contextmanager
def _keeping_own_work(path: Path, made_from: Path | None) -> Iterator[list[str]]:
    """While `path` is written, back up what it holds, unless that is our own untouched output.

    Yields the line that says where. `made_from` is the user's list, if the new file holds that.
    """
    origin = str(made_from.resolve()) if made_from else ""
    is_work = path.is_file() and not textfiles.is_ours(path, origin)
    backup = textfiles.back_up(path, keep_suffix=True) if is_work else None
    before = file_edition(path)
    try:
        yield [Message("The earlier file is kept as {backup}", backup=backup)] if backup else []
    finally:
        if backup and file_edition(path) == before:  # it was not replaced after all
            backup.unlink()
    if origin != str(path.resolve()):
        textfiles.mark_as_ours(path, origin)


def _fitted(answer: Answer, style: Style, characters: int) -> Answer:
    """Cut at a whole row, so that an agent reads all of what it is sent."""
    page = replace(answer.page, hits=(hits := tuple(answer.page.hits)))
    groups = page.groups

    def fits(page: Page) -> bool:
        return sum(map(len, _text(answer._replace(page=page), style))) < characters - _REMARKS

    def first(size: int) -> Page:
        if groups is not None:
            note = Message(
                "Only {size:,} of {count:,} groups fit. Add a filter, or use <out>.",
                size=size,
                count=len(groups),
            )
            return replace(page, groups=groups[:size], notes=(*page.notes, note))
        note = Message(
            "The page was cut to stay under {characters:,} characters.", characters=characters
        )
        return replace(page, hits=hits[:size], size=size, notes=(*page.notes, note))

    while page.related and not fits(page):
        page = replace(page, related=page.related[: len(page.related) * 3 // 4])
    if fits(page):
        return answer._replace(page=page)
    sizes = range(1, len(hits if groups is None else groups))
    size = bisect_left(sizes, True, key=lambda size: not fits(first(size)))
    if size or groups is not None or not hits:
        return answer._replace(page=first(size))
    one, length = first(1), characters  # one company is too long by itself
    while not fits(one) and (length := length * 3 // 4):
        one = replace(one, hits=(_shortened(hits[0], length),))
    note = Message("Long text is cut at …, but <out> writes all of it.")
    return answer._replace(page=replace(one, notes=(*one.notes, note)))


def _shortened(hit: Hit, length: int) -> Hit:
    def short(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: short(each) for key, each in value.items()}
        return f"{value[:length]}…" if isinstance(value, str) and len(value) > length else value

    company = replace(hit.company, values=short(hit.company.values))
    return hit._replace(company=company, details=short(hit.details))
