"""How text is put for one reader: its language, the names of arguments, and what is safe."""

import gettext
import json
import os
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from jp_enterprise_query.messages import ARGUMENT, Label, Message

NOTE, ERROR = Label("Note: "), Label("Error: ")
_SHORT_FLAGS = {"regexp": "-E", "fixed_strings": "-F", "files_only": "-l"}
# Controls, and the marks that reverse the direction of text.
_UNSAFE = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], " "
)

# JSON leaves these raw, and a terminal would obey them.
_C1_CONTROLS = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), *range(0x2028, 0x202F))}


class Style(NamedTuple):
    is_japanese: bool = False
    translates_labels: bool = False
    has_japanese_headings: bool = False
    spells_flags: bool = False  # else an argument goes by its name
    on_terminal: bool = False
    is_utf8: bool = True  # else JSON is escaped to ASCII
    controls: Mapping[str, str] = {}  # what a page calls each argument

    def say(self, text: str) -> str:
        """Anything but a `Message` is someone's own text, and stays as it is."""
        if not isinstance(text, Message):
            return text
        template, inner = text.english, self
        if self.is_japanese and text.msgid and (self.translates_labels or type(text) is not Label):
            # A label within a sentence is translated with it.
            template, inner = _in_japanese(text.msgid), self._replace(translates_labels=True)
        template = ARGUMENT.sub(lambda found: self._argument(found[1]), template)
        return template.format_map(inner.say_all(text.values)) if text.values else template

    def say_all(self, value: Any) -> Any:
        """With each message in it said, but no key."""
        if isinstance(value, dict):
            return {key: self.say_all(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.say_all, value))
        return self.say(value) if isinstance(value, Message) else value

    def cells(self, row: Any) -> Any:
        """`say_all` for many rows. No cell names an argument, so its English is ready."""
        return self.say_all(row) if self.is_japanese else row

    def lines(self, lines: Iterable[str]) -> str:
        return "".join(safe(self.say(line)) + "\n" for line in lines)

    def json(self, value: object) -> str:
        """Of a value that is said already."""
        text = json.dumps(value, ensure_ascii=not self.is_utf8)
        return text if text.replace("\u3000", "").isprintable() else text.translate(_C1_CONTROLS)

    def _argument(self, name: str) -> str:
        if name in self.controls:
            return self.say(Message("“{control}”", control=self.controls[name]))
        flag = _SHORT_FLAGS.get(name) or "--" + name.replace("_", "-")
        return flag if self.spells_flags else f"`{name}`"


JAPANESE = Style(is_japanese=True, translates_labels=True, spells_flags=True)


def _in_japanese(msgid: str) -> str:
    # Python 3.11.2's gettext() does not find a text that has a plural.
    return _catalogue().ngettext(msgid, "", 2) or _catalogue().gettext(msgid)


@cache
def _catalogue() -> gettext.NullTranslations:
    return gettext.translation("messages", f"{os.path.dirname(__file__)}/../locale", ["ja"])


def safe(text: str) -> str:
    """Anyone's text on one line, with nothing in it that a terminal would obey."""
    return text if text.isprintable() else text.translate(_UNSAFE)


def width_of(text: str) -> int:
    """Its width on a terminal."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)


def padded(text: str, width: int) -> str:
    return f"{text}{' ' * (width - width_of(text))}"
