"""Saved searches.

A watch is watches/NAME.json. NAME.last is its last run, NAME.agent an agent's, and NAME.cells has
the user's own columns of its --ids list. Those, and the numbers in its filters, are as they were
when it was added, and stand in for a list that can no longer be read.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from jp_enterprise_query.agent.favorites import favorites_file
from jp_enterprise_query.agent.folders import personal_folder, user_lock
from jp_enterprise_query.agent.personal import load_personal
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.files.locations import file_edition
from jp_enterprise_query.index.publishing import newest
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.search.searcher import Mode
from jp_enterprise_query.wording import Message, without_full_stop

Cells = Mapping[str, Mapping[str, str]]  # by corporate number and heading


@dataclass(frozen=True)
class Watch:
    """It names its own data and synonyms, since cron runs far from any scope.yaml."""

    name: str
    filters: Filters
    data: str
    db: str
    demo: bool = False
    query: str | None = None
    mode: Mode = "query"
    synonyms: str | None = None
    use_blacklist: bool = True
    lists: Mapping[str, list[str]] = field(default_factory=dict)  # read at each run; by flag

    def to_json(self) -> dict[str, Any]:
        """All but its name, which is its file's."""
        saved = vars(self) | {"filters": self.filters.to_json()}
        saved["estimates"] = not self.filters.stated_only
        return {key: value for key, value in saved.items() if key != "name"}

    def blacklist(self) -> frozenset[str]:
        return load_personal().blacklist if self.use_blacklist else frozenset()

    def stamp(self) -> str:
        """All that the result depends on."""
        paths = [str(newest(Path(self.db))), self.synonyms, *chain(*self.lists.values())]
        paths += [str(favorites_file())] if self.lists else []
        files = [file_edition(Path(file)) for file in paths if file]
        return hashlib.sha256(repr((self, files, sorted(self.blacklist()))).encode()).hexdigest()


def watch_names() -> list[str]:
    return sorted(path.stem for path in (personal_folder() / "watches").glob("*.json"))


def watch_file(name: str, suffix: str = "json") -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise BadRequest(
            "{name!r} cannot name a watch. Use letters, digits and hyphens.", name=name
        )
    return personal_folder() / "watches" / f"{name}.{suffix}"


def read_watch(name: str) -> Watch:
    path = _existing(name)
    try:
        saved = json.loads(read_utf8(path))
        filters = saved.pop("filters", {})
        _check_types(saved)
        # One that does not say was saved before estimates, which would all come as news.
        if not saved.pop("estimates", False):
            filters = {**filters, "stated_only": True}
        return Watch(name, Filters.from_json(filters), **saved)
    except (ValueError, TypeError, AttributeError, BadRequest) as error:
        raise BadRequest(
            "{path} is not a watch ({error}). Fix it or remove it.",
            path=path,
            error=without_full_stop(str(error)),
        ) from None


def add_watch(watch: Watch, first_run: str, cells: Cells) -> None:
    path = watch_file(watch.name)
    with user_lock():
        if path.exists():
            raise BadRequest(
                "There is a watch called {name}. Remove it, or rename this.", name=watch.name
            )
        write_text(watch_file(watch.name, "last"), first_run)
        if cells:
            write_text(watch_file(watch.name, "cells"), json.dumps(cells, ensure_ascii=False))
        write_text(path, json.dumps(watch.to_json(), ensure_ascii=False, indent=2) + "\n")


def remove_watch(name: str) -> None:
    with user_lock():
        _existing(name).unlink()
        for suffix in ("last", "agent", "cells", "txt"):
            watch_file(name, suffix).unlink(missing_ok=True)


def read_cells(watch: Watch) -> Cells:
    path = watch_file(watch.name, "cells")
    try:
        return {n: dict(cells) for n, cells in json.loads(read_utf8(path) or "{}").items()}
    except (ValueError, TypeError, AttributeError):
        raise BadRequest(
            "{path} is damaged. Delete it, or add the watch again.", path=path
        ) from None


def _existing(name: str) -> Path:
    if not (path := watch_file(name)).exists():
        raise BadRequest("There is no watch called {name}. See `company watch list`.", name=name)
    return path


def _check_types(saved: Mapping[str, Any]) -> None:
    for key, value in saved.items():
        if key == "lists":
            is_sound = all(
                type(its) is list and {*map(type, its)} <= {str} for its in value.values()
            )
        else:
            kind = bool if key in ("demo", "use_blacklist", "estimates") else str
            is_sound = type(value) is kind or (value is None and key in ("query", "synonyms"))
        if not is_sound:
            raise ValueError(Message("{key} cannot be {value!r}", key=key, value=value))
