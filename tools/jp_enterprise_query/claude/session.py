"""Working memory: the folder that holds one session's plan, log and budget."""

import json
import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from jp_enterprise_query.claude.guards import Guards, operations_today
from jp_enterprise_query.claude.skill import skill_file, workspaces
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.locations import bundled_skill, make_private, personal_folder
from jp_enterprise_query.personal.preferences import switched_on
from jp_enterprise_query.textfiles import append_text, read_utf8, user_lock, write_text

_STALE_SECONDS = 7 * 86400
_COMMANDS_IN_HISTORY = 10

Event = dict[str, Any]


class Session:
    """A session's folder. All that happens is an event appended to its session.jsonl."""

    def __init__(self, identifier: str, skill: Path | None = None) -> None:
        self.name = _folder_name(identifier)
        self.skill = skill
        self.folder = workspaces() / self.name / "working"
        self.plan = self.folder / "plan.md"
        self.changelog = self.folder / "changelog.md"
        self.budget = self.folder / "budget.md"
        self._events = self.folder / "session.jsonl"

    @property
    def started(self) -> bool:
        return os.path.exists(self._events)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the user's lock, with the folder in place."""
        with user_lock():
            if not self.started:
                self._start()
            self._check_own()
            yield

    def events(self, kind: str | None = None) -> list[Event]:
        lines = self._events.read_bytes().splitlines() if self.started else ()
        return [e for e in map(_event, lines) if e and kind in (None, e["event"])]

    def add_event(self, kind: str, **details: object) -> None:
        event = {"event": kind, "time": time.strftime("%Y-%m-%d %H:%M:%S"), **details}
        append_text(self._events, json.dumps(event, ensure_ascii=False) + "\n")

    def steps_in_a_row(self) -> int:
        """The automatic steps since the user last spoke or let a step go ahead."""
        steps, asked = 0, False
        for event in self.events():
            # A call that follows the hook's question shows that the answer was yes.
            if event["event"] == "prompt" or (event["event"] == "call" and asked):
                steps, asked = 0, False
            steps += event["event"] == "step"
            asked |= event["event"] == "question"
        return steps

    def record(
        self,
        operation: str,
        command: str,
        result: str,
        milliseconds: int,
        *,
        with_budget: bool = True,
    ) -> None:
        with self.writing():
            calls, today = self.events("call"), time.strftime("%Y-%m-%d")
            self.add_event(
                "call", operation=operation, command=command, result=result, ms=milliseconds
            )
            same_day = calls and calls[-1]["time"].startswith(today)
            append_text(
                self.changelog,
                ("" if same_day else f"\n## {today}\n")
                + f"\n### {time.strftime('%H:%M:%S')} - {operation}\n"
                f"- Action: `{command}`\n- Result: {result}\n- Duration: {milliseconds} ms\n",
            )
            if with_budget:
                self.write_budget()

    def write_budget(self) -> None:
        guards = Guards(self.skill or bundled_skill())
        calls = Counter(call["operation"] for call in self.events("call"))
        figures = {
            "calls": ", ".join(f"{name} {count}" for name, count in calls.items()) or 0,
            "operations_today": operations_today(),
            "steps_in_a_row": self.steps_in_a_row(),
            "daily_operations": guards.daily_operations,
            "automatic_steps": guards.automatic_steps,
            "rate_limit": f"{guards.rate}/{guards.period}",
            "max_results": guards.max_results,
        }
        text = self._template(self.budget)
        for name, figure in figures.items():
            text = text.replace(f"{{{name}}}", str(figure))
        self.budget.write_bytes(text.encode())  # in place: it is only a view, and fsync is slow

    def save_plan(self, name: str) -> Path:
        """Copy the plan to the personal folder, beside any earlier one of that name."""
        if not re.fullmatch(r"\w[\w .-]{0,59}", name):
            raise BadRequest(
                "{name!r} cannot name a plan. Use letters, digits and hyphens.", name=name
            )
        with self.writing():
            plan, folder = read_utf8(self.plan), personal_folder() / "saved_plans"
            path, copies = folder / f"{name}.md", 1
            while read_utf8(path) not in ("", plan):
                copies += 1
                path = folder / f"{name}-{copies}.md"
            write_text(path, plan)
        return path

    def save_log(self) -> Path:
        """Add to today's saved log in the personal folder what it lacks of this session's."""
        path = personal_folder() / time.strftime("history/%Y-%m-%d.md")
        with self.writing():
            log, saved = read_utf8(self.changelog), self.events("saved")
            if unsaved := log[saved[-1]["characters"] if saved else 0 :]:
                append_text(path, f"<!-- Session {self.name} -->\n{unsaved}\n")
                self.add_event("saved", characters=len(log))
        return path

    def has_a_plan(self) -> bool:
        return self.started and read_utf8(self.plan) != self._template(self.plan)

    def is_new(self, kind: str, identifier: str | None) -> bool:
        """With two installs, or one and the plugin, each event reaches two hooks."""
        return not identifier or all(event.get("id") != identifier for event in self.events(kind))

    def end(self, keep_folder: bool = False) -> int:
        """Sum up in HISTORY.md the calls that are not there yet, and say how many they were."""
        if not self.started:  # most of Claude Code's sessions never use the skill
            return 0
        with user_lock():
            return self._end(keep_folder) if self.started else 0

    def _end(self, keep_folder: bool, save_plan: bool = False) -> int:
        import shutil

        self._check_own()
        calls: list[Event] = []
        owner = personal_folder()
        for event in self.events():
            if event["event"] == "start":  # a server may run many users under one account
                owner = Path(event["personal_folder"])
            elif event["event"] == "call":
                calls.append(event)
            elif event["event"] == "consolidated":
                calls.clear()
        if calls and switched_on("history", owner):
            append_text(owner / "HISTORY.md", _history_entry(self.name, calls))
            self.add_event("consolidated", calls=len(calls))
        else:
            calls.clear()
        if save_plan and self.has_a_plan():
            append_text(owner / "saved_plans" / f"{self.name}.md", read_utf8(self.plan))
        if not keep_folder:
            shutil.rmtree(self.folder)
            with suppress(OSError):  # the host may keep files of its own beside ours
                self.folder.parent.rmdir()
        return len(calls)

    def _start(self) -> None:
        make_private(self.folder.parent)
        make_private(self.folder)
        self._check_own()
        self.folder.chmod(0o700)
        for path in (self.plan, self.changelog):
            if not path.exists():
                path.write_bytes(self._template(path).encode())
        self.add_event("start", personal_folder=str(personal_folder()))
        self._expire_others()

    def _check_own(self) -> None:
        linked = self.folder.is_symlink() or self.folder.parent.is_symlink()
        if linked or (hasattr(os, "getuid") and self.folder.stat().st_uid != os.getuid()):
            raise CompanyError(
                "{folder} is a link or another user's. Use another session.", folder=self.folder
            )

    def _expire_others(self) -> None:
        with suppress(OSError):  # a shared root need not be listable
            for name in os.listdir(workspaces()):
                other = Session(name)
                with suppress(OSError, CompanyError):
                    if time.time() - other._events.stat().st_mtime > _STALE_SECONDS:
                        other._end(keep_folder=False, save_plan=True)  # nobody gave it up

    def _template(self, path: Path) -> str:
        return read_utf8(skill_file(self.skill, f"working/{path.name}"))


@lru_cache(maxsize=10_000)  # a server reads the same lines for every request
def _event(line: bytes) -> Event | None:
    with suppress(ValueError):  # a full disk cuts a line short
        if isinstance(event := json.loads(line), dict) and "event" in event:
            return event
    return None


def _folder_name(identifier: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,127}", identifier):
        return identifier
    import hashlib

    return hashlib.sha256(identifier.encode(errors="backslashreplace")).hexdigest()


def _history_entry(session: str, calls: list[Event]) -> str:
    """One line, so that grep gives the date along with whatever it finds."""
    results = {call["command"]: call["result"] for call in calls}
    latest = list(results.items())[-_COMMANDS_IN_HISTORY:]
    counts = Counter(call["operation"] for call in calls)
    return (
        f"[{calls[-1]['time'][:16]}] Session {session}: "
        f"{', '.join(f'{name} {count}' for name, count in counts.items())}. "
        f"{'; '.join(f'`{command}` → {result}' for command, result in latest)}\n"
    )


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
