"""company memory: notes that outlive a session."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jp_enterprise_query.cli.app import App, say, tell, write
from jp_enterprise_query.cli.options import ReportFormat
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.messages import Message

if TYPE_CHECKING:
    from jp_enterprise_query.personal.notes import Layer, Note

app = App(help="Keep and recall what you and your team have learnt.", no_args_is_help=True)

LayerName = Literal["team", "project", "personal"]


@app.add()
def init(
    layer: Annotated[LayerName | None, typer.Option(help="Only this layer.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Apply the previewed change.")] = False,
) -> None:
    """Make each layer's templates. A change to an existing MEMORY.md is only previewed.

    \b
    Example:
      company memory init --layer project
    """
    from jp_enterprise_query.claude.governance import require
    from jp_enterprise_query.claude.memory import layers, writable_layer
    from jp_enterprise_query.personal.memory_index import make_templates, pending_migration

    require("remember")
    for chosen in [writable_layer(layer)] if layer else [x for x in layers() if not x.read_only]:
        migration = pending_migration(chosen)
        if migration and not yes:
            write(migration.preview() + "\n")
            say(Message("{path} is unchanged. Add --yes to apply this.", path=migration.path))
            continue
        if migration:
            migration.apply()
            say(Message("Updated {path}", path=migration.path))
        for path in make_templates(chosen):
            say(Message("Made {path}", path=path))
        say(
            Message("The {name} layer is ready in {folder}", name=chosen.name, folder=chosen.folder)
        )


@app.add()
def apply(
    target: Annotated[
        list[str] | None, typer.Option(help="claude, cursor, or a file such as CLAUDE.md.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a file of your own, keeping a backup.")
    ] = False,
) -> None:
    """Write the team and project layers as rules for Claude Code and Cursor.

    \b
    Example:
      company memory apply --target claude
    """
    from jp_enterprise_query.claude.governance import require
    from jp_enterprise_query.claude.memory import apply_rules

    require("remember")
    say(*apply_rules(target or (), force))


@app.add()
def add(
    text: Annotated[str, typer.Argument(help="One fact, in a sentence or two.")],
    importance: Annotated[
        Literal["high", "medium", "low"], typer.Option(help="Recall puts high first.")
    ] = "medium",
    layer: Annotated[LayerName, typer.Option(help="Who it is for.")] = "personal",
) -> None:
    """Add a note.

    \b
    Example:
      company memory add "SaaS leads need 30 staff or more" --importance high
    """
    from jp_enterprise_query.claude.governance import require
    from jp_enterprise_query.claude.memory import writable_layer
    from jp_enterprise_query.personal.notes import add_note

    require("remember")
    chosen = writable_layer(layer)
    add_note(chosen, text, importance)
    say(Message("Added to {path}", path=chosen.notes))


@app.add()
def recall(text: Annotated[str, typer.Argument(help="A request, in any wording.")]) -> None:
    """Print the notes that bear on a request, or nothing if none does.

    \b
    Example:
      company memory recall "SaaS leads in Tokyo"
    """
    from jp_enterprise_query.claude.memory import layers
    from jp_enterprise_query.personal import recall

    if block := recall.recall(text, _notes(layers())).block:
        write(block + "\n")


@app.add("list")
def list_notes(output: ReportFormat = "table") -> None:
    """Print each layer's folder and notes.

    \b
    Example:
      company memory list
    """
    from jp_enterprise_query.claude.memory import layers
    from jp_enterprise_query.personal.notes import one_line

    if output == "json":
        print_json({"layers": list(map(_as_json, layers()))})
        return
    for layer in layers():
        write(f"{layer.name}: {layer.folder}\n")
        for note in _notes([layer]):
            write(f"  [{note.source}] ({note.importance}) {one_line(note.summary)}\n")


def _as_json(layer: "Layer") -> dict[str, object]:
    notes = [
        {"source": note.source, "importance": note.importance, "summary": note.summary}
        for note in _notes([layer])
    ]
    return {"name": layer.name, "folder": str(layer.folder), "notes": notes}


def _notes(layers: "list[Layer]") -> "list[Note]":
    from jp_enterprise_query.personal.notes import read_notes

    notes, warnings = read_notes(layers)
    for warning in warnings:
        tell(warning)
    return notes
