"""The application, and the server that it runs in."""

import logging
import multiprocessing
import socket
import threading
import webbrowser
from contextlib import suppress

import waitress
from flask import Flask, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from jp_enterprise_query.errors import (
    BadRequest,
    CompanyError,
    NoIndex,
    Refused,
    cause_of,
    problem_of,
)
from jp_enterprise_query.messages import Message
from jp_enterprise_query.service.caller import Caller
from jp_enterprise_query.web import companies, data, lists, news, screen, search
from jp_enterprise_query.web.safety import LOOPBACK, TOO_LARGE, UPLOAD_BYTES, Gate
from jp_enterprise_query.web.screen import Screen

_USUAL_PORT = 8765
_THREADS = 16  # most only wait: for their turn, or for a job
_STATUS = {BadRequest: 400, Refused: 403, NoIndex: 503}


class Server:
    def __init__(self, caller: Caller, port: int | None, language: str) -> None:
        caller.folder()  # which refuses flags that contradict each other
        self._socket = _listen(port)
        self._gate = Gate(self._socket.getsockname()[1])
        self._app = application(Screen(caller, language), self._gate)
        self.address = self._gate.address(self._gate.key)

    def run(self, *, opens_browser: bool) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = waitress.create_server(
            self._app,
            sockets=[self._socket],
            threads=_THREADS,
            max_request_body_size=UPLOAD_BYTES,
            ident=None,
        )
        if opens_browser:
            address = self._gate.address(self._gate.ticket())
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        try:
            server.run()
        finally:
            for job in multiprocessing.active_children():
                job.kill()  # which an import survives


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((LOOPBACK, _USUAL_PORT))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        raise CompanyError(
            "Port {port} cannot be used: {cause}. <port> 0 takes a free one.",
            port=port,
            cause=cause_of(error),
        ) from None


def application(shared: Screen, gate: Gate) -> Flask:
    app = Flask(__package__)
    app.config.update(MAX_CONTENT_LENGTH=UPLOAD_BYTES, MAX_FORM_PARTS=5000)
    gate.guard(app)
    screen.install(app, shared)
    for module in (search, companies, lists, news, data):
        app.register_blueprint(module.pages)
    app.register_error_handler(Exception, _failed)
    return app


def _failed(error: Exception) -> ResponseReturnValue:
    problem, status = str(error), 500
    if isinstance(error, CompanyError):
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), status)
    elif isinstance(error, HTTPException):
        status = error.code or status
        problem = TOO_LARGE if status == 413 else Message("There is no such page.")
    elif isinstance(error, OSError):
        problem = problem_of(error)
    else:
        logging.exception(request.path)
        problem = Message("This program has a fault. Nothing is lost; its window has the details.")
    if isinstance(error, NoIndex) and not g.screen.has_data:
        return render_template("welcome.html")
    page = render_template("failed.html", problem=problem, needs_index=status == 503)
    return page, status
