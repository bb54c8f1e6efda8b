"""company skill: install the Claude Code skill, or remove it."""

from pathlib import Path
from typing import Annotated

import typer

from jp_enterprise_query.claude.skill import user_skill
from jp_enterprise_query.cli.app import App, say
from jp_enterprise_query.messages import Message

app = App(help="Install or remove the Claude Code skill.", no_args_is_help=True)

ForUser = Annotated[
    bool, typer.Option("--user", help="In ~/.claude, for every project, not in ./.claude.")
]


@app.add()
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
    from jp_enterprise_query.claude import installation

    report = installation.install(None if user else Path.cwd(), data, hooks)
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


@app.add()
def uninstall(user: ForUser = False) -> None:
    """Remove what install wrote. Whatever was edited or added stays.

    \b
    Example:
      company skill uninstall --user
    """
    from jp_enterprise_query.claude import installation

    report = installation.uninstall(None if user else Path.cwd())
    say(Message("Removed the skill from {skill}", skill=report.skill))
    say(Message("Removed its hooks and allow rules from {settings}", settings=report.settings))
    for path in report.kept:
        say(Message("Kept your {path}", path=path.relative_to(report.skill)))
