"""An answer as plain text: a table, a profile of each company, and the footer under either."""

import re
from collections.abc import Iterator, Mapping, Sequence

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.messages import Label, Message, bilingual, joined, labels, plural
from jp_enterprise_query.render.cells import UNKNOWN, as_cell, group_text, text_of
from jp_enterprise_query.render.style import NOTE, Style, padded, safe
from jp_enterprise_query.search.page import Excerpt, Hit, Page
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import Column, basis_of

FOOTER = re.compile(r"\s*(?:(?:Applied|Note|Found|Related|Error):|Rows \d|--offset \d)")
_APPLIED, RELATED = Label("Applied: "), Label("Related:")
# What is applied without being typed, or counts rows, is told even where a format has no footer.
_ALWAYS_TOLD = (
    "read_as",
    "synonyms",
    "spellings",
    "default_filters",
    "blacklist",
    "exclude",
    "compare",
    "columns",
    "rows",
)
_TITLE_WIDTH = 18  # cells
_A_TITLE = re.compile(r".{1,40}[:：]")
_KEYS = labels(
    *("location", "industry", "sub_industry", "funding_stage", "status", "legal_form", "name"),
    *("min_employees", "max_employees", "min_capital", "max_capital", "founded_after"),
    *("founded_before", "not_location", "not_industry", "not_legal_form", "companies_only"),
    *("where", "include_closed", "include_unknown", "stated_only", "default_filters", "sort"),
    *("ids", "exclude", "blacklist", "compare", "listed", "found", "excluded", "unresolved"),
    *("query", "any", "regex", "literal", "synonyms", "spellings", "own_business"),
    *("read_as", "from_query", "or_by_text", "listed_or_unknown", "related_words"),
    *("similar", "seeds", "words", "by", "size", "age", "place"),
    *("since", "until", "kind", "covers", "from", "to", "union", "intersection", "difference"),
    *("columns", "corporate_number", "address", "postal_code", "prefecture", "city", "town"),
    *("chome", "house", "securities_code"),
    *("street", "website", "email", "phone", "rows", "matched", "ambiguous", "none"),
)
_KEYED_BY_THE_USER = ("read_as", "synonyms", "spellings")


def table_text(answer: Answer, style: Style) -> Iterator[str]:
    """Tabs rather than padding: in a pipe the reader is a program, or pays by the character."""
    page, columns = answer.page, answer.columns
    if page.size or page.groups or page.related:
        yield "\t".join(safe(column.heading) for column in columns) + "\n"
    for group in page.groups or ():
        yield "\t".join(group_text(column, group, style) for column in columns) + "\n"
    yield from (_line(hit, columns, style) for hit in page.hits)
    if page.related:
        yield style.lines([RELATED])
        yield from (_line(hit, columns, style) for hit in page.related)
    yield style.lines(footer(page, answer.noun))


def _line(hit: Hit, columns: Sequence[Column], style: Style) -> str:
    line = "\t".join(
        _marked(hit.excerpt) if c.name == "excerpt" else text_of(c, hit, style) for c in columns
    )
    return "> " * bool(FOOTER.match(line)) + line + "\n"


def _marked(excerpt: Excerpt | None) -> str:
    if not (excerpt and excerpt.text):
        return UNKNOWN
    text = safe(excerpt.text)
    for start, end in reversed(excerpt.highlights):
        text = f"{text[:start]}**{text[start:end]}**{text[end:]}"
    return text.replace("****", "")


def profiles_text(answer: Answer, style: Style) -> Iterator[str]:
    page = answer.page
    yield from (style.lines(_profile(hit, answer.columns, style)) for hit in page.hits)
    yield style.lines([*(NOTE + note for note in page.notes), found_line(page.total)])


