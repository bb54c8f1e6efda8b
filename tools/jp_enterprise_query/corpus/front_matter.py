"""Front matter as a list of entries, so that comments and people's own keys outlive a rewrite.

Every scalar is read as a string, since YAML would turn 0600001 into 196609 and NO into False.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from json.encoder import encode_basestring
from typing import Any, NamedTuple

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.messages import Message

# The YAML parser is slow past these, and deep enough nesting would crash it.
MAX_HAND_WRITTEN = 50_000  # characters in one file's front matter
MAX_BRACKETS, MAX_INDENTS = 20, 200

# A bare scalar that no YAML reader takes for anything but this very string.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_][^:#]*(?<!\s)")
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")

_MARK = re.compile("[#*@&!%`{[\0-\t\v-\x1f\x7f-\x9f\u2028\u2029]")
_KEY = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s#:-][^:\n]*):"""
_QUOTED = r'"(?>[^"\\\n]*(?:\\.[^"\\\n]*)*)"'
# YAML would refuse @cosme and drop &Co, but whoever typed them meant the text.
_BARE_TEXT = re.compile(rf"(?m)^({_KEY})[ \t]+(?!null$)([\w@&*!%`](?:(?!: )[^#\n])*)$(?!\n+[ \t])")
_SIMPLE_VALUE = rf"(?:{_QUOTED}|\[{_QUOTED}(?:, {_QUOTED})*\])"
_SIMPLE_ENTRY = re.compile(rf"(?m)^{_KEY}(?: +{_SIMPLE_VALUE})?$")
_SIMPLE_ITEM = re.compile(rf"(?m)^  (?:-|{_QUOTED}:) {_SIMPLE_VALUE}$")
_LONG_KEY = re.compile(rf"(?m)^  (?=[^\n]{{1000}})({_QUOTED}): ")  # YAML wants it after a ?


