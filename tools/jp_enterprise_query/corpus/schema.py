"""The fields of a company, as `data/schema.yaml` declares them."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

from jp_enterprise_query.corpus.company import Estimate, Value
from jp_enterprise_query.corpus.fields import TYPES
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import bundled
from jp_enterprise_query.messages import joined

Declared = dict[str, dict[str, Any]]  # each field's entry


class Schema(Mapping[str, Field]):
    """Fields by name, in order. The index carries a copy, so a query parses no YAML."""

    def __init__(self, declared: Declared) -> None:
        self.declared = declared
        self._fields = {name: _field(name, **entry) for name, entry in declared.items()}
        self.columns = [field.name for field in self.values() if not field.is_body]  # in SQL
        self.derived = [field for field in self.values() if field.is_derived]
        self.front_matter = [name for name in self.columns if not self[name].is_derived]
        self.estimated = [field for field in self.values() if field.estimated_from]
        self.hiding = [field.name for field in self.values() if field.hides_company]
        self.encoded = [field for field in self.values() if field.is_encoded]
        self.defaults: dict[str, Any] = {f.name: f.choices[0] for f in self.values() if f.choices}
        self.score_for = lru_cache(maxsize=1024)(self._score_for)

    def __getitem__(self, name: str) -> Field:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def _score_for(self, known: tuple[str, ...]) -> int:
        """The dr_score of a company that has these fields, and is given none."""
        return min(100, sum(field.score for field in self.values() if field.name in known))

    def estimates(self, values: Mapping[str, Value], guess: Estimate | None) -> dict[str, Estimate]:
        """The estimates of those fields that have no stated value."""
        found = {}
        for field in self.estimated:
            if field.key not in values and (estimate := field.estimate(values, guess)):
                found[field.name] = estimate
        return found

    def is_indexed_like(self, other: "Schema") -> bool:
        """Whether the two differ at most in the headers that they read."""
        ours, theirs = (
            [(name, its | {"aliases": (), "loose": ()}) for name, its in schema.declared.items()]
            for schema in (self, other)
        )
        return ours == theirs


def _field(name: str, /, type: str = "", label: str = "", **attributes: Any) -> Field:
    if type not in TYPES:
        raise BadRequest(
            "In schema.yaml, the type of {name} must be one of {types}.",
            name=name,
            types=joined(TYPES),
        )
    if strange := attributes.keys() - Field.__dataclass_fields__.keys():
        raise BadRequest(
            "In schema.yaml, {name} has the unknown key {key}.", name=name, key=min(strange)
        )
    return TYPES[type](name, label or name, **attributes)


@cache
def load_schema() -> Schema:
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ten times as fast
    return Schema(yaml.load(bundled("data/schema.yaml").read_bytes(), loader))
