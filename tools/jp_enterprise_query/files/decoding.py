"""Bytes to lines of text. Only LF, CRLF and CR end a line, and a bad byte costs only its line."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files import limits
from jp_enterprise_query.files.rows import shortened

_SAVE_AS = "Save it as UTF-8."
_CONTROLS = bytes([*range(0x01, 0x09), *range(0x0E, 0x1A), *range(0x1C, 0x20)])
_ASCII = bytes(range(0x80))
_PRINTABLE = re.compile(r"[\t\n\r -~]")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
# Fixed-width exports pad a value with NULs. Anywhere else they stand for something lost.
_NUL_PADDING = re.compile(r'(?<=[^\0])\0+(?=[,;|\t" ]|$)')
# Python's cp932 turns five unassigned bytes into these rather than failing.
_UNASSIGNED = "\x80\uf8f0\uf8f1\uf8f2\uf8f3"
# UTF-8 kana and 株 start with these when read as cp932: the sign of two files joined.
_MOJIBAKE = "縺繧繝譬"
# With fewer non-ASCII bytes than this, the encoding is judged again on the next block.
_ENOUGH_EVIDENCE = 32


class DamagedLine(str):
    """The best reading of a line that cannot be trusted."""

    problem: str

    @classmethod
    def by(cls, problem: str, text: str) -> "DamagedLine":
        line = cls(text.replace("\0", "\\x00"))
        line.problem = problem
        return line


def read_lines(name: str, chunks: Iterator[bytes]) -> Iterator[str]:
    """Every line, without its line end. Those that cannot be read are `DamagedLine`."""
    head = next(chunks, b"")
    chunks = chain([head], chunks)
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise BadRequest(f"{name} is in UTF-32. {_SAVE_AS}")
    if utf16 := _utf16_flavour(head):
        decoder = _Decoder(name, "utf-8", called="UTF-16")
        chunks = _utf16_to_utf8(chunks, utf16)
    else:
        _check_is_text(name, head)
        decoder = _Decoder(name, "utf-8" if head.startswith(codecs.BOM_UTF8) else None)
    return chain.from_iterable(map(decoder.lines, _blocks(name, chunks)))


def _utf16_flavour(head: bytes) -> str | None:
    if head.startswith(codecs.BOM_UTF16_LE):
        return "utf-16-le"
    if head.startswith(codecs.BOM_UTF16_BE):
        return "utf-16-be"
    if b"\0" not in head:
        return None

    def evidence(encoding: str) -> tuple[int, int]:
        # Line ends count first, since a full-width space read backwards is the digit 0.
        text = head.decode(encoding, "replace")
        return text.count("\n") + text.count("\r"), len(_PRINTABLE.findall(text))

    encoding = max("utf-16-le", "utf-16-be", key=evidence)
    text = head.decode(encoding, "replace")
    _, printable = evidence(encoding)
    if printable < 2 or len(_NOT_TEXT.findall(text)) > len(text) // 100:
        return None
    # Almost any bytes pass as UTF-16 kanji, text with a few stray NULs included.
    passes_as_bytes = min(_errors(head, "utf-8"), _errors(head, "cp932")) <= len(head) // 1000
    return None if passes_as_bytes and printable * 5 < len(text) else encoding


def _utf16_to_utf8(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Damage comes out as invalid UTF-8, to be found with its line."""
    decoder = codecs.getincrementaldecoder(encoding)("surrogatepass")
    for chunk in chunks:
        yield decoder.decode(chunk).encode("utf-8", "surrogatepass")
    if decoder.getstate()[0]:
        yield b"\xff"


