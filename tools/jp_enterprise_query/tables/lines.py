"""A stream as lines of text. Only LF, CRLF and CR end a line, and damage costs only its line."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.rows import shortened
from jp_enterprise_query.textfiles import encoding_of

_SAMPLE_BYTES = 4000  # a damaged byte past these costs only its line
_PLAIN_ASCII = b"\t\n\r" + bytes(range(0x20, 0x7F))
_BAD_BYTE = "\uffff"  # no text holds it
_SUSPECT = re.compile(f"[{_BAD_BYTE}\0\x1a\ufeff]")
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


def encoding_named(name: str | None) -> str | None:
    """The codec for --encoding. What people call Shift_JIS is cp932, which also has 髙 and ㈱."""
    if name is None:
        return None
    try:
        codec = codecs.lookup(name.lower().replace("windows-31j", "cp932")).name
        "".encode(codec)  # base64 and its like are codecs too
    except (LookupError, ValueError):
        raise BadRequest(
            "<encoding> takes a name such as utf-8, cp932, utf-16 or euc-jp, not {name!r}.",
            name=name,
        ) from None
    return "cp932" if codec == "shift_jis" else codec


def read_lines(name: str, stream: io.BufferedReader, encoding: str | None = None) -> Iterator[str]:
    """Every line, without its line end. Those that cannot be read are `DamagedLine`."""
    if not (encoding := encoding or encoding_of(_sample(stream.peek()))):
        raise BadRequest(
            "{name} is a binary file, has damaged bytes, or is in an unusual encoding. Save it as "
            "UTF-8, or add <encoding> utf-8 or <encoding> cp932 to read its undamaged rows.",
            name=name,
        )
    text, characters = io.TextIOWrapper(stream, encoding, "mark_bad_bytes"), 0
    try:
        for count, line in enumerate(iter(partial(text.readline, limits.LINE_CHARACTERS), "")):
            characters += len(line)
            if count > limits.BLANK_LINES and characters < count * limits.BLANK_LINE_CHARACTERS:
                raise BadRequest(
                    "{name} has over {limit:,} lines, nearly all blank. Remove the blank lines.",
                    name=name,
                    limit=limits.BLANK_LINES,
                )
            if line[-1] == "\n":
                yield _checked(line[:-1], encoding) if _SUSPECT.search(line) else line[:-1]
            elif len(line) == limits.LINE_CHARACTERS:
                yield _skip_long_line(name, line, text)
            else:
                last = _checked(line, encoding)
                is_whole = line[-1] == "\x1a" or isinstance(last, DamagedLine) or not last.strip()
                yield last if is_whole else UnendedLine(last)
    except UnicodeError as error:  # UTF-16 with no byte order mark
        raise BadRequest(
            "{name} is not in {encoding} ({error}). Check <encoding>.",
            name=name,
            encoding=encoding,
            error=error,
        ) from None


def _sample(head: bytes) -> bytes:
    """Whole lines, to a little past where the encodings differ. The even length is for UTF-16."""
    start = len(head) - len(head.lstrip(_PLAIN_ASCII)) + _SAMPLE_BYTES
    line_end = re.compile(rb"[\r\n]").search(head, start)
    if not line_end and len(head) < limits.HEAD_BYTES:
        return head
    return head[: (line_end.end() if line_end else head.rfind(b"\n") + 1) // 2 * 2]


def _skip_long_line(name: str, start: str, text: io.TextIOWrapper) -> DamagedLine:
    for _ in range(limits.ENDLESS_LINE_CHARACTERS // limits.LINE_CHARACTERS):
        if text.readline(limits.LINE_CHARACTERS)[-1:] in ("\n", ""):
            limit = limits.LINE_CHARACTERS
            problem = Message("the line is over {limit:,} characters long", limit=limit)
            return DamagedLine.by(problem, shortened(start))
    raise BadRequest(
        "{name} has a line of over {limit:,} characters. Give a table with one company a line.",
        name=name,
        limit=limits.ENDLESS_LINE_CHARACTERS,
    )


def _checked(line: str, encoding: str) -> str:
    # Files joined with cat or copy keep their BOMs and DOS's end mark.
    line = line.removeprefix("\ufeff").removesuffix("\x1a")
    if _BAD_BYTE in line:
        called = encoding.upper().replace("_", "-").replace("CP932", "Shift_JIS (cp932)")
        problem = Message("it has bytes that are not {encoding}", encoding=called)
        return DamagedLine.by(problem, line)
    if "\0" in (line := _NUL_PADDING.sub("", line)):
        return DamagedLine.by(Message("it has NUL bytes"), line)
    return line
