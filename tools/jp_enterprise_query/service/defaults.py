"""The default filters of preferences.yaml, which apply where a request gives no such filter."""

from collections.abc import Mapping
from typing import Any

from jp_enterprise_query.agent.personal import Personal
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.field_names import plain_name
from jp_enterprise_query.search.filters.arguments import clauses, texts
from jp_enterprise_query.search.filters.request import FLAGS, Filters, from_flags


def with_defaults(
    typed: Mapping[str, Any], personal: Personal
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The flags with the defaults added, and those defaults as `applied` shows them."""
    flags, used = dict(typed), {}
    for flag, value in personal.default_filters.items():
        try:
            value = _checked(flag, value)
        except (BadRequest, ValueError) as error:
            reason = str(error).rstrip(".")
            raise BadRequest(
                f"The default {flag} in {personal.preferences_path} is unusable. {reason}."
            ) from None
        if flag == "where":  # a clause gives way only to one on the same field
            given = clauses(flags.get(flag, ()))
            fields = {plain_name(clause.field) for clause in given}
            if kept := [str(c) for c in clauses(value) if plain_name(c.field) not in fields]:
                flags[flag], used[flag] = (*given, *kept), kept
        elif flag not in flags:
            flags[flag] = used[flag] = value
    return flags, used


def _checked(flag: str, value: Any) -> Any:
    if flag == "exclude":
        return list(texts(value))
    read = Filters(**from_flags({flag: value})).to_json()
    return read.get(flag, value) if FLAGS[flag] == flag else value  # else it is in another unit
