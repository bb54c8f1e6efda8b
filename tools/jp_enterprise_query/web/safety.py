"""Who may use the screen. Loopback keeps out neither other users nor a page that rebinds a name."""

import re
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode

from flask import Flask, redirect, request
from werkzeug import Response

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.render.style import JAPANESE
from jp_enterprise_query.tables.limits import MB

LOOPBACK = "127.0.0.1"
UPLOAD_BYTES = 300 * MB  # the zip of the whole register fits
TOO_LARGE = Message(
    "A file may have at most {limit} MB. Zip it, or import it in a terminal.",
    limit=UPLOAD_BYTES // MB,
)

_OURS = ("script-src", "style-src", "img-src", "connect-src", "form-action")
_NOBODY = ("default-src", "base-uri", "frame-ancestors")
_HEADERS = {
    "Content-Security-Policy": "; ".join(
        [*(f"{each} 'none'" for each in _NOBODY), *(f"{each} 'self'" for each in _OURS)]
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # with none, our own forms would have no Origin
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}
_NO_KEY = Message("Open the address that `company serve` printed. Its key changes with each run.")
_DEVICE = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)")
_LONGEST_NAME = 200  # bytes


class Gate:
    def __init__(self, port: int) -> None:
        self.key, self._port = secrets.token_urlsafe(24), port
        self._cookie = f"company_key_{port}"  # a browser shares cookies among ports
        self._tickets: list[str] = []

    def address(self, key: str) -> str:
        return f"http://{LOOPBACK}:{self._port}/?key={key}"

    def ticket(self) -> str:
        """A key that works once, for a browser's command line, which other users can read."""
        self._tickets.append(ticket := secrets.token_urlsafe(24))
        return ticket

    def guard(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.after_request(_with_headers)

    def _admit(self) -> Response | None:
        host = request.headers.get("Host", "")
        if host not in (f"{name}:{self._port}" for name in (LOOPBACK, "localhost")):
            return _refusal(_NO_KEY)
        if request.method not in ("GET", "HEAD"):
            origin = request.headers.get("Origin", ours := f"http://{host}")
            if origin != ours or request.headers.get("Sec-Fetch-Site", "none") not in (
                "same-origin",
                "none",
            ):
                return _refusal(Message("Only this program's own pages may change anything."))
        elif self._is_key(given := request.args.get("key", "")) or self._takes_ticket(given):
            rest = urlencode([pair for pair in request.args.items(multi=True) if pair[0] != "key"])
            response = redirect("/" + quote(request.path.lstrip("/")) + (rest and f"?{rest}"), 303)
            response.set_cookie(self._cookie, self.key, httponly=True, samesite="Strict")
            return response
        return None if self._is_key(request.cookies.get(self._cookie, "")) else _refusal(_NO_KEY)

    def _is_key(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(errors="replace"), self.key.encode())

    def _takes_ticket(self, given: str) -> bool:
        if is_one := given in self._tickets:
            self._tickets.remove(given)
        return is_one


def _refusal(why: str) -> Response:
    return Response(f"{JAPANESE.say(why)}\n{why}\n", 403, mimetype="text/plain")


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


@contextmanager
def uploaded_files() -> Iterator[list[Path]]:
    """In a private folder, under their own names, which tell an import their source and date."""
    uploads = [each for each in request.files.getlist("file") if each.filename]
    if not uploads:
        raise BadRequest("Choose a file first.")
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        paths = [Path(scratch, str(n), _plain(its.filename or "")) for n, its in enumerate(uploads)]
        for upload, path in zip(uploads, paths, strict=True):
            path.parent.mkdir()
            upload.save(path)
        yield paths


def _plain(name: str) -> str:
    """A name that is no path on any system."""
    name = unicodedata.normalize("NFC", PureWindowsPath(name).name)
    name = re.sub(r'[\x00-\x1f\x7f<>:"|?*\u202a-\u202e]', "_", name).strip(" .")
    name = name.encode(errors="replace")[-_LONGEST_NAME:].decode(errors="ignore")
    return "_" * (not name or bool(_DEVICE.match(name))) + name
