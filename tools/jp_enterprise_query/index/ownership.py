"""Whether an index, a pack and a state belong together, so that no writer drops companies."""

from contextlib import AbstractContextManager, closing, suppress

from jp_enterprise_query.corpus.change_log import LogChecksums
from jp_enterprise_query.corpus.pack import Pack
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import BadRequest, CompanyError, NoIndex
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import (
    INDEX_NAME,
    DataFolder,
    file_edition,
    pack_beside,
    relative_path,
)
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import locked, read_utf8, write_text

_APPLICATION_ID = slice(68, 72)  # of a SQLite file's header
_FILES_TO_LOOK_FOR = 100
_LAST_INDEX = "last_index"  # in state/: the path of the index that was last brought up to date
_LAST_PACK = "last_pack"  # in state/: the pack's edition at that time, and then its last revision


def check_replaceable(folder: DataFolder) -> None:
    check_owner(folder)
    check_no_loss(folder)


def check_owner(folder: DataFolder) -> None:
    """Refuse to publish over somebody's own file or another corpus's index, as --db can name."""
    db = folder.db
    if db.name != INDEX_NAME and db.is_file():
        with db.open("rb") as file:
            header = file.read(100)
        if header and int.from_bytes(header[_APPLICATION_ID]) != layout.APPLICATION_ID:
            raise BadRequest(
                "{index} is not an index of companies, and would be overwritten. Give <db> "
                "another name, or remove the file.",
                index=db,
            )
    with suppress(NoIndex), Index(db, of_any_format=True) as index, index.reading():
        is_here = index.companies.resolve() == folder.companies.resolve()
        if not is_here and (
            any(index.companies.glob("*")) or pack_beside(index.companies).exists()
        ):
            raise BadRequest(
                "{index} is the index of {its_folder}, not of {folder}. Give <data> that corpus's "
                "folder, or <db> another file.",
                index=db,
                its_folder=index.companies.absolute(),
                folder=folder.companies,
            )
        # A corpus that was moved still has its files. One that was emptied still has its state.
        if not ((is_here and folder.state.is_dir()) or _has_its_files(index, folder)):
            raise BadRequest(
                "{index} holds {count:,} companies whose files are not in {folder}, and would "
                "lose them. Give <data> the folder that it was built from, or remove the index to "
                "start afresh.",
                index=db,
                count=len(index.live),
                folder=folder.companies,
            )


def check_no_loss(folder: DataFolder) -> None:
    if loss := pack_loss(folder):
        raise BadRequest(loss)


def pack_loss(folder: DataFolder) -> str | None:
    """What to say if the pack lacks what imports wrote to it. Raises DamagedPack."""
    edition, revision = _last_pack(folder)
    is_its_own = folder.pack == DataFolder.at(folder.root).pack  # --source may name other files
    if not is_its_own or edition in ("", _edition_of_pack(folder)):
        return None
    if not folder.pack.exists():
        return Message(
            "{pack} is missing, so nothing more is written. Put it back, or go on without its "
            "companies: `company verify --accept-loss`.",
            pack=folder.pack,
        )
    revisions = _revisions(folder)
    # Where no revision was noted, the size tells: a pack never shrinks.
    if revision in revisions if revision else folder.pack.stat().st_size >= int(edition.split()[1]):
        return None
    return Message(
        "{pack} is older than the rest of the folder and lacks what later imports wrote, so "
        "nothing more is written. Put the newer pack back. Or restore the state/ and companies/ of "
        "the same backup, and run `company build`. Or go on with this pack: `company verify "
        "--accept-loss`, which names the files to import again.",
        pack=folder.pack,
    )


def time_of_older_pack(folder: DataFolder) -> float:
    """When it was last written, or 0 if that is not known."""
    last = _revisions(folder)[-1:] if folder.pack.exists() else []
    return last[0] / 1e9 if last and last[0] < _last_pack(folder)[1] else 0


def forget_pack(folder: DataFolder) -> None:
    """From now on it is no loss if the pack is older, or gone. The index may not match it."""
    write_text(folder.state / _LAST_INDEX, "")
    (folder.state / _LAST_PACK).unlink(missing_ok=True)


def log_checksums(folder: DataFolder) -> LogChecksums:
    with suppress(NoIndex), Index(folder.db, of_any_format=True) as index:
        return LogChecksums(folder.state, index.log_marks)
    return LogChecksums(folder.state)


def check_pack(folder: DataFolder) -> None:
    """Refuse to build on a damaged pack. It is read through unless it is as we last left it."""
    if folder.pack.exists() and _last_pack(folder)[0] != _edition_of_pack(folder):
        with closing(Pack(folder.pack)) as pack:
            pack.check()


def is_current(folder: DataFolder) -> bool:
    """Whether the index has seen every import into this corpus."""
    if read_utf8(folder.state / _LAST_INDEX) != _path_of_index(folder):
        return False
    if _last_pack(folder)[0] != _edition_of_pack(folder):  # as when a backup was put back
        return False
    with suppress(NoIndex), Index(folder.db) as index, index.reading():
        return not folder.unindexed.exists() and _has_its_files(index, folder)
    return False


def mark_current(folder: DataFolder) -> None:
    if read_utf8(folder.state / _LAST_INDEX) != _path_of_index(folder):
        write_text(folder.state / _LAST_INDEX, _path_of_index(folder))
    record_written(folder)
    folder.unindexed.unlink(missing_ok=True)


def record_written(folder: DataFolder) -> None:
    """Note how far the pack and the change log go, so that a loss from either will show."""
    if folder.pack.exists() and _last_pack(folder)[0] != (edition := _edition_of_pack(folder)):
        write_text(folder.state / _LAST_PACK, f"{edition}\n{[0, *_revisions(folder)][-1]}")
    LogChecksums(folder.state).update()


def _last_pack(folder: DataFolder) -> tuple[str, int]:
    with suppress(FileNotFoundError, ValueError):
        inode, size, mtime, *revision = map(int, (folder.state / _LAST_PACK).read_bytes().split())
        return f"{inode} {size} {mtime}", revision[0] if revision else 0
    return "", 0


def _revisions(folder: DataFolder) -> list[int]:
    with closing(Pack(folder.pack)) as pack:
        return pack.revisions()


def _edition_of_pack(folder: DataFolder) -> str:
    return " ".join(map(str, file_edition(folder.pack)))


def _path_of_index(folder: DataFolder) -> str:
    return ascii(relative_path(folder.db, folder.root))


def _has_its_files(index: Index, folder: DataFolder) -> bool:
    step = len(index.live) // _FILES_TO_LOOK_FOR + 1
    files = index.files(index.live[position] for position in range(0, len(index.live), step))
    return 2 * sum(map(Store(folder.companies).exists, files)) >= len(files)


def sole_writer(folder: DataFolder) -> AbstractContextManager[None]:
    folder.create()
    is_busy = CompanyError(
        "Another import or build is writing to {folder}. Try again when it has finished; "
        "searches work meanwhile.",
        folder=folder.root,
    )
    return locked(folder.state / "lock", is_busy)
