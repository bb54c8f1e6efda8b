"""What an industry means, as `--industry` asks for it and as a source states it."""

import re
from functools import lru_cache
from typing import NamedTuple

from jp_enterprise_query.japanese import classification
from jp_enterprise_query.japanese.classification import Span, group_holding, group_named, group_of

# gBizINFO's E:製造業-09:食料品製造業-091:, of which しょくばらぼ gives the first step.
_PATH = r"(?s)[A-T](?:\d{2,4}|[:：].*|-\d\d(?:[:：-].*)?)?"
# A value with one of these endings is in that group, whatever it makes or sells.
_ENDINGS = {
    "製造": "製造業",
    "メーカー": "製造業",
    "卸売": "卸売業",
    "小売": "小売業",
    "工事": "建設業",
}


class Request(NamedTuple):
    """The classes that a typed industry stands for."""

    label: str  # as `applied` shows it
    span: Span = Span()
    is_word: bool = True  # to be looked for in the values too, unlike a code
    is_class: bool = True  # unlike a word that only occurs in the names of classes


def read_request(text: str) -> Request:
    """A group, else a class by its code or name, else the classes whose names hold the word."""
    if group := group_named(text):
        return Request(group.names[0], group.span)
    if code := classification.read_code(text):
        return Request(classification.label_of(code), Span((code,)), is_word=False)
    if code := classification.read_name(text):
        return Request(classification.label_of(code), Span((code,)))
    return Request(text.strip(), classification.mentioning(text), is_class=False)


def is_coded(value: str) -> bool:
    """Whether it gives classes by code. Its words then name their ancestors too, and mislead."""
    return all(re.fullmatch(_PATH, part.strip()) for part in value.strip("| ").split("|"))


@lru_cache(maxsize=20_000)
def stated_spans(value: str) -> tuple[Span, ...]:
    """The classes of each business that a value names, in order. Empty for a user's own term."""
    if not value:
        return ()
    if is_coded(value):
        return tuple(Span((_last_step(part),)) for part in value.strip("| ").split("|"))
    if span := _named(value):
        return (span,)
    spans = [_named(part) or _by_ending(part) for part in re.split("[、,，/／|;；・]", value)]
    return tuple(filter(None, spans if all(spans) else [_by_ending(value)]))


def spans_of_a_code(value: str) -> tuple[Span, ...]:
    """Like `stated_spans`, for a cell that is known to hold a class and so may be bare digits."""
    if value.isdecimal() and classification.read_code(f"0{value}"):
        return ()  # a spreadsheet makes 611 of 0611, which is another class
    code = classification.read_code(value)
    return (Span((code,)),) if code else stated_spans(value)


def _last_step(path: str) -> str:
    """A code that a later revision has dropped gives way to its parent."""
    path = path.strip()
    steps = re.findall(r"(?:^[A-T]|-)(\d{2,4})(?=[:：-]|$)", path)
    codes = (path[0] + step[:length] for step in reversed(steps) for length in (4, 3, 2))
    return next(filter(classification.is_class, codes), path[0])


def _named(value: str) -> Span | None:
    if group := group_named(value):
        return group.span
    # Digits alone may be the user's own codes.
    code = None if value.strip().isdecimal() else classification.read_code(value)
    if code := code or classification.read_name(value) or classification.read_name(f"{value}業"):
        return Span((code,))
    return (group := group_holding(value)) and group.span


def _by_ending(value: str) -> Span | None:
    if found := re.search(f"(?<![非不])({'|'.join(_ENDINGS)})業?$", value.strip()):
        return _named(_ENDINGS[found[1]])
    return None if re.search("[非不]..業?$", value) else suggested_by(value)


def suggested_by(text: str) -> Span | None:
    """The class that would be estimated for a company whose name ended in this text."""
    from jp_enterprise_query.japanese.trade_words import span_of_a_trade

    return span_of_a_trade(text[-200:])


def as_request(span: Span) -> str:
    """The value of --industry that selects this span."""
    group = group_of(span) if len(span.codes) > 1 or span.but else None
    return group.names[0] if group else span.code
