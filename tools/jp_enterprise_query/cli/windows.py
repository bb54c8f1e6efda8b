"""What a POSIX shell and its locale would have seen to before a command starts."""

import io
import os
import sys
from pathlib import Path

from jp_enterprise_query.claude.skill import MANIFEST


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            # A console is written in Unicode. A pipe would get cp932, and CSV \r\r\n.
            encoding = stream.encoding if os.environ.get("PYTHONIOENCODING") else "utf-8"
            stream.reconfigure(encoding=encoding, errors=stream.errors, newline="\n")
    skill = Path(sys.argv[0]).absolute().parent.parent
    if (skill / MANIFEST).is_file():  # this is an installed skill's launcher
        os.environ.setdefault("COMPANY_SKILL_DIR", str(skill))
    sys.argv[1:] = [
        os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word
        for word in sys.argv[1:]
    ]
