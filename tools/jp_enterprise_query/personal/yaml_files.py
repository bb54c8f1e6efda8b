"""YAML files that people edit: read so that every mistake has its line, and saved with comments.

Scalars stay text until asked for as something else: YAML would make a number of a corporate
number, and False of NO.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

import yaml

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.textfiles import read_utf8, write_text

_THE_FILE, _A_KEY = Message("the file"), Message("a key")
_DEEPEST = 50
_encode = json.JSONEncoder(ensure_ascii=False).encode
_COMMENT = re.compile(r"""(?>(?:'[^']*'|"[^"]*"|[^#]|(?<=\S)#)*)(#.*)""")
_NEEDLESS_QUOTES = re.compile(r"""^((?:- )?(?:\w+: )?)(["'])(?!null)(\w(?:[\w ]*\w)?)\2(:?)$""")


class Setting:
    """A value in a file: text, a list, a mapping, or None where nothing is written."""

    __slots__ = "line", "name", "path", "value"

    def __init__(
        self,
        path: Path,
        line: int = 1,
        name: str = _THE_FILE,
        value: "str | list[Setting] | dict[str, Setting] | None" = None,
    ) -> None:
        self.path, self.line, self.name, self.value = path, line, name, value

    def error(self, problem: str) -> BadRequest:
        return BadRequest(
            "{path}, line {line}: {problem}.", path=self.path, line=self.line, problem=problem
        )

    def mapping(self, known: Collection[str] | None = None) -> "dict[str, Setting]":
        if self.value is None:
            return {}
        if not isinstance(self.value, dict):
            raise self.error(Message("{name} must hold `key: value` lines", name=self.name))
        for key, setting in self.value.items():
            if known is not None and key not in known:
                raise setting.error(
                    Message("{key} is an unknown key. Use {known}", key=key, known=joined(known))
                )
        return self.value

    def __getitem__(self, key: str) -> "Setting":
        return self.mapping().get(key) or Setting(self.path, self.line, key)

    def plain(self) -> Any:
        """As dicts, lists and texts, to be changed and saved."""
        if isinstance(self.value, dict):
            return {key: each.plain() for key, each in self.value.items()}
        return [each.plain() for each in self.value] if type(self.value) is list else self.value

    def items(self) -> "list[Setting]":
        if self.value is not None and not isinstance(self.value, list):
            raise self.error(Message("{name} must be a list", name=self.name))
        return self.value or []

    def text(self) -> str | None:
        if isinstance(self.value, list | dict):
            raise self.error(Message("{name} must be a single value", name=self.name))
        return self.value

    def choice(self, known: Collection[str]) -> str:
        text = self.text()
        if text is None or text not in known:
            text = text or Message("blank")
            raise self.error(
                Message(
                    "{name} cannot be {text}. Use {known}",
                    name=self.name,
                    text=text,
                    known=joined(known),
                )
            )
        return text

    def choices(self, known: Collection[str], default: Collection[str]) -> frozenset[str]:
        if self.value is None:
            return frozenset(default)
        return frozenset(item.choice(known) for item in self.items())

    def switch(self, default: bool) -> bool:
        if (text := self.text()) is None:
            return default
        lowered = Setting(self.path, self.line, self.name, text.lower())
        return lowered.choice(("true", "false", "on", "off", "yes", "no")) in ("true", "on", "yes")

    def count(self) -> int | None:
        text = self.text()
        if text is not None and not re.fullmatch("[1-9][0-9]{0,11}", text):
            raise self.error(
                Message(
                    "{name} must be a whole number above 0, not {text}", name=self.name, text=text
                )
            )
        return int(text) if text else None

    def location(self, base: Path) -> Path | None:
        text = self.text()
        path = base / os.path.expanduser(text) if text else None
        return path.resolve() if path and ".." in path.parts else path


def read_settings(path: Path, known: Collection[str] | None = None) -> Setting:
    """The whole of a file, whose keys must be among `known`. A missing file is an empty one."""
    settings = parse_settings(path, read_utf8(path))
    if known is not None:
        settings.mapping(known)
    return settings


@lru_cache(maxsize=32)  # a server reads the same few files for every request
def parse_settings(path: Path, text: str) -> Setting:
    """From libyaml's events, since its own composer would crash on deep nesting."""

    def convert(event: Any, name: str, line: int, depth: int = 0) -> Setting:
        if depth > _DEEPEST:
            raise Setting(path).error(Message("the values are nested too deeply"))
        setting, kind = Setting(path, line + 1, name), type(event)
        if kind is yaml.ScalarEvent:
            if event.style or event.value not in ("", "~", "null"):
                setting.value = event.value
        elif kind is yaml.SequenceStartEvent:
            setting.value = []
            while type(item := next_event()) is not yaml.SequenceEndEvent:
                setting.value.append(convert(item, name, item.start_mark.line, depth + 1))
        elif kind is yaml.MappingStartEvent:
            setting.value = {}
            while type(first := next_event()) is not yaml.MappingEndEvent:
                key = convert(first, _A_KEY, line := first.start_mark.line, depth + 1)
                if (label := key.text() or "") in setting.value:
                    raise key.error(Message("{key} is given twice", key=label))
                setting.value[label] = convert(next_event(), label, line, depth + 1)
        else:  # a few nested aliases can stand for billions of values
            raise setting.error(Message("aliases are not supported. Write the value out"))
        return setting

    try:
        next_event = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text).get_event
        next_event()
        if type(next_event()) is yaml.StreamEndEvent:
            return Setting(path)
        root, _, after = convert(next_event(), _THE_FILE, 0), next_event(), next_event()
        if type(after) is not yaml.StreamEndEvent:
            raise Setting(path, after.start_mark.line + 1).error(
                Message("a second document starts here. Remove the ---")
            )
        return root
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        where = Setting(path, min(mark.line, text.rstrip().count("\n")) + 1 if mark else 1)
        raise where.error(
            Message("this is not valid YAML ({problem})", problem=error.problem)
        ) from None
    except yaml.reader.ReaderError as error:
        where = Setting(path, text.encode().count(b"\n", 0, error.position) + 1)
        raise where.error(Message("this is not valid YAML (a control character)")) from None


