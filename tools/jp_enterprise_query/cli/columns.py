"""Which columns a page is shown with, their headings, and a hit's value in each."""

from collections.abc import Sequence

from jp_enterprise_query.corpus.schema import field_name
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.page import Hit, Page

USUAL = (
    *("corporate_number", "name", "prefecture", "city"),
    *("industry", "employees", "capital_yen", "founded"),
)
_BOOKKEEPING = ("status", "dr_score", "hidden", "updated")

# The columns that are no field of a company.
_JAPANESE = {
    "score": "スコア",
    "excerpt": "該当箇所",
    "shared": "共通する語",
    "count": "企業数",
    "change": "変更",
    "date": "公表日",
    "effective": "変更日",
    "before": "変更前",
    "after": "変更後",
    "source": "出典",
    "sources": "各項目の出典",
    "extra": "その他",
}


def named(index: Index, typed: str, details: Sequence[str]) -> list[str]:
    """The columns of --fields."""
    allowed = [*index.schema, *details, "extra"]
    if typed == "all":
        return allowed
    names = list(dict.fromkeys(field_name(name) for name in typed.split(",")))
    if strange := [name for name in names if name not in allowed]:
        raise BadRequest(
            f"There is no field {strange[0][:40]!r}. Choose from {', '.join(allowed)}."
        )
    return names


def asked_about(index: Index, page: Page) -> list[str]:
    """The fields that the request filters or sorts by, which its reader will want to see."""
    keys = [key.removeprefix("min_").removeprefix("max_") for key in page.applied]
    keys = ["founded" if key.startswith("founded") else key for key in keys]
    keys.append(str(page.applied.get("sort")).partition(":")[0])
    if {"include_closed", "ids"} & set(keys) and index.known("closed"):
        keys.append("closed")
    return [name for name in index.schema.front_matter if name in keys]


def for_a_file(index: Index) -> list[str]:
    """Every field that these companies have, but not the closure of those that are all open."""
    unwanted = (*_BOOKKEEPING, "closed", "successor")
    return [
        name
        for name in index.schema.front_matter
        if name in USUAL or (name not in unwanted and index.known(name))
    ]


def heading(index: Index, name: str, language: str) -> str:
    if language != "ja":
        return name
    if name not in index.schema:
        return _JAPANESE.get(name, name)
    field = index.schema[name]
    return f"{field.label}(円)" if field.type == "yen" else field.label


def value_of(hit: Hit, name: str) -> object:
    if name == "excerpt":
        return (hit.excerpt and hit.excerpt.text) or None
    if name == "extra":
        return hit.company.extra or None
    value = hit.details[name] if name in hit.details else hit.company[name]
    return float(f"{value:.6g}") if name == "score" and isinstance(value, float) else value


def as_cell(value: object) -> str | int | float | None:
    """A value for a format that has no lists and no booleans."""
    if isinstance(value, tuple | list):
        return "; ".join(map(str, value))
    if isinstance(value, dict):
        return "; ".join(f"{header}: {_words(text)}" for header, text in value.items())
    if isinstance(value, bool):
        return "yes" if value else None
    return value if isinstance(value, int | float | None) else str(value)


def _words(value: object) -> object:
    return " ".join(filter(None, value.values())) if isinstance(value, dict) else value
