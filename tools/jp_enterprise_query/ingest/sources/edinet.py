"""The EDINET code list: those who file with the Financial Services Agency."""

import re
from collections.abc import Sequence
from dataclasses import replace

from jp_enterprise_query.ingest.blocks import find_header_with, read_blocks
from jp_enterprise_query.ingest.columns import Columns, columns_of
from jp_enterprise_query.ingest.records import Candidate, Edition, Input, Record, Skipped
from jp_enterprise_query.ingest.sources.enriching import date_in_name
from jp_enterprise_query.ingest.sources.source import (
    NAME_FIELDS,
    OFFICIAL,
    PLACE_FIELDS,
    Source,
    trusted,
)
from jp_enterprise_query.ingest.titles import date_in
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

_FILER_FIELDS = ("listed", "securities_code", "edinet_code", "fiscal_month")


class Edinet(Source):
    name = "edinet"
    credit = "EDINET（金融庁）を加工して作成 (Public Data License 1.0)"
    download = "https://disclosure2dl.edinet-fsa.go.jp/searchdocument/codelist/Edinetcode.zip"
    replaces = frozenset(_FILER_FIELDS)  # so that a delisted company loses its code
    # Its industry is the exchange's sector.
    trust = trusted(OFFICIAL, *NAME_FIELDS, *PLACE_FIELDS, *_FILER_FIELDS, "industry")

    def recognise(self, candidate: Candidate) -> Input | None:
        if (position := find_header_with(candidate, "edinetコード", "提出者種別")) is None:
            return None
        titles, headers = candidate.sample[:position], candidate.headers
        edition = Edition(
            self.name, candidate.table.name, date_in(titles) or date_in_name(candidate.table.name)
        )
        if count := re.search(r"件数\W+(\d{1,9})件", "".join(row.text for row in titles)):
            edition.first_row, edition.last_row = 1, int(count[1])

        def reader_for(header: list[str], *_: Sequence[Row]) -> Columns:
            columns = (replace(column, yen_unit=10**6) for column in columns_of(header, headers))
            return _Filers(self.name, edition.date, headers, tuple(columns))

        return Input(candidate.table, edition, read_blocks(candidate, position, reader_for))


class _Filers(Columns):
    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)  # people and foreign filers never have a number

    def read(self, row: Row) -> Record:
        for column, text in zip(self.columns, row.cells, strict=False):
            if column and column.header == "提出者種別" and text.strip().startswith("個人"):
                raise Skipped(Message("a private person"))
        record = super().read(row)
        # For a filer with no sector, 提出者業種 repeats the filer type.
        if str(record.values.get("industry")).startswith(("内国", "外国", "個人")):
            del record.values["industry"]
        if record.values.get("capital_yen") == 0:  # under a million yen, or not reported
            del record.values["capital_yen"]
        return record