def save_settings(path: Path, values: Mapping[str, Any]) -> None:
    """Lines that say the same stay as they were typed, and no comment is lost."""
    from difflib import SequenceMatcher

    text = read_utf8(path)
    old, new = text.removesuffix("\n").split("\n") if text else [], list(_lines(values))
    kept = sum(1 for _ in takewhile(bool, map(eq, old, new)))  # most changes are at the end
    merged, old, new = old[:kept], old[kept:], new[kept:]
    same = SequenceMatcher(None, list(map(_meaning, old)), list(map(_meaning, new)))
    for change, old_start, old_end, start, end in same.get_opcodes():
        before, after = old[old_start:old_end], new[start:end]
        if change == "equal":
            merged += [_indent(now) + was.lstrip() for was, now in zip(before, after, strict=True)]
        else:
            comments = (line for line in before if _comment(line) or not line)
            merged += [*(_indent(line) + _comment(line) for line in comments), *after]
    write_text(path, "".join(f"{line}\n" for line in merged))


def _lines(values: Mapping[str, Any]) -> Iterator[str]:
    """Each value is on one line, so that a comment may stand between any two."""
    for key, value in values.items():
        name = key if key.isidentifier() and key != "null" else _scalar(key)
        if not (value and isinstance(value, dict | list)):
            yield f"{name}: {_scalar(value)}".rstrip()
            continue
        yield f"{name}:"
        if isinstance(value, dict):
            yield from (f"  {line}" for line in _lines(value))
        for item in value if isinstance(value, list) else ():
            first, *rest = _lines(item) if item and isinstance(item, dict) else [_scalar(item)]
            yield from (f"  - {first}", *(f"    {line}" for line in rest))


def _scalar(value: Any) -> str:
    """JSON is YAML, but for some characters that do not print."""
    text = "" if value is None else _encode(value)
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\u3000" else f"\\U{ord(c):08x}" for c in text)


def _meaning(line: str) -> str:
    bare = line.rstrip().removesuffix(_comment(line)).strip()
    return _NEEDLESS_QUOTES.sub(r"\1\3\4", bare)


def _comment(line: str) -> str:
    found = _COMMENT.match(line) if "#" in line else None
    return found[1].rstrip() if found else ""


def _indent(line: str) -> str:
    return line.removesuffix(line.lstrip())
