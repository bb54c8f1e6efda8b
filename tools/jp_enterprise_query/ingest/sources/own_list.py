"""A user's own list: a table under any header, or labelled lines. Its file's name names it.

It is either a file of facts about companies, or an account list of the user's dealings with them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, takewhile

from jp_enterprise_query.corpus.change_log import Change
from jp_enterprise_query.corpus.company import ACCOUNTS, EXTRA, FACTS
from jp_enterprise_query.corpus.document import Document, one_or_several
from jp_enterprise_query.corpus.headers import Column
from jp_enterprise_query.corpus.output_columns import added_columns, worked_out
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.ingest import repairs
from jp_enterprise_query.ingest.blocks import above_header, find_header, read_blocks
from jp_enterprise_query.ingest.columns import (
    Columns,
    columns_of,
    notes_on_unused,
    unit_columns,
    with_row_units,
)
from jp_enterprise_query.ingest.file_names import EXTENSIONS, list_of, read_file_name
from jp_enterprise_query.ingest.labelled import Labelled, has_fields
from jp_enterprise_query.ingest.list_columns import (
    MatchedRows,
    kind_of,
    matched_columns,
    with_own_columns,
)
from jp_enterprise_query.ingest.records import Candidate, Conflict, Edition, Input, ListKind, Record
from jp_enterprise_query.ingest.sources.source import (
    IN_PASSING,
    NAME_FIELDS,
    PLACE_FIELDS,
    Source,
    trusted,
)
from jp_enterprise_query.ingest.titles import date_in, with_units
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import PREFECTURES
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row


class OwnList(Source):
    is_a_list = True

    def __init__(self, name: str) -> None:
        self.name, self.stem = name, name.partition(":")[2]  # a pipe has no stem
        self.kind: ListKind = "accounts" if name.startswith(ACCOUNTS) else "facts"
        file = self.stem
        self.credit = Message("your file {file}", file=file) if file else Message("your file")
        if self.kind == "accounts":
            self.only_fills, self.trust = True, trusted(IN_PASSING, *load_schema())

    @classmethod
    def of_table(cls, candidate: Candidate) -> "OwnList":
        position = find_header(candidate)
        told = "facts" if position is None else kind_of(candidate.sample[position].cells)
        prefix = ACCOUNTS if (candidate.kind or told) == "accounts" else FACTS
        return cls(prefix + read_file_name(candidate.file_name)[0])

    def recognise(self, candidate: Candidate) -> Input | None:
        if candidate.table.layout == "labelled":
            return self._labelled_lines(candidate)
        if (position := find_header(candidate)) is None:
            return None
        edition = self._edition(candidate, candidate.sample[:position])
        reader_for = partial(self._reader, candidate, edition.date)
        return Input(candidate.table, edition, read_blocks(candidate, position, reader_for))

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """Each row's own values count. The rows of an account list may be of several branches."""
        records = list(records)
        own: dict[str, dict[str, str]] = defaultdict(dict)
        for each in records:
            for key in [key for key in each.values if key.startswith(EXTRA)]:
                text = str(each.values.pop(key))
                own[key].setdefault(fold_text(text), text)
        record, conflicts = super().combine(records)
        record.values |= {key: one_or_several([*texts.values()]) for key, texts in own.items()}
        record.blank = frozenset.intersection(*(each.blank for each in records))
        expected = (*NAME_FIELDS, *PLACE_FIELDS) if self.only_fills else ()
        return record, [each for each in conflicts if each.field not in expected]

    def absent(self, document: Document, date: str, scope: str) -> Record | None:
        """It loses its own columns, and the gaps that an account list filled."""
        kept = {"corporate_number", *NAME_FIELDS, *PLACE_FIELDS, *load_schema().defaults}
        keys = document.values.keys() - kept
        own = frozenset(k for k in keys if k.startswith(EXTRA) or document.is_from_accounts(k))
        return Record(str(document.values["corporate_number"]), {}, self.name, "", blank=own)

    def would_list(self, editions: Sequence[Edition], document: Document) -> bool:
        """A namesake that was matched by mistake may lie outside an account list's prefecture."""
        if self.only_fills and not document.is_from_accounts("name"):
            editions = [replace(each, prefectures=list(PREFECTURES)) for each in editions]
        return super().would_list(editions, document)

    def put_right(self, document: Document, record: Record) -> bool:
        if record.is_export:
            repairs.thaw_derived(document, record)
        repair = partial(repairs.unmerge, record=record) if self.only_fills else repairs.respell
        names = [*filter(self._is_as_facts, document.provenance.sources)]
        return sum(repair(document, name) for name in names) > 0

    def was_false(self, put_right: Collection[str], change: Change) -> bool:
        """Whether an earlier reading of this list logged a change that was none."""
        is_ours = change.corporate_number in put_right and self._is_as_facts(change.source)
        return is_ours and (self.only_fills or change.kind == "renamed")

    def _is_as_facts(self, source: str) -> bool:
        return source.startswith(FACTS) and list_of(source) == self.stem

    def _reader(
        self,
        candidate: Candidate,
        date: str,
        header: list[str],
        titles: Sequence[Row],
        rows: Sequence[Row],
    ) -> Columns:
        headers = candidate.headers
        columns = with_own_columns(columns_of(header, headers), self.kind, headers)
        units = unit_columns(columns)
        rows = [row._replace(cells=with_row_units(row.cells, units)) for row in rows]
        for n, column in enumerate(columns):
            cells = (row.cells[n] for row in rows if n < len(row.cells))
            columns[n] = _with_units(candidate, column, cells, titles, header)
        added, derived = added_columns(header), worked_out(header)
        read = matched_columns(columns, header, rows) if added else columns
        wanted = [None if column and column.header in derived else column for column in read]
        _add_notes(candidate, notes_on_unused([column for column in wanted if column]))
        table = self.name, date, headers, tuple(wanted), units
        if added:
            return MatchedRows(*table, added=added, choices=candidate.choices)
        return _Exported(*table) if derived else Columns(*table)

    def _labelled_lines(self, candidate: Candidate) -> Input:
        sample, headers = candidate.sample, candidate.headers
        titles = list(takewhile(lambda row: not has_fields(row), sample))
        titles = titles if len(titles) < len(sample) else []
        edition, rows = self._edition(candidate, titles), sample[len(titles) :]
        reader = Labelled(self.name, edition.date, headers, rows)
        columns = with_own_columns(list(reader.columns.values()), self.kind, headers)
        reader.columns = dict(zip(reader.columns, columns, strict=True))
        _add_notes(candidate, notes_on_unused(columns))
        cells = [cell for row in rows for cell in reader.cells(row.cells[0])]
        for label, column in reader.columns.items():
            texts = (text for its, text in cells if its == column)
            reader.columns[label] = _with_units(candidate, column, texts, titles, ())
        every_row = chain(above_header(titles), rows, candidate.table.rows)
        return Input(candidate.table, edition, ((reader, row) for row in every_row))

    def _edition(self, candidate: Candidate, titles: Sequence[Row]) -> Edition:
        member = candidate.table.name.rpartition(":")[2]  # of an archive; a sheet has no extension
        names = [member] if EXTENSIONS.search(member.lower()) else []
        _, dates, versions = zip(*map(read_file_name, [*names, candidate.file_name]), strict=True)
        date, version = (next(filter(None, its), "") for its in (dates, versions))
        return Edition(self.name, candidate.table.name, date_in(titles) or date, version=version)


class _Exported(Columns):
    def read(self, row: Row) -> Record:
        record = super().read(row)
        record.is_export = True
        if record.values.get("dr_score") == load_schema().score_for(tuple(record.values)):
            del record.values["dr_score"]
        return record


def _with_units(
    candidate: Candidate,
    column: Column,
    cells: Iterable[str],
    titles: Sequence[Row],
    header: Sequence[str],
) -> Column:
    column, note = with_units(column, cells, titles, header)
    _add_notes(candidate, [note] if note else [])
    return column


def _add_notes(candidate: Candidate, notes: Iterable[str]) -> None:
    for note in (f"{candidate.table.name}: " + note for note in notes):
        if note not in candidate.notes:
            candidate.notes.append(note)
