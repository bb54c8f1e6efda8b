"""How a request was read, on one line."""

from collections.abc import Mapping

from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.messages import Label, joined, labels

_KEYS = labels(
    *("location", "industry", "sub_industry", "funding_stage", "status", "legal_form", "name"),
    *("min_employees", "max_employees", "min_capital", "max_capital", "founded_after"),
    *("founded_before", "not_location", "not_industry", "not_legal_form", "companies_only"),
    *("where", "include_closed", "include_unknown", "stated_only", "default_filters", "sort"),
    *("ids", "exclude", "blacklist", "compare", "listed", "found", "excluded", "unresolved"),
    *("query", "any", "regex", "literal", "synonyms", "spellings", "own_business"),
    *("similar", "seeds", "words", "by", "size", "age", "place"),
    *("since", "until", "kind", "covers", "from", "to", "union", "intersection", "difference"),
    *("columns", "corporate_number", "address", "postal_code", "prefecture", "city", "town"),
    *("chome", "house", "securities_code"),
    *("street", "website", "email", "phone", "rows", "matched", "ambiguous", "none"),
)
_KEYED_BY_THE_USER = ("synonyms", "spellings")


def describe(applied: Mapping[str, object]) -> str:
    return joined((_shown(key, value, _KEYS) for key, value in applied.items()), "; ")


def _shown(key: str, value: object, keys: Mapping[str, str]) -> str:
    if isinstance(value, int) and key.endswith("_yen"):
        key, value = key.removesuffix("_yen"), in_man(value)
    name = keys.get(key, key)
    if isinstance(value, dict):
        inner = {} if key in _KEYED_BY_THE_USER else keys
        return name + " (" + joined((_shown(*each, inner) for each in value.items()), ", ") + ")"
    if key == "where" and isinstance(value, list):
        return name + " " + joined(value, Label(" AND "))
    if isinstance(value, list | tuple):
        return name + "=" + joined(value, "|")
    return name if value is True else name + "=" + str(value)
