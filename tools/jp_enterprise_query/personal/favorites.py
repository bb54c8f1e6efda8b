"""favorites.yaml: the companies that a user keeps, by project."""

import io
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import personal_folder
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.personal.preferences import corporate_number_in
from jp_enterprise_query.personal.yaml_files import Setting, parse_settings, read_settings
from jp_enterprise_query.textfiles import read_utf8, user_lock, write_text

_COMMENT = re.compile(r"""(?>(?:'[^']*'|"[^"]*"|[^#]|(?<=\S)#)*)(#.*)""")


@dataclass(frozen=True)
class Favorite:
    project: str
    number: str
    name: str | None
    notes: str | None

    def as_entry(self) -> dict[str, str]:
        given = {"corporate_number": self.number, "name": self.name, "notes": self.notes}
        return {key: value for key, value in given.items() if value is not None}


def read_favorites(project: str | None = None) -> list[Favorite]:
    """The favorites of one project, which must exist, or of all."""
    return _favorites_in(read_settings(favorites_file()), project)


def _favorites_in(settings: Setting, project: str | None = None) -> list[Favorite]:
    settings.mapping(("projects",))
    projects = settings["projects"].mapping()
    if project is not None and project not in projects:
        known = joined(projects) or Message("none")
        raise BadRequest(
            "{path} has no project {project}. It has: {known}.",
            path=favorites_file(),
            project=project,
            known=known,
        )
    favorites = []
    for label, setting in projects.items():
        setting.mapping(("companies", "notes"))
        for entry in setting["companies"].items():
            details = entry.mapping() if isinstance(entry.value, dict) else {}
            name, notes = (details[k].text() if k in details else None for k in ("name", "notes"))
            favorites.append(Favorite(label, corporate_number_in(entry), name, notes))
    return [favorite for favorite in favorites if project in (None, favorite.project)]


def add_favorites(project: str, names: Mapping[str, str | None], notes: str | None) -> None:
    """Keep companies, given as number → name. One that is already kept takes the new notes."""

    with user_lock():
        if _append([Favorite(project, *each, notes) for each in names.items()], project):
            return
        with editing(favorites_file()) as document:
            entries = child(child(child(document, "projects", {}), project, {}), "companies", [])
            places = {_number(entry): place for place, entry in enumerate(entries)}
            for number, name in names.items():
                entry = Favorite(project, number, name, notes).as_entry()
                if number not in places:
                    entries.append(entry)
                elif isinstance(entries[places[number]], dict):
                    entries[places[number]].update(entry)
                else:
                    entries[places[number]] = entry


def _append(new: list[Favorite], project: str) -> bool:
    """The usual case, without the seconds that `editing` takes over thousands of favorites."""

    settings = parse_settings(favorites_file(), before := read_utf8(favorites_file()))
    kept = _favorites_in(settings)
    entries = settings["projects"][project]["companies"].items()
    if not entries or {f.number for f in new} & {f.number for f in kept if f.project == project}:
        return False
    with suppress(BadRequest):
        after = with_items_added(before, entries[-1].line, [each.as_entry() for each in new])
        if after and set(_favorites_in(parse_settings(favorites_file(), after))) == {*kept, *new}:
            write_text(favorites_file(), after)
            return True
    return False


def remove_favorites(project: str | None, numbers: Collection[str]) -> None:
    """Drop companies from one project, or from all."""

    with user_lock():
        found = [favorite for favorite in read_favorites(project) if favorite.number in numbers]
        if missing := set(numbers) - {favorite.number for favorite in found}:
            raise BadRequest(
                "Not among the favorites: {missing}. See `company favorites list`.",
                missing=joined(sorted(missing)),
            )
        with editing(favorites_file()) as document:
            for label in {favorite.project for favorite in found}:
                entries = child(document["projects"], label, {})["companies"]
                for place in reversed(range(len(entries))):
                    if _number(entries[place]) in numbers:
                        del entries[place]


def favorites_file() -> Path:
    return personal_folder() / "favorites.yaml"


def _number(entry: Any) -> str:
    return str(entry["corporate_number"] if isinstance(entry, dict) else entry)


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
