"""company: every command but the two searches."""

import sys
from functools import cache
from importlib import import_module
from typing import Annotated

import typer

from jp_enterprise_query.cli.app import App, Lang, run
from jp_enterprise_query.cli.output import write

# Only the module of the command that is typed is loaded.
_COMMANDS = {
    "loading": ("fetch", "import", "convert", "build", "pack", "unpack", "verify"),
    "queries": ("status", "show", "similar", "match", "changes"),
    "personal": ("favorites", "memory"),
    "serve": ("serve",),
    "watch": ("watch",),
    "claude": ("mcp", "session", "skill"),
}


@cache
def app_for(typed: str = "") -> App:
    app = App("Load and work with company data. To search it, see company-search and company-grep.")
    app.callback(no_args_is_help=True)(_options)
    for module in [name for name, its in _COMMANDS.items() if typed in its] or _COMMANDS:
        app.add_typer(import_module(f"{__package__}.{module}").app)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        write(version("jp-enterprise-query") + "\n")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    lang: Lang = None,
) -> None:
    pass


def main() -> None:
    run(app_for(*sys.argv[1:2]), "company")
