"""Requests to the ministries' sites: paced, retried, and sent to a mirror if there is one."""

import os
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import requests
import truststore
from bs4 import BeautifulSoup
from requests.adapters import HTTPAdapter

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import APP
from jp_enterprise_query.messages import Message

MIRROR = "COMPANY_FETCH_MIRROR"

_ATTEMPTS = 3
_TIMEOUTS = 20, 300  # seconds to connect, and of silence: gBizINFO makes its files on request
_LONGEST_PAUSE = 60
_LARGEST_PAGE = 10_000_000

Result = TypeVar("Result")


class FetchError(Exception):
    """Why a source could not be downloaded. It never quotes a request or a response."""


class NotFound(FetchError):
    """The site has no such file, but may have the others."""


class _TransientError(FetchError):
    """Another attempt may succeed, after at least this many seconds."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        super().__init__(reason)
        self.pause = pause


class Client(requests.Session):
    def __init__(self, wait: float) -> None:
        super().__init__()
        self._wait, self._next_request = wait, 0.0
        self.headers["User-Agent"] = APP
        for scheme in ("https://", "http://"):
            self.mount(scheme, _Transport(_mirror()))

    def retrying(self, attempt: Callable[[], Result]) -> Result:
        """urllib3's Retry would not repeat a body that broke off, nor renew a form's token."""
        for number in range(1, _ATTEMPTS):
            try:
                return attempt()
            except _TransientError as error:
                pause = max(self._wait * 2**number, min(error.pause, _LONGEST_PAUSE))
                self._next_request = time.monotonic() + pause
        return attempt()

    @contextmanager
    def opened(
        self, url: str, form: Mapping[str, str] | None = None
    ) -> Iterator[requests.Response]:
        """A successful response, yet to be read. A form is posted."""
        time.sleep(max(0, self._next_request - time.monotonic()))
        host, method = urlsplit(url).hostname, "GET" if form is None else "POST"
        try:
            with self.request(method, url, data=form, stream=True, timeout=_TIMEOUTS) as response:
                _check_status(host, response)
                yield response
        except requests.exceptions.ProxyError:
            raise _TransientError(
                Message("the proxy did not connect to {host}", host=host)
            ) from None
        except requests.RequestException as error:
            if _is_about_a_certificate(error):
                raise FetchError(
                    Message("this system does not trust the certificate of {host}", host=host)
                ) from None
            raise _TransientError(
                Message("the connection to {host} failed or broke off", host=host)
            ) from None
        finally:
            self._next_request = time.monotonic() + self._wait

    def page(self, url: str) -> BeautifulSoup:
        return self.retrying(lambda: self.page_once(url))

    def page_once(self, url: str) -> BeautifulSoup:
        """For a step of a download, which is retried as a whole."""
        with self.opened(url) as response:
            html = bytearray()
            for chunk in response.iter_content(1 << 16):
                html += chunk
                if len(html) > _LARGEST_PAGE:
                    raise FetchError(Message("its page has changed: it is too long to be a page"))
        return BeautifulSoup(bytes(html) or b"<html/>", "html.parser")


def _is_about_a_certificate(error: BaseException | None) -> bool:
    """`requests` raises its SSLError for a dropped connection too, so the cause decides."""
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _check_status(host: str | None, response: requests.Response) -> None:
    reason = Message("{host} answered with status {status}", host=host, status=response.status_code)
    if response.status_code in (408, 429, 500, 502, 503, 504):
        pause = response.headers.get("Retry-After", "")
        raise _TransientError(reason, float(pause) if pause.isdecimal() else 0)
    if response.status_code == 403:
        raise FetchError(Message("{reason}, as some ministries do outside Japan", reason=reason))
    if response.status_code != 200:
        raise (NotFound if response.status_code == 404 else FetchError)(reason)


def _mirror() -> str:
    mirror = os.environ.get(MIRROR, "").strip().rstrip("/")
    if mirror and not mirror.lower().startswith(("http://", "https://")):
        raise BadRequest("{variable} must start with http:// or https://.", variable=MIRROR)
    return mirror


class _Transport(HTTPAdapter):
    """Below the session, so that cookies and redirects see the real addresses."""

    def __init__(self, mirror: str) -> None:
        self._mirror, self._certificates = mirror, truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        super().__init__()

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._certificates}

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> Any:
        url = str(request.url)
        if not self._mirror:
            return super().send(request, *arguments, **options)
        mirrored = request.copy()
        if not url.startswith(f"{self._mirror}/"):
            mirrored.url = f"{self._mirror}/{url.partition('://')[2]}"
        options["proxies"] = requests.utils.get_environ_proxies(str(mirrored.url))
        response = super().send(mirrored, *arguments, **options)
        response.url = url
        return response
