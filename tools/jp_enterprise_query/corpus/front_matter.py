"""Front matter as a list of entries, so that comments and people's own keys outlive a rewrite.

Every scalar is read as a string, since YAML would turn 0600001 into 196609 and NO into False.
The lines that we write ourselves are read directly; a YAML parser reads the rest.
"""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache

from jp_enterprise_query.corpus.company import Value

# The YAML parser is slow past these.
MAX_HAND_WRITTEN = 50_000  # characters in one file's front matter
MAX_NESTING = 20

_KEY = re.compile(r"""("[^"]*"|'[^']*'|[^\s#:-][^:]*+) *:(?:[ \t]+|$)""")
# A bare scalar that no YAML reader takes for anything but this very string.
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[^\W\d_][^:#]*(?<!\s)")
_UNQUOTED = re.compile(r"[\w@&*!%`][^#]*")  # YAML would refuse @cosme and drop &Co
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class BrokenFile(ValueError):
    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line, self.reason = line, reason


@dataclass(slots=True)
class Entry:
    """One top-level key, with its lines as written and the comments that belong to it."""

    key: str
    line: int
    lines: list[str]
    comments: list[str] = field(default_factory=list)
    value: object = ""


@lru_cache(maxsize=8192, typed=True)  # places, industries and dates repeat
def write_value(value: Value) -> str:
    if type(value) is not str:
        return _escaped(_encode(value)) if type(value) is tuple else str(value).lower()
    if _PLAIN.fullmatch(value) and value.replace("\u3000", "").isprintable():
        return value
    return _escaped(_encode(value))


def _escaped(quoted: str) -> str:
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)


def read_entries(header: list[str]) -> tuple[list[Entry], list[str]]:
    """The entries of the lines between the two `---`, and the comments after the last one."""
    entries: list[Entry] = []
    comments: list[str] = []
    for number, line in enumerate(header, 2):
        if line.startswith("#"):
            comments.append(line)
        elif key := _KEY.match(line):
            name = key[1].strip("\"' ")
            entries.append(Entry(name, number, [line], comments, line[key.end() :]))
            comments = []
        elif entries and line[:1] in ("", " ", "\t", "-", "]", "}"):
            entries[-1].lines.append(line)
        elif line.strip():
            raise BrokenFile(number, "expected `key: value`, with a half-width colon and a space")
    hand_written = 0
    for entry in entries:
        if (value := _read_directly(entry)) is None:
            hand_written += sum(map(len, entry.lines)) + len(entry.lines)
            if hand_written > MAX_HAND_WRITTEN:
                raise BrokenFile(entry.line, f"over {MAX_HAND_WRITTEN:,} characters of YAML")
            value = _read_yaml(entry)
        entry.value = value
    return entries, comments


def _read_directly(entry: Entry) -> object:
    """The value, or None if it takes a YAML parser."""
    text = str(entry.value).rstrip()
    if len(entry.lines) == 1 or not any(map(str.strip, entry.lines[1:])):
        if _UNQUOTED.fullmatch(text) and ": " not in text:
            return "" if text == "null" else text
        if text.startswith(('"', '["')) and (value := _read_json(text)) is not None:
            return value
    elif not text and (mapping := _read_quoted_mapping(entry.lines[1:])):
        return mapping
    return None


def write_quoted_mapping(mapping: dict[str, Value]) -> list[str]:
    return [_escaped(f"  {_encode(key)}: {_encode(value)}") for key, value in mapping.items()]


def _read_quoted_mapping(lines: list[str]) -> object:
    return _read_json("{" + ",".join(filter(str.strip, lines)) + "}")


def _read_json(text: str) -> object:
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _read_yaml(entry: Entry) -> object:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    text = "\n".join(entry.lines)
    try:
        position = depth = 0
        for token in yaml.scan(text, Loader=yaml.BaseLoader):
            if isinstance(token, yaml.AliasToken):
                raise BrokenFile(entry.line + token.start_mark.line, "YAML aliases are not read")
            depth += isinstance(token, (yaml.FlowSequenceStartToken, yaml.FlowMappingStartToken))
            depth -= isinstance(token, (yaml.FlowSequenceEndToken, yaml.FlowMappingEndToken))
            if depth > MAX_NESTING:
                raise BrokenFile(entry.line, f"{entry.key} is nested over {MAX_NESTING} deep")
            # Between two tokens there can only be blanks and comments.
            entry.comments += re.findall("#.*", text[position : token.start_mark.index])
            position = max(position, token.end_mark.index)
        [value] = YAMLHandler().load(text, Loader=yaml.BaseLoader).values()
    except yaml.MarkedYAMLError as error:
        line = entry.line + (error.problem_mark.line if error.problem_mark else 0)
        raise BrokenFile(line, f"invalid YAML: {error.problem}") from None
    except BrokenFile:
        raise
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError, AttributeError):
        raise BrokenFile(entry.line, "invalid YAML") from None
    return "" if value in ("~", "null") else value
