"""guards.yaml: how much an agent may do, and the count of what it has done."""

import errno
import math
import re
import zlib
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

from jp_enterprise_query.errors import BadRequest, CompanyError, Refused, cause_of
from jp_enterprise_query.locations import APP, named_folder, personal_folder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.yaml_files import Setting, read_settings
from jp_enterprise_query.textfiles import append_text, read_utf8, user_lock, write_text

_KEYS = ("max_results", "rate_limit", "daily_operations", "automatic_steps", "require_approval")
_USAGE = "usage.log"
_FORBIDDEN = (errno.EROFS, errno.EPERM, errno.EACCES)
_APPROVALS = ("batch_delete", "web_fetch")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_PERIODS = {
    "second": Message("second"),
    "minute": Message("minute"),
    "hour": Message("hour"),
    "day": Message("day"),
}


class Guards:
    """The limits of one skill. One that the file leaves out has its default."""

    def __init__(self, skill: Path) -> None:
        self.path = skill / "config/guards.yaml"
        settings = read_settings(self.path, _KEYS)
        self.max_results = settings["max_results"].count() or 1000
        self.rate, self.period = _read_rate(settings["rate_limit"])
        self.daily_operations = settings["daily_operations"].count() or 100
        self.automatic_steps = settings["automatic_steps"].count() or 5
        self.require_approval = settings["require_approval"].choices(_APPROVALS, _APPROVALS)

    def admit(self) -> None:
        """Count one operation against the user's allowance, or refuse it uncounted."""
        try:
            try:
                self._count_in(personal_folder())
            except OSError as error:
                # A sandbox may let a command write nothing but the project and its own TMPDIR.
                if error.errno not in _FORBIDDEN or not (spare := _spare_folder()):
                    raise
                self._count_in(spare)
        except OSError as error:
            raise CompanyError(
                "The guards cannot keep their count in {folder}: {cause}. Set COMPANY_USER_DIR to "
                "a folder that can be written.",
                folder=personal_folder(),
                cause=cause_of(error),
            ) from None

    def _count_in(self, folder: Path) -> None:
        with user_lock(folder):
            now, used = datetime.now().astimezone(), _all_usage()
            self._check_day(now, used)
            self._check_rate(now, used)
            _add_usage(folder / _USAGE, now)

    def _check_day(self, now: datetime, used: list[datetime]) -> None:
        if _count_on_day(now, used) >= self.daily_operations:
            raise Refused(
                "Today's {limit} operations are used up (daily_operations in {path}). Retry after "
                "{tomorrow:%Y-%m-%d} 00:00.",
                limit=self.daily_operations,
                path=self.path,
                tomorrow=now + timedelta(days=1),
            )

    def _check_rate(self, now: datetime, used: list[datetime]) -> None:
        period = _SECONDS[self.period]
        start = now - timedelta(seconds=period)
        ages = sorted((now - time).total_seconds() for time in used if start < time <= now)
        if len(ages) >= self.rate:
            raise Refused(
                "More than {rate} operations in one {period} (rate_limit in {path}). Retry in "
                "{seconds} seconds.",
                rate=self.rate,
                period=_PERIODS[self.period],
                path=self.path,
                seconds=math.ceil(period - ages[self.rate - 1]),
            )

    def check_export(self, rows: int, approved: bool) -> None:
        if rows > self.max_results and not approved:
            raise Refused(
                "An export of {rows:,} rows is over max_results ({limit:,}) in {path}. Narrow it, "
                "or ask the user and repeat it with <approved>.",
                rows=rows,
                limit=self.max_results,
                path=self.path,
            )

    def check_approval(self, action: str, approved: bool) -> None:
        if action in self.require_approval and not approved:
            raise Refused(
                "{action} is under require_approval in {path}. Ask the user, then repeat the "
                "command with <approved>.",
                action=action,
                path=self.path,
            )


def operations_today() -> int:
    return _count_on_day(datetime.now().astimezone(), _all_usage())


def _read_rate(setting: Setting) -> tuple[int, str]:
    text = setting.text() or "10/minute"
    match = re.fullmatch(r"([1-9][0-9]{0,11}) ?/ ?(second|minute|hour|day)", text)
    if not match:
        raise setting.error(
            Message("rate_limit must read like 10/minute or 200/hour, not {text}", text=text)
        )
    return int(match[1]), match[2]


def _count_on_day(now: datetime, used: list[datetime]) -> int:
    return list(map(datetime.date, used)).count(now.date())


def _spare_folder() -> Path | None:
    """One for each personal folder, since a server may run many users under one account."""
    temporary = named_folder("TMPDIR")
    return temporary and temporary / f"{APP}-{zlib.crc32(bytes(personal_folder())):08x}"


def _all_usage() -> list[datetime]:
    places = filter(None, (personal_folder(), _spare_folder()))
    return [time for folder in places for time in _read_usage(folder / _USAGE)]


@lru_cache(maxsize=10_000)  # a server reads the same lines for every request
def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone()


def _read_usage(path: Path) -> list[datetime]:
    try:
        return list(map(_time, read_utf8(path).split()))
    except ValueError:
        raise BadRequest(
            "{path} must hold one time on each line. Fix it or delete it.", path=path
        ) from None


def _add_usage(path: Path, now: datetime) -> None:
    oldest = read_utf8(path).split(maxsplit=1)[:1]
    if oldest and now - _time(oldest[0]) > timedelta(days=3):
        recent = [time for time in _read_usage(path) if now - time < timedelta(days=2)]
        write_text(path, "".join(f"{time.isoformat()}\n" for time in recent))
    append_text(path, f"{now.isoformat()}\n")
