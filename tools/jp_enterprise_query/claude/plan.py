"""plan.md: two tables, Active and Watching, amid whatever else the agent writes there."""

import re
import time
from collections.abc import Callable

from jp_enterprise_query.claude.session import Session
from jp_enterprise_query.textfiles import read_utf8, write_text

_COLUMNS = {
    "Active": ["Task", "Status", "Started", "Notes"],
    "Watching": ["Task", "Condition", "Created"],
}


def set_active(session: Session, task: str, status: str, notes: str | None = None) -> None:
    """Add a task to Active or update it there. It stops being watched."""
    with session.writing():
        plan = _Plan(session)
        same = _cell(task).__eq__
        _, _, started, old_notes = plan.find("Active", same) or ["", "", _now(), ""]
        new_notes = old_notes if notes is None else _cell(notes)
        plan.put("Active", same, [_cell(task), _cell(status), started, new_notes])
        plan.put("Watching", same, None)
        plan.save()


def set_watching(session: Session, task: str, condition: str) -> None:
    """Move a task to Watching, until `condition` holds."""
    with session.writing():
        plan = _Plan(session)
        same = _cell(task).__eq__
        plan.put("Watching", same, [_cell(task), _cell(condition), _now()])
        plan.put("Active", same, None)
        plan.save()


def sync_task(session: Session, task_id: str, subject: str, completed: bool) -> None:
    """Mirror one of Claude Code's tasks. Its events may come twice or out of order."""
    label = _cell(f"#{task_id}")

    def same(task: str) -> bool:
        return f"{task} ".startswith(f"{label} ")

    with session.writing():
        plan = _Plan(session)
        task, status, started, notes = plan.find("Active", same) or [label, "pending", _now(), ""]
        task = f"{label} {_cell(subject)}" if subject else task
        plan.put("Active", same, [task, "completed" if completed else status, started, notes])
        plan.save()


class _Plan:
    def __init__(self, session: Session) -> None:
        self._path = session.plan
        self._lines = read_utf8(self._path).splitlines()

    def find(self, table: str, same: Callable[[str], bool]) -> list[str] | None:
        rows = (_cells(self._lines[place]) for place in self._rows(table))
        row = next((row for row in rows if same(row[0])), None)
        width = len(_COLUMNS[table])
        return (row + [""] * width)[:width] if row else None

    def put(self, table: str, same: Callable[[str], bool], row: list[str] | None) -> None:
        """Replace, add or (given None) remove the row of one task."""
        rows = self._rows(table)
        new = [_line(row)] if row else []
        for place in rows:
            if same(_cells(self._lines[place])[0]):
                self._lines[place : place + 1] = new
                return
        self._lines[rows.stop : rows.stop] = new

    def save(self) -> None:
        write_text(self._path, "\n".join(self._lines) + "\n")

    def _rows(self, table: str) -> range:
        """Where a table's rows are. A heading or table that has gone is put back."""
        lines = self._lines
        if not any(line.startswith(f"## {table}") for line in lines):
            lines += ["", f"## {table}"]
        heading = next(i for i, line in enumerate(lines) if line.startswith(f"## {table}"))
        top = heading + 1
        while top < len(lines) and not lines[top].startswith(("|", "#")):
            top += 1
        if top == len(lines) or lines[top].startswith("#"):
            columns, top = _COLUMNS[table], heading + 2
            lines[heading + 1 : heading + 1] = ["", _line(columns), "|---" * len(columns) + "|", ""]
        end = top
        while end < len(lines) and lines[end].startswith("|"):
            end += 1
        return range(min(top + 2, end), end)


def _now() -> str:
    return time.strftime("%H:%M")


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:]]


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
