"""Changes to YAML files that keep the comments, order and quoting that people gave them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from jp_enterprise_query.agent.settings import read_utf8
from jp_enterprise_query.files.atomic import write_text


@contextmanager
def editing(path: Path) -> Iterator[Any]:
    """Yield a file's mapping, then save it. The caller has checked the file and holds the lock."""
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    before = read_utf8(path)
    document = yaml.load(before) or CommentedMap()
    yield document
    after = io.StringIO()
    yaml.dump(document, after)
    write_text(path, _with_every_comment(before, after.getvalue()))


def child(parent: Any, key: str, empty: Any) -> Any:
    """The collection under `key`, which becomes `empty` if nothing is written there."""
    # A project called 2026 is a number to YAML and text to us.
    key = next((known for known in parent if str(known) == key), key)
    if not parent.get(key):
        parent[key] = empty
    return parent[key]


def _with_every_comment(before: str, after: str) -> str:
    """Put back the comment lines that ruamel dropped.

    It ties a comment to the value above it, so removing an entry takes the next entry's heading
    along; and a file of nothing but comments loads as None.
    """
    old, new = before.splitlines(), after.splitlines()
    kept = {line.strip() for line in new}
    position = 0
    for line in old:
        rest = [candidate.strip() for candidate in new[position:]]
        if line.lstrip().startswith("#") and line.strip() not in kept:
            new.insert(position, line)
            position += 1
        elif line.strip() and line.strip() in rest:
            position += rest.index(line.strip()) + 1
    return "\n".join(new) + "\n"
