"""The requests about what is kept for later: favorites, notes, a session's plan, and the skill."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from jp_enterprise_query.claude import memory
from jp_enterprise_query.claude.session import Event, Session, set_active, set_watching
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal import favorites, notes, recall
from jp_enterprise_query.personal.memory_index import Migration, make_templates, pending_migration
from jp_enterprise_query.personal.notes import Layer
from jp_enterprise_query.search.filters import is_meant_as_a_number, read_number
from jp_enterprise_query.service.context import Context, split_companies
from jp_enterprise_query.service.service import plain_request, request
from jp_enterprise_query.textfiles import read_utf8

_CALLS_SHOWN = 10

list_favorites = plain_request(favorites.read_favorites)
remove_favorites = plain_request(favorites.remove_favorites, remembers=True)
apply_rules = plain_request(memory.apply_rules, remembers=True)


class ReadyLayer(NamedTuple):
    layer: Layer
    migration: Migration | None  # of its MEMORY.md
    made: Sequence[Path] | None  # None if the migration is only a preview


@request("read", remembers=True)
def add_favorites(
    context: Context, numbers: Sequence[str], project: str = "default", comment: str | None = None
) -> tuple[dict[str, str | None], Sequence[str]]:
    """The name of each company by its number, and notes."""
    if not project.strip():
        raise BadRequest("<project> is empty. Give it a name.")
    typed = split_companies(numbers)
    given = filter(is_meant_as_a_number, typed)
    names: dict[str, str | None] = dict.fromkeys(map(read_number, given))
    try:
        page = context.annotated(context.searcher.show(typed))
        names |= {company.corporate_number: company.name for company in page.companies}
        remarks = page.notes
    except NoIndex:
        if not all(map(is_meant_as_a_number, typed)):
            raise
        remarks = (Message("There is no index to take the names from."),)
    favorites.add_favorites(project, names, comment)
    return names, remarks


@request(remembers=True)
def init_memory(_: Context, name: str | None, is_confirmed: bool) -> list[ReadyLayer]:
    writable = [layer for layer in memory.layers() if not layer.read_only]
    ready = []
    for layer in [memory.writable_layer(name)] if name else writable:
        if (migration := pending_migration(layer)) and is_confirmed:
            migration.apply()
        made = make_templates(layer) if is_confirmed or not migration else None
        ready.append(ReadyLayer(layer, migration, made))
    return ready


@request(remembers=True)
def add_note(_: Context, layer: str, text: str, importance: str) -> Path:
    notes.add_note(chosen := memory.writable_layer(layer), text, importance)
    return chosen.notes


@request()
def list_notes(_: Context) -> dict[Layer, tuple[list[notes.Note], list[str]]]:
    """Each layer's notes, and its warnings."""
    return {layer: notes.read_notes([layer]) for layer in memory.layers()}


@request()
def recall_notes(_: Context, text: str) -> tuple[str, list[str]]:
    """The block of those that bear on the text, and warnings."""
    found, warnings = notes.read_notes(memory.layers())
    return recall.recall(text, found).block, warnings


@request()
def show_session(context: Context) -> tuple[Path, list[str], list[Event]]:
    """Its folder, its plan and budget, and its latest calls."""
    with (session := _session(context)).writing():
        session.write_budget()
        texts = list(map(read_utf8, (session.plan, session.budget)))
        return session.folder, texts, session.events("call")[-_CALLS_SHOWN:]


@request()
def plan_task(
    context: Context, task: str, status: str | None, comment: str | None, watching: str | None
) -> None:
    if not task.strip():
        raise BadRequest("The task is empty. Give it a name.")
    if watching is None:
        set_active(_session(context), task, status or "executing", comment)
    elif status or comment:
        raise BadRequest("A watched task has only a condition. Leave out <status> and <notes>.")
    else:
        set_watching(_session(context), task, watching)


@request(remembers=True)
def save_session(context: Context, what: Literal["plan", "log"], name: str) -> Path:
    return _session(context).save_plan(name) if what == "plan" else _session(context).save_log()


@request()
def end_session(context: Context) -> int:
    """Returns how many calls HISTORY.md gained."""
    return _session(context).end()


def _session(context: Context) -> Session:
    if context.caller.session is None:
        raise BadRequest("This is not an agent's session. Name one with COMPANY_SESSION_ID.")
    return Session(context.caller.session, context.caller.skill)
