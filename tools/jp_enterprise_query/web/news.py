"""What has changed: companies that are new, moved or closed, and the news of the watches."""

import datetime

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from jp_enterprise_query.corpus.fields.dates import first_day
from jp_enterprise_query.messages import Message
from jp_enterprise_query.service import watching
from jp_enterprise_query.service.status import status
from jp_enterprise_query.web import work
from jp_enterprise_query.web.screen import ask, download, go_back, start
from jp_enterprise_query.web.search import asked, results_page

pages = Blueprint("news", __name__)

_USUAL_DAYS = 30
_SHOWN = 200  # rows of one watch
_KINDS = {
    "": Message("All changes"),
    "new": Message("New"),
    "moved": Message("Moved"),
    "renamed": Message("Renamed"),
    "closed": Message("Closed"),
    "merged": Message("Merged"),
}


@pages.get("/news")
def changes() -> ResponseReturnValue:
    if not (query := asked()).one("since"):
        # Counted from the data's own date, or old data would show an empty page.
        last = ask(status()).freshness.data_date or ""
        day = datetime.date.fromisoformat(first_day(last)) if last else datetime.date.today()
        since = str(day - datetime.timedelta(_USUAL_DAYS))
        query = query._replace(pairs=(("since", since), *query.pairs))
    return results_page("news.html", query, kinds=_KINDS)


@pages.get("/watches")
def watches() -> ResponseReturnValue:
    found = start(work.run_watches, {}).wait()
    return render_template("watches.html", watches=found, most=_SHOWN)


@pages.post("/watches")
def add_watch() -> ResponseReturnValue:
    start(work.add_watch, request.form["name"].strip(), asked()).wait()
    return redirect(url_for(".watches"), 303)


@pages.get("/watches/news.xlsx")
def export_watch() -> ResponseReturnValue:
    name = request.args["name"]
    return download(f"{name}.xlsx", work.export_watch, name)


@pages.post("/watches/read")
def mark_as_read() -> ResponseReturnValue:
    start(work.run_watches, {request.form["name"]: request.form["stamp"]}).wait()
    return go_back()


@pages.post("/watches/remove")
def remove_watch() -> ResponseReturnValue:
    ask(watching.remove_watch(request.form["name"]))
    return go_back()
