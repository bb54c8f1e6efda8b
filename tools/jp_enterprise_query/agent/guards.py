"""guards.yaml: how much an agent may do, and the count of what it has done."""

import math
import re
from datetime import datetime, timedelta
from pathlib import Path

from jp_enterprise_query.agent.folders import personal_folder, user_lock
from jp_enterprise_query.agent.settings import Setting, read_settings
from jp_enterprise_query.errors import BadRequest, CompanyError, Refused, cause_of
from jp_enterprise_query.files.atomic import append_text, write_text
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.wording import Message

_KEYS = ("max_results", "rate_limit", "daily_operations", "automatic_steps", "require_approval")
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
            with user_lock():
                now, used = datetime.now().astimezone(), _read_usage()
                self._check_day(now, used)
                self._check_rate(now, used)
                _add_usage(now, used)
        except OSError as error:
            raise CompanyError(
                "The guards cannot keep their count in {folder}: {cause}. Set COMPANY_USER_DIR to "
                "a folder that can be written.",
                folder=personal_folder(),
                cause=cause_of(error),
            ) from None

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
        ages = sorted(age for time in used if 0 <= (age := (now - time).total_seconds()) < period)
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
                "or ask the user and repeat it with --approved.",
                rows=rows,
                limit=self.max_results,
                path=self.path,
            )

    def check_approval(self, action: str, approved: bool) -> None:
        if action in self.require_approval and not approved:
            raise Refused(
                "{action} is under require_approval in {path}. Ask the user, then repeat the "
                "command with --approved.",
                action=action,
                path=self.path,
            )


def operations_today() -> int:
    return _count_on_day(datetime.now().astimezone(), _read_usage())


def _read_rate(setting: Setting) -> tuple[int, str]:
    text = setting.text() or "10/minute"
    match = re.fullmatch(r"([1-9][0-9]{0,11}) ?/ ?(second|minute|hour|day)", text)
    if not match:
        raise setting.error(
            Message("rate_limit must read like 10/minute or 200/hour, not {text}", text=text)
        )
    return int(match[1]), match[2]


def _count_on_day(now: datetime, used: list[datetime]) -> int:
    return sum(time.astimezone().date() == now.date() for time in used)


def _usage_path() -> Path:
    return personal_folder() / "usage.log"


def _read_usage() -> list[datetime]:
    try:
        return [datetime.fromisoformat(t).astimezone() for t in read_utf8(_usage_path()).split()]
    except ValueError:
        raise BadRequest(
            "{path} must hold one time on each line. Fix it or delete it.", path=_usage_path()
        ) from None


def _add_usage(now: datetime, used: list[datetime]) -> None:
    if used and now - used[0] > timedelta(days=3):
        recent = [time for time in used if now - time < timedelta(days=2)]
        write_text(_usage_path(), "".join(f"{time.isoformat()}\n" for time in recent))
    append_text(_usage_path(), f"{now.isoformat()}\n")
