"""Opens a file, pipe or archive and finds the data inside, by content rather than by name."""

import errno
import gzip
import io
import lzma
import os
import re
import shutil
import stat
import sys
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from jp_enterprise_query.errors import BadRequest, cause_of
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables import limits
from jp_enterprise_query.textfiles import NotText, decode

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_PACKINGS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\x00": lzma.open}
_DOCUMENTS = (b"%PDF-", b"-----BEGIN PGP", b"\x89PNG", b"\xff\xd8\xff")
_DOCUMENT_SUFFIXES = {".asc", ".sig", ".pdf", ".doc", ".docx", ".htm", ".html"}
_UNPACK = Message("Unpack it first.")
_SAVE_AS = Message("Save it as .xlsx or CSV, without a password.")
# By how a file starts: what it is, and what to do.
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": (Message("an old .xls workbook or one with a password"), _SAVE_AS),
    b"%PDF-": (Message("a PDF"), Message("Give the same data as CSV or .xlsx.")),
    b"7z\xbc\xaf": (Message("a 7z archive"), _UNPACK),
    b"Rar!\x1a": (Message("a RAR archive"), _UNPACK),
    b"BZh91AY": (Message("a bzip2 archive"), _UNPACK),
    b"\x28\xb5\x2f\xfd": (Message("a zstd archive"), _UNPACK),
    bytes(64): (Message("a binary file"), Message("Give CSV, TSV, .xlsx or pipe-delimited text.")),
}
# Web systems export HTML, MHTML and Excel 2003's XML under the name .xls.
_MARKUP = re.compile(
    rb"(?is)[\s\xef\xbb\xbf\xfe\xff]*(?:<(?:\?xml|!--)[^>]*>\s*)*"
    rb"(?:<(?:!doctype html|html|head|meta|body|style|table|workbook|\?mso-)|mime-version:"
    rb"|<(?:div|h[1-6]|p|title|link|center)\b.*<table)"
)


@dataclass(frozen=True)
class Text:
    name: str
    stream: io.BufferedReader
    progress: Callable[[], float]


@dataclass(frozen=True)
class Workbook:
    name: str
    file: IO[bytes]
    progress: Callable[[], float] | None  # None when the workbook is the whole file


def contents(path: Path) -> Iterator[Text | Workbook]:
    """Each piece of data in a file. One can be read until the next is asked for."""
    with _open(path) as file:
        yield from _Unpacker(display_name(path), file).contents()


