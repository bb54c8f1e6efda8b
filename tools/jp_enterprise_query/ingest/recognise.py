"""The tables of companies in a file, each with its source."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from jp_enterprise_query.corpus.headers import Headers, shown_as_header
from jp_enterprise_query.corpus.output_columns import is_matched
from jp_enterprise_query.corpus.review import is_about_sheet, is_review_sheet, read_choices
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest import sources
from jp_enterprise_query.ingest.labelled import labels_of
from jp_enterprise_query.ingest.records import Candidate, Input, ListKind
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.reader import read_tables
from jp_enterprise_query.tables.rows import Row, Table

_SAMPLE_ROWS = 200


def inputs(
    path: Path,
    headers: Headers,
    encoding: str | None,
    notes: list[str],
    kind: ListKind | None = None,
) -> Generator[Input, None, None]:
    """Each table of companies in a file. Its other tables are named in `notes`."""
    ignored: list[Candidate] = []
    found = False
    tables = read_tables(path, headers.is_label, lambda b: sources.known_encoding(b) or encoding)
    # An error's traceback would keep the file open, and Windows cannot delete an open file.
    with closing(tables):
        for table, sample, choices in _with_choices(tables):
            candidate = Candidate(table, sample, path.name, headers, notes, kind, choices)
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
    if not (found or ignored):
        raise BadRequest("{name} has no sheet that lists companies.", name=path.name)
    if not found:
        widest = max(ignored[0].sample[:10], key=lambda row: len(row.cells))
        raise BadRequest(
            "{name} has no column of corporate numbers among: {headings}\nName it with --map "
            "HEADER=corporate_number, or find the numbers first with `company match FILE --out "
            "matched.csv`.",
            name=ignored[0].table.name,
            headings=shown_as_header(widest.cells),
        )
    notes += (
        Message("{name} has no corporate numbers, and was left out.", name=each.table.name)
        for each in ignored
    )


def _with_choices(tables: Iterable[Table]) -> Iterator[tuple[Table, list[Row], dict[str, str]]]:
    """Each table and its first rows. A matched list waits for its review sheet."""
    matched, reviews = [], []
    for table in tables:
        sample = list(islice(table.rows, _SAMPLE_ROWS))
        first = [row.cells for row in sample]
        if is_review_sheet(first):
            reviews.append([row.cells for row in chain(sample, table.rows)])
        elif is_matched(first):
            matched.append((replace(table, rows=iter(list(table.rows))), sample))
        elif not is_about_sheet(first):
            yield table, sample, {}
    yield from ((table, sample, read_choices(reviews)) for table, sample in matched)


def _possible_headers(candidate: Candidate) -> Iterator[str]:
    for row in candidate.sample:
        yield from labels_of(row) if candidate.table.layout == "labelled" else row.cells
