"""One company's page, and its place among the favorites."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from jp_enterprise_query.corpus.change_log import KIND_LABELS
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.sites import CONTACTS, SITES, Site
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.render.profile import TITLES, facts, source_called
from jp_enterprise_query.service import personal, searches
from jp_enterprise_query.service.answer import Paging
from jp_enterprise_query.service.context import FICTIONAL
from jp_enterprise_query.web.screen import ask, go_back

pages = Blueprint("companies", __name__, url_prefix="/company/<string(length=13):number>")

_LOOK_ALIKES = 6
_SHOWN_APART = ("name", "number", "closed", SITES, "business", "changes", "sources")


@pages.get("")
def profile(number: str) -> ResponseReturnValue:
    answer = ask(searches.show([number]))
    [hit] = answer.page.hits or abort(404)
    known = facts(hit, {column.name: column.field for column in answer.columns if column.field})
    contacts = {site.name: site for site in map(Site.read, hit.company.texts(CONTACTS))}
    sites = dict.fromkeys([*hit.company.texts(SITES), *contacts])
    return render_template(
        "company.html",
        company=hit.company,
        details=hit.details,
        known=known,
        titles={key: title for key, title in TITLES.items() if key not in _SHOWN_APART},
        sites=[contacts.get(name) or Site("", "", "", name) for name in sites],
        schema=load_schema(),
        kinds=KIND_LABELS,
        source_called=source_called,
        source_named=source_named,
        is_favorite=_is_favorite(number),
        notes=[note for note in answer.page.notes if note != FICTIONAL],
    )


@pages.get("/similar")
def look_alikes(number: str) -> ResponseReturnValue:
    """A part of the profile that comes after the rest, since it takes longer."""
    try:
        answer = ask(searches.similar([number], paging=Paging(limit=_LOOK_ALIKES)))
    except BadRequest as error:
        return render_template("look_alikes.html", problem=str(error))
    return render_template("look_alikes.html", companies=answer.page.companies)


@pages.post("/favorite")
def favorite(number: str) -> ResponseReturnValue:
    if request.form.get("keep"):
        ask(personal.add_favorites([number]))
    elif _is_favorite(number):
        ask(personal.remove_favorites(None, [number]))
    return go_back()


def _is_favorite(number: str) -> bool:
    return any(each.number == number for each in ask(personal.list_favorites()))
