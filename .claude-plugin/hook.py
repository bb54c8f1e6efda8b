"""The plugin's hook: install the package once for each version, then hand over to company-hook.

It needs only the standard library. The environment lies in the plugin's data folder, where the
skill's launchers find it without uv, which could not write its cache in a sandbox.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
VENV = Path(os.environ["CLAUDE_PLUGIN_DATA"], "venv")
COMMANDS = VENV / ("Scripts" if os.name == "nt" else "bin")


def install() -> None:
    manifests = (ROOT / "pyproject.toml", ROOT / ".claude-plugin/plugin.json")
    edition, stamp = repr([(path, path.stat().st_mtime) for path in manifests]), VENV / "edition"
    if stamp.exists() and stamp.read_text("utf-8") == edition:
        return
    for arguments in (
        ("venv", "--allow-existing", "--python", sys.executable, VENV),
        ("pip", "install", "--python", VENV, "--reinstall-package", "jp-enterprise-query", ROOT),
    ):
        command = [os.environ.get("UV", "uv"), "--quiet", *arguments]
        # The user's project may have settings for uv, and stdout would reach the model.
        if subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit("jp-enterprise-query could not be installed. It will be tried again.")
    for launcher in COMMANDS.glob("company*.exe"):  # Windows may have no shell for the others
        shutil.copy(launcher, ROOT / "skill/jp-enterprise-query/tools")
    stamp.write_text(edition, "utf-8")


if __name__ == "__main__":
    install()
    sys.exit(subprocess.call([COMMANDS / "company-hook"]))
