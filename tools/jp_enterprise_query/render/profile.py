"""One company as text: a profile to read before a call, or every value with its source."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any, NamedTuple

from jp_enterprise_query.corpus.change_log import KIND_LABELS, Change
from jp_enterprise_query.corpus.company import ALSO_KNOWN_AS, EXTRA, Company
from jp_enterprise_query.corpus.fields.dates import FIRST_NUMBERED
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.freshness import SourceDates
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.sites import CONTACTS, LICENCES, SITES
from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.messages import (
    SEMICOLON,
    Label,
    Message,
    bilingual,
    joined,
    plural,
)
from jp_enterprise_query.render.cells import as_cell
from jp_enterprise_query.render.style import Style, padded, width_of
from jp_enterprise_query.render.table import FOOTER, footer
from jp_enterprise_query.search.page import Hit
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import Column, basis_of

_LONGEST = 1500  # characters of a profile
_FOOTER_ROOM, _LONGEST_LINE, _SHORTEST_LINE, _OPENING = 200, 200, 50, 400
_CHANGES = 3
# A sentence about the filing itself, as many open with.
_ON_THE_FILING = re.compile(
    "(?<![^。])[^。]*(?:連結財務諸表|第[２５] ?(?:事業|経理)の状況)[^。]*。"
)
_TITLE_WIDTH = 18  # cells
_A_TITLE = re.compile(r".{1,40}[:：]")

TITLES = {
    "name": Message("Name"),
    "number": Message("Number"),
    "closed": Message("Status"),
    "other names": Message("Other names"),
    "address": Message("Address"),
    "phone": Message("Phone"),
    "website": Message("Website"),
    "representative": Message("Representative"),
    "industry": Message("Industry"),
    "size": Message("Size"),
    "founded": Message("Founded"),
    "listing": Message("Listing"),
    LICENCES: Message("Licences"),
    SITES: Message("Sites"),
    "more": Message("More"),
    "business": Message("Business"),
    "changes": Message("Changes"),
    "sources": Message("Sources"),
}
# The fields that another line gives or repeats, and bookkeeping. Any other is under More.
_PLACED = {
    *("corporate_number", "name", "kana", "name_en", "former_names", ALSO_KNOWN_AS, "legal_form"),
    *("prefecture", "city", "address", "postal_code", "phone", "website", "representative"),
    *("industry", "sub_industry", "jsic", "sector", "description", "founded", "registered"),
    *("employees", "insured", "capital_yen", "revenue_yen", "employees_scope", "revenue_scope"),
    *("listed", "market", "securities_code", "edinet_code", "closed", "successor", "dropped"),
    *("status", "dr_score", "hidden", "updated", LICENCES, SITES, CONTACTS),
}
_SOURCES = {
    "register": Message("corporate register"),
    "edinet": "EDINET",
    "gbizinfo": "gBizINFO",
    "invoice": Message("invoice register"),
    "shokuba": "しょくばらぼ",
    "wam": "WAM NET",
    "kaigo": "介護サービス情報",
    "licences": Message("licence list"),
}


class Shown(NamedTuple):
    text: str = ""
    basis: str = ""  # of an estimate


def shown_value(company: Company, field: Field | str) -> Shown:
    field = load_schema()[field] if isinstance(field, str) else field
    value, basis = company[field.key], ""
    if value is None:
        if not (estimate := company.estimates.get(field.key)):
            return Shown()
        value, basis = estimate.value, Message("estimated from {basis}", basis=basis_of(estimate))
    is_count = type(value) is int and not field.is_amount
    return Shown(f"{value:,}" if is_count else field.show(value), basis)


def profiles_text(answer: Answer, style: Style) -> Iterator[str]:
    page, fields = answer.page, {c.name: c.field for c in answer.columns if c.field}
    for hit in page.hits:
        if answer.shape == "sources":
            yield style.lines(_with_sources(hit, answer.columns, style))
        else:
            yield _laid_out(hit, facts(hit, fields), style._replace(translates_labels=True))
    taken = {key: page.applied[key] for key in page.applied.keys() & {"taken"}}
    yield style.lines(footer(replace(page, applied=taken), answer.noun))


def facts(hit: Hit, fields: Mapping[str, Field]) -> dict[str, str]:
    """The lines of a profile, by the keys of their titles. One that is unknown is blank."""
    company, details = hit.company, dict[str, Any](hit.details)

    def shown(name: str) -> str:
        text, basis = shown_value(company, fields[name])
        return "≈" * bool(basis) + text

    def called(name: str) -> str:
        field = fields[name]
        english = name.removesuffix("_yen").replace("_", " ")
        return shown(name) and bilingual(english, field.label) + " " + shown(name)

    def estimated(name: str) -> str:
        return shown_value(company, fields[name]).basis

    sizes = [
        _aside(called("employees"), shown("employees_scope") or estimated("employees")),
        called("capital_yen"),
        _aside(called("revenue_yen"), shown("revenue_scope")),
    ]
    listing = (
        bilingual("listed", "上場")
        if company["listed"]
        else shown("listed") and Message("not listed")
    )
    changes = [each for each in details["changes"] if each.kind != "new"]  # as all were, in 2015
    trade = [shown("industry") or shown("jsic"), shown("sub_industry")]
    return {
        "name": _aside(company.name, _reading(company)),
        "number": company.corporate_number,
        "closed": _closure(company),
        "other names": _list(
            shown("name_en"),
            *(Message("formerly {name}", name=name) for name in company.former_names),
            *company.texts(ALSO_KNOWN_AS),
        ),
        "address": f"{shown('postal_code')} {company.full_address}".strip(),
        **{name: _aside(shown(name), estimated(name)) for name in ("phone", "website")},
        "representative": shown("representative"),
        "industry": _aside(_list(*dict.fromkeys(trade)), estimated("industry")),
        "size": _list(*sizes),
        "founded": _aside(shown("founded"), estimated("founded") or _age(company))
        or (Message("≈{month} or earlier", month=FIRST_NUMBERED) if company["registered"] else ""),
        "listing": _list(listing, shown("market"), called("securities_code")),
        **{name: _list(*company.texts(name)[:_LONGEST_LINE]) for name in (LICENCES, SITES)},
        "more": _list(*(called(name) for name in fields if name not in _PLACED)),
        "business": _ON_THE_FILING.sub("", text := company.text("description")[:_LONGEST]) or text,
        "changes": _list(*map(_change, changes[:_CHANGES])),
        "sources": _list(*dict.fromkeys(starmap(_dated, details["dates"].items()))),
    }


def _list(*parts: str) -> str:
    return joined(filter(None, parts), SEMICOLON)


def _aside(text: str, aside: str) -> str:
    return Message("{text} ({aside})", text=text, aside=aside) if text and aside else text


def _reading(company: Company) -> str:
    """Without カブシキガイシャ, and only if the name does not show it."""
    reading = parse_name(company.text("kana")).core
    return "" if reading == parse_name(company.name).core else reading


def _closure(company: Company) -> str:
    successor, closed = company.text("successor"), company.text("closed")
    return _list(
        Message("closed") if closed == "yes" else closed and Message("closed {date}", date=closed),
        successor and Message("succeeded by {successor}", successor=successor),
        Message("hidden from the register's search") if company["hidden"] else "",
        Message("not in the newest file of its prefecture") if company["dropped"] else "",
    )


def _age(company: Company) -> str:
    if not (founded := company.text("founded")) or company["closed"]:
        return ""
    today = time.strftime("%Y-%m-%d")
    years = int(today[:4]) - int(founded[:4]) - (today[4:] < founded[4:])
    return plural(years, "{count} year ago", "{count} years ago") if years > 0 else ""


def _change(change: Change) -> str:
    """What it became is in the other lines, and so is a former name."""
    what = f"{change.effective or change.date} " + KIND_LABELS[change.kind]
    if change.kind == "moved" and change.before:
        return _aside(what, Message("from {address}", address=change.before))
    return _aside(what, change.after or "") if change.kind == "absorbed" else what


def source_called(source: str) -> str:
    kind, _, name = source.partition(":")
    return _SOURCES.get(re.split("[_-]", kind)[0]) or name or source


def _dated(source: str, dates: SourceDates) -> str:
    date = dates.oldest if dates.as_of else Message("imported {day}", day=dates.imported)
    return _aside(source_called(source), date)


def _laid_out(hit: Hit, known: Mapping[str, str], style: Style) -> str:
    """Each line has a title, so that no one's text can pass for a fact or for the footer."""
    lines = {
        style.say(TITLES[key]): " ".join(style.say(text).split()) for key, text in known.items()
    }
    taken, business = (
        {*lines, *TITLES.values(), "corporate_number"},
        style.say(TITLES["business"]),
    )
    lines = {title: text for title, text in lines.items() if text}
    width = max(map(width_of, lines)) + 2
    for header, value in dict[str, Any](hit.details)["own"].items():
        title = re.split("[:：]", header)[0].strip()
        prefix = EXTRA * bool(title in taken or FOOTER.match(f"{title}:"))
        lines[prefix + header] = " ".join(str(as_cell(value)).split())

    def text(longest: int) -> str:
        most = {business: _OPENING * longest // _LONGEST_LINE}
        return style.lines(
            padded(f"{title}: ", width) + _cut(said, most.get(title, longest))
            for title, said in lines.items()
        )

    room, longest, left_out = _LONGEST - _FOOTER_ROOM, _LONGEST_LINE, 0
    while len(text(longest)) > room and longest > _SHORTEST_LINE:
        longest = longest * 9 // 10
    while len(text(longest)) > room:  # own columns are last, and have no limit
        lines.popitem()
        left_out += 1
    more = Message("{count:,} more of your columns are in <fields> all.", count=left_out)
    return text(longest) + style.lines([more] * bool(left_out)) + "\n"


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _with_sources(hit: Hit, columns: Sequence[Column], style: Style) -> Iterator[str]:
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
