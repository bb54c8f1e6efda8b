"""A page as text: JSON, CSV, or a compact table. Each is produced a row at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from jp_enterprise_query.cli.app import safe
from jp_enterprise_query.cli.columns import as_cell, value_of
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.japanese.yen import in_man
from jp_enterprise_query.search.page import Excerpt, Hit, Page

Cells = Sequence[str | int | float | None]

TABLE_HEADINGS = {"corporate_number": "ID", "employees": "EMP", "capital_yen": "CAPITAL"}
UNKNOWN = "-"

# JSON leaves these raw, and a terminal would obey them.
_C1_CONTROLS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F))}


def dumps(value: object, is_utf8: bool) -> str:
    text = json.dumps(value, ensure_ascii=not is_utf8)
    return text if text.replace("\u3000", "").isprintable() else text.translate(_C1_CONTROLS)


def records(page: Page, names: Sequence[str]) -> Iterator[Mapping[str, object]]:
    if page.groups is not None:
        return iter(page.groups)
    return ({name: value_of(hit, name) for name in names} for hit in page.hits)


def json_text(page: Page, names: Sequence[str], is_utf8: bool, with_rows: bool) -> Iterator[str]:
    envelope: dict[str, object] = {
        "total": page.total,
        "offset": page.offset,
        "next_offset": page.next_offset,
        "applied": page.applied,
        "unknown": page.unknown,
        "notes": page.notes,
    }
    if page.groups is not None:
        envelope["groups"] = page.groups
    yield dumps(envelope, is_utf8)[:-1] + ', "companies": ['
    for position, hit in enumerate(page.hits if with_rows else ()):
        record = {name: value_of(hit, name) for name in names}
        if hit.excerpt and "excerpt" in names:
            record["highlights"] = hit.excerpt.highlights
        yield ("," if position else "") + "\n" + dumps(record, is_utf8)
    yield "]}\n"


def csv_text(headings: Sequence[str], rows: Iterable[Cells], *, on_terminal: bool) -> Iterator[str]:
    import io

    from jp_enterprise_query.files.spreadsheets import write_csv

    if on_terminal:
        rows = ([safe(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    remaining = chain([headings], rows)
    while portion := list(islice(remaining, 20)):
        write_csv(text := io.StringIO(), portion)
        yield text.getvalue()


def plain_table(
    page: Page, names: Sequence[str], headings: Sequence[str], noun: str
) -> Iterator[str]:
    """Tabs rather than padding: in a pipe the reader is a program, or pays by the character."""
    if page.size or page.groups:
        yield "\t".join(headings) + "\n"
    for group in page.groups or ():
        yield "\t".join(safe(str(group[name] or "(unknown)")) for name in names) + "\n"
    for hit in page.hits:
        cells = (
            _marked(hit.excerpt) if name == "excerpt" else table_cell(hit, name) for name in names
        )
        yield "\t".join(cells) + "\n"
    yield from (safe(line) + "\n" for line in footer(page, noun))


def table_cell(hit: Hit, name: str) -> str:
    company = hit.company
    if name == "location":
        place = company.text("prefecture") + company.text("city")
        return safe(place or company.text("address")[:20] or UNKNOWN)
    value = as_cell(value_of(hit, name))
    if value is None:
        return UNKNOWN
    return in_man(value) if name == "capital_yen" and isinstance(value, int) else safe(str(value))


def _marked(excerpt: Excerpt | None) -> str:
    if not (excerpt and excerpt.text):
        return UNKNOWN
    text = safe(excerpt.text)
    for start, end in reversed(excerpt.highlights):
        text = f"{text[:start]}**{text[start:end]}**{text[end:]}"
    return text.replace("****", "")


def footer(page: Page, noun: str) -> list[str]:
    lines = [f"Applied: {describe(page.applied)}"] if page.applied else []
    lines += (f"Note: {note}" for note in page.notes)
    if page.next_offset is not None or (page.offset and page.groups is None):
        lines.append(shown_of(page))
    return [*lines, f"Found: {page.total} {noun}"]


def shown_of(page: Page) -> str:
    if not page.size:
        return f"--offset {page.offset} is past the last row"
    rows = f"Rows {page.offset + 1}-{page.offset + page.size} of {page.total}"
    return rows if page.next_offset is None else f"{rows}; next: --offset {page.next_offset}"


def describe(applied: Mapping[str, object], separator: str = "; ") -> str:
    def shown(key: str, value: object) -> str:
        if isinstance(value, dict):
            return f"{key} ({describe(value, ', ')})"
        if isinstance(value, list | tuple):
            return f"{key}={'|'.join(value)}"
        if isinstance(value, int) and key.endswith("_yen"):
            return f"{key.removesuffix('_yen')}={in_man(value)}"
        return key if value is True else f"{key}={value}"

    return separator.join(shown(key, value) for key, value in applied.items())


def shortened(hit: Hit, length: int) -> Hit:
    def cut(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: cut(each) for key, each in value.items()}
        return f"{value[:length]}…" if isinstance(value, str) and len(value) > length else value

    return hit._replace(company=Company(cut(hit.company.values)), details=cut(hit.details))
