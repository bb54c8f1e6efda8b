"""Measure what `company mcp` adds to a search: guards, logs, the table and the protocol.

Usage: python scripts/measure_server.py DATA_FOLDER

Each search is run in turn through the SDK's client and on an open `Searcher`.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from jp_enterprise_query import Filters, Searcher
from jp_enterprise_query.claude.installation import commands_folder
from jp_enterprise_query.locations import bundled_skill

_SEARCHES: list[dict[str, Any]] = [
    {"location": ["東京"], "max_employees": 50},
    {"location": ["鳥取"], "industry": ["建設業"]},
    {"name": "トヨタ"},
]
_ROUNDS = 33  # about the 100 operations of a day's allowance


async def measure(data: str, home: Path) -> None:
    skill = Path(shutil.copytree(bundled_skill(), home / "skill"))
    (skill / "config/guards.yaml").write_text("rate_limit: 100/minute\n")
    variables = {"HOME": str(home), "COMPANY_SKILL_DIR": str(skill)}
    command = str(commands_folder() / "company")
    server = StdioServerParameters(command=command, args=["mcp", "--data", data], env=variables)
    direct, added = [], []
    async with Client(server) as client:
        with Searcher(data) as searcher:
            for arguments in _SEARCHES * _ROUNDS:
                start = time.perf_counter()
                searcher.search(Filters(**arguments))
                middle = time.perf_counter()
                assert not (await client.call_tool("company_search", arguments)).is_error
                direct.append(middle - start)
                added.append(time.perf_counter() - middle - direct[-1])
    print(f"Median search {median(direct) * 1000:.1f} ms; added {median(added) * 1000:.1f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        anyio.run(measure, sys.argv[1], Path(scratch))
