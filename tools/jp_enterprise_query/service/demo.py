"""--demo: the bundled sample, imported into the user's cache on first use."""

from contextlib import suppress

from jp_enterprise_query.errors import NoIndex
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import DataFolder, bundled

SAMPLE = bundled("data/sample/enterprises_all.md")


def prepare_demo(folder: DataFolder) -> None:
    if _is_ready(folder):
        return
    import shutil

    from filelock import FileLock

    from jp_enterprise_query.ingest.importer import import_files

    folder.root.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.root / "preparing"):  # other first callers wait, rather than fail
        if not _is_ready(folder):
            shutil.rmtree(folder.companies, ignore_errors=True)
            import_files(folder, [SAMPLE])
            (folder.root / "edition").write_text(_edition())


def _is_ready(folder: DataFolder) -> bool:
    with suppress(OSError, NoIndex), Index(folder.db):
        return (folder.root / "edition").read_text() == _edition()
    return False


def _edition() -> str:
    import zlib

    return str(zlib.crc32(SAMPLE.read_bytes() + bundled("data/schema.yaml").read_bytes()))
