"""The fields of a company, as `data/schema.yaml` declares them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from jp_enterprise_query.files.locations import bundled

NUMERIC_TYPES = ("count", "yen", "date", "score")

_NICKNAMES = {
    "size": "employees",
    "capital": "capital_yen",
    "founded_year": "founded",
    "location": "prefecture",
    "id": "corporate_number",
}


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    label: str
    aliases: tuple[str, ...] = ()
    loose: tuple[str, ...] = ()
    score: int = 0
    bands: tuple[int, ...] = ()
    choices: tuple[str, ...] = ()


class Schema(Mapping[str, Field]):
    """Fields by name, in order. The index carries a copy, so a query parses no YAML."""

    def __init__(self, declared: dict[str, dict[str, Any]]) -> None:
        self.declared = declared
        self._fields = {
            name: Field(name, **{key: _frozen(value) for key, value in entry.items()})
            for name, entry in declared.items()
        }
        self.front_matter = [name for name in declared if name != "description"]
        self.list_positions = [self.front_matter.index(f.name) for f in self.of_type("list")]
        self.defaults: dict[str, Any] = {f.name: f.choices[0] for f in self.values() if f.choices}
        self.points = [(field.name, field.score) for field in self.values() if field.score]

    def __getitem__(self, name: str) -> Field:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def is_indexed_like(self, other: "Schema") -> bool:
        """Whether the two differ at most in the headers that they read."""
        ours, theirs = (
            [replace(f, aliases=(), loose=()) for f in s.values()] for s in (self, other)
        )
        return ours == theirs

    def of_type(self, *types: str) -> list[Field]:
        return [field for field in self._fields.values() if field.type in types]


def _frozen(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


@cache
def load_schema() -> Schema:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ten times as fast
    return Schema(yaml.load(bundled("data/schema.yaml").read_bytes(), loader))


def field_name(typed: str) -> str:
    """The field that a flag such as --sort names. There may be no such field."""
    name = typed.strip().lower().replace("-", "_")
    return _NICKNAMES.get(name, name)
