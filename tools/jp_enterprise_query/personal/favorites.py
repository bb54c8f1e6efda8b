"""favorites.yaml: the companies that a user keeps, by project."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import personal_folder
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.personal.preferences import corporate_number_in
from jp_enterprise_query.personal.yaml_files import (
    Setting,
    read_settings,
    save_settings,
)
from jp_enterprise_query.textfiles import user_lock


@dataclass(frozen=True)
class Favorite:
    project: str
    number: str
    name: str | None
    notes: str | None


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
        _favorites_in(settings := read_settings(favorites_file()))  # which checks it
        projects = settings["projects"].plain() or {}
        kept = projects[project] = projects.get(project) or {}
        entries = kept["companies"] = kept.get("companies") or []
        places = {_number(entry): place for place, entry in enumerate(entries)}
        for number, name in names.items():
            given = {"corporate_number": number, "name": name, "notes": notes}
            entry = {key: value for key, value in given.items() if value is not None}
            if (place := places.get(number)) is None:
                entries.append(entry)
            else:
                entries[place] = entries[place] | entry if type(entries[place]) is dict else entry
        save_settings(favorites_file(), {"projects": projects})


def remove_favorites(project: str | None, numbers: Collection[str]) -> None:
    """Drop companies from one project, or from all."""

    with user_lock():
        found = [favorite for favorite in read_favorites(project) if favorite.number in numbers]
        if missing := set(numbers) - {favorite.number for favorite in found}:
            raise BadRequest(
                "Not among the favorites: {missing}. See `company favorites list`.",
                missing=joined(sorted(missing)),
            )
        projects = read_settings(favorites_file())["projects"].plain()
        for kept in map(projects.get, {favorite.project for favorite in found}):
            kept["companies"] = [each for each in kept["companies"] if _number(each) not in numbers]
        save_settings(favorites_file(), {"projects": projects})


def favorites_file() -> Path:
    return personal_folder() / "favorites.yaml"


def _number(entry: Any) -> str:
    return str(entry["corporate_number"] if isinstance(entry, dict) else entry)