def display_name(path: Path) -> str:
    name = unicodedata.normalize("NFC", path.name or str(path))  # macOS gives デ as テ and ゛
    return Message("standard input") if str(path) == "-" else name


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the many ways in which unpacking fails into a message."""
    try:
        yield
    except (
        EOFError,
        NotImplementedError,
        UnicodeDecodeError,
        gzip.BadGzipFile,
        lzma.LZMAError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise BadRequest(
            "{name} is cut short or damaged. Download or save it again.", name=name
        ) from error
    except OSError as error:
        raise BadRequest(
            "{name} cannot be read: {cause}. Copy it again.", name=name, cause=cause_of(error)
        ) from error


def _open(path: Path) -> AbstractContextManager[IO[bytes]]:
    if str(path) == "-":
        return nullcontext(sys.stdin.buffer)
    try:
        return path.open("rb")
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.EINVAL):  # a name that Windows forbids
            raise BadRequest("{path} does not exist. Check the path.", path=path) from None
        if os.path.isdir(path):
            raise BadRequest("{path} is a folder. Name the files in it.", path=path) from None
        raise BadRequest(
            "{path} cannot be opened: {cause}. Check the path and its permissions.",
            path=path,
            cause=cause_of(error),
        ) from None


class _Unpacker:
    """Unpacks one file, keeping count of what goes in and what comes out."""

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self._name, self._file, self._size = name, file, _regular_size(file)
        self._packed = self._unpacked = self._position = 0

    def contents(self) -> Iterator[Text | Workbook]:
        return self._recognise(self._name, self._file, depth=0)

    def _progress(self) -> float:
        return min(1.0, self._position / self._size) if self._size else 0.0

    def _count(self, depth: int, size: int) -> None:
        if depth:
            self._unpacked += size
        else:
            self._packed += size
        self._position = self._file.tell() if self._size else 0
        self._check_size(self._unpacked)

    def _check_size(self, unpacked: int) -> None:
        if unpacked > limits.UNPACKED_BYTES:
            limit = f"{limits.UNPACKED_BYTES // limits.MB:,} MB"
        elif unpacked > max(limits.ANY_RATIO_BYTES, self._packed * limits.UNPACKED_RATIO):
            limit = Message("{limit} times its size", limit=limits.UNPACKED_RATIO)
        else:
            return
        raise BadRequest(
            "{name} unpacks to over {limit}. If you trust it, unpack it first.",
            name=self._name,
            limit=limit,
        )

    def _recognise(self, name: str, file: Any, depth: int) -> Iterator[Text | Workbook]:
        counted: Any = _Counted(name, file, partial(self._count, depth))
        stream = io.BufferedReader(counted, limits.HEAD_BYTES)
        head = stream.peek()
        if head.startswith(_ZIP) and self._size and not depth:
            self._packed = self._size
            yield from self._zip(name, file, depth)
        elif head.startswith(_ZIP):  # its members are listed at its end, so it is copied out
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                yield from self._zip(name, copy, depth)
        elif unpackers := [unpack for magic, unpack in _PACKINGS.items() if head.startswith(magic)]:
            _check_depth(name, depth)
            with unpackers[0](stream) as unpacked:
                yield from self._recognise(name, unpacked, depth + 1)
        elif not (depth and head.startswith(_DOCUMENTS)):
            _check_format(name, head)
            yield Text(name, stream, self._progress)

    def _zip(self, name: str, file: IO[bytes], depth: int) -> Iterator[Text | Workbook]:
        with reading(name):
            archive = zipfile.ZipFile(file)
        names = set(archive.namelist())
        if names & {"xl/workbook.bin", "META-INF/manifest.xml", "word/document.xml"}:
            raise BadRequest(
                "{name} is an office file, but not .xlsx. {advice}", name=name, advice=_SAVE_AS
            )
        for info in archive.infolist():
            _check_member(name, info)
        if "xl/workbook.xml" in names:
            self._check_size(size := sum(info.file_size for info in archive.infolist()))
            if size > limits.WORKBOOK_BYTES:
                raise BadRequest(
                    "{name} is too large: it unpacks to over {limit} MB. Save the data as CSV.",
                    name=name,
                    limit=limits.WORKBOOK_BYTES // limits.MB,
                )
            yield Workbook(name, file, self._progress if depth else None)
            return
        _check_depth(name, depth)
        members = [(_member_name(info), info) for info in archive.infolist()]
        members = [(f"{name}:{path}", info) for path, info in members if _may_be_data(path)]
        self._check_size(self._unpacked + sum(info.file_size for _, info in members))
        for member, info in members:
            with reading(member):
                unpacked = archive.open(info)
            with unpacked:
                yield from self._recognise(member, unpacked, depth + 1)


class _Counted(io.RawIOBase):
    """A stream that reports how much is read from it, and turns its failures into messages."""

    def __init__(self, name: str, stream: io.BufferedIOBase, count: Callable[[int], None]) -> None:
        self._name, self._stream, self._count = name, stream, count

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with reading(self._name):
            size = self._stream.readinto(buffer)
        self._count(size)
        return size


def _regular_size(file: IO[bytes]) -> int:
    """The size of a file on disk; 0 for a pipe."""
    try:
        status = os.fstat(file.fileno())
    except OSError:
        return 0
    return status.st_size if stat.S_ISREG(status.st_mode) else 0


def _member_name(info: zipfile.ZipInfo) -> str:
    """Japanese Windows writes names in cp932 and macOS in UTF-8, both without saying so."""
    name = info.orig_filename  # on Windows, `filename` takes the \ in cp932's 表 for a separator
    if not info.flag_bits & 0x800:
        with suppress(NotText, UnicodeEncodeError):
            name = decode(name.encode("cp437"))
    return name.replace("\\", "/")


def _may_be_data(member: str) -> bool:
    path = PurePosixPath(member)
    return not (
        member.endswith("/")
        or "__MACOSX" in path.parts
        or path.name.lower().startswith((".", "~$", "readme", "thumbs.db", "desktop.ini"))
        or path.suffix.lower() in _DOCUMENT_SUFFIXES
    )


def _check_member(name: str, info: zipfile.ZipInfo) -> None:
    if info.flag_bits & 0x1:
        raise BadRequest("{name} is encrypted. Unpack it with its password first.", name=name)
    # zipfile either lacks the other methods or unpacks them without a bound on memory.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadRequest("{name} is packed by an unusual method. Unpack it first.", name=name)


def _check_depth(name: str, depth: int) -> None:
    if depth >= limits.NESTED_ARCHIVES:
        raise BadRequest("{name} is nested in too many archives. Unpack it first.", name=name)


def _check_format(name: str, head: bytes) -> None:
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]:
        raise BadRequest("{name} is a tar archive. Unpack it first.", name=name)
    if _MARKUP.match(head[:4096].replace(b"\0", b"")):
        raise BadRequest(
            "{name} is a web page, not a workbook. Open it in Excel and save it as .xlsx.",
            name=name,
        )
    for magic, (kind, advice) in _UNREADABLE.items():
        if head.startswith(magic):
            raise BadRequest("{name} is {kind}. {advice}", name=name, kind=kind, advice=advice)
