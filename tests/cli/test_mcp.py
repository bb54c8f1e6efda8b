"""The server as a process, through the SDK's client."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from jp_enterprise_query import import_files
from scripts.make_reference import commands
from tests.claude.support import company, enter_project, personal, read, write
from tests.support import BIN, ON_WINDOWS, SAMPLE, run, write_labelled

SEED = "9994942859575"


class Server:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def read_only(self):
        return [tool.name for tool in self.tools() if tool.annotations.read_only_hint]

    def call(self, name, fails=False, **arguments):
        result = self._portal.call(partial(self._client.call_tool, f"company_{name}", arguments))
        [content] = result.content
        assert result.is_error == fails, content.text
        return content.text


@contextmanager
def serving(*flags, **started):
    started = {"command": str(BIN / "company"), "args": ["mcp", *map(str, flags)], **started}
    started["env"] = {**os.environ, **started.get("env", {})}
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(StdioServerParameters(**started))) as client,
    ):
        yield Server(portal, client)


@pytest.fixture
def skill(home, monkeypatch, sample):
    skill = enter_project(home, monkeypatch, sample)
    write(skill / "config/guards.yaml", "rate_limit: 99/minute")
    return skill


def without_arguments(text):
    return re.sub(r"--[a-z-]+|-[EF]\b|`[a-z_]+`", "", text)


def test_each_tool_has_its_commands_flags_and_gives_its_answer(skill):
    shutil.copy(SAMPLE.with_name("customers.csv"), "顧客.csv")
    same = [
        ("search", {"location": "東京", "max_employees": 50}, "--location 東京 --max-employees 50"),
        ("grep", {"query": "物流", "own_business": True}, "物流 --own-business"),
        ("grep", {"query": "ケア", "fixed_strings": True, "lang": "ja"}, "ケア -F --lang ja"),
        ("show", {"numbers": [SEED], "sources": True}, f"{SEED} --sources"),
        ("similar", {"numbers": int(SEED), "limit": 3, "like": None}, f"{SEED} --limit 3"),
        ("match", {"file": "顧客.csv", "name_column": 1}, "顧客.csv --name-column 1"),
        ("changes", {"since": "2020", "group_by": ["kind"]}, "--since 2020 --group-by kind"),
        ("status", {}, ""),
    ]
    with serving("--folder", ".") as server:
        for name, arguments, flags in same:
            words = [f"company-{name}"] if name in ("search", "grep") else ["company", name]
            printed = run(*words, *flags.split(), env={"COMPANY_SESSION_ID": "s1"}).stdout
            served = server.call(name, **arguments)
            assert "--" not in served and without_arguments(served) == without_arguments(printed)
        tools = {tool.name: tool.input_schema["properties"].keys() for tool in server.tools()}

    assert len(tools) == 7
    for name, command in commands():
        if offered := tools.get(name.replace("-", "_").replace(" ", "_")):
            flags = {max(p.opts, key=len).lstrip("-").replace("-", "_") for p in command.params}
            unoffered = {"data", "db", "output", "files_only", "words", "query"}
            assert {f for f in flags ^ offered if "completion" not in f} <= unoffered


def test_a_mistake_is_an_error_and_the_server_goes_on():
    with serving() as server:
        assert len(server.read_only()) == 7  # with no folder, none can write
        assert "company fetch" in server.call("search", fails=True)
        assert "locaton" in server.call("search", fails=True, locaton="東京", demo=True)
        assert "limit" in server.call("search", fails=True, limit=-1)
        assert "query" in server.call("grep", fails=True)
        assert "no tool" in server.call("import", fails=True)
        assert "見つかりません" in server.call("search", True, location="あ", demo=True, lang="ja")
        assert "fictional" in server.call("search", count=True, demo=True)


def test_with_no_skill_the_bundled_guards_hold_and_a_new_index_is_picked_up(home):
    import_files(home / "data", [write_labelled(home / "a.md", [{}])])
    with serving("--data", home / "data") as server:
        assert server.call("search", count=True) == "1\n"
        assert "--folder" in server.call("search", fails=True, out="a.csv")
        import_files(home / "data", [write_labelled(home / "a.md", [{}] * 150)])
        assert "Rows 1-100 of 150" in server.call("search", all=True)
        assert [server.call("search", count=True) for _ in range(8)] == ["150\n"] * 8
        assert "rate_limit" in server.call("search", fails=True)
    assert "search 11" in read(personal("HISTORY.md"))


def test_the_printed_configuration_brings_the_skill_along(skill):
    printed = company("mcp", "--folder", ".", "--print-config").stdout
    [started] = json.loads(printed)["mcpServers"].values()
    with serving(cwd="/", **started) as server:
        write(skill / "config/guards.yaml", "max_results: 5")
        assert "max_results" in server.call("search", fails=True, out="all.csv")
        assert "Wrote" in server.call("search", out="all.csv", approved=True)
        write(skill / "config/scope.yaml", "allowed_operations: [search]")
        assert "grep is not" in server.call("grep", fails=True, query="AI")
    assert len(read("all.csv").splitlines()) > 100


def test_files_are_used_only_inside_the_named_folders(home, sample):
    data = shutil.copytree(sample, home / "lists/data")
    write(home / "secret.csv", SEED)
    write(home / "more/mine.csv", SEED)
    outside = ["../secret.csv", str(home / "secret.csv"), "~/secret.csv"]
    if not ON_WINDOWS:
        (home / "lists/link.csv").symlink_to(home / "secret.csv")
        (home / "lists/up").symlink_to(home)
        outside += ["link.csv", "up/new.csv"]
    with serving("--data", data, "--folder", "lists", "--folder", "more") as server:
        assert server.read_only() == ["company_status"]
        for name in (*outside, ".claude/settings.json"):
            for argument in ("ids", "exclude", "compare", "like", "out"):
                assert "outside" in server.call("similar", True, **{argument: name}, force=True)
            assert "outside" in server.call("match", fails=True, file=name)
        assert "company data" in server.call("search", True, out="data/state/imports.jsonl")
        assert "does not exist" in server.call("search", fails=True, ids="-")
        assert "Wrote 1 row" in server.call("search", ids="mine.csv", out="found.xlsx")
    assert Path("lists/found.xlsx").exists() and read(home / "secret.csv") == SEED
