"""The failures that users see. A message gives the cause, then what to do."""

import errno
import sys

from jp_enterprise_query.messages import Message


class CompanyError(Exception):
    """The work could not be done. Its text and values are those of a `Message`."""

    exit_code = 1

    def __init__(self, *args: object, **values: object) -> None:
        if len(args) == 1 and type(args[0]) is str:
            args = (Message(args[0], **values),)
        super().__init__(*args)


class BadRequest(CompanyError):
    """A request or an input file cannot be read."""

    exit_code = 2


class NoIndex(CompanyError):
    """The index is missing, damaged or of another format."""

    exit_code = 3


class Refused(CompanyError):
    """scope.yaml or guards.yaml forbids the request."""

    exit_code = 4


# What the system says in English, whatever the user's language.
_CAUSES = {
    errno.ENOENT: Message("No such file or directory"),
    errno.EACCES: Message("Permission denied"),
    errno.EPERM: Message("Operation not permitted"),
    errno.EISDIR: Message("Is a directory"),
    errno.ENOTDIR: Message("Not a directory"),
    errno.EEXIST: Message("File exists"),
    errno.ENAMETOOLONG: Message("File name too long"),
    errno.EROFS: Message("Read-only file system"),
    errno.ENOSPC: Message("No space left on device"),
    errno.EDQUOT: Message("Disk quota exceeded"),
    errno.EFBIG: Message("File too large"),
    errno.EIO: Message("Input/output error"),
}


def problem_of(error: OSError) -> str:
    """With what to do about it."""
    advice = Message("Check the path.")
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        advice = Message("Free some disk space and run it again.")
    elif sys.platform == "win32" and isinstance(error, PermissionError):
        advice = Message("If Excel or another program has it open, close it and try again.")
    subject = error.filename2 or error.filename or Message("A write failed")
    return Message(
        "{subject}: {cause}. {advice}", subject=subject, cause=cause_of(error), advice=advice
    )


def cause_of(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0) or error.strerror or str(error)
