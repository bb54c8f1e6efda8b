"""The default filters of preferences.yaml, which apply where a request gives no such filter."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import without_full_stop
from jp_enterprise_query.personal.preferences import Personal
from jp_enterprise_query.search.clause import Clause
from jp_enterprise_query.search.field_names import find_field
from jp_enterprise_query.search.filters import FILTERS, FLAGS, Filters, clauses, from_flags, texts


def defaults_for(index: Index, flags: Mapping[str, Any], personal: Personal) -> dict[str, Any]:
    """A default gives way to its own flag, and to a --where on its field.

    A default `where` gives way clause by clause, to any filter on the same field.
    """
    if not personal.default_filters:
        return {}
    by_where = {_key(index, clause) for clause in clauses(flags.get("where", ()))}
    by_flag = {find_field(index, field).key for field in _fields_of(flags)}
    used: dict[str, Any] = {}
    for flag, value in personal.default_filters.items():
        try:
            value = _checked(flag, value)
            if flag == "where":
                value = [str(c) for c in clauses(value) if _key(index, c) not in by_where | by_flag]
            elif flag in flags or any(
                find_field(index, f).key in by_where for f in _fields_of([flag])
            ):
                continue
        except (BadRequest, ValueError) as error:
            raise BadRequest(
                "The default {flag} in {path} is unusable; --no-personal ignores it. {error}.",
                flag=flag,
                path=personal.preferences_path,
                error=without_full_stop(str(error)),
            ) from None
        used |= {flag: value} if value != [] else {}
    return used


def _key(index: Index, clause: Clause) -> str:
    return find_field(index, clause.field).key


def _fields_of(flags: Iterable[str]) -> Iterator[str]:
    return filter(None, (FILTERS[FLAGS[flag]].field for flag in flags if flag in FLAGS))


def _checked(flag: str, value: Any) -> Any:
    """The value as `applied` shows it."""
    if flag == "exclude":
        return list(texts(value))
    read = Filters(**from_flags({flag: value})).to_json()
    return read.get(flag, value) if FLAGS[flag] == flag else value  # else it is in another unit
