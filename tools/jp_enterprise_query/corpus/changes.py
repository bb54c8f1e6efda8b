"""The record of what happened to companies, in state/changes/: a JSON Lines file for each month."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from json.encoder import encode_basestring
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.files.atomic import append_text

KINDS = ("new", "renamed", "moved", "closed", "merged", "absorbed", "revived", "withdrawn")


class Change(NamedTuple):
    date: str  # when the register published it, or another source was imported
    kind: str
    corporate_number: str
    effective: str  # when it happened, as far as the source says
    source: str
    before: str | None = None
    after: str | None = None


class ChangeLog:
    def __init__(self, state: Path) -> None:
        self._folder = state / "changes"
        self._logged: dict[str, set[int]] = {}

    def append(self, changes: Iterable[Change]) -> None:
        months = defaultdict(list)
        for change in changes:
            cells = ["null" if cell is None else encode_basestring(cell) for cell in change]
            months[change.date[:7]].append(f"[{','.join(cells)}]")  # thrice json.dumps's speed
        for month, lines in months.items():
            append_text(self._folder / f"{month}.jsonl", "\n".join(lines) + "\n")

    def has(self, change: Change) -> bool:
        """Whether an earlier import recorded this."""
        month = change.date[:7]
        if month not in self._logged:
            self._logged[month] = {hash(c[:3]) for c in _read(self._folder / f"{month}.jsonl")}
        return hash(change[:3]) in self._logged[month]

    def since(self, first_day: str) -> Iterator[Change]:
        """In no order, and with repeats where an import was interrupted and run again."""
        for path in self._folder.glob("*.jsonl"):
            if path.stem >= first_day[:7]:
                yield from (change for change in _read(path) if change.date >= first_day)


def _read(path: Path) -> Iterator[Change]:
    with suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            try:
                yield Change(*json.loads(line))
            except (ValueError, TypeError):
                continue  # cut short by a full disk; the next import wrote it again
