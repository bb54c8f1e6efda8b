"""A page as text: JSON, CSV, or a compact table. Each is produced a row at a time."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain

from jp_enterprise_query.batches import portions
from jp_enterprise_query.messages import NOTE, Label, Language, safe
from jp_enterprise_query.search.page import Excerpt, Group, Hit, Page
from jp_enterprise_query.service.output.applied import describe
from jp_enterprise_query.service.output.columns import UNKNOWN, Column, as_cell

Cells = Sequence[str | int | float | None]
Dump = Callable[[object], str]  # to JSON

FOOTER = re.compile(r"\s*(?:(?:Applied|Note|Found|Error):|Rows \d|--offset \d)")
_APPLIED = Label("Applied: ")

# What is applied without being typed, or counts rows, is told even where a format has no footer.
_ALWAYS_TOLD = (
    "synonyms",
    "spellings",
    "default_filters",
    "blacklist",
    "exclude",
    "compare",
    "columns",
    "rows",
)
# JSON leaves these raw, and a terminal would obey them.
_C1_CONTROLS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F))}


def dumps(value: object, is_utf8: bool) -> str:
    text = json.dumps(value, ensure_ascii=not is_utf8)
    return text if text.replace("\u3000", "").isprintable() else text.translate(_C1_CONTROLS)


def _records(page: Page, columns: Sequence[Column]) -> Iterator[Mapping[str, object]]:
    if page.groups is not None:
        return (_with_bounds(group, page) for group in page.groups)
    return (_record(hit, columns) for hit in page.hits)


def _record(hit: Hit, columns: Sequence[Column]) -> dict[str, object]:
    record = {column.name: column.value(hit) for column in columns}
    if columns[-1].is_optional and record[columns[-1].name] is None:
        record.popitem()
    return record


def _with_bounds(group: Group, page: Page) -> Mapping[str, object]:
    bounds = {name: bands.get(str(group[name])) for name, bands in page.bands.items() if bands}
    return {**group, "bounds": bounds} if bounds else group


def grid(
    page: Page, columns: Sequence[Column], language: Language
) -> tuple[list[str], Iterator[Cells]]:
    """The headings and the rows of a sheet."""
    rows = ([as_cell(row[column.name]) for column in columns] for row in _records(page, columns))
    return [column.heading for column in columns], map(language.say_all, rows)


def json_lines(page: Page, columns: Sequence[Column], dump: Dump) -> Iterator[str]:
    return (dump(record) + "\n" for record in _records(page, columns))


def json_text(page: Page, columns: Sequence[Column], dump: Dump, with_rows: bool) -> Iterator[str]:
    envelope: dict[str, object] = {
        "total": page.total,
        "offset": page.offset,
        "next_offset": page.next_offset,
        "applied": page.applied,
        "unknown": page.unknown,
        "notes": page.notes,
        "estimated": page.estimated,
    }
    if page.groups is not None:
        envelope["groups"] = list(_records(page, columns))
    yield dump(envelope)[:-1] + ', "companies": ['
    for position, hit in enumerate(page.hits if with_rows else ()):
        record = _record(hit, columns)
        if hit.excerpt and "excerpt" in record:
            record["highlights"] = hit.excerpt.highlights
        yield ("," if position else "") + "\n" + dump(record)
    yield "]}\n"


def csv_text(headings: Sequence[str], rows: Iterable[Cells], *, on_terminal: bool) -> Iterator[str]:
    from jp_enterprise_query.render.spreadsheets import write_csv

    remaining: Iterator[Cells] = chain([headings], rows)
    if on_terminal:
        remaining = ([safe(c) if isinstance(c, str) else c for c in row] for row in remaining)
    for portion in portions(remaining, 20):
        write_csv(text := io.StringIO(), portion)
        yield text.getvalue()


def plain_table(
    page: Page, columns: Sequence[Column], noun: str, language: Language
) -> Iterator[str]:
    """Tabs rather than padding: in a pipe the reader is a program, or pays by the character."""
    if page.size or page.groups:
        yield "\t".join(safe(column.heading) for column in columns) + "\n"
    for group in page.groups or ():
        yield "\t".join(column.group_text(group, language) for column in columns) + "\n"
    for hit in page.hits:
        cells = (
            _marked(hit.excerpt) if c.name == "excerpt" else c.text(hit, language) for c in columns
        )
        line = "\t".join(cells)
        yield "> " * bool(FOOTER.match(line)) + line + "\n"
    yield from (safe(language.say(line)) + "\n" for line in footer(page, noun))


def _marked(excerpt: Excerpt | None) -> str:
    if not (excerpt and excerpt.text):
        return UNKNOWN
    text = safe(excerpt.text)
    for start, end in reversed(excerpt.highlights):
        text = f"{text[:start]}**{text[start:end]}**{text[end:]}"
    return text.replace("****", "")


def footer(page: Page, noun: str) -> list[str]:
    lines = [_APPLIED + describe(page.applied)] if page.applied else []
    lines += (NOTE + note for note in page.notes)
    if page.next_offset is not None or (page.offset and page.groups is None):
        lines.append(_row_range(page))
    return [*lines, found_line(page.total, noun)]


def found_line(count: int, noun: str = "companies") -> str:
    if noun == "rows":
        return Label("Found: {count} rows", count=count)
    if noun == "changes":
        return Label("Found: {count} changes", count=count)
    return Label("Found: {count} companies", count=count)


def remarks(page: Page, offers_more: bool = True) -> list[str]:
    """The footer's lines that matter even beside a bare count, CSV or a file."""
    lines = [NOTE + note for note in page.notes]
    lines += (_APPLIED + describe({k: page.applied[k]}) for k in _ALWAYS_TOLD if k in page.applied)
    return lines if page.next_offset is None else [*lines, NOTE + _row_range(page, offers_more)]


def _row_range(page: Page, offers_more: bool = True) -> str:
    if not page.size:
        return Label("--offset {offset} is past the last row.", offset=page.offset)
    first, last = page.offset + 1, page.offset + page.size
    rows = Label("Rows {first}-{last} of {total}", first=first, last=last, total=page.total)
    if page.next_offset is None or not offers_more:
        return rows
    return rows + Label("; next: --offset {offset}", offset=page.next_offset)
