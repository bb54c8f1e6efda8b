"""company mcp, session and skill: the commands that serve an agent."""

import json
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from jp_enterprise_query.claude import installation
from jp_enterprise_query.claude.installation import commands_folder
from jp_enterprise_query.claude.skill import skill_in_force, user_skill
from jp_enterprise_query.cli.app import App, Lang
from jp_enterprise_query.cli.output import ask, say, write
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.locations import APP, expanded, named_folder
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.service import personal
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.service import plain_request

app = App()


@app.add()
def mcp(
    *,
    folder: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Let it read and write lists here. Repeat for more."),
    ] = None,
    print_config: Annotated[
        bool, Option("--print-config", help="Print the client's configuration for these flags.")
    ] = False,
    data: Data,
    lang: Lang = None,
) -> None:
    """Serve the searches to Claude Desktop, Cursor or another MCP client, under the guards.

    \b
    Example:
      company mcp --folder ~/Documents --print-config
    """
    named = [expanded(each).absolute() for each in folder or ()]
    if missing := [each for each in named if not each.is_dir()]:
        raise BadRequest("--folder {path} is not a folder.", path=missing[0])
    if not find_spec("mcp"):
        raise CompanyError(
            "The server needs the extra [mcp]. In the project's folder, run "
            '`uv tool install --python 3.14 ".[mcp]"` or `pip install ".[mcp]"`.'
        )
    if print_config:
        write(json.dumps(_configuration(data, named, lang), indent=2) + "\n")
        return
    from jp_enterprise_query.mcp.server import serve

    serve(data, named, lang)


def _configuration(data: Data, named: Sequence[Path], lang: str | None) -> dict[str, object]:
    """A client starts the server in another folder, and without this shell's variables."""
    root = data.data or (None if data.demo else named_folder("COMPANY_DATA"))
    paths = [("--data", root), ("--db", data.db), *(("--folder", each) for each in named)]
    flags = [word for flag, path in paths if path for word in (flag, os.path.abspath(path))]
    flags += ["--demo"] * data.demo + (["--lang", lang] if lang else [])
    variables = {name: named_folder(name) for name in ("COMPANY_USER_DIR", "COMPANY_WORKSPACES")}
    variables["COMPANY_SKILL_DIR"] = skill_in_force(for_an_agent=True)
    server = {
        "command": str(commands_folder() / ("company.exe" if os.name == "nt" else "company")),
        "args": ["mcp", *flags],
        "env": {name: str(path) for name, path in variables.items() if path},
    }
    return {"mcpServers": {APP: server}}


session = App(help="Show, plan, save or end an agent's session.")


@session.callback(invoke_without_command=True)
def _show_by_default(context: typer.Context, lang: Lang = None) -> None:
    if context.invoked_subcommand is None:
        show()


@session.add()
def show() -> None:
    """Print the plan, the budget and the latest calls.

    \b
    Example:
      company session show
    """
    folder, parts, calls = ask(personal.show_session())
    say(Message("Working memory: {folder}", folder=folder), "")
    write("".join(f"{part}\n" for part in parts))
    say(Message("# Latest calls"), "")
    for call in calls:
        write(f"- {call['time']} `{call['command']}` → {call['result']}\n")


@session.add()
def plan(
    task: Annotated[str, typer.Argument(help="Give the same text again to update a task.")],
    status: Annotated[str | None, typer.Option(help="executing, if not given.")] = None,
    notes: Annotated[str | None, typer.Option(help="What to remember about it.")] = None,
    watching: Annotated[
        str | None, typer.Option(metavar="CONDITION", help="Park it under Watching until this.")
    ] = None,
) -> None:
    """Put a task under Active, or under Watching.

    \b
    Example:
      company session plan "HR Tech in Tokyo" --status completed --notes "12 found"
    """
    ask(personal.plan_task(task, status, notes, watching))
    if watching is None:
        say(Message("Active: {task}", task=task))
    else:
        say(Message("Watching: {task}", task=task))


@session.add()
def save(
    what: Annotated[Literal["plan", "log"], typer.Argument(help="What to keep.")],
    name: Annotated[str, typer.Option(help="A name for the saved plan.")] = "plan",
) -> None:
    """Copy the plan or the log to your personal folder, where it outlives the session.

    \b
    Example:
      company session save plan --name hr-tech-search
    """
    say(Message("Saved {path}", path=ask(personal.save_session(what, name))))


@session.add()
def end() -> None:
    """Sum up the session's calls in HISTORY.md, and remove its working memory.

    \b
    Example:
      company session end
    """
    calls = counted(ask(personal.end_session()), "call")
    say(Message("The session ended, and HISTORY.md gained {calls}.", calls=calls))


skill = App(help="Install or remove the Claude Code skill.", no_args_is_help=True)

ForUser = Annotated[
    bool, typer.Option("--user", help="In ~/.claude, for every project, not in ./.claude.")
]


@skill.add()
def install(
    user: ForUser = False,
    hooks: Annotated[
        bool, typer.Option("--hooks", help="Also add the hooks to settings.json.")
    ] = False,
    data: Annotated[Path | None, typer.Option(help="The data folder the agent may use.")] = None,
) -> None:
    """Install or upgrade the skill. Edited config and memory are kept.

    \b
    Example:
      company skill install --hooks --data ~/company-data
    """
    report = ask(plain_request(installation.install)(None if user else Path.cwd(), data, hooks))
    say(Message("Installed the skill in {skill}", skill=report.skill))
    for path in report.kept:
        say(Message("Kept your edited {path}", path=path.relative_to(report.skill)))
    for path in report.backups:
        say(
            Message(
                "Replaced a file that you had edited; yours is {path}",
                path=path.relative_to(report.skill),
            )
        )
    if report.has_hooks:
        say(Message("The hooks and allow rules are in {settings}", settings=report.settings))
    else:
        say(Message("Add --hooks to stop scans of the corpus, count steps and recall notes."))
    if report.overridden:
        say(
            Message(
                "Claude Code will use your own skill in {skill} instead. To use this one, run "
                "`company skill uninstall --user`.",
                skill=user_skill(),
            )
        )
    if report.data:
        say(Message("The data folder is {folder}", folder=report.data.root))
        if not report.data.db.exists():
            say(Message("It has no index yet, so run `company import FILE` in your own shell."))
    say(Message("Now start a new Claude Code session and ask, say, 東京のSaaS企業を探して."))


@skill.add()
def uninstall(user: ForUser = False) -> None:
    """Remove what install wrote. Whatever was edited or added stays.

    \b
    Example:
      company skill uninstall --user
    """
    report = ask(plain_request(installation.uninstall)(None if user else Path.cwd()))
    say(Message("Removed the skill from {skill}", skill=report.skill))
    say(Message("Removed its hooks and allow rules from {settings}", settings=report.settings))
    for path in report.kept:
        say(Message("Kept your {path}", path=path.relative_to(report.skill)))


app.add_typer(session, name="session")
app.add_typer(skill, name="skill")
