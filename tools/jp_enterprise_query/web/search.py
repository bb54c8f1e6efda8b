"""The search page, its suggestions and its exports."""

import time
from typing import Any

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.page import Hit
from jp_enterprise_query.service import saved_lists, searches
from jp_enterprise_query.service.context import FICTIONAL
from jp_enterprise_query.web import work
from jp_enterprise_query.web.chips import chips, with_remedy
from jp_enterprise_query.web.query import PAGE_ROWS, Query
from jp_enterprise_query.web.screen import ask, download

pages = Blueprint("search", __name__)

_LONGEST_NAME = 60  # characters; anything longer is a phrase
_MOST_NAMED = 3
_SORTS = {
    "": Message("Best first"),
    "employees": Message("Employees"),
    "capital": Message("Capital"),
    "founded": Message("Newest"),
    "name": Message("Name"),
    "address": Message("Address"),
}
_EXPORTS = {
    "calls.xlsx": (Message("Call list"), "calls"),
    "labels.xlsx": (Message("Address labels"), "labels"),
    "all.xlsx": (Message("All columns"), None),
    "all.csv": (Message("All columns"), None),
}


@pages.get("/")
def results() -> ResponseReturnValue:
    return results_page("search.html", asked())


def asked() -> Query:
    return Query.read(request.args.items(multi=True))


def results_page(template: str, query: Query, **more: Any) -> ResponseReturnValue:
    """A search that cannot be read keeps its form, so that it can be corrected."""
    names = _list_names()
    more |= {"query": query, "lists": names, "sorts": _SORTS, "exports": _EXPORTS}
    try:
        answer = ask(query.page())
    except BadRequest as error:
        return render_template(template, problem=str(error), **more), 400
    page, spelt_out, named = answer.page, query, []
    if query.words:
        words, flags = ask(searches.split_query(query.words))
        spelt_out = query.setting("q", words)
        for flag, values in flags.items():
            spelt_out = spelt_out.adding(flag, *values)
        if len(query.pairs) == 1 and not flags:
            found = _suggested(query.words, guessing=not page.total)
            named = [hit for hit in found if hit.details["is_whole"] or not page.total]
    seeds = {seed: ask(searches.show([seed])).page.companies for seed in query.all("similar")}
    names = names | {seed: its[0].name if its else seed for seed, its in seeds.items()}
    return render_template(
        template,
        answer=answer,
        page=page,
        named=named[:_MOST_NAMED],
        chips=list(chips(query, spelt_out, page, names, g.style)),
        notes=[with_remedy(note, query, g.style) for note in page.notes if note != FICTIONAL],
        previous=query.setting("offset", max(0, page.offset - PAGE_ROWS)),
        **more,
    )


def _list_names() -> dict[str, str]:
    """By the value that --ids takes."""
    names = {f"list:{saved.id}": saved.name for saved in ask(saved_lists.every_list())}
    return names | {"favorites": Message("Favorites")}


def _suggested(text: str, guessing: bool = False) -> list[Hit]:
    return ask(searches.suggest(text, guessing)) if 0 < len(text) <= _LONGEST_NAME else []


@pages.get("/suggest")
def suggest() -> ResponseReturnValue:
    return render_template("suggestions.html", hits=_suggested(request.args.get("q", "").strip()))


@pages.get(f"/export/<any{tuple(_EXPORTS)}:kind>")
def export(kind: str) -> ResponseReturnValue:
    title, layout = _EXPORTS[kind]
    name = f"{g.style.say(title)}_{time.strftime('%Y%m%d')}.{kind.partition('.')[2]}"
    return download(name, work.export, asked(), layout)
