"""What every page has: the service, the reader's language, and the jobs that are running."""

import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from flask import Flask, g, redirect, request, send_file
from werkzeug import Response

from jp_enterprise_query.messages import Message, bilingual, counted
from jp_enterprise_query.render.cells import as_cell
from jp_enterprise_query.render.conditions import without_advice
from jp_enterprise_query.render.profile import shown_value
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.service import Request, Result, Service
from jp_enterprise_query.web import cells
from jp_enterprise_query.web.jobs import Job, Jobs
from jp_enterprise_query.web.safety import TOO_LARGE, UPLOAD_BYTES

SAMPLE = "/sample"  # before any page's path, it shows the fictional companies
# Each thread that searched would keep tens of megabytes of its own.
_ASKER = ThreadPoolExecutor(1)

# By argument, the words on the control that sets it.
CONTROLS = {
    "location": Message("Place"),
    "industry": Message("Industry"),
    "name": Message("Name"),
    "min_employees": Message("Employees, at least"),
    "max_employees": Message("Employees, at most"),
    "min_capital": Message("Capital, at least"),
    "max_capital": Message("Capital, at most"),
    "founded_after": Message("Founded in or after"),
    "founded_before": Message("Founded in or before"),
    "not_location": Message("Not in this place"),
    "not_industry": Message("Not in this industry"),
    "where": Message("Any other column"),
    "ids": Message("Only this list"),
    "exclude": Message("Without this list"),
    "companies_only": Message("Business companies only"),
    "own_business": Message("Only those whose own business it is"),
    "include_unknown": Message("Include the unknown"),
    "include_closed": Message("Include closed companies"),
    "stated_only": Message("Use no estimates"),
    "no_personal": Message("Ignore my default filters"),
    "since": Message("Since"),
    "encoding": Message("Encoding"),
    "capital_unit": Message("Unit of capital"),
    "prefecture": Message("Prefectures"),
}


class Screen:
    """One folder of data, as the pages see it."""

    def __init__(self, caller: Caller, language: str, jobs: Jobs | None = None) -> None:
        self.caller, self.language, self.jobs = caller, language, jobs or Jobs()
        self.service = Service(caller)

    @property
    def has_data(self) -> bool:
        return self.caller.data.demo or self.caller.folder().db.exists()


def install(app: Flask, own: Screen) -> None:
    sample = Screen(own.caller._replace(data=Data(demo=True)), own.language, own.jobs)
    pages = app.wsgi_app

    def with_sample(environ: dict[str, Any], start_response: Any) -> Any:
        if (path := environ["PATH_INFO"]).startswith(SAMPLE + "/"):
            environ.update(SCRIPT_NAME=SAMPLE, PATH_INFO=path.removeprefix(SAMPLE))
        return pages(environ, start_response)

    @app.before_request
    def prepare() -> None:
        g.screen = sample if request.script_root else own
        language = request.cookies.get("company_language", own.language)
        g.language = "en" if language == "en" else "ja"
        g.style = Style(g.language == "ja", translates_labels=True, controls=CONTROLS)

    @app.post("/language")
    def change_language() -> Response:
        response = go_back()
        other = "en" if g.language == "ja" else "ja"
        response.set_cookie("company_language", other, 365 * 24 * 3600, samesite="Strict")
        return response

    app.wsgi_app = with_sample  # type: ignore[method-assign]
    app.jinja_options = {"finalize": _said, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(figure="{:,}".format, without_commands=_without_commands)
    app.jinja_env.globals.update(
        _=Message,
        bilingual=bilingual,
        counted=counted,
        cells=cells,
        as_cell=as_cell,
        shown_value=shown_value,
        CONTROLS=CONTROLS,
        SAMPLE=SAMPLE,
        TOO_LARGE=TOO_LARGE,
        UPLOAD_BYTES=UPLOAD_BYTES,
    )


def _said(value: object) -> object:
    """Whatever a template prints is put into the reader's language, and escaped after that."""
    return g.style.say(value) if isinstance(value, Message) else "" if value is None else value


def _without_commands(note: str) -> str:
    """The reader has no terminal."""
    said = g.style.say(note)
    said = without_advice(said, "`company|`(?:fixed_strings|regexp)`") or said
    return re.sub("`(.*?)`", "「\\1」" if g.style.is_japanese else "“\\1”", said)


def ask(wanted: Request[Result]) -> Result:
    """For what takes a moment. Anything longer is a job, or other browsers would wait for it."""
    return _ASKER.submit(_answer, g.screen.service, wanted).result()


def _answer(kept: Service, wanted: Request[Result]) -> Result:
    with kept.turn() as service:
        return service.run(wanted)


def start(work: Callable[..., Any], *arguments: object) -> Job:
    screen: Screen = g.screen
    return screen.jobs.start(work, screen.caller, *arguments)


def download(name: str, work: Callable[..., Any], *arguments: object) -> Response:
    """The file that a job writes, which is given its path and the language first."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "download" + Path(name).suffix)
        start(work, path, g.language, *arguments).wait()
        sent = TemporaryFile()  # noqa: SIM115 - the server closes it, which removes it
        with path.open("rb") as written:
            shutil.copyfileobj(written, sent)
    sent.seek(0)
    return send_file(sent, as_attachment=True, download_name=name)


def go_back() -> Response:
    """To the page that a form was on, if that is one of ours."""
    is_ours = (request.referrer or "").startswith(request.host_url)
    return redirect(request.referrer if is_ours else request.script_root + "/", 303)