class BrokenFile(ValueError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line, self.reason = line, reason


class Entry(NamedTuple):
    key: str
    line: int
    value: Any  # strings, alone or in lists and dicts


class _Comment(NamedTuple):
    line: int
    text: str
    starts_line: bool


@dataclass
class FrontMatter:
    text: str
    entries: list[Entry]
    comments: dict[str, list[str]]  # by the key that they precede or lie in; "" after the last

    def lines_of(self, entry: Entry) -> list[str]:
        """An entry as it was written."""
        after = bisect_right(self.entries, entry.line, key=lambda other: other.line)
        end = self.entries[after].line - 1 if after < len(self.entries) else -1
        return [line for line in self._lines[entry.line - 1 : end] if line is not None]

    @cached_property
    def _lines(self) -> list[str | None]:
        comments = {comment for each in self.comments.values() for comment in each}
        return [None if line in comments else line for line in self.text.split("\n")]


def read_front_matter(text: str) -> tuple[FrontMatter, str]:
    """A file's front matter and its body. Raises BrokenFile."""
    # python-frontmatter takes either fault for a file with no metadata.
    if not _HANDLER.detect(text):
        raise BrokenFile(1, Message("the file does not start with ---"))
    found, body = frontmatter.parse(text, handler=_HANDLER)
    if not isinstance(front_matter := found.get("all"), FrontMatter):
        raise BrokenFile(1, Message("the front matter is not closed by ---"))
    return front_matter, body


class _Loader(getattr(yaml, "CBaseLoader", yaml.BaseLoader)):  # type: ignore[misc]
    def resolve(self, kind: object, value: object, implicit: object) -> str:
        return ""  # no tag is looked at, and working them out takes a fifth of the time


class _Handler(YAMLHandler):
    FM_BOUNDARY = re.compile(r"^---[ \t]*$", re.MULTILINE)

    def load(self, fm: str, **_: object) -> dict[str, FrontMatter]:
        """Nodes rather than values, since they know their lines."""
        text = fm
        comments: list[_Comment] = []
        try:
            if _may_be_edited(fm):
                fm = _LONG_KEY.sub(r"  ? \1\n  : ", fm)
                text, comments = _sanitize(fm)
            entries = _entries(yaml.compose(text, _Loader))
        except (yaml.YAMLError, RecursionError, TypeError, UnicodeError, OverflowError) as error:
            raise _as_broken_file(fm, error) from None
        return {"all": FrontMatter(fm, entries, _by_key(comments, entries))}


_HANDLER = _Handler()


def _entries(root: yaml.Node | None) -> list[Entry]:
    if root and not isinstance(root, yaml.MappingNode):
        raise yaml.YAMLError
    entries = []
    for key, node in root.value if root else ():
        if key.start_mark.column or type(key.value) is not str:
            raise BrokenFile(key.start_mark.line + 1, Message("a key must start its line"))
        entries.append(Entry(key.value, key.start_mark.line + 1, _value_of(node)))
    return entries


def _value_of(node: Any) -> Any:
    value = node.value
    if type(value) is str:
        return "" if value in ("~", "null") and not node.style else value
    if isinstance(node, yaml.SequenceNode):
        return list(map(_value_of, value))
    return {_value_of(key): _value_of(item) for key, item in value}


def _may_be_edited(fm: str) -> bool:
    """False for what can go to the parser as it is: short, and with no mark of YAML's."""
    has_odd_line_end = "\u3000\n" in fm or fm.count(":\n") > fm.count(":\n ")
    return len(fm) > 1000 or has_odd_line_end or bool(_MARK.search(fm))


def _sanitize(fm: str) -> tuple[str, list[_Comment]]:
    """Edited front matter as YAML that is within the limits, line for line, and its comments."""
    text = "\n".join(map(str.rstrip, fm.split("\n")))
    text = _BARE_TEXT.sub(lambda found: f"{found[1]} {_quoted(found[2])}", text)
    if _NOT_YAML.search(text):  # which JSON allows between quotes
        for simple in (_SIMPLE_ENTRY, _SIMPLE_ITEM):
            text = simple.sub(lambda found: _escaped(found[0]), text)
    if found := re.search("[\x85\u2028\u2029]", text):
        raise BrokenFile(
            text.count("\n", 0, found.start()) + 1, Message("it has an invisible line break")
        )
    outline = _SIMPLE_ITEM.sub("", _SIMPLE_ENTRY.sub("k:", text))
    return text, list(_scan_outline(outline))


def _scan_outline(outline: str) -> Iterator[_Comment]:
    """Check the size and nesting of all but plain `key: value` lines, and yield the comments."""
    if len(outline) > MAX_HAND_WRITTEN:
        line = outline.count("\n", 0, MAX_HAND_WRITTEN) + 1
        raise BrokenFile(line, Message("over {limit:,} characters of YAML", limit=MAX_HAND_WRITTEN))
    if not outline.replace("k:", "").strip():
        return
    position = brackets = indents = 0
    for token in yaml.scan(outline, yaml.BaseLoader):
        line = token.start_mark.line + 1
        brackets += isinstance(token, yaml.FlowSequenceStartToken | yaml.FlowMappingStartToken)
        brackets -= isinstance(token, yaml.FlowSequenceEndToken | yaml.FlowMappingEndToken)
        indents += isinstance(token, yaml.BlockSequenceStartToken | yaml.BlockMappingStartToken)
        indents -= isinstance(token, yaml.BlockEndToken)
        if isinstance(token, yaml.AliasToken):
            raise BrokenFile(line, Message("YAML aliases are not read"))
        if brackets > MAX_BRACKETS or indents > MAX_INDENTS:
            raise BrokenFile(line, Message("the value is nested too deep"))
        # Between two tokens there can only be blanks and comments.
        for found in re.compile("#.*").finditer(outline, position, token.start_mark.index):
            at = found.start()
            yield _Comment(outline.count("\n", 0, at) + 1, found[0], outline[at - 1] == "\n")
        position = max(position, token.end_mark.index)


def _by_key(comments: list[_Comment], entries: list[Entry]) -> dict[str, list[str]]:
    by_key: dict[str, list[str]] = {}
    for line, text, starts_line in comments:
        following = bisect_right(entries, line, key=lambda entry: entry.line)
        owner = following if starts_line else max(0, following - 1)
        by_key.setdefault(entries[owner].key if owner < len(entries) else "", []).append(text)
    return by_key


def _as_broken_file(fm: str, error: Exception) -> BrokenFile:
    for number, line in enumerate(fm.split("\n"), 1):
        if line[:1] not in " \t#-]}" and not re.match(rf"{_KEY}(?:\s|$)", line):
            return BrokenFile(
                number, Message("expected `key: value`, with a half-width colon and a space")
            )
    if not isinstance(error, yaml.MarkedYAMLError):
        return BrokenFile(2, Message("invalid YAML"))
    # The context is where an unclosed quote or bracket opened, or else the whole front matter.
    mark = error.problem_mark if "block" in (error.context or "block") else error.context_mark
    return BrokenFile(
        mark.line + 1 if mark else 2, Message("invalid YAML: {problem}", problem=error.problem)
    )


@lru_cache(maxsize=4096, typed=True)  # places, dates and legal forms recur
def write_entry(key: str, value: Value) -> str:
    if type(value) is str:
        if value[:1].isdecimal():
            return f"{key}: {_quoted(value)}"
        if value.isalnum() and len(value) > 5 * value.isascii():  # longer than YAML's false
            return f"{key}: {value}"
        is_plain = _PLAIN.fullmatch(value) and value.replace("\u3000", "").isprintable()
        return f"{key}: {value if is_plain else _quoted(value)}"
    if type(value) is tuple:
        return f"{key}: {_quoted_value(value)}"
    return f"{key}: {str(value).lower()}"


def write_quoted_mapping(mapping: dict[str, Value]) -> list[str]:
    return [f"  {_quoted(key)}: {_quoted_value(value)}" for key, value in mapping.items()]


def _quoted_value(value: Value) -> str:
    return f"[{', '.join(map(_quoted, value))}]" if type(value) is tuple else _quoted(str(value))


def _quoted(text: str) -> str:
    quoted = encode_basestring(text)
    return quoted if text.isprintable() else _escaped(quoted)


def _escaped(quoted: str) -> str:
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
