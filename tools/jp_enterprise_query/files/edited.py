"""Small text files that people edit, each read whole."""

from pathlib import Path

from jp_enterprise_query.errors import BadRequest, cause_of
from jp_enterprise_query.wording import Message


class NotText(ValueError):
    """The bytes are in no encoding that is read."""

    def __init__(self, data: bytes) -> None:
        super().__init__(Message("the text is not UTF-8, cp932 or UTF-16"))
        self.line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1


def decode(data: bytes) -> str:
    """The text, however an editor saved it, with every line ending in LF."""
    try:
        text = data.decode()  # as we wrote it
    except UnicodeDecodeError:
        from jp_enterprise_query.files.decoding import detect_encoding

        if not (encoding := detect_encoding(data)):
            raise NotText(data) from None
        text = data.decode(encoding)
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_utf8(path: Path) -> str:
    """The text of a file that we may add to, or nothing if it does not exist."""
    try:
        return path.read_bytes().decode().removeprefix("\ufeff").replace("\r\n", "\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadRequest(
            "{path}, line {line}: not UTF-8. Save the file as UTF-8.", path=path, line=line
        ) from None
    except OSError as error:
        raise BadRequest(
            "{path} cannot be read: {cause}.", path=path, cause=cause_of(error)
        ) from None
