"""The data: what is loaded, and fetching or importing more while searches go on."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.ingest.importer import ImportOptions
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.municipalities import PREFECTURES
from jp_enterprise_query.render.profile import source_called
from jp_enterprise_query.service.context import FICTIONAL
from jp_enterprise_query.service.status import status
from jp_enterprise_query.tables.limits import MB
from jp_enterprise_query.web import work
from jp_enterprise_query.web.safety import uploaded_files
from jp_enterprise_query.web.screen import ask, start

pages = Blueprint("data", __name__, url_prefix="/data")

_LOADING = "data"  # the subject of the one job that may write
_PACKED_FROM = 20 * MB  # a first import so large would make 100,000 loose files
_FILLED = (
    "address",
    "industry",
    "employees",
    "capital_yen",
    "founded",
    "phone",
    "website",
    "description",
)
_starting = threading.Lock()


@pages.get("")
def overview() -> ResponseReturnValue:
    held, problem, is_running = None, "", g.screen.jobs.is_running(_LOADING)
    try:
        held = ask(status()) if g.screen.has_data else None
    except NoIndex as error:
        problem = str(error)
    return render_template(
        "data.html",
        held=held,
        problem=problem,
        notes=[note for note in held.notes if note != FICTIONAL] if held else [],
        job=None if g.screen.caller.data.demo else g.screen.jobs.latest.get(_LOADING),
        is_running=is_running,
        is_unindexed=held and held.folder.unindexed.exists(),
        prefectures=PREFECTURES,
        filled=[load_schema()[name] for name in _FILLED],
        source_called=source_called,
        source_named=source_named,
    )


@pages.post("/fetch")
def fetch() -> ResponseReturnValue:
    prefectures, held = request.form.getlist("prefecture"), g.screen.has_data
    if not (prefectures or held):
        raise BadRequest("Choose at least one prefecture.")
    return _load(work.fetch, prefectures, request.form.get("token", "").strip())


@pages.post("/import")
def import_() -> ResponseReturnValue:
    form: Any = {name: value for name, value in request.form.items() if value}
    with ExitStack() as stack:
        files = stack.enter_context(uploaded_files())
        is_large = sum(file.stat().st_size for file in files) > _PACKED_FROM
        options = ImportOptions(
            capital_unit=form.get("capital_unit"),
            encoding=form.get("encoding"),
            packed=is_large and not g.screen.has_data,
            kind=form["kind"] if form.get("kind") in ("facts", "accounts") else None,
        )
        response = _load(work.import_files, files, options)
        g.screen.jobs.latest[_LOADING].at_its_end(stack.pop_all().close)
    return response


@pages.post("/build")
def build() -> ResponseReturnValue:
    return _load(work.build)


def _load(job: Callable[..., Any], *arguments: object) -> ResponseReturnValue:
    if g.screen.caller.data.demo:
        raise BadRequest("The sample cannot be changed.")
    with _starting:
        if g.screen.jobs.is_running(_LOADING):
            raise BadRequest("Data is being loaded already. Wait until that has ended.")
        g.screen.jobs.latest[_LOADING] = start(job, *arguments)
    return redirect(url_for(".overview"), 303)
