"""company mcp."""

import json
import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from jp_enterprise_query.claude.skill import skill_in_force
from jp_enterprise_query.cli.app import write
from jp_enterprise_query.cli.language import Lang
from jp_enterprise_query.cli.options import with_shared_flags
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.locations import APP, expanded, named_folder
from jp_enterprise_query.service.caller import Data


@with_shared_flags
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
    from jp_enterprise_query.claude.installation import commands_folder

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
