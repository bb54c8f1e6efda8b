"""Reading a row's cells, each as the field that its header stands for."""

from collections.abc import Iterable
from functools import cache

from jp_enterprise_query.corpus.company import EXTRA, Value
from jp_enterprise_query.corpus.headers import STREET, Column, join_address
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.values import Reader, reader_for
from jp_enterprise_query.ingest.records import Record, Rejected
from jp_enterprise_query.japanese.amounts import is_blank


@cache
def _reader(field: str, yen_unit: int) -> Reader:
    return str.strip if field == STREET else reader_for(load_schema()[field], yen_unit)


def read_cells(cells: Iterable[tuple[Column, str]], source: str, date: str) -> Record:
    """A record of the cells that can be read. The text of the others is kept under its header."""
    values: dict[str, Value] = {}
    unread = []
    for column, text in cells:
        if not text:
            continue
        if column.field and column.field not in values:
            try:
                if (value := _reader(column.field, column.yen_unit)(text)) is not None:
                    values[column.field] = value
                continue
            except ValueError as error:
                if column.field == "corporate_number":
                    raise Rejected(f"corporate number {text.strip()[:40]!r}: {error}") from None
                unread.append(column.field)
        if not is_blank(text := text.strip()):
            values[EXTRA + column.header] = text
    if "corporate_number" not in values:
        raise Rejected("no corporate number")
    join_address(values)
    return Record(str(values["corporate_number"]), values, source, date, unread)
