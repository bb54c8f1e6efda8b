"""One user's preferences, blacklist and query history."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.locations import make_private, personal_folder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import append_text

if TYPE_CHECKING:
    from jp_enterprise_query.personal.yaml_files import Setting


LANGUAGES = ("ja", "en", "zh")  # the agent answers in Chinese; the commands then use English


class Personal(NamedTuple):
    """What the personal files add to a search.

    A default filter is text as it would be typed after its flag, a list of such, or a bool.
    """

    default_filters: Mapping[str, object]
    language: str | None
    page_size: int | None
    blacklist: frozenset[str]
    preferences_path: Path


def load_personal() -> Personal:
    folder = personal_folder()
    path, blacklist = folder / "preferences.yaml", _read_blacklist(folder / "blacklist.yaml")
    preferences = _read_preferences(path)
    if preferences is None:
        return Personal({}, None, None, blacklist, path)
    filters = preferences["default_filters"].mapping()
    display = preferences["display"]
    display.mapping(("language", "results_per_page"))
    return Personal(
        {key.replace("-", "_"): _typed(item) for key, item in filters.items() if item.value},
        _language(preferences),
        display["results_per_page"].count(),
        blacklist,
        path,
    )


def preferred_language() -> str | None:
    """As `load_personal` has it, without reading a blacklist that may be long."""
    preferences = _read_preferences(personal_folder() / "preferences.yaml")
    return _language(preferences) if preferences else None


def _language(preferences: "Setting") -> str | None:
    language = preferences["display"]["language"]
    return language.choice(LANGUAGES) if language.value else None


def switched_on(feature: str, folder: Path) -> bool:
    """Whether the preferences in `folder` leave `history` or `recall` on."""
    preferences = _read_preferences(folder / "preferences.yaml")
    return preferences is None or preferences[feature].switch(default=True)


def add_to_history(command: str, result: str) -> None:
    folder = personal_folder()
    if switched_on("history", folder):
        day = make_private(folder) / time.strftime("history/%Y-%m/%d.md")
        append_text(day, f"- {time.strftime('%H:%M:%S')} `{command}` → {result}\n")


def corporate_number_in(entry: "Setting") -> str:
    """The number of a list entry, which is either bare or has notes beside it."""
    if isinstance(entry.value, dict):
        entry.mapping(("corporate_number", "name", "notes", "reason"))
        entry = entry["corporate_number"]
    number = entry.text() or ""
    if not (len(number) == 13 and number.isascii() and number.isdigit()):
        raise entry.error(
            Message("a corporate number has 13 digits, unlike {number!r}", number=number)
        )
    return number


def _read_preferences(path: Path) -> "Setting | None":
    preferences = _read_if_present(path)
    if preferences:
        preferences.mapping(("default_filters", "display", "history", "recall"))
        for feature in ("history", "recall"):
            preferences[feature].switch(default=True)
    return preferences


def _read_blacklist(path: Path) -> frozenset[str]:
    entries = _read_if_present(path)
    if entries is None:
        return frozenset()
    if isinstance(entries.value, dict):
        entries.mapping(("companies",))
        entries = entries["companies"]
    return frozenset(corporate_number_in(entry) for entry in entries.items())


def _read_if_present(path: Path) -> "Setting | None":
    if not os.path.exists(path):  # then a search does not even pay for the import
        return None
    from jp_enterprise_query.personal.yaml_files import read_settings

    return read_settings(path)


def _typed(setting: "Setting") -> object:
    if isinstance(setting.value, list):
        return [item.text() or "" for item in setting.value]
    text = setting.text() or ""
    return {"true": True, "false": False}.get(text.lower(), text)


def language_in_environment() -> str | None:
    """COMPANY_LANG, which may be written as a locale is: ja_JP.UTF-8."""
    value = os.environ.get("COMPANY_LANG", "").strip()
    code = value.lower().replace("-", "_").replace(".", "_").partition("_")[0]
    if code and code not in LANGUAGES:
        raise BadRequest("COMPANY_LANG must be ja or en, not {value!r}.", value=value[:40])
    return code or None


def chosen_language() -> str | None:
    """A setting that cannot be read counts as none here, or its error could not be told."""
    with suppress(CompanyError):
        return language_in_environment() or preferred_language()
    return None


def system_language() -> str:
    import locale

    names = map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), "") or locale.setlocale(locale.LC_CTYPE)  # Japanese_Japan.932
    return "ja" if name.lower().startswith("ja") else "en"
