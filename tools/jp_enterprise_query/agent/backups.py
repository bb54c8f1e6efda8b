"""A copy of what a person wrote, made before we replace it."""

import shutil
from pathlib import Path


def back_up(path: Path) -> Path:
    """Copy a file to NAME.bak, or NAME.2.bak and so on: an earlier backup is never replaced."""
    backup, copies = path.with_name(f"{path.name}.bak"), 1
    while backup.exists():
        copies += 1
        backup = path.with_name(f"{path.name}.{copies}.bak")
    shutil.copy2(path, backup)
    return backup
