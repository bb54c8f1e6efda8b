"""How an answer was found, in words, for someone who is handed it and has never seen a flag."""

import re
from collections.abc import Iterator

from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.messages import OR, SEMICOLON, YES_OR_NO, Message, joined
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.render.table import APPLIED_KEYS
from jp_enterprise_query.search.page import Page

_COMPARISONS = {
    "=": Message("{field} is {value}"),
    "!=": Message("{field} is not {value}"),
    "~": Message("{field} contains {value}"),
    "!~": Message("{field} does not contain {value}"),
    ">=": Message("{field} is {value} or more"),
    "<=": Message("{field} is {value} or less"),
    ">": Message("{field} is over {value}"),
    "<": Message("{field} is under {value}"),
    "=*": Message("{field} is known"),
    "!=*": Message("{field} is unknown"),
}
_CLAUSE = re.compile(r'("[^"]*"|.+?)(!?=\*$|!=|!~|>=|<=|[=~<>])(.*)', re.DOTALL)


def in_words(page: Page, style: Style) -> Iterator[tuple[str, str]]:
    """Each condition's name, and what it was."""
    closed = {"closed_left_out": page.closed} if page.closed else {}
    for key, value in {**page.applied, **page.asides, **closed}.items():
        yield from condition_in_words(key, value, style)


def condition_in_words(key: str, value: object, style: Style) -> Iterator[tuple[str, str]]:
    if key == "where" and isinstance(value, list):
        yield from ((_called(key, style), _clause(style.say(each), style)) for each in value)
    elif key != "from_query":
        is_yen = isinstance(value, int) and key.endswith("_yen")
        text = in_man(int(str(value))) if is_yen else _said(value, style)
        yield _called(key.removesuffix("_yen") if is_yen else key, style).capitalize(), text


def without_advice(note: str, naming: str = r"`|--[a-z]") -> str:
    """Without the sentences that name a flag or a command."""
    sentences = re.findall(r".+?(?:。|\.(?: |$)|$)", note, re.DOTALL)
    return "".join(each for each in sentences if not re.search(naming, each)).strip()


def _called(key: str, style: Style) -> str:
    return style.say(APPLIED_KEYS[key]).replace("_", " ") if key in APPLIED_KEYS else key


def _said(value: object, style: Style) -> str:
    if isinstance(value, dict):
        pairs = (f"{_called(key, style)}: {_said(its, style)}" for key, its in value.items())
        return style.say(joined(pairs, SEMICOLON))
    if isinstance(value, list | tuple):
        return style.say(joined(_said(each, style) for each in value))
    return style.say(YES_OR_NO[value] if isinstance(value, bool) else str(value))


def _clause(text: str, style: Style) -> str:
    if not (found := _CLAUSE.fullmatch(text)):
        return text
    value = joined(found[3].split("|"), OR)
    return style.say(Message(_COMPARISONS[found[2]].msgid, field=found[1], value=value))
