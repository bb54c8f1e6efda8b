"""The tables of companies in a file, each with its source."""

from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.tables import read_tables
from jp_enterprise_query.ingest import sources
from jp_enterprise_query.ingest.labelled import labels_of
from jp_enterprise_query.ingest.records import Candidate, Input
from jp_enterprise_query.wording import Message, joined

_SAMPLE_ROWS = 200


def inputs(
    path: Path, headers: Headers, encoding: str | None, notes: list[str]
) -> Generator[Input, None, None]:
    """Each table of companies in a file. Its other tables are named in `notes`."""
    ignored: list[Candidate] = []
    found = False
    tables = read_tables(path, headers.is_label, lambda b: sources.known_encoding(b) or encoding)
    # An error's traceback would keep the file open, and Windows cannot delete an open file.
    with closing(tables):
        for table in tables:
            sample = list(islice(table.rows, _SAMPLE_ROWS))
            candidate = Candidate(table, sample, path.name, headers, notes)
            if recognised := sources.recognise(candidate):
                found = True
                notes += (
                    Message(
                        "{name} has no column {header}, so its --map changed nothing there.",
                        name=table.name,
                        header=header,
                    )
                    for header in headers.unmatched(_possible_headers(candidate))
                )
                yield recognised
            else:
                ignored.append(candidate)
    if not found:
        widest = max(ignored[0].sample[:10], key=lambda row: len(row.cells))
        raise BadRequest(
            "{name} has no column of corporate numbers among: {headings}\nName it with --map "
            "HEADER=corporate_number, or find the numbers first with `company match FILE --out "
            "matched.csv`.",
            name=ignored[0].table.name,
            headings=joined(widest.cells)[:200],
        )
    notes += (
        Message("{name} has no corporate numbers, and was left out.", name=each.table.name)
        for each in ignored
    )


def _possible_headers(candidate: Candidate) -> Iterator[str]:
    for row in candidate.sample:
        yield from labels_of(row) if candidate.table.layout == "labelled" else row.cells
