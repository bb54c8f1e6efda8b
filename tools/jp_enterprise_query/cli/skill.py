"""company skill: install the Claude Code skill, or remove it."""

from pathlib import Path
from typing import Annotated

import typer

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

    Example: company skill install --hooks --data ~/company-data
    """
    from jp_enterprise_query.agent import installation

    outcome = installation.install(Path.home() if user else Path.cwd(), data, hooks)
    print(f"Installed the skill in {outcome.skill}")
    for path in outcome.kept:
        print(f"Kept your edited {path.relative_to(outcome.skill)}")
    for path in outcome.backups:
        print(f"Replaced a file that you had edited; yours is {path.relative_to(outcome.skill)}")
    if outcome.settings:
        print(f"Hooks and allow rules: {outcome.settings}")
    else:
        print("No hooks. Add --hooks to stop scans of the corpus, count steps and recall notes.")
    if outcome.data:
        print(f"Data folder: {outcome.data.root}")
        if not outcome.data.db.exists():
            print("Next: it has no index yet, so run `company import FILE` in your own shell.")
    print("Next: start a new Claude Code session and ask, say, 東京のSaaS企業を探して.")


@app.command()
def uninstall(user: ForUser = False) -> None:
    """Remove what install wrote. Whatever was edited or added stays.

    Example: company skill uninstall --user
    """
    from jp_enterprise_query.agent import installation

    outcome = installation.uninstall(Path.home() if user else Path.cwd())
    print(f"Removed the skill from {outcome.skill}")
    if outcome.settings:
        print(f"Removed its hooks and allow rules from {outcome.settings}")
    for path in outcome.kept:
        print(f"Kept your {path.relative_to(outcome.skill)}")
