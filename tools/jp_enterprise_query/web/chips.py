"""How a search was read, as chips. Each leads to the same search without it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from jp_enterprise_query.messages import Message, counted, joined
from jp_enterprise_query.render.conditions import condition_in_words, without_advice
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.search.filters import FLAGS
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.web.query import LISTS, Query
from jp_enterprise_query.web.screen import CONTROLS

_LIKE_A_FLAG = {"industry": "industry", "prefecture": "location", "city": "location"}


class Chip(NamedTuple):
    name: str
    value: str
    without: Query
    is_a_default: bool = False  # which the user did not ask for
    in_full: str = ""


def chips(
    query: Query, spelt_out: Query, page: Page, list_names: Mapping[str, str], style: Style
) -> Iterator[Chip]:
    """In `spelt_out`, the filters that the words stood for are parameters."""
    applied: Mapping[str, Any] = page.applied

    def said(key: str, value: object) -> tuple[str, str]:
        return next(condition_in_words(key, value, style))

    if spelt_out.words:
        yield Chip(Message("Words"), applied.get("query", spelt_out.words), spelt_out.without("q"))
    for number in query.all("similar"):
        yield Chip(Message("Similar to"), list_names[number], query.without("similar", number))
    for flag, source in (pair for pair in query.pairs if pair[0] in LISTS):
        name: str = CONTROLS.get(flag, Message("Similar to"))
        yield Chip(name, list_names.get(source, source), query.without(flag, source))
    for flag in dict.fromkeys(name for name, _ in spelt_out.pairs):
        # Spelling it out can change a search a little, so that is done only where it must be.
        whole = query if query.all(flag) == spelt_out.all(flag) else spelt_out
        key, rest = FLAGS.get(flag, flag), whole.without(flag)
        if flag == "where":
            for typed, read in zip(whole.all(flag), applied[flag], strict=False):
                text, rest = said(flag, [read])[1], whole.without(flag, typed)
                field, _, value = typed.partition("=")
                if field in _LIKE_A_FLAG and value != "*":
                    yield Chip(CONTROLS[_LIKE_A_FLAG[field]], value, rest, in_full=text)
                else:
                    yield Chip("", text, rest)
        elif flag in CONTROLS and flag not in (*LISTS, "since") and _is_a_switch(applied.get(key)):
            yield Chip("", CONTROLS[flag], rest)
        elif flag in FLAGS or flag == "id":
            name, value = said(key, applied.get(key, whole.all(flag)))
            # An industry is read as every value of the data that lies in it.
            shown = joined(whole.all(flag)) if flag.endswith("industry") else value
            yield Chip(CONTROLS.get(flag, name), shown, rest, in_full=value)
    if query.one("no_synonyms"):
        yield Chip("", Message("Without synonyms"), query.without("no_synonyms"))
    if query.one("any_word"):
        yield Chip("", Message("With related companies"), query.without("any_word"))
    yield from _defaults(query, page, style)


def _is_a_switch(value: object) -> bool:
    return value is True or isinstance(value, dict | None)


def _defaults(query: Query, page: Page, style: Style) -> Iterator[Chip]:
    applied: Mapping[str, Any] = page.applied
    if synonyms := applied.get("synonyms"):
        words = joined(word for its in synonyms.values() for word in its)
        yield Chip(Message("Synonyms"), words, query.adding("no_synonyms", 1), True)
    for key in applied.keys() & {"default_filters", "blacklist"}:
        [(name, value)] = condition_in_words(key, applied[key], style)
        yield Chip(name, value, query.adding("no_personal", 1), True)
    if page.closed:
        text = Message("Without {companies} that closed", companies=counted(page.closed, "company"))
        yield Chip("", text, query.adding("include_closed", 1), True)


def with_remedy(note: str, query: Query, style: Style) -> tuple[str, str, Query | None]:
    """A note, and the words and the search of a link that takes the place of its advice."""
    brief = note.brief or {} if isinstance(note, Message) else {}
    for key, flag in (("unknown", "include_unknown"), ("estimated", "stated_only")):
        if key in brief and not query.one(flag):
            text = without_advice(style._replace(controls={}).say(note))
            return text, CONTROLS[flag], query.adding(flag, 1)
    if "by_industry" in brief and isinstance(note, Message):
        by_industry = query.without("q").adding("industry", note.values["word"])
        return note, Message("Search by industry"), by_industry
    return note, "", None
