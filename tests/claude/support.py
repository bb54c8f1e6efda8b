"""A scratch project with the skill in it, and the commands as an agent would run them."""

import json
import os
from pathlib import Path

from jp_enterprise_query.claude import installation
from jp_enterprise_query.claude.skill import workspaces
from jp_enterprise_query.locations import personal_folder
from tests.support import SCRIPTS, run, spawn


def call(program, *arguments, code=0, stdin="", cwd=None, **variables):
    """A path, such as a skill's launcher, is started as a process."""
    start = run if program in SCRIPTS.names else spawn
    return start(program, *arguments, code=code, input=stdin, cwd=cwd, env=variables)


def company(*arguments, **options):
    return call("company", *arguments, **options)


def search(*arguments, **options):
    return json.loads(call("company-search", *arguments, "--output", "json", **options).stdout)


def enter_project(home, monkeypatch, data=None):
    """Move into a new project, install the skill there, and return the skill's folder."""
    (home / "project").mkdir()
    monkeypatch.chdir(home / "project")
    return installation.install(Path.cwd(), data or Path("data"), hooks=False).skill


def hook(event, session="s1", **payload):
    payload = {"session_id": session, "cwd": os.getcwd(), "hook_event_name": event, **payload}
    done = call("company-hook", stdin=json.dumps(payload), cwd="/")
    assert not done.stderr
    return done.stdout


def personal(name):
    return personal_folder() / name


def working(name, session="s1"):
    return workspaces() / session / "working" / name


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    return Path(path).read_text(encoding="utf-8")
