"""The user's lists: uploading one, choosing its columns, reviewing its rows, and taking it back."""

from pathlib import Path
from typing import Any

from flask import Blueprint, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from jp_enterprise_query.corpus.address_parts import CHOME, HOUSE, STREET, TOWN
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.service import personal, saved_lists, searches
from jp_enterprise_query.service.answer import Paging
from jp_enterprise_query.web import work
from jp_enterprise_query.web.safety import uploaded_files
from jp_enterprise_query.web.screen import ask, download, start

pages = Blueprint("lists", __name__, url_prefix="/lists")

_FOUND = 9  # as many as have a key
_MATCHED = Message("matched list")
_FIELDS = {
    "": Message("(not read)"),
    "name": Message("Name"),
    "corporate_number": Message("Corporate number"),
    "address": Message("Address"),
    "prefecture": Message("Prefecture"),
    "city": Message("City"),
    TOWN: Message("Town"),
    CHOME: Message("Chome"),
    STREET: Message("Street"),
    HOUSE: Message("House number"),
    "postal_code": Message("Postal code"),
    "phone": Message("Phone"),
    "website": Message("Website"),
    "email": Message("Mail"),
    "securities_code": Message("Securities code"),
}
_STATES = {
    "ambiguous": Message("To review"),
    "none": Message("Not found"),
    "chosen": Message("Decided by you"),
    "matched": Message("Matched"),
}


@pages.get("")
def overview(problem: str = "") -> ResponseReturnValue:
    saved, favorites = ask(saved_lists.every_list()), ask(personal.list_favorites())
    page = render_template("lists.html", saved=saved, favorites=len(favorites), problem=problem)
    return page, 400 if problem else 200


@pages.post("")
def upload() -> ResponseReturnValue:
    try:
        with uploaded_files() as files:
            called = start(work.add_list, files[0], request.form.get("encoding") or None).wait()
    except BadRequest as error:
        return overview(str(error))
    return _to("columns", called)


@pages.get("/<called>/columns")
def columns(called: str, problem: str = "") -> ResponseReturnValue:
    preview = start(work.preview, called).wait()
    chosen = request.form.getlist("field") or preview.fields
    page = render_template(
        "columns.html", preview=preview, chosen=chosen, fields=_FIELDS, problem=problem
    )
    return page, 400 if problem else 200


@pages.post("/<called>/columns")
def choose_columns(called: str) -> ResponseReturnValue:
    fields = [field if field in _FIELDS else "" for field in request.form.getlist("field")]
    try:
        start(work.choose_columns, called, fields).wait()
    except BadRequest as error:
        return columns(called, str(error))
    return match(called)


@pages.post("/<called>/match")
def match(called: str) -> ResponseReturnValue:
    saved, jobs = ask(saved_lists.saved_list(called)), g.screen.jobs
    jobs.latest[saved.id] = start(work.match_list, saved.id)
    return _to("review", saved.id)


@pages.get("/<called>")
def review(called: str) -> ResponseReturnValue:
    saved, asked = ask(saved_lists.saved_list(called)), request.args
    job, is_running = g.screen.jobs.latest.get(saved.id), g.screen.jobs.is_running(saved.id)
    found = ask(saved_lists.review(saved.id, asked.get("state"), asked.get("line", 0, int)))
    if not found or is_running:
        return render_template("matching.html", saved=saved, job=job, is_running=is_running)
    candidates, problem = found.candidates, ""
    filters: dict[str, object] = {k: [asked[k]] for k in ("name", "location") if asked.get(k)}
    if filters:
        filters |= {"include_closed": True, "no_personal": True}
        try:
            page = ask(searches.search(filters, Paging(limit=_FOUND))).page
            candidates = [hit.company for hit in (*page.hits, *(page.related or ()))]
        except BadRequest as error:
            candidates, problem = [], str(error)
    return render_template(
        "review.html",
        saved=saved,
        review=found,
        states=_STATES,
        candidates=candidates,
        has_searched=bool(filters),
        problem=problem,
    )


@pages.post("/<called>/choose")
def choose(called: str) -> ResponseReturnValue:
    ask(saved_lists.choose(called, request.form["row"], request.form["number"]))
    state, line = request.args.get("state"), request.args.get("line", 0, int)
    return _to("review", called, state=state, line=line + 1)


@pages.post("/<called>/undo")
def undo(called: str) -> ResponseReturnValue:
    row = ask(saved_lists.undo(called))
    return _to("review", called, state=row and row.state, line=row and row.line)


@pages.get("/<called>/matched.<any(xlsx,csv):suffix>")
def matched(called: str, suffix: str) -> ResponseReturnValue:
    saved = ask(saved_lists.saved_list(called))
    name = f"{Path(saved.name).stem}_{g.style.say(_MATCHED)}.{suffix}"
    return download(name, work.export_list, saved.id)


@pages.post("/<called>/remove")
def remove(called: str) -> ResponseReturnValue:
    ask(saved_lists.remove_list(called))
    return redirect(url_for(".overview"), 303)


def _to(page: str, called: str, **asked: Any) -> ResponseReturnValue:
    return redirect(url_for(f".{page}", called=called, **asked), 303)