def _check_is_text(name: str, head: bytes) -> None:
    controls = len(head) - len(head.translate(None, _CONTROLS))
    if controls > max(4, len(head) // 50) or (head and not head.strip(b"\0")):
        raise BadRequest(f"{name} is a binary file. Give CSV, TSV, .xlsx or pipe-delimited text.")
    if b"\x1b$B" in head:
        raise BadRequest(f"{name} is in ISO-2022-JP. {_SAVE_AS}")


def _blocks(name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Runs of whole lines joined by LF. An over-long line comes alone, cut just past the limit."""
    pending: list[bytes] = []
    size = 0
    after_cr = False
    for chunk in chunks:
        if after_cr:
            chunk = chunk.removeprefix(b"\n")
        after_cr = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        first, line_end, rest = chunk.partition(b"\n")
        if size <= limits.LINE_BYTES:
            pending.append(first)
        size += len(first)
        if size > limits.ENDLESS_LINE_BYTES:
            raise BadRequest(
                f"{name} has a line of over {limits.ENDLESS_LINE_BYTES // limits.MB} MB. "
                "Give a table with one company a line."
            )
        if not line_end:
            continue
        whole, line_end, last = rest.rpartition(b"\n")
        if line_end and size + len(whole) < limits.LINE_BYTES:
            yield b"".join([*pending, line_end, whole])
        else:
            yield b"".join(pending)
            if line_end:
                yield whole
        pending, size = [last], len(last)
    if size:
        yield b"".join(pending)


class _Decoder:
    """Decodes blocks, settling on an encoding only once it has seen more than ASCII."""

    def __init__(self, name: str, encoding: str | None, called: str = "UTF-8") -> None:
        self._name = name
        self._encoding = encoding
        self._called = {"utf-8": called, "cp932": "Shift_JIS (cp932)"}

    def lines(self, block: bytes) -> list[str]:
        encoding = self._encoding or self._judge(block)
        if len(block) > limits.LINE_BYTES:
            problem = f"the line is over {limits.LINE_BYTES // limits.MB} MB long"
            return [DamagedLine.by(problem, shortened(block.decode(encoding, "replace")))]
        try:
            text = block.decode(encoding)
        except UnicodeDecodeError:
            pass
        else:
            suspects = "\0\x1a\ufeff" if encoding == "utf-8" else "\0\x1a" + _UNASSIGNED + _MOJIBAKE
            if not any(suspect in text for suspect in suspects):
                return text.split("\n")
        return [self._line(line, encoding) for line in block.split(b"\n")]

    def _line(self, line: bytes, encoding: str) -> str:
        # Files joined with cat or copy keep their BOMs, their encodings and DOS's end mark.
        line = line.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
        try:
            text = line.decode()
        except UnicodeDecodeError:
            text = line.decode(encoding, "backslashreplace")
            if encoding == "utf-8" or _errors(line, encoding):
                return DamagedLine.by(f"it has bytes that are not {self._called[encoding]}", text)
        text = _NUL_PADDING.sub("", text)
        return DamagedLine.by("it has NUL bytes", text) if "\0" in text else text

    def _judge(self, block: bytes) -> str:
        if block.isascii():
            return "utf-8"
        evidence = len(block.translate(None, _ASCII))
        # Of cp932's bytes, about a fifth happen to form valid UTF-8.
        encoding = "utf-8" if _errors(block, "utf-8") * 3 <= evidence else "cp932"
        if encoding == "cp932" and evidence >= 6 and _errors(block, "euc_jp") <= evidence // 100:
            raise BadRequest(f"{self._name} is in EUC-JP. {_SAVE_AS}")
        if evidence >= _ENOUGH_EVIDENCE:
            if encoding == "cp932" and _errors(block, encoding) * 4 > evidence:
                raise BadRequest(f"{self._name} is not UTF-8, Shift_JIS or UTF-16. {_SAVE_AS}")
            self._encoding = encoding
        return encoding


def _errors(data: bytes, encoding: str) -> int:
    """How many places in `data` are invalid in an encoding."""
    text = data.decode(encoding, "replace")
    if encoding == "utf-8":  # where the replacement character may itself be written
        return text.count("\ufffd") - data.count("\ufffd".encode())
    return sum(map(text.count, "\ufffd" + _UNASSIGNED))
