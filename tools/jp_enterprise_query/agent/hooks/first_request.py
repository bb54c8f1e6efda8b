"""Notes recalled for a request that came before the skill was in use, held until it is."""

from contextlib import suppress
from pathlib import Path

from jp_enterprise_query.agent.folders import make_private
from jp_enterprise_query.agent.session import Session
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.locations import user_cache


def hold(session: Session, block: str) -> None:
    if block:
        make_private(_path(session).parent)
        write_text(_path(session), block)
    else:
        take(session)


def take(session: Session) -> str:
    with suppress(FileNotFoundError):
        block = _path(session).read_text("utf-8")
        _path(session).unlink()  # of two hooks, only one succeeds
        return block
    return ""


def _path(session: Session) -> Path:
    return user_cache() / "recalled" / session.name
