"""Which corpus an index belongs to, so that none is ever replaced by another's companies."""

from contextlib import suppress

from jp_enterprise_query.corpus.pack import Pack
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.locations import (
    INDEX_NAME,
    DataFolder,
    file_edition,
    pack_beside,
    relative_path,
)
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index

_APPLICATION_ID = slice(68, 72)  # of a SQLite file's header
_FILES_TO_LOOK_FOR = 100
_LAST_INDEX = "last_index"  # in state/: the path of the index that was last brought up to date
_LAST_PACK = "last_pack"  # in state/: the pack's edition at that time


def check_replaceable(folder: DataFolder) -> None:
    """Refuse to publish over somebody's own file or another corpus's index, as --db can name."""
    db = folder.db
    if db.name != INDEX_NAME and db.is_file():
        with db.open("rb") as file:
            header = file.read(100)
        if header and int.from_bytes(header[_APPLICATION_ID]) != layout.APPLICATION_ID:
            raise BadRequest(
                "{index} is not an index of companies, and would be overwritten. Give --db another "
                "name, or remove the file.",
                index=db,
            )
    with suppress(NoIndex), Index(db) as index, index.reading():
        is_here = index.companies.resolve() == folder.companies.resolve()
        if not is_here and (
            any(index.companies.glob("*")) or pack_beside(index.companies).exists()
        ):
            raise BadRequest(
                "{index} is the index of {its_folder}, not of {folder}. Give --data that corpus's "
                "folder, or --db another file.",
                index=db,
                its_folder=index.companies.absolute(),
                folder=folder.companies,
            )
        # A corpus that was moved still has its files. One that was emptied still has its state.
        has_lost_pack = _last_pack(folder) and not folder.pack.exists()
        if has_lost_pack and not _has_its_files(index, folder):
            raise BadRequest(
                "{pack} is missing, and {index} would lose its companies. Put the pack back, or "
                "remove the index to start afresh.",
                pack=folder.pack,
                index=db,
            )
        if not ((is_here and folder.state.is_dir()) or _has_its_files(index, folder)):
            raise BadRequest(
                "{index} holds {count:,} companies whose files are not in {folder}, and would lose "
                "them. Give --data the folder that it was built from, or remove the index to start "
                "afresh.",
                index=db,
                count=len(index.live),
                folder=folder.companies,
            )


def check_pack(folder: DataFolder) -> None:
    """Refuse to build on a damaged pack. It is read through unless it is as we last left it."""
    if folder.pack.exists() and _last_pack(folder) != _edition_of_pack(folder):
        Pack(folder.pack).check()


def is_current(folder: DataFolder) -> bool:
    """Whether the index has seen every import into this corpus."""
    if _last_index(folder) != _path_of_index(folder):
        return False
    if _last_pack(folder) != _edition_of_pack(folder):  # as when a backup was put back
        return False
    with suppress(NoIndex), Index(folder.db) as index, index.reading():
        return not folder.unindexed.exists() and _has_its_files(index, folder)
    return False


def mark_current(folder: DataFolder) -> None:
    if _last_index(folder) != _path_of_index(folder) or not (folder.state / _LAST_INDEX).exists():
        write_text(folder.state / _LAST_INDEX, _path_of_index(folder))
    if not folder.pack.exists():
        (folder.state / _LAST_PACK).unlink(missing_ok=True)
    elif _last_pack(folder) != _edition_of_pack(folder):
        write_text(folder.state / _LAST_PACK, _edition_of_pack(folder))
    folder.unindexed.unlink(missing_ok=True)


def _last_index(folder: DataFolder) -> str:
    try:
        return (folder.state / _LAST_INDEX).read_text("utf-8")
    except FileNotFoundError:  # format 1 did not say
        return _path_of_index(folder)


def _last_pack(folder: DataFolder) -> str:
    path = folder.state / _LAST_PACK
    return path.read_text("utf-8") if path.exists() else ""


def _edition_of_pack(folder: DataFolder) -> str:
    return " ".join(map(str, file_edition(folder.pack)))


def _path_of_index(folder: DataFolder) -> str:
    return ascii(relative_path(folder.db, folder.root))


def _has_its_files(index: Index, folder: DataFolder) -> bool:
    step = len(index.live) // _FILES_TO_LOOK_FOR + 1
    files = index.files(index.live[position] for position in range(0, len(index.live), step))
    return 2 * sum(map(Store(folder.companies).exists, files)) >= len(files)
