"""company: every command but the two searches."""

from typing import Annotated

import typer

from jp_enterprise_query.cli import (
    favorites,
    health,
    loading,
    memory,
    packing,
    session,
    skill,
    watch,
)
from jp_enterprise_query.cli.app import App, run, write
from jp_enterprise_query.cli.changes import changes
from jp_enterprise_query.cli.fetch import fetch
from jp_enterprise_query.cli.language import Lang
from jp_enterprise_query.cli.match import match
from jp_enterprise_query.cli.mcp import mcp
from jp_enterprise_query.cli.show import show
from jp_enterprise_query.cli.similar import similar

app = App("Load and work with company data. To search it, see company-search and company-grep.")

app.add()(fetch)
app.add("import")(loading.import_)
for command in (loading.convert, loading.build, packing.pack, packing.unpack):
    app.add()(command)
for command in (health.status, health.verify, show, similar, match, changes, mcp):
    app.add()(command)
for module in (favorites, memory, session, skill, watch):
    app.add_typer(module.app, name=module.__name__.rpartition(".")[2])


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        write(version("jp-enterprise-query") + "\n")
        raise typer.Exit


@app.callback(no_args_is_help=True)
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    lang: Lang = None,
) -> None:
    pass


def main() -> None:
    run(app, "company")
