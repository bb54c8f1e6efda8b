"""company session: the working memory of an agent's session."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jp_enterprise_query.cli.app import App, say, write
from jp_enterprise_query.cli.language import Lang
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message, counted

if TYPE_CHECKING:
    from jp_enterprise_query.claude.session import Session

app = App(help="Show, plan, save or end an agent's session.")

_CALLS_SHOWN = 10


def _current() -> "Session":
    from jp_enterprise_query.claude.session import Session

    return Session.current()


@app.callback(invoke_without_command=True)
def _show_by_default(context: typer.Context, lang: Lang = None) -> None:
    if context.invoked_subcommand is None:
        show()


@app.add()
def show() -> None:
    """Print the plan, the budget and the latest calls.

    \b
    Example:
      company session show
    """
    from jp_enterprise_query.textfiles import read_utf8

    session = _current()
    with session.writing():
        session.write_budget()
        parts = list(map(read_utf8, (session.plan, session.budget)))
        calls = session.events("call")[-_CALLS_SHOWN:]
    say(Message("Working memory: {folder}", folder=session.folder), "")
    write("".join(f"{part}\n" for part in parts))
    say(Message("# Latest calls"), "")
    for call in calls:
        write(f"- {call['time']} `{call['command']}` → {call['result']}\n")


@app.add()
def plan(
    task: Annotated[str, typer.Argument(help="Give the same text again to update a task.")],
    status: Annotated[str | None, typer.Option(help="executing, if not given.")] = None,
    notes: Annotated[str | None, typer.Option(help="What to remember about it.")] = None,
    watching: Annotated[
        str | None, typer.Option(metavar="CONDITION", help="Park it under Watching until this.")
    ] = None,
) -> None:
    """Put a task under Active, or under Watching.

    \b
    Example:
      company session plan "HR Tech in Tokyo" --status completed --notes "12 found"
    """
    from jp_enterprise_query.claude.plan import set_active, set_watching

    if not task.strip():
        raise BadRequest("The task is empty. Give it a name.")
    if watching is not None and (status or notes):
        raise BadRequest("A watched task has only a condition. Leave out --status and --notes.")
    if watching is None:
        set_active(_current(), task, status or "executing", notes)
    else:
        set_watching(_current(), task, watching)
    say(
        Message("Active: {task}", task=task)
        if watching is None
        else Message("Watching: {task}", task=task)
    )


@app.add()
def save(
    what: Annotated[Literal["plan", "log"], typer.Argument(help="What to keep.")],
    name: Annotated[str, typer.Option(help="A name for the saved plan.")] = "plan",
) -> None:
    """Copy the plan or the log to your personal folder, where it outlives the session.

    \b
    Example:
      company session save plan --name hr-tech-search
    """
    from jp_enterprise_query.claude.governance import require

    require("remember")
    session = _current()
    path = session.save_plan(name) if what == "plan" else session.save_log()
    say(Message("Saved {path}", path=path))


@app.add()
def end() -> None:
    """Sum up the session's calls in HISTORY.md, and remove its working memory.

    \b
    Example:
      company session end
    """
    say(
        Message(
            "The session ended, and HISTORY.md gained {calls}.",
            calls=counted(_current().end(), "call"),
        )
    )
