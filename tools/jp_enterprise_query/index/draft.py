"""The index is always written as a draft, which takes its place once it is checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import apsw

from jp_enterprise_query.errors import CompanyError, NoIndex
from jp_enterprise_query.files.atomic import flush
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.index import layout, publishing
from jp_enterprise_query.index.progress import Progress
from jp_enterprise_query.index.reader import REBUILD, Index
from jp_enterprise_query.index.writer import Writer


@contextmanager
def writing(folder: DataFolder, progress: Progress, *, fresh: bool) -> Iterator[Writer]:
    """Yield a writer on an empty index or a copy of the present one, and publish its work."""
    draft = folder.db.with_name(f"{folder.db.name}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    writer = Writer(folder, draft, fresh)
    try:
        yield writer
        if writer.has_work():
            writer.finish(progress)
            _check(draft, len(writer.live))
            writer.close()
            flush(draft)
            publishing.publish(draft, folder.db)
        else:
            publishing.move_in(folder.db)
    except (apsw.CorruptError, layout.Damaged) as error:
        raise NoIndex(
            "The index at {index} is damaged ({error}). {advice}",
            index=folder.db,
            error=error,
            advice=REBUILD,
        ) from error
    except apsw.Error as error:
        raise CompanyError(
            "The index could not be written ({error}); the last good one is untouched. Free some "
            "disk space and run the command again, or run `company build --rebuild`.",
            error=error,
        ) from error
    finally:
        writer.close()
        draft.unlink(missing_ok=True)


def _check(draft: Path, expected: int) -> None:
    with Index(draft) as index:
        if not len(index.live) == index.count_companies() == expected:
            raise CompanyError("The new index failed its check. Run `company build --rebuild`.")
