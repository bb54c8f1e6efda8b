"""favorites.yaml: the companies that a user keeps, by project."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jp_enterprise_query.agent.folders import personal_folder, user_lock
from jp_enterprise_query.agent.personal import corporate_number_in
from jp_enterprise_query.agent.settings import Setting, parse_settings, read_settings
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.wording import Message, joined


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
    from jp_enterprise_query.agent.editing import child, editing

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
    from jp_enterprise_query.agent.editing import with_items_added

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
    from jp_enterprise_query.agent.editing import child, editing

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
