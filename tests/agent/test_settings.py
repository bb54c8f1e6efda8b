from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jp_enterprise_query.agent.folders import bundled_skill
from jp_enterprise_query.agent.guards import Guards
from jp_enterprise_query.agent.scope import Scope
from jp_enterprise_query.agent.settings import parse_plain, parse_yaml
from jp_enterprise_query.errors import BadRequest, Refused
from tests.agent.support import read, write

PATH = Path("file.yaml")
VALUES = [
    "10/minute",
    "/a/東京",
    "'a #b'",
    "''",
    "'it''s'",
    "[a, b]",
    "[a,b]",
    "[null]",
    "null",
    "NO",
]
VALUES += ["", "~", "a: b", "a b", "*a", "0600001", "-", "a#b", "'open", "\t1", "a\u2028b"]
LINES = st.builds(
    "{}{}{}".format,
    st.sampled_from(["one: ", "two:  ", "three: ", "four:", " five: ", "- ", "", "# "]),
    st.sampled_from(VALUES),
    st.sampled_from(["", "", " ", " # note", "# note"]),
)


def unfold(setting):
    value = setting.value
    if isinstance(value, dict):
        value = {key: unfold(item) for key, item in value.items()}
    elif isinstance(value, list):
        value = [unfold(item) for item in value]
    return setting.line, value


@settings(max_examples=300)
@given(st.lists(LINES, max_size=2).map("\n".join))
def test_the_plain_reader_agrees_with_pyyaml_or_gives_up(text):
    if plain := parse_plain(PATH, text):
        assert unfold(plain) == unfold(parse_yaml(PATH, text))


@pytest.mark.parametrize("name", ["scope.yaml", "guards.yaml"])
def test_the_bundled_config_needs_no_pyyaml(name):
    assert parse_plain(PATH, read(bundled_skill() / "config" / name))


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("guards", "max_results: 5\nrate_limt: 1/minute", "line 2: unknown key rate_limt"),
        ("guards", "\nrate_limit: fast", "line 2: rate_limit must read like"),
        ("guards", "max_results: 0", "line 1: max_results must be a whole number"),
        ("guards", "max_results: 1\nmax_results: 2", "line 2: max_results is given twice"),
        ("guards", "require_approval:\n- web_fetch\n- delete", "line 3: .* cannot be delete"),
        ("guards", "- max_results", "line 1: the file must hold"),
        ("guards", "[" * 600, "nested too deeply"),
        ("scope", "data_path: x\nallowed_operations: [search", "line 2: not valid YAML"),
        ("scope", "allowed_operations: search", "line 1: allowed_operations must be a list"),
        ("scope", "data_path: &a x\ndb_path: *a", "line 2: aliases"),
        ("scope", "\ndata_path: a\0", "line 2: not valid YAML"),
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
