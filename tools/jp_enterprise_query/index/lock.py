"""One writer at a time for a data folder."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.files.locations import DataFolder


@contextmanager
def sole_writer(folder: DataFolder) -> Iterator[None]:
    """The system lets go of the lock when its holder dies, so none is ever left stale."""
    folder.create()
    lock = FileLock(folder.state / "lock", timeout=0, is_singleton=False)
    try:
        lock.acquire()
    except Timeout:
        raise CompanyError(
            "Another import or build is writing to {folder}. Try again when it has finished; "
            "searches work meanwhile.",
            folder=folder.root,
        ) from None
    try:
        yield
    finally:
        lock.release()
