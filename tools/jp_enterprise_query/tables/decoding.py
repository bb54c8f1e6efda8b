"""Bytes to lines of text. Only LF, CRLF and CR end a line, and a bad byte costs only its line."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.rows import shortened

# Given a file's first bytes: its encoding, if the caller knows it.
KnownEncoding = Callable[[bytes], str | None]

# A short text is valid in several encodings, so the rarer ones must read that much better.
_HANDICAPS = {"iso2022_jp": -0.1, "utf_8": 0, "utf_16": 0, "utf_32": 0, "cp932": 3, "euc_jp": 3.01}
_HANDICAPS_WITH_NULS = _HANDICAPS | {"utf_16_le": 0.2, "utf_16_be": 0.21}
_BOM_OR_JAPANESE_HEADING = re.compile(
    rb"(?s)\xef\xbb\xbf|\xff\xfe..|\xfe\xff..|(?:[^\r\n\x80-\xff]*[\x80-\xff]){8}[^\r\n]*[\r\n]"
)
_NOT_BLANK = bytes(range(0x21, 0x100))

_BAD_BYTE = "\uffff"  # no text holds it

# Python's cp932 accepts five unassigned bytes, and reads UTF-8 kana and 株 as 縺, 繧, 繝 and 譬.
_NOT_CP932 = "[\x80\uf8f0-\uf8f3]|[縺繧繝譬][ｦ-ﾟ]"
_SUSPECTS = f"{_BAD_BYTE}\0\x1a\ufeff\x80\uf8f0\uf8f1\uf8f2\uf8f3縺繧繝譬"
# Fixed-width exports pad a value with NULs. Anywhere else they stand for something lost.
_NUL_PADDING = re.compile(r'(?<=[^\0])\0+(?=[,;|\t" ]|$)')


class DamagedLine(str):
    """The best reading of a line that cannot be trusted."""

    problem: str

    @classmethod
    def by(cls, problem: str, text: str) -> "DamagedLine":
        line = cls(text.replace(_BAD_BYTE, "").replace("\0", "\\x00"))
        line.problem = problem
        return line


class UnendedLine(str):
    """A last line with no line end, where the file may have been cut off."""


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    escaped, end = codecs.backslashreplace_errors(error)
    return _BAD_BYTE + str(escaped), end


codecs.register_error("mark_bad_bytes", _mark_bad_bytes)


def detect_encoding(sample: bytes) -> str | None:
    from charset_normalizer import from_bytes

    handicaps = _HANDICAPS_WITH_NULS if b"\0" in sample else _HANDICAPS
    # By default it turns down one short Japanese table in seven, for its mixed scripts.
    matches = from_bytes(sample, cp_isolation=[*handicaps], threshold=10)
    best = min(matches, key=lambda match: match.chaos + handicaps[match.encoding], default=None)
    return best.encoding if best else None


def encoding_named(name: str | None) -> str | None:
    """The codec for --encoding. What people call Shift_JIS is cp932, which also has 髙 and ㈱."""
    if name is None:
        return None
    try:
        codec = codecs.lookup(name.lower().replace("windows-31j", "cp932")).name
        "".encode(codec)  # base64 and its like are codecs too
    except (LookupError, ValueError):
        raise BadRequest(
            "--encoding takes a name such as utf-8, cp932, utf-16 or euc-jp, not {name!r}.",
            name=name,
        ) from None
    return "cp932" if codec == "shift_jis" else codec


def read_lines(
    name: str, chunks: Iterator[bytes], known: KnownEncoding = lambda _: None
) -> Iterator[str]:
    """Every line, without its line end. Those that cannot be read are `DamagedLine`."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, length, encoding = "", 0, ""
    all_lines = all_characters = 0
    for text, encoding in _decoded(name, chunks, known):
        rest_of_line, *lines = newlines.decode(text).split("\n")
        if (length := length + len(rest_of_line)) > limits.ENDLESS_LINE_BYTES:
            raise BadRequest(
                "{name} has a line of over {limit} MB. Give a table with one company a line.",
                name=name,
                limit=limits.ENDLESS_LINE_BYTES // limits.MB,
            )
        all_lines, all_characters = all_lines + len(lines), all_characters + len(text)
        if all_lines > max(limits.BLANK_LINES, all_characters // limits.BLANK_LINE_CHARACTERS):
            raise BadRequest(
                "{name} has over {limit:,} lines, nearly all blank. Remove the blank lines.",
                name=name,
                limit=limits.BLANK_LINES,
            )
        if len(line) <= limits.LINE_BYTES:
            line += rest_of_line
        if lines:
            yield _checked(line, encoding)
            line = lines.pop()
            length = len(line)
            is_suspect = any(suspect in text for suspect in _SUSPECTS)
            yield from [_checked(each, encoding) for each in lines] if is_suspect else lines
    if line:
        last = _checked(line, encoding)
        is_ended = newlines.decode("", final=True) or line.endswith("\x1a") or not last.strip()
        yield last if is_ended or isinstance(last, DamagedLine) else UnendedLine(last)


def _decoded(name: str, chunks: Iterator[bytes], known: KnownEncoding) -> Iterator[tuple[str, str]]:
    """Pieces of the text, each with its encoding. Plain ASCII reads alike in all of them."""
    for head in chunks:
        if not head.isascii() or b"\0" in head or b"\x1b" in head:
            break
        yield head.decode(), "ascii"
    else:
        return
    more = next(chunks, b"")
    if not (encoding := known(head) or detect_encoding(_sample(head, more))):
        raise BadRequest(
            "{name} is a binary file, has damaged bytes, or is in an unusual encoding. Save it as "
            "UTF-8, or add --encoding utf-8 or --encoding cp932 to read its undamaged rows.",
            name=name,
        )
    try:
        for text in codecs.iterdecode(chain([head, more], chunks), encoding, "mark_bad_bytes"):
            yield text, encoding
    except UnicodeError as error:
        raise BadRequest(
            "{name} is not in {encoding} ({error}). Check --encoding.",
            name=name,
            encoding=encoding,
            error=error,
        ) from None


def _sample(head: bytes, more: bytes) -> bytes:
    """Whole characters to judge by. One bad byte spoils a sample, so a heading alone is best."""
    if heading := _BOM_OR_JAPANESE_HEADING.match(head):
        sample = heading[0]
    else:
        sample = (head + more).rstrip(_NOT_BLANK) if more else head
    return sample + b"\0" * (len(sample) % 2) if b"\0" in sample else sample  # UTF-16 is in pairs


def _checked(line: str, encoding: str) -> str:
    if len(line) * 4 > limits.LINE_BYTES and len(line.encode()) > limits.LINE_BYTES:
        problem = Message("the line is over {limit} MB long", limit=limits.LINE_BYTES // limits.MB)
        return DamagedLine.by(problem, shortened(line))
    # Files joined with cat or copy keep their BOMs and DOS's end mark.
    line = line.removeprefix("\ufeff").removesuffix("\x1a")
    if _BAD_BYTE in line or (encoding == "cp932" and re.search(_NOT_CP932, line)):
        called = encoding.upper().replace("_", "-").replace("CP932", "Shift_JIS (cp932)")
        return DamagedLine.by(
            Message("it has bytes that are not {encoding}", encoding=called), line
        )
    if "\0" in line and "\0" in (line := _NUL_PADDING.sub("", line)):
        return DamagedLine.by(Message("it has NUL bytes"), line)
    return line
