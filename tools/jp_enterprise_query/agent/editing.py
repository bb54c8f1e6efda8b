"""Changes to YAML files that keep the comments, order and quoting that people gave them."""

import io
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.edited import read_utf8

_COMMENT = re.compile(r"""(?>(?:'[^']*'|"[^"]*"|[^#]|(?<=\S)#)*)(#.*)""")


@contextmanager
def editing(path: Path) -> Iterator[Any]:
    """Yield a file's mapping, then save it. The caller has checked the file and holds the lock."""
    before = read_utf8(path)
    try:
        document = _yaml().load(before) or {}
    except (YAMLError, ValueError) as error:  # 2020-13-01 is text to us and a bad date to ruamel
        problem = str(error).strip().splitlines()[0]
        raise BadRequest(
            "{path} cannot be edited ({problem}). Quote that value.", path=path, problem=problem
        ) from None
    yield document
    write_text(path, _faithful_text(document, before))


def with_items_added(text: str, last_item: int, items: list[Any]) -> str | None:
    """The text with more items in the block list whose last one starts on this line.

    It spares loading a long file, but does not understand YAML: the caller checks the result.
    """
    lines = text.removesuffix("\n").split("\n")
    if not (dash := re.match(" *(?=- )", lines[last_item - 1])):
        return None
    end = last_item
    for number, line in enumerate(lines[last_item:], last_item + 1):
        if line.strip() and not line.lstrip().startswith("#"):
            if not line.startswith(f"{dash[0]} "):
                break
            end = number
    _yaml().dump(items, dumped := io.StringIO())
    added = textwrap.indent(textwrap.dedent(dumped.getvalue()), dash[0]).removesuffix("\n")
    return "\n".join([*lines[:end], added, *lines[end:], ""])


def child(parent: Any, key: str, empty: Any) -> Any:
    """The collection under `key`, which becomes `empty` if nothing is written there."""
    # A project called 2026 is a number to YAML and text to us.
    key = next((known for known in parent if str(known) == key), key)
    if not parent.get(key):
        parent[key] = empty
    return parent[key]


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _faithful_text(document: Any, before: str) -> str:
    """Around some comments ruamel writes broken YAML, so each attempt is read back."""
    for version in (document, _bare(document)):
        _yaml().dump(version, dumped := io.StringIO())
        after = _with_every_comment(before, dumped.getvalue())
        with suppress(YAMLError):
            if _bare(_yaml().load(after)) == _bare(document):
                return after
    return "\n".join([*filter(None, map(_comment, before.splitlines())), dumped.getvalue()])


def _bare(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _bare(item) for key, item in value.items()}
    return [_bare(item) for item in value] if isinstance(value, list) else value


def _with_every_comment(before: str, after: str) -> str:
    """Put back the comments that ruamel dropped, each on a line of its own where it was.

    It ties a comment to the value above it, so removing an entry takes the next entry's heading
    along; and a file of nothing but comments loads as None.
    """
    old, new = before.splitlines(), after.splitlines()
    lost = Counter(filter(None, map(_comment, old))) - Counter(map(_comment, new))
    if not lost:
        return after
    merged = []
    matcher = SequenceMatcher(None, list(map(str.strip, old)), list(map(str.strip, new)))
    for change, old_start, old_end, start, end in matcher.get_opcodes():
        for line in old[old_start:old_end] if change != "equal" else ():
            if _comment(line) in lost:
                merged.append(line.removesuffix(line.lstrip()) + _comment(line))
        merged += new[start:end]
    return "\n".join(merged) + "\n"


def _comment(line: str) -> str:
    found = _COMMENT.match(line)
    return found[1].rstrip() if found else ""
