"""An answer as a plain table, and the footer under it."""

import re
from collections.abc import Iterator, Mapping, Sequence

from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.messages import Label, bilingual, joined, labels, plural
from jp_enterprise_query.render.cells import UNKNOWN, group_text, text_of
from jp_enterprise_query.render.style import NOTE, Style, safe
from jp_enterprise_query.search.page import Excerpt, Hit, Page
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import Column

FOOTER = re.compile(r"\s*(?:(?:Applied|Note|Found|Related|Error):|Rows \d|--offset \d)")
_APPLIED, RELATED = Label("Applied: "), Label("Related:")
# What is applied without being typed, or counts rows, is told even where a format has no footer.
_ALWAYS_TOLD = (
    "taken",
    "own_business",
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
APPLIED_KEYS = labels(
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
    *("unknown", "described", "by_industry", "inside_longer_words", "changes"),
    *("closed_left_out", "data_date", "in_doubt", "successors", "employees", "capital_yen"),
    *("founded", "sector", "new", "renamed", "moved", "closed", "merged"),
    *("chome", "house", "securities_code"),
    *("street", "website", "email", "phone", "rows", "matched", "ambiguous", "none"),
)
APPLIED_KEYS["estimated"] = Label("≈ estimated")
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


def footer(page: Page, noun: str) -> list[str]:
    lines = [_APPLIED + applied] if (applied := applied_line(page)) else []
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


def remarks(answer: Answer) -> list[str]:
    """The footer's lines that matter even beside a bare count, CSV or a file."""
    page, is_for_a_model = answer.page, bool(answer.most_characters)
    lines = [NOTE + note for note in page.notes]
    if is_for_a_model:  # which is to report the conditions and the date
        told = [applied_line(page)]
    else:
        keys = page.applied if "from_query" in page.applied else _ALWAYS_TOLD
        told = [describe({k: page.applied[k]}) for k in keys if k in page.applied]
        told.append(describe(page.asides))
    lines += (_APPLIED + line for line in told if line)
    offers_more = not (is_for_a_model and answer.output.out)
    return lines if page.next_offset is None else [*lines, NOTE + _row_range(page, offers_more)]


def _row_range(page: Page, offers_more: bool = True) -> str:
    if not page.size:
        return Label("<offset> {offset} is past the last row.", offset=page.offset)
    first, last = page.offset + 1, page.offset + page.size
    rows = Label("Rows {first}-{last} of {total}", first=first, last=last, total=page.total)
    if page.next_offset is None or not offers_more:
        return rows
    return rows + Label("; next: <offset> {offset}", offset=page.next_offset)


def applied_line(page: Page) -> str:
    """How a request was read, the counts that no note gives, and the date of the data."""
    more = {"closed_left_out": page.closed, "data_date": page.data_date}
    return describe({**page.applied, **page.asides, **{k: v for k, v in more.items() if v}})


def describe(applied: Mapping[str, object]) -> str:
    """How a request was read, on one line."""
    return joined((_shown(key, value, APPLIED_KEYS) for key, value in applied.items()), "; ")


def _shown(key: str, value: object, keys: Mapping[str, str]) -> str:
    if isinstance(value, int) and key.endswith("_capital_yen"):
        key, value = key.removesuffix("_yen"), in_man(value)
    name = keys.get(key, key)
    if key == "taken" and isinstance(value, dict):
        each = (
            Label("{text} is {name} {corporate_number} (by {by})", text=text, **its)
            for text, its in value.items()
        )
        return joined(each, "; ")
    if isinstance(value, dict):
        inner = {} if key in _KEYED_BY_THE_USER else keys
        return name + " (" + joined((_shown(*each, inner) for each in value.items()), ", ") + ")"
    if key == "where" and isinstance(value, list):
        return name + " " + joined(value, Label(" AND "))
    if isinstance(value, list | tuple):
        return name + "=" + joined(value, "|")
    return name if value is True else name + "=" + str(value)
