"""What a worker reports of one job: the fate of each row, and the batch for the index."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from jp_enterprise_query.index.batch import Batch
from jp_enterprise_query.index.rows import Revision
from jp_enterprise_query.ingest.jobs import Job
from jp_enterprise_query.ingest.records import Conflict, Skipped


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
