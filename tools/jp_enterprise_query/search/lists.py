"""The companies that a user's file lists, for --ids, --exclude and --like."""

import re
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.index.reader import Index


class Listed(NamedTuple):
    numbers: tuple[str, ...]
    unresolved: int  # rows that name no company that could be told
    notes: tuple[str, ...] = ()


def read_list(index: Index, path: Path, *, excluding: bool) -> Listed:
    return Listed(tuple(re.findall(r"\b\d{13}\b", path.read_text("utf-8"))), 0)
