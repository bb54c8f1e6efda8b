"""Files into _raw/, each whole and of the source that it should be from, or not at all."""

import json
import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import compat32
from functools import partial
from pathlib import Path
from typing import NamedTuple

from requests import Response

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.fetching.client import Client, FetchError
from jp_enterprise_query.ingest.import_log import ImportLog
from jp_enterprise_query.ingest.recognise import NoNumbers, inputs
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.archives import reading
from jp_enterprise_query.tables.limits import MB
from jp_enterprise_query.textfiles import write_text

_UNFINISHED = ".download-"  # an import passes over a name that starts with a dot
_SPARE = 50 * MB
# A table is sorted in a temporary file before it is imported.
_ROOM_PER_BYTE = 12


class Download(NamedTuple):
    source: str
    name: str
    open: Callable[[], AbstractContextManager[Response]]
    site_name: str = ""  # a pattern; the site's own name for the file is used if it fits
    room: int = 0  # the bytes that it will take once it is imported, as far as its page tells
    if_html: str = ""  # the likely reason for a web page in its place
    part_of: str = ""  # the parts of one file are kept only together


class Unreadable(FetchError):
    """The site answered, but not with the file."""


def check_room(folder: DataFolder, needed: int = 0) -> None:
    """Raises FetchError. An import works on a copy of the index."""
    needed += _SPARE + (folder.db.stat().st_size if folder.db.is_file() else 0)
    if (free := shutil.disk_usage(folder.root).free) < needed:
        raise FetchError(
            Message(
                "it needs about {needed:,} MB of disk space, and {folder} has {free:,} MB free. "
                "Free some, or choose fewer prefectures with <prefecture>",
                needed=needed // MB,
                folder=folder.root,
                free=free // MB,
            )
        )


def clear_unfinished(folder: DataFolder) -> None:
    """What a fetch that was killed has left."""
    for path in folder.raw.glob(f"{_UNFINISHED}*"):
        shutil.rmtree(path, ignore_errors=True)


def save(
    client: Client, parts: Iterable[Download], folder: DataFolder, progress: Progress
) -> list[Path]:
    folder.raw.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=folder.raw) as scratch:
        paths = []
        for part in parts:
            paths.append(client.retrying(partial(_receive, part, Path(scratch), folder, progress)))
            _check(part, paths[-1])
        return [path.replace(folder.raw / path.name) for path in paths]


def _receive(download: Download, scratch: Path, folder: DataFolder, progress: Progress) -> Path:
    with download.open() as response:
        length = response.headers.get("Content-Length", "")
        size, path = int(length) if length.isdecimal() else 0, scratch / _name(download, response)
        check_room(folder, size * _ROOM_PER_BYTE)
        with path.open("wb") as file:
            for chunk in response.iter_content(MB):
                file.write(chunk)
                share = min(1, file.tell() / size) if size else None
                progress(
                    Message("Downloading {name} (MB)", name=path.name), file.tell() // MB, share
                )
    return path


def _name(download: Download, response: Response) -> str:
    header = EmailMessage(compat32)
    header["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    given = header.get_filename() or ""
    fits = download.site_name and re.fullmatch(download.site_name, given[:100], re.ASCII)
    return given if fits else download.name


def _check(download: Download, path: Path) -> None:
    with path.open("rb") as file:
        if re.match(rb"(?:\xef\xbb\xbf)?\s*<", file.read(1000)):
            raise Unreadable(
                Message(
                    "it sent a web page in place of {name}{if_html}",
                    name=path.name,
                    if_html=download.if_html,
                )
            )
    try:
        if zipfile.is_zipfile(path):
            with reading(path.name), zipfile.ZipFile(path) as archive:
                if archive.testzip():
                    raise zipfile.BadZipFile
        with closing(inputs(path, Headers(), None, [])) as tables:
            source = next(tables).edition.source
    except NoNumbers:  # whose message would quote the response
        source = ""
    except BadRequest as error:
        raise Unreadable(Message("what it sent cannot be read: {error}", error=error)) from None
    if type(source_named(source)) is not type(source_named(download.source)):
        raise Unreadable(
            Message(
                "what it sent as {name} is not in the layout of {source}",
                name=path.name,
                source=download.source,
            )
        )


class Fetched(NamedTuple):
    day: str = ""
    edition: str = ""  # whatever tells it from the next on its page
    prefectures: str = ""  # that the folder had full files of


@dataclass(frozen=True)
class FetchState:
    client: Client
    folder: DataFolder
    is_named: bool  # by the user, who then wants it even if it seems unchanged

    def import_log(self) -> ImportLog:
        """As it is now, since each import adds to it."""
        return ImportLog(self.folder.state)

    def is_packed(self) -> bool:
        """Whether the register goes into a pack: the whole country does, in an empty folder."""
        is_empty = not any(Store(self.folder.companies).loose.files())
        return self.folder.pack.exists() or (is_empty and not self.import_log().limit)

    def last(self, source: str) -> Fetched:
        return self._fetched().get(source, Fetched())

    def is_up_to_date(self, source: str, edition: str = "", since: str = "") -> bool:
        """Whether this edition has been applied to all the prefectures that are here now."""
        last = self.last(source)
        is_same = (last.edition, last.prefectures) == (edition, self._prefectures())
        return is_same and bool(last.day) and last.day >= since and not self.is_named

    def remember(self, source: str, edition: str = "") -> None:
        now = Fetched(time.strftime("%Y-%m-%d"), edition, self._prefectures())
        saved = {name: each._asdict() for name, each in (self._fetched() | {source: now}).items()}
        write_text(self.folder.state / "fetched.json", json.dumps(saved, ensure_ascii=False) + "\n")

    def _fetched(self) -> dict[str, Fetched]:
        with suppress(OSError, ValueError, TypeError, AttributeError):  # then it is fetched again
            saved = json.loads((self.folder.state / "fetched.json").read_bytes())
            return {source: Fetched(**each) for source, each in saved.items()}
        return {}

    def _prefectures(self) -> str:
        whole = (each for each in self.import_log().full_files() if each.is_finished)
        return " ".join(sorted({place for each in whole for place in each.prefectures}))
