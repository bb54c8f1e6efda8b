"""company-search."""

from jp_enterprise_query.cli.app import App, run
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service import searches
from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags

app = App()


@app.add()
def search(filters: FilterFlags, paging: Paging, output: Output, data: Data) -> None:
    """Find companies by any of their fields. The best known and largest come first.

    \b
    Examples:
      company-search --location 東京 --max-employees 50
      company-search --name ヒトノワークス
      company-search --industry 製造業 --group-by prefecture
      company-search --where 'employees>=100' --not-location 東京 --companies-only
    """
    print_answer(ask(searches.search(filters, paging, output), data))


def main() -> None:
    run(app, "company-search")