def _profile(hit: Hit, columns: Sequence[Column], style: Style) -> Iterator[str]:
    company, fields = hit.company, {c.name: c.field for c in columns if c.field}

    def titled(name: str) -> str:
        is_translated = style.is_japanese and style.translates_labels and name in fields
        title = fields[name].label if is_translated else style.say(name)
        return padded(f"{title}: ", _TITLE_WIDTH)

    for name, field in fields.items():
        if (value := company[name]) is not None and not field.is_body:
            yield titled(name) + field.show(value) + _source(hit, name)
        elif estimate := company.estimates.get(name):
            basis = Message("[estimated from {basis}]", basis=basis_of(estimate))
            yield f"{titled(name)}≈{field.show(estimate.value)}  " + basis
    for header, value in company.extra.items() if any(c.name == "extra" for c in columns) else ():
        title = re.split("[:：]", header)[0].strip()
        prefix = EXTRA * bool(title in (*fields, "file") or FOOTER.match(f"{title}:"))
        yield f"{prefix}{header}: {as_cell(value)}" + _source(hit, EXTRA + header)
    if source := _source(hit, "description"):
        yield titled("description") + Message("below") + source
    yield f"{titled(Label('file'))}{hit.details['file']}"
    if hit.details["is_packed"]:
        yield " " * _TITLE_WIDTH + Message(
            "It is packed. `company unpack {number}` writes it.", number=company.corporate_number
        )
    yield ""
    if description := company.text("description"):
        # Quoted, no line of it can pass for a field or for the footer.
        lines = description.split("\n")
        quote = "> " * any(_A_TITLE.match(line) or FOOTER.match(line) for line in lines)
        yield from (*(quote + line for line in lines), "")


def _source(hit: Hit, key: str) -> str:
    sources = hit.details.get("sources")
    origin = sources.get(key) if isinstance(sources, dict) else None
    return "  [" + joined(filter(None, origin.values()), " ") + "]" if origin else ""


def footer(page: Page, noun: str) -> list[str]:
    lines = [_APPLIED + describe(page.applied)] if page.applied else []
    lines += (NOTE + note for note in page.notes)
    if page.next_offset is not None or (page.offset and page.groups is None):
        lines.append(_row_range(page))
    return [*lines, found_line(page.total, noun)]


def found_line(count: int, noun: str = "companies") -> str:
    if noun == "rows":
        line = plural(count, "Found: {count} row", "Found: {count} rows")
    elif noun == "changes":
        line = plural(count, "Found: {count} change", "Found: {count} changes")
    else:
        line = plural(count, "Found: {count} company", "Found: {count} companies")
    return bilingual(line[:], line, is_label=True)


def remarks(page: Page, offers_more: bool = True) -> list[str]:
    """The footer's lines that matter even beside a bare count, CSV or a file."""
    lines = [NOTE + note for note in page.notes]
    told = page.applied if "from_query" in page.applied else _ALWAYS_TOLD
    lines += (_APPLIED + describe({k: page.applied[k]}) for k in told if k in page.applied)
    return lines if page.next_offset is None else [*lines, NOTE + _row_range(page, offers_more)]


def _row_range(page: Page, offers_more: bool = True) -> str:
    if not page.size:
        return Label("<offset> {offset} is past the last row.", offset=page.offset)
    first, last = page.offset + 1, page.offset + page.size
    rows = Label("Rows {first}-{last} of {total}", first=first, last=last, total=page.total)
    if page.next_offset is None or not offers_more:
        return rows
    return rows + Label("; next: <offset> {offset}", offset=page.next_offset)


def describe(applied: Mapping[str, object]) -> str:
    """How a request was read, on one line."""
    return joined((_shown(key, value, _KEYS) for key, value in applied.items()), "; ")


def _shown(key: str, value: object, keys: Mapping[str, str]) -> str:
    if isinstance(value, int) and key.endswith("_yen"):
        key, value = key.removesuffix("_yen"), in_man(value)
    name = keys.get(key, key)
    if isinstance(value, dict):
        inner = {} if key in _KEYED_BY_THE_USER else keys
        return name + " (" + joined((_shown(*each, inner) for each in value.items()), ", ") + ")"
    if key == "where" and isinstance(value, list):
        return name + " " + joined(value, Label(" AND "))
    if isinstance(value, list | tuple):
        return name + "=" + joined(value, "|")
    return name if value is True else name + "=" + str(value)
