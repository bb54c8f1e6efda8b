"""company skill: install the Claude Code skill, or remove it."""

from pathlib import Path
from typing import Annotated

import typer

from jp_enterprise_query.cli.app import write

app = typer.Typer(help="Install or remove the Claude Code skill.", no_args_is_help=True)

ForUser = Annotated[
    bool, typer.Option("--user", help="In ~/.claude, for every project, not in ./.claude.")
]


@app.command()
def install(
    user: ForUser = False,
    hooks: Annotated[
        bool, typer.Option("--hooks", help="Also add hooks and allow rules to settings.json.")
    ] = False,
    data: Annotated[Path | None, typer.Option(help="The data folder the agent may use.")] = None,
) -> None:
    """Install or upgrade the skill. Edited config and memory are kept.

    \b
    Example:
      company skill install --hooks --data ~/company-data
    """
    from jp_enterprise_query.agent import installation

    report = installation.install(Path.home() if user else Path.cwd(), data, hooks)
    write(f"Installed the skill in {report.skill}\n")
    for path in report.kept:
        write(f"Kept your edited {path.relative_to(report.skill)}\n")
    for path in report.backups:
        write(f"Replaced a file that you had edited; yours is {path.relative_to(report.skill)}\n")
    if report.settings:
        write(f"The hooks and allow rules are in {report.settings}\n")
    else:
        write("Add --hooks to stop scans of the corpus, count steps and recall notes.\n")
    if report.data:
        write(f"The data folder is {report.data.root}\n")
        if not report.data.db.exists():
            write("It has no index yet, so run `company import FILE` in your own shell.\n")
    write("Now start a new Claude Code session and ask, say, 東京のSaaS企業を探して.\n")


@app.command()
def uninstall(user: ForUser = False) -> None:
    """Remove what install wrote. Whatever was edited or added stays.

    \b
    Example:
      company skill uninstall --user
    """
    from jp_enterprise_query.agent import installation

    report = installation.uninstall(Path.home() if user else Path.cwd())
    write(f"Removed the skill from {report.skill}\n")
    if report.settings:
        write(f"Removed its hooks and allow rules from {report.settings}\n")
    for path in report.kept:
        write(f"Kept your {path.relative_to(report.skill)}\n")
