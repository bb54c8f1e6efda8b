import pytest

from jp_enterprise_query.claude.guards import Guards
from jp_enterprise_query.claude.scope import Scope
from jp_enterprise_query.errors import BadRequest, Refused
from jp_enterprise_query.locations import bundled_skill
from tests.claude.support import write


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("guards", "max_results: 5\nrate_limt: 1/minute", "line 2: rate_limt is an unknown key"),
        ("guards", "\nrate_limit: fast", "line 2: rate_limit must read like"),
        ("guards", "max_results: 0", "line 1: max_results must be a whole number"),
        ("guards", "max_results: 1\nmax_results: 2", "line 2: max_results is given twice"),
        ("guards", "require_approval:\n- web_fetch\n- delete", "line 3: .* cannot be delete"),
        ("guards", "- max_results", "line 1: the file must hold"),
        ("guards", "[" * 600, "nested too deeply"),
        ("scope", "data_path: x\nallowed_operations: [search", "line 2: this is not valid YAML"),
        ("scope", "allowed_operations: search", "line 1: allowed_operations must be a list"),
        ("scope", "data_path: &a x\ndb_path: *a", "line 2: aliases"),
        ("scope", "\ndata_path: a\0", "line 2: this is not valid YAML"),
        ("scope", "\n# 東京".encode("cp932"), "line 2: not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_reported_with_its_line(home, name, text, problem):
    write(home / f"config/{name}.yaml", text)
    with pytest.raises(BadRequest, match=f"{name}.yaml.*{problem}"):
        (Guards if name == "guards" else Scope)(home)


def test_missing_files_give_the_bundled_limits(home):
    missing, bundled = Guards(home), Guards(bundled_skill())
    assert vars(missing) | {"path": None} == vars(bundled) | {"path": None}
    assert Scope(home).operations == Scope(bundled_skill()).operations


@pytest.mark.parametrize("text", ["allowed_operations: []", "allowed_operations:"])
def test_an_empty_list_of_operations_allows_none(home, text):
    write(home / "config/scope.yaml", text)
    with pytest.raises(Refused):
        Scope(home).check_operation("search")
