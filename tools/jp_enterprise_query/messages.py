"""What the product says, as data: an id and its values. `render.style` puts it into a language.

The id is the English sentence. In it, <limit> stands for an argument of the request, which a
front end calls by its own name, such as --limit.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Self

ARGUMENT = re.compile(r"<([a-z_]+)>")


class Message(str):
    """As a text it is the English, which is what the logs and the Python API have.

    `+` and `joined` keep it a message; an f-string does not.
    """

    msgid: str  # in the catalogue; blank if it has no words of its own
    english: str  # the same, unless it is a plural
    values: dict[str, object]
    brief: Mapping[str, object] | None = None  # see `hint`

    def __new__(cls, msgid: str, /, **values: object) -> Self:
        text = ARGUMENT.sub(r"`\1`", msgid) if "<" in msgid else msgid
        message = super().__new__(cls, text.format_map(values) if values else text)
        message.msgid = message.english = msgid
        # An error would bring its traceback along, and may not pickle.
        message.values = {k: str(v) if isinstance(v, Exception) else v for k, v in values.items()}
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.english,), self.values

    def __str__(self) -> Self:
        return self  # so that str(error) is still a message

    def __add__(self, other: str) -> str:
        return joined([self, other], "")

    def __radd__(self, other: str) -> str:
        return joined([other, self], "")


class Label(Message):
    """Words that programs read, such as `Found:` or `closed`. A pipe gets them in English."""


COMMA, SEMICOLON, AND, OR = Message(", "), Message("; "), Message(" and "), Message(" or ")
YES_OR_NO = {True: Label("yes"), False: Label("no")}


def joined(parts: Iterable[str], separator: str = COMMA) -> str:
    parts = list(parts)
    if not any(isinstance(each, Message) for each in (separator, *parts)):
        return separator.join(parts)
    places = "{separator}".join(f"{{parts[{n}]}}" for n in range(len(parts)))
    message = Message(places, parts=parts, separator=separator)
    message.msgid = ""
    return message


def hint(note: Message, **brief: object) -> Message:
    """A note that gives way when an answer has enough. `brief` then joins its `Applied:` line."""
    note.brief = brief
    return note


def argument(name: str) -> Message:
    return Message(f"<{name}>")


def bilingual(english: str, japanese: str, *, is_label: bool = False) -> str:
    """A term whose Japanese comes with the data, as a field's label does."""
    terms = {"english": english, "japanese": japanese}
    return Label("{english}", **terms) if is_label else Message("{english}", **terms)


def labels(*codes: str) -> dict[str, Label]:
    return {code: Label(code) for code in codes}


def plural(count: int, one: str, many: str, /, **values: object) -> Message:
    message = Message(one if count == 1 else many, count=count, **values)
    message.msgid = one  # Japanese has a single form, filed under the singular
    return message


def counted(count: int, noun: str) -> str:
    """1 company, 1,200 companies."""
    nouns = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return plural(count, "{count:,} " + noun, "{count:,} " + nouns)


def some_of(names: Sequence[str], most: int = 10) -> str:
    if len(names) <= most:
        return joined(names)
    return Message("{names} and {n:,} more", names=joined(names[:most]), n=len(names) - most)
