"""company favorites: the companies that you keep, by project."""

from itertools import groupby
from typing import Annotated

import typer

from jp_enterprise_query.claude.governance import require
from jp_enterprise_query.cli.app import App, say, tell, write
from jp_enterprise_query.cli.options import ReportFormat, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_json
from jp_enterprise_query.messages import NOTE, Message, joined, safe
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import read_numbers
from jp_enterprise_query.service.output.formats import found_line

app = App(
    help="Keep companies by project. --ids, --exclude and --like take favorites[:PROJECT].",
    no_args_is_help=True,
)

Numbers = Annotated[list[str], typer.Argument(metavar="NUMBER...", help="Corporate numbers.")]
AnyProject = Annotated[str | None, typer.Option(help="Only this project.")]


@app.add()
@with_shared_flags
def add(
    numbers: Numbers,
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
    from jp_enterprise_query.service.remembering import AddFavorites

    names, remarks = ask(AddFavorites(numbers, project, notes), data)
    for remark in remarks:
        tell(NOTE + remark)
    for number, name in names.items():
        company = f"{number}  {name or ''}".rstrip()
        say(Message("Added to {project}: {company}", project=project, company=company))


@app.add()
def remove(numbers: Numbers, project: AnyProject = None) -> None:
    """Drop companies from your favorites.

    \b
    Example:
      company favorites remove 1180301018771 --project outreach
    """
    from jp_enterprise_query.personal.favorites import remove_favorites

    require("remember")
    remove_favorites(project, removed := read_numbers(numbers))
    say(Message("Removed {what}", what=joined(removed)))


@app.add("list")
def list_favorites(project: AnyProject = None, output: ReportFormat = "table") -> None:
    """Print your favorites and their notes.

    \b
    Example:
      company favorites list --project outreach
    """
    from jp_enterprise_query.personal.favorites import read_favorites

    favorites = read_favorites(project)
    if output == "json":
        companies = [
            {"project": f.project, "corporate_number": f.number, "name": f.name, "notes": f.notes}
            for f in favorites
        ]
        print_json({"total": len(companies), "companies": companies})
        return
    for name, kept in groupby(favorites, lambda favorite: favorite.project):
        write(f"{safe(name)}:\n")
        for favorite in kept:
            cells = (favorite.number, favorite.name or "-", favorite.notes or "")
            write(f"  {safe('  '.join(cells)).rstrip()}\n")
    say(found_line(len(favorites)))
