"""Every command that the skill and its two manual pages show, run on the sample."""

import re
import shlex

import pytest

from jp_enterprise_query.locations import bundled_skill
from jp_enterprise_query.search.searcher import Searcher
from tests.claude.support import call, enter_project, read, write
from tests.support import ROOT

PAGES = [*sorted(bundled_skill().rglob("*.md")), ROOT / "docs/skill.md", ROOT / "docs/memory.md"]
REAL = "1180301018771|トヨタ|7267"


def commands_on(page):
    lines = "".join(re.findall(r"```bash\n(.*?)```", read(page), re.DOTALL)).splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.mark.parametrize(
    "page", [*filter(commands_on, PAGES)], ids=lambda p: "/".join(p.parts[-2:])
)
def test_every_command_shown_runs_as_an_agent(page, home, monkeypatch, sample):
    write(enter_project(home, monkeypatch, sample) / "config/guards.yaml", "rate_limit: 99/minute")
    with Searcher(sample) as searcher:
        company = searcher.search().companies[0]
    for line in commands_on(page):
        words = shlex.split(re.sub(REAL, company.corporate_number, line), comments=True)
        call(*words, COMPANY_SESSION_ID="s1")


def test_every_flag_that_the_skill_names_exists():
    commands = ["similar", "changes", "fetch", "import", "memory add", "favorites add"]
    commands += ["session plan", "session save"]
    helps = call("company-grep", "--help").stdout
    helps += "".join(call("company", *words.split(), "--help").stdout for words in commands)
    text = "".join(map(read, bundled_skill().rglob("*.md")))
    assert set(re.findall(r"--[a-z][a-z-]+", text)) <= set(re.findall(r"--[a-z-]+", helps))
