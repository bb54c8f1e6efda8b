"""company-search."""

from jp_enterprise_query.cli.app import new_app, run
from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.options import (
    DataFlags,
    FilterFlags,
    OutputFlags,
    ViewFlags,
    with_shared_flags,
)

app = new_app()


@app.command()
@with_shared_flags
def search(
    filtering: FilterFlags, paging: ViewFlags, writing: OutputFlags, where: DataFlags
) -> None:
    """Find companies by place, industry, size, age or name. The best known come first.

    \b
    Examples:
      company-search --location 東京 --max-employees 50
      company-search --industry 製造業 --group-by prefecture
    """
    with asking("search", where) as ask:
        filters, output = ask.filters(filtering), ask.output(writing, paging)
        output.show(ask.annotated(ask.searcher.search(filters, ask.view(output))))


def main() -> None:
    run(app, "company-search")
