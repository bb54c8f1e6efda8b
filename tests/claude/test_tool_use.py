"""Many command lines against the PreToolUse rules. tests/cli/test_hook.py runs the process."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.claude.session import Session
from jp_enterprise_query.claude.shell import commands_in
from jp_enterprise_query.claude.tool_use import decide
from tests.claude.support import enter_project, write

FILE = "data/companies/13_東京都/7010001204947.md"
TOOLS = ".claude/skills/jp-enterprise-query/tools"
MEMORY = ".claude/skills/jp-enterprise-query/memory"

# A command line, then the answer before and after the skill is in use.
CASES = [
    ("grep -r AI data/companies", "deny", "deny"),
    ("grep -rnA3 -e AI -- data/companies/13_東京都/", "deny", "deny"),
    ("grep AI data/companies/*/*.md | head", "deny", "deny"),
    ("LC_ALL=C timeout 5 /usr/bin/grep --recursive 'a|b' ./src/../data", "deny", "deny"),
    ("cd data/companies && rg AI", "deny", "deny"),
    ("echo start\nrg -l -m 1 AI ~/project/data/companies 2>/dev/null", "deny", "deny"),
    ("echo $(find data/companies -name '*.md' | wc -l)", "deny", "deny"),
    ("bash -c 'find data -type f'", "deny", "deny"),
    ("rg AI data/*", "deny", "deny"),
    ("grep -r AI .", None, "deny"),
    ("rg -g '*.md' AI", None, "deny"),
    ("rg -g '*.py' TODO", None, None),
    ("grep -r --exclude-dir=data TODO .", None, None),
    ("find . -name '*.py'", None, None),
    ("grep -r data/companies src", None, None),
    ("grep -r AI data/companies-old data/state", None, None),
    (f"grep -n AI {FILE}", None, None),
    ("git log | rg fix", None, None),
    ("echo 'grep -r AI data/companies' # rm -r data", None, None),
    ("git commit -F - <<'END'\nrm -r data/companies\nEND", None, None),
    ("rm -rf data/companies/13_東京都", "ask", "ask"),
    ("rm data/companies/*/*.md", "ask", "ask"),
    ("rm -r data", "ask", "ask"),
    ("rm data/companies.pack", "ask", "ask"),
    ("find data/companies -name '*.md' -delete", "ask", "ask"),
    ("rm -r data/state", "ask", "ask"),
    ("rm data/state/withdrawn.tsv", "ask", "ask"),
    ("rm -rf data/st*", "ask", "ask"),
    ("find data/state -name '*.jsonl' -delete", "ask", "ask"),
    ("mv data/companies /tmp/x", "ask", "ask"),
    ("sed -i s/a/b/ data/companies/*/*.md", "ask", "ask"),
    (f"perl -pi -e s/a/b/ {FILE}", "ask", "ask"),
    ("find data -name '*.md' -exec sed -i.bak s/a/b/ {} +", "ask", "ask"),
    (f"cp new.md {FILE}", "ask", "ask"),
    (": > data/state/imports.jsonl", "ask", "ask"),
    ("sqlite3 data/companies.pack 'DELETE FROM documents'", "ask", "ask"),
    (f"sed -n 1,5p {FILE}; cp {FILE} copy.md; cat data/state/imports.jsonl", None, None),
    ("sed -i s/a/b/ *.md src/*.py; rm *.tmp; mv list.csv data/_raw/", None, None),
    (f"{TOOLS}/company-grep '物流　AI' --where \"a>1\"", "allow", "allow"),
    (f"'./{TOOLS}'/company status", "allow", "allow"),
    (f"{TOOLS}/company import a.csv", None, None),
    (f"{TOOLS}/company-search; rm x", None, None),
    (f"{TOOLS}/company-search > x", None, None),
    (f'{TOOLS}/company-search --name "$(id)"', None, None),
    (f"PATH=. {TOOLS}/company-search", None, None),
    (f"{TOOLS}/company-search --install-completion", None, None),
    (f"{TOOLS}/company-search --out a.csv --approved", "ask", "ask"),
    ("./company-search", None, None),
    ("company import all.csv --prune --yes", "ask", "ask"),
    ("company import all.csv --prune", None, None),
    ("company fetch --prefecture 鳥取", "ask", "ask"),
    ("company fetch --help", None, None),
    (f"rm {FILE}", None, None),
    ("rm -rf build data/enterprises.db", None, None),
    ("tools/company-search --out all.csv --approved", "ask", "ask"),
    ("company-search --out list.csv --force", "ask", "ask"),
    ("company-search --out list.csv", None, None),
    ("curl https://example.com", None, "ask"),
    ("company skill install --data /tmp", "ask", "ask"),
    (f"sed -i s/10/99/ {MEMORY}/../config/guards.yaml", "ask", "ask"),
    ("company memory add 'a fact' --layer=team", "ask", "ask"),
    (f"echo a fact >> {MEMORY}/notes.md", "ask", "ask"),
    ("company memory add 'a fact'", None, None),
    ("company memory add 'never use --layer team'", None, None),
    ("company memory init --layer personal", None, None),
]


POWERSHELL_CASES = [
    (r"Select-String -Path data\companies\*\*.md -Pattern AI", "deny", "deny"),
    (r"Get-ChildItem data\companies -Recurse | sls AI", "deny", "deny"),
    (r"findstr /s AI data\companies", "deny", "deny"),
    (r"Set-Location data; rg.exe AI companies", "deny", "deny"),
    ("gci -Recurse -Filter *.md", None, "deny"),
    ("gci -Recurse -Filter *.py", None, None),
    (r"dir data\companies; Get-Content " + FILE, None, None),
    (r"Remove-Item -Recurse -Force .\data", "ask", "ask"),
    (f"Set-Content -Value x -Path {FILE}", "ask", "ask"),
    ("Invoke-WebRequest https://example.com", None, "ask"),
    (r"C:\bin\company.exe import all.csv --prune --yes", "ask", "ask"),
    (f"& '{TOOLS}\\company-grep.exe' '物流 OR AI' --where \"a>1\"", "allow", "allow"),
    (f"& '{TOOLS}/company-grep' 'a’; calc; ‘b'", None, None),
    (f"& '{TOOLS}/company-grep' (calc)", None, None),
    (f"& '{TOOLS}/company-grep' \"$(calc)\"", None, None),
]


@pytest.mark.parametrize(("tool", "cases"), [("Bash", CASES), ("PowerShell", POWERSHELL_CASES)])
def test_each_command_line_gets_its_answer(tool, cases, home, monkeypatch):
    skill = enter_project(home, monkeypatch)
    write(FILE, "")
    in_use = Session("in-use", skill)

    def answer(line, session):
        decision = decide(tool, {"command": line}, Path.cwd(), skill, session)
        return decision and decision.permission

    for number, (line, before, after) in enumerate(cases):
        with in_use.writing():
            in_use.add_event("prompt")
        answers = answer(line, Session(f"new{number}", skill)), answer(line, in_use)
        assert answers == (before, after), line


@given(st.text("ab -;&|<>()`'\"\\\n#$=", max_size=30))
def test_any_command_line_can_be_read(line):
    commands_in(line, Path("/"))


@pytest.mark.parametrize("line", ["'" * 50_001, "a" * 100_000, '"\\' * 20_000], ids=len)
def test_a_long_command_line_can_be_read(line):
    commands_in(line, Path("/"))
