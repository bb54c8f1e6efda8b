"""Which language the user has asked for, and which the system speaks."""

import os
from contextlib import suppress

from jp_enterprise_query.agent.personal import LANGUAGES, preferred_language
from jp_enterprise_query.errors import BadRequest, CompanyError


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
