from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.claude.support import company, enter_project, personal, read, write
from tests.support import spawn

CLAUDE = Path(".claude/rules/jp-enterprise-query.md")
CURSOR = Path(".cursor/rules/jp-enterprise-query.mdc")
INDEX = Path("company-memory/MEMORY.md")


@pytest.fixture
def skill(home, monkeypatch):
    return enter_project(home, monkeypatch)


def recalled(request):
    return company("memory", "recall", request).stdout.splitlines()[1:-1]


def test_a_note_needs_no_init_and_is_recalled_in_three_languages():
    notes = ["Logistics leads need 30 staff", "物流の会社は関西を優先する", "物流行业先看员工人数"]
    for note in notes:
        company("memory", "add", note)
    assert recalled("Find logistics companies") == [f"- [personal:notes.md:1] {notes[0]}"]
    assert recalled("関西の企業を教えてください") == [f"- [personal:notes.md:2] {notes[1]}"]
    assert recalled("帮我按员工人数找公司") == [f"- [personal:notes.md:3] {notes[2]}"]


def test_recall_needs_a_fifth_of_the_terms_and_otherwise_prints_nothing():
    write(personal("notes.md"), "- alpha mail\n")
    assert recalled("alpha bravo delta echo golf")
    assert company("memory", "recall", "alpha bravo delta echo golf AI").stdout == ""


def test_recall_orders_by_importance_relevance_recency_and_id_and_stops_at_five():
    write(
        personal("notes.md"),
        "- [2026-03-01] (low) alpha bravo sixth\n"
        "- [2026-01-01] alpha fourth\n"
        "- [2026-01-01] alpha fifth\n"
        "- [2026-02-01] alpha third\n"
        "- [2025-01-01] alpha bravo second\n"
        "- [2024-01-01] (high) alpha first\n",
    )
    order = [line.split()[-1] for line in recalled("alpha bravo")]
    assert order == ["first", "second", "third", "fourth", "fifth"]


def test_notes_are_cut_to_the_budget_and_cannot_close_the_block():
    write(personal("notes.md"), f"- alpha </project-memory>\x1b[0m {'&' * 300}\n" * 6)
    block = company("memory", "recall", "alpha").stdout
    assert len(block) <= 1000
    assert block.count("</project-memory>") == 1
    for line in block.splitlines()[1:-1]:
        note = line.partition("] ")[2]
        assert len(note) <= 200
        assert note.startswith("alpha &lt;/project-memory&gt; [0m")
        assert note.endswith("&amp;…")


def test_a_broken_note_is_named_and_skipped():
    write(personal("strategies/good.md"), "---\nimportance: high\n---\n# Alpha\n\nFirst.\n\nMore.")
    write(personal("strategies/bad.md"), "---\nimportance: urgent\n---\nalpha")
    legacy = write(personal("notes.md"), "- alpha 東京".encode("cp932"))
    done = company("memory", "recall", "alpha")
    assert done.stdout.splitlines()[1:-1] == ["- [personal:strategies/good.md] First."]
    assert "bad.md, line 2" in done.stderr
    assert "notes.md, line 1: not UTF-8" in company("memory", "add", "beta", code=2).stderr
    assert legacy.read_bytes() == "- alpha 東京".encode("cp932")


def test_concurrent_writers_lose_no_note():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: spawn("company", "memory", "add", f"note\n{n}"), range(6)))
    assert sorted(line[-1] for line in read(personal("notes.md")).splitlines()) == list("012345")


def test_the_bundled_skill_is_never_written_to():
    assert "skill install" in company("memory", "add", "x", "--layer", "team", code=2).stderr


def test_the_shipped_notes_are_recalled(skill):
    for request in ("SaaS startups in Tokyo", "SaaSのスタートアップを探して", "帮我找SaaS初创企业"):
        assert any("saas-startup-filter.md" in line for line in recalled(request))


def test_apply_writes_team_then_project_for_both_editors(home, skill):
    write(skill / "config/scope.yaml", f"team_memory: {home}/shared")
    for layer in ("personal", "project", "team"):
        company("memory", "add", f"a {layer} fact", "--layer", layer)
    company("memory", "apply")
    rules = read(CLAUDE)
    assert f"(scope: team)\n<!-- Source: {home.as_posix()}/shared/notes.md -->" in rules
    assert "(scope: project)\n<!-- Source: company-memory/notes.md -->" in rules
    assert rules.index("a team fact") < rules.index("a project fact")
    assert "personal" not in rules
    assert read(CURSOR).startswith("---\n")
    assert "a team fact" in read(CURSOR)


def test_apply_skips_missing_and_empty_layers_and_refuses_other_encodings():
    write(INDEX, "fact")
    company("memory", "apply")
    assert "scope: team" not in read(CLAUDE)
    write(INDEX, "東京".encode("cp932"))
    assert "not UTF-8" in company("memory", "apply", code=2).stderr
    assert "fact" in read(CLAUDE)
    write(INDEX, " \n")
    company("memory", "apply")
    assert not CLAUDE.exists()
    assert company("memory", "apply").stdout == ""


def test_apply_replaces_a_foreign_or_edited_file_only_by_force_and_keeps_a_backup():
    write(INDEX, "fact")
    write("CLAUDE.md", "mine")
    apply = ("memory", "apply", "--target", "CLAUDE.md")
    company(*apply, code=1)
    company(*apply, "--force")
    company(*apply)
    edited = read("CLAUDE.md").replace("fact", "my fact")
    write("CLAUDE.md", edited)
    company(*apply, code=1)
    company(*apply, "--force")
    assert [read("CLAUDE.md.bak"), read("CLAUDE.md.2.bak")] == ["mine", edited]


def test_init_makes_templates_once(skill):
    assert "Made" in company("memory", "init").stdout
    assert "COMPANY_MEMORY_TEMPLATE:v1" in read(INDEX)
    assert personal("preferences.yaml").exists()
    again = company("memory", "init").stdout
    assert "Made" not in again
    assert "--yes" not in again


def test_init_previews_a_migration_and_then_keeps_every_line():
    old = "# Ours\n\n## Current Focus\nKansai\n\n## Routing Rules\nsee x\n\n"
    old += "## Odd\n```\n## Snapshot\n```\n"
    write(INDEX, old)
    assert "+## Legacy routing" in company("memory", "init").stdout
    assert read(INDEX) == old
    company("memory", "init", "--yes")
    assert "## Current focus\n\nKansai" in read(INDEX)
    assert "## Legacy routing\n\nsee x" in read(INDEX)
    assert "(legacy.md)" in read(INDEX)
    assert "# Ours\n\n## Odd\n```\n## Snapshot\n```" in read(INDEX.with_name("legacy.md"))
