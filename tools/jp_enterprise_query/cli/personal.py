"""company favorites and memory: what a user keeps from one session to the next."""

from itertools import groupby
from typing import Annotated, Literal

import typer

from jp_enterprise_query.cli.app import App, ReportFormat, positional
from jp_enterprise_query.cli.output import ask, print_json, print_report, say, tell, write
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.personal.notes import one_line
from jp_enterprise_query.render.reports import Report
from jp_enterprise_query.render.style import NOTE, safe
from jp_enterprise_query.render.table import found_line
from jp_enterprise_query.service import personal
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import read_numbers

favorites = App(
    help="Keep companies by project. --ids, --exclude and --like take favorites[:PROJECT].",
    no_args_is_help=True,
)

Numbers = Annotated[list[str], typer.Argument(metavar="NUMBER...", help="Corporate numbers.")]
AnyProject = Annotated[str | None, typer.Option(help="Only this project.")]


@favorites.add("add")
def add_favorites(
    numbers: Annotated[list[str], positional("numbers")],
    *,
    project: Annotated[str, typer.Option(help="The list to put them on.")] = "default",
    notes: Annotated[str | None, typer.Option(help="What to remember about them.")] = None,
    data: Data,
) -> None:
    """Keep companies, or change their notes.

    \b
    Example:
      company favorites add 1180301018771 --project outreach --notes "Asked about pricing"
    """
    names, remarks = ask(personal.add_favorites(numbers, project, notes), data)
    tell(*(NOTE + remark for remark in remarks))
    for number, name in names.items():
        company = f"{number}  {name or ''}".rstrip()
        say(Message("Added to {project}: {company}", project=project, company=company))


@favorites.add("remove")
def remove_favorites(numbers: Numbers, project: AnyProject = None) -> None:
    """Drop companies from your favorites.

    \b
    Example:
      company favorites remove 1180301018771 --project outreach
    """
    ask(personal.remove_favorites(project, removed := read_numbers(numbers)))
    say(Message("Removed {what}", what=joined(removed)))


@favorites.add("list")
def list_favorites(project: AnyProject = None, output: ReportFormat = "table") -> None:
    """Print your favorites and their notes.

    \b
    Example:
      company favorites list --project outreach
    """
    found = ask(personal.list_favorites(project))
    if output == "json":
        companies = [
            {"project": f.project, "corporate_number": f.number, "name": f.name, "notes": f.notes}
            for f in found
        ]
        print_json({"total": len(companies), "companies": companies})
        return
    for name, kept in groupby(found, lambda favorite: favorite.project):
        write(f"{safe(name)}:\n")
        for favorite in kept:
            cells = (favorite.number, favorite.name or "-", favorite.notes or "")
            write(f"  {safe('  '.join(cells)).rstrip()}\n")
    say(found_line(len(found)))


memory = App(help="Keep and recall what you and your team have learnt.", no_args_is_help=True)

LayerName = Literal["team", "project", "personal"]


@memory.add()
def init(
    layer: Annotated[LayerName | None, typer.Option(help="Only this layer.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Apply the previewed change.")] = False,
) -> None:
    """Make each layer's templates. A change to an existing MEMORY.md is only previewed.

    \b
    Example:
      company memory init --layer project
    """
    for ready, migration, made in ask(personal.init_memory(layer, yes)):
        if migration and made is None:
            write(migration.preview() + "\n")
            say(Message("{path} is unchanged. Add --yes to apply this.", path=migration.path))
            continue
        if migration:
            say(Message("Updated {path}", path=migration.path))
        say(*(Message("Made {path}", path=path) for path in made or ()))
        say(Message("The {name} layer is ready in {folder}", name=ready.name, folder=ready.folder))


@memory.add()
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
    say(*ask(personal.apply_rules(target or (), force)))


@memory.add("add")
def add_note(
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
    say(Message("Added to {path}", path=ask(personal.add_note(layer, text, importance))))


@memory.add()
def recall(text: Annotated[str, typer.Argument(help="A request, in any wording.")]) -> None:
    """Print the notes that bear on a request, or nothing if none does.

    \b
    Example:
      company memory recall "SaaS leads in Tokyo"
    """
    block, warnings = ask(personal.recall_notes(text))
    tell(*warnings)
    write(block and f"{block}\n")


@memory.add("list")
def list_notes(output: ReportFormat = "table") -> None:
    """Print each layer's folder and notes.

    \b
    Example:
      company memory list
    """
    lines, layers = [], []
    for layer, (notes, warnings) in ask(personal.list_notes()).items():
        tell(*warnings)
        lines.append(f"{layer.name}: {layer.folder}")
        lines += [f"  [{its.source}] ({its.importance}) {one_line(its.summary)}" for its in notes]
        listed = [
            {key: getattr(its, key) for key in ("source", "importance", "summary")} for its in notes
        ]
        layers.append({"name": layer.name, "folder": str(layer.folder), "notes": listed})
    print_report(Report(lines, {"layers": layers}), output)


app = App()
app.add_typer(favorites, name="favorites")
app.add_typer(memory, name="memory")
