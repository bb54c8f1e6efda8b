"""A field of each type costs one entry in schema.yaml, here in a copy of the product."""

import shutil

import openpyxl
import pytest
import yaml

from jp_enterprise_query.corpus.fields import TYPES
from tests.support import ROOT, home_at, number, run, run_json, spawn

ONE_OF_A_KIND = {"website", "key", "name", "body", "prefecture", "city", "address"}
ONE_OF_A_KIND |= {"main_industry", "jsic", "sector", "founding"}
# By type: the cells of two companies, the lower first; their values; a clause for the second alone.
CASES = {
    "text": (["あお", "みどり色"], ["あお", "みどり色"], "~みどり"),
    "list": (["a", "b; c"], [["a"], ["b", "c"]], "=c"),
    "category": (["A", "A+"], ["A", "A+"], "=ａ+"),
    "industry": (["サービス業", "機械"], ["サービス業", "機械"], "=製造業"),
    "legal_form": (["合同会社", "株式会社"], ["合同会社", "株式会社"], "=㈱"),
    "tags": (["DX認定", "Pマーク、ISMS"], [["DX認定"], ["ISMS", "Pマーク"]], "=isms"),
    "flag": (["なし", "○"], [False, True], "!=no"),
    "count": (["9", "1,200人"], [9, 1200], ">=10"),
    "yen": (["300万円", "1.5億円"], [3 * 10**6, 15 * 10**7], ">1億"),
    "score": (["9.5", "80"], [9.5, 80], ">9.5"),
    "month": (["3月末", "2025年12月期"], [3, 12], "=12月"),
    "date": (["平成27年", "2020/4/1"], ["2015", "2020-04-01"], ">=令和2年"),
    "closure": (["2015/4/1", "2020/4/1"], ["2015-04-01", "2020-04-01"], ">2015"),
    "phone": (["03-1111-2222", "06-1111-2222"], ["03-1111-2222", "06-1111-2222"], "=0611112222"),
    "postal_code": (["060-0001", "〒100-0001"], ["0600001", "1000001"], "=100-0001"),
    "securities_code": (["1301", "7203"], ["1301", "7203"], "=72030"),
    "number": (
        sorted(map(number, (7, 8))),
        sorted(map(number, (7, 8))),
        f"={max(map(number, (7, 8)))}",
    ),
    "mark": (["no", "yes"], [None, True], "=yes"),
}
# Names that mean something in SQL must do as well.
NAMES = {kind: {"count": "order", "text": "group"}.get(kind, f"my_{kind}") for kind in CASES}


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    """A copy of the product writes the index, which carries its schema to any other."""
    copy = tmp_path_factory.mktemp("product")
    shutil.copytree(ROOT / "tools", copy / "tools")
    (copy / "data").mkdir()
    for table in [*ROOT.glob("data/*.tsv"), *ROOT.glob("data/*.yaml")]:
        shutil.copy(table, copy / "data")
    entries = {NAMES[kind]: {"type": kind, "label": f"試験{kind}"} for kind in CASES}
    with (copy / "data/schema.yaml").open("a", encoding="utf-8") as schema:
        yaml.safe_dump(entries, schema, allow_unicode=True)
    rows = [["法人番号", "会社名", *(f"試験{kind}" for kind in CASES)]]
    rows += ([number(n), "見本", *(case[0][n] for case in CASES.values())] for n in (0, 1))
    rows.append([number(2), "見本"])
    (copy / "list.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    env = {"PYTHONPATH": copy / "tools", "COMPANY_DATA": copy / "loaded", **home_at(copy)}
    assert run_json("company", "import", copy / "list.tsv", env=env, by=spawn)["unread"] == {}
    return env


def test_every_type_is_tried():
    assert CASES.keys() == TYPES.keys() - ONE_OF_A_KIND


@pytest.mark.parametrize("kind", CASES)
def test_the_field_is_filtered_sorted_and_grouped(env, kind):
    name, (_, values, clause) = NAMES[kind], CASES[kind]
    found = run_json("company-search", "--where", name + clause, env=env)["companies"]
    assert [company[name] for company in found] == values[1:]

    ordered = run_json("company-search", "--sort", f"{name}:desc", env=env)["companies"]
    assert [company[name] for company in ordered] == [values[1], values[0], None]

    groups = run_json("company-search", "--group-by", f"試験{kind}", env=env)["groups"]
    several = isinstance(values[1], list)
    assert len({group[name] for group in groups}) == (4 if several else 2 if kind == "mark" else 3)
    assert sum(group["count"] for group in groups) == 3 + several


def test_the_fields_are_exported_and_survive_their_files(env, home):
    spawn("company", "verify", env=env)
    run("company-search", "--id", number(1), "--out", "list.xlsx", env=env)
    exported = dict(zip(*openpyxl.load_workbook("list.xlsx").worksheets[0].values, strict=True))
    for kind, (_, (_, value), _) in CASES.items():
        cell = "; ".join(value) if isinstance(value, list) else "yes" if value is True else value
        cell = "100-0001" if kind == "postal_code" else cell
        assert exported[f"試験{kind}" + "(円)" * (kind == "yen")] == cell
