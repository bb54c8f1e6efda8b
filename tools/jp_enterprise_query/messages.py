"""Messages and their language.

A message is its English text, so the code, the logs and the Python API see nothing else. It is
translated where it is shown, since one request may have two readers: a terminal and a workbook.
"""

import os
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

if TYPE_CHECKING:
    from gettext import NullTranslations

# Controls, and the marks that reverse the direction of text.
_UNSAFE = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], " "
)


class Language(NamedTuple):
    is_japanese: bool = False
    translates_labels: bool = False

    def say(self, text: str) -> str:
        """Anything but a `Message` is someone's own text, and stays as it is."""
        return text.japanese(self) if self.is_japanese and isinstance(text, Message) else text

    def say_all(self, value: Any) -> Any:
        """With each message in it translated, but no key."""
        if not self.is_japanese:
            return value
        if isinstance(value, dict):
            return {key: self.say_all(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.say_all, value))
        return self.say(value) if isinstance(value, str) else value


JAPANESE = Language(is_japanese=True, translates_labels=True)


class Message(str):
    """Text that gettext can translate. `+` and `joined` keep it so; an f-string does not."""

    msgid: str
    values: dict[str, object]

    def __new__(cls, msgid: str, /, **values: object) -> Self:
        message = super().__new__(cls, msgid.format_map(values) if values else msgid)
        message.msgid = msgid
        # An error would bring its traceback along, and may not pickle.
        message.values = {k: str(v) if isinstance(v, Exception) else v for k, v in values.items()}
        return message

    def __str__(self) -> Self:
        return self  # so that str(error) is still a message

    def __add__(self, other: str) -> str:
        return joined([self, other], "")

    def __radd__(self, other: str) -> str:
        return joined([other, self], "")

    def japanese(self, language: Language) -> str:
        # Python 3.11.2's gettext() does not find a text that has a plural.
        text = _catalogue().ngettext(self.msgid, "", 2) or _catalogue().gettext(self.msgid)
        return text.format_map(JAPANESE.say_all(self.values)) if self.values else text


class Label(Message):
    """Words that programs read, such as `Found:` or `closed`. A pipe gets them in English.

    Within a sentence, one is translated with it.
    """

    def japanese(self, language: Language) -> str:
        return super().japanese(language) if language.translates_labels else self


class _Joined(Message):
    separator: str
    parts: Sequence[str]

    def japanese(self, language: Language) -> str:
        return language.say(self.separator).join(map(language.say, self.parts))


class _Bilingual(Message):
    translation: str
    is_label: bool

    def japanese(self, language: Language) -> str:
        is_kept = self.is_label and not language.translates_labels
        return self if is_kept else language.say(self.translation)


COMMA, SEMICOLON, AND, OR = Message(", "), Message("; "), Message(" and "), Message(" or ")
NOTE, ERROR = Label("Note: "), Label("Error: ")
YES_OR_NO = {True: Label("yes"), False: Label("no")}


@cache
def _catalogue() -> "NullTranslations":
    import gettext

    return gettext.translation("messages", f"{os.path.dirname(__file__)}/locale", ["ja"])


def joined(parts: Iterable[str], separator: str = COMMA) -> str:
    parts = list(parts)
    if not any(isinstance(each, Message) for each in (separator, *parts)):
        return separator.join(parts)
    message = _Joined(separator.join(parts))
    message.separator, message.parts = separator, parts
    return message


def bilingual(english: str, japanese: str, *, is_label: bool = False) -> str:
    """A term whose Japanese comes with the data, as a field's label does."""
    message = _Bilingual(english)
    message.translation, message.is_label = japanese, is_label
    return message


def in_english_only(message: str, edit: Callable[[str], str]) -> str:
    """With a change that only its English needs, such as a capital letter."""
    return bilingual(edit(message), message)


def without_full_stop(sentence: str) -> str:
    return bilingual(sentence.rstrip("."), JAPANESE.say(sentence).rstrip(".。"))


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


def spellings(message: str) -> tuple[str, str]:
    """How a file of ours may have it."""
    return message, JAPANESE.say(message)


def safe(text: str) -> str:
    """Anyone's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_UNSAFE)


def width_of(text: str) -> int:
    """Its width on a terminal."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def padded(text: str, width: int) -> str:
    return f"{text}{' ' * (width - width_of(text))}"
