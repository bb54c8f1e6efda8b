"""Accounting for every row of an import, and keeping what could not be used."""

import json
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.corpus.store import Problem
from jp_enterprise_query.index.batch import Batch, Revision
from jp_enterprise_query.ingest.jobs import Job
from jp_enterprise_query.ingest.records import Conflict, ListKind, Skipped
from jp_enterprise_query.textfiles import append_text

_EXAMPLES = 5


class Reject(NamedTuple):
    file: str
    line: int
    reason: str
    text: str


@dataclass
class Outcome:
    rows: Counter[str] = field(default_factory=Counter)  # written, merged or unchanged
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    # Values that were not applied, by field.
    unread: Counter[str] = field(default_factory=Counter)
    outranked: Counter[str] = field(default_factory=Counter)
    too_small: Counter[str] = field(default_factory=Counter)
    rejects: list[Reject] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    put_right: set[str] = field(default_factory=set)  # companies with false changes in the log
    companies: int = 0  # that the job had
    set_aside: int = 0
    unlisted: int = 0  # companies that changed because their source lacks them
    untouched: dict[str, tuple[str, int]] = field(default_factory=dict)  # file and stamp by number
    days: set[str] = field(default_factory=set)  # that the rows are as of
    prefectures: set[str] = field(default_factory=set)
    batch: Batch = field(default_factory=Batch)
    revision: Revision | None = None

    def skip_or_reject(self, job: Job, rows: list[bytes], reason: Exception) -> None:
        rows = job.own_rows(rows)
        if isinstance(reason, Skipped):
            self.skipped[str(reason)] += len(rows)
            return
        for table, _, row in map(job.row, rows):
            text = row.text or ",".join(row.cells)  # of a large file, only what is read is sent
            self.rejects.append(Reject(table, row.line, str(reason), text))


@dataclass
class ImportSummary:
    """read = written + unchanged + merged + skipped + rejected."""

    read: int = 0
    written: int = 0  # rows that made a new file
    unchanged: int = 0
    merged: int = 0  # rows that changed a company already there
    skipped: int = 0
    rejected: int = 0
    conflicts: int = 0
    skipped_because: Counter[str] = field(default_factory=Counter)
    unread: Counter[str] = field(default_factory=Counter)  # values, by field
    outranked: Counter[str] = field(default_factory=Counter)  # a better value was there
    too_small: Counter[str] = field(default_factory=Counter)  # bare amounts, beside the known one
    first_rejects: list[Reject] = field(default_factory=list)
    first_conflicts: list[Conflict] = field(default_factory=list)
    rejects_file: Path | None = None
    conflicts_file: Path | None = None
    prunable: int | None = None  # None unless pruning was asked for
    pruned: int = 0
    pruned_sources: list[str] = field(default_factory=list)
    set_aside: int = 0
    companies: int | None = None  # in the index; None after converting alone
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unlisted: int = 0  # companies that changed because a source does not list them
    taken_for: dict[str, ListKind] = field(default_factory=dict)  # of each of the user's tables

    def add(self, outcome: Outcome, state: Path) -> None:
        self.written += outcome.rows["written"]
        self.unchanged += outcome.rows["unchanged"]
        self.merged += outcome.rows["merged"]
        self.skipped += outcome.skipped.total()
        self.rejected += len(outcome.rejects)
        self.conflicts += len(outcome.conflicts)
        self.set_aside += outcome.set_aside
        self.unlisted += outcome.unlisted
        self.skipped_because += outcome.skipped
        self.unread += outcome.unread
        self.outranked += outcome.outranked
        self.too_small += outcome.too_small
        if outcome.rejects:
            rejects = (reject._asdict() for reject in outcome.rejects)
            self.rejects_file = _append_lines(rejects, self.rejects_file, state / "rejects")
            self.first_rejects = sorted(self.first_rejects + outcome.rejects)[:_EXAMPLES]
        if outcome.conflicts:
            conflicts = (each._asdict() for each in outcome.conflicts)
            self.conflicts_file = _append_lines(conflicts, self.conflicts_file, state / "conflicts")
            self.first_conflicts = (self.first_conflicts + outcome.conflicts)[:_EXAMPLES]

    def counts(self) -> dict[str, int]:
        names = ("read", "written", "unchanged", "merged", "skipped", "rejected")
        return {name: getattr(self, name) for name in names}

    def to_json(self) -> dict[str, object]:
        report = {key: value for key, value in vars(self).items() if not key.startswith("first_")}
        report |= {key: str(value) for key, value in report.items() if isinstance(value, Path)}
        return report | {"problems": [vars(problem) for problem in self.problems]}


def _append_lines(entries: Iterable[dict[str, object]], path: Path | None, folder: Path) -> Path:
    if path is None:
        path = folder / time.strftime("%Y%m%d-%H%M%S.jsonl")
        while path.exists():
            path = path.with_stem(f"{path.stem}+")
    lines = (json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
    append_text(path, "".join(lines))
    return path
