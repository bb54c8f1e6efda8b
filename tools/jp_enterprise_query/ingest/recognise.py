"""The tables of companies in a file, each with its source."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.lists import Sheets, cells_of, shown_as_header
from jp_enterprise_query.corpus.output_columns import is_matched
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest import sources
from jp_enterprise_query.ingest.labelled import labels_of
from jp_enterprise_query.ingest.records import Candidate, Input, ListKind
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.reader import read_tables


class NoNumbers(BadRequest):
    """No table of the file has a column of corporate numbers."""


def inputs(
    path: Path,
    headers: Headers,
    encoding: str | None,
    notes: list[str],
    kind: ListKind | None = None,
    index: Path | None = None,
) -> Generator[Input, None, None]:
    """Each table of companies in a file. Its other tables are named in `notes`."""
    ignored: list[Candidate] = []
    found = False
    tables = read_tables(path, headers.is_label, encoding)
    # An error's traceback would keep the file open, and Windows cannot delete an open file.
    with closing(tables):
        for table, sample in (sheets := Sheets(tables)):
            choices = sheets.choices if is_matched(cells_of(sample)) else {}
            candidate = Candidate(table, sample, path.name, headers, notes, kind, choices, index)
            if recognised := sources.recognise(candidate):
                found = True
                notes += (
                    Message(
                        "{name} has no column {header}, so its <map> changed nothing there.",
                        name=table.name,
                        header=header,
                    )
                    for header in headers.unmatched(_possible_headers(candidate))
                )
                yield recognised
            else:
                ignored.append(candidate)
    if not (found or ignored):
        raise BadRequest("{name} has no sheet that lists companies.", name=path.name)
    if not found:
        widest = max(ignored[0].sample[:10], key=lambda row: len(row.cells))
        raise NoNumbers(
            "{name} has no column of corporate numbers among: {headings}\nName it with <map> "
            "HEADER=corporate_number, or find the numbers first with `company match FILE --out "
            "matched.csv`.",
            name=ignored[0].table.name,
            headings=shown_as_header(widest.cells),
        )
    notes += (
        Message("{name} has no corporate numbers, and was left out.", name=each.table.name)
        for each in ignored
    )


def _possible_headers(candidate: Candidate) -> Iterator[str]:
    for row in candidate.sample:
        yield from labels_of(row) if candidate.table.layout == "labelled" else row.cells
