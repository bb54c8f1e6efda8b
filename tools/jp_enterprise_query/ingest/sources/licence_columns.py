"""Which table is a licence list, and which of its columns says what."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache

from jp_enterprise_query.corpus.output_columns import is_matched
from jp_enterprise_query.corpus.sites import LICENCES, SITES
from jp_enterprise_query.ingest.records import Candidate
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.licence_kinds import kind_in
from jp_enterprise_query.japanese.names import legal_form_of
from jp_enterprise_query.locations import bundled_table
from jp_enterprise_query.tables.rows import Row

_TITLE_ROWS = 10
# The role that --map HEADER=FIELD gives a column.
_MAPPED = {"name": "operator", "address": "operator_address", "corporate_number": "number"}
_MAPPED |= {SITES: "site", LICENCES: "kind", "phone": "phone", "website": "website"}
_OF_A_CUSTOMER = re.compile("担当|部署|商談|取引|受注|契約|ランク|確度|訪問日|架電")


class LicenceColumns:
    """`row` is the header's position in the sample."""

    def __init__(self, candidate: Candidate, row: int) -> None:
        self.row, self.header = row, candidate.sample[row].cells
        found: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for position, heading in enumerate(self.header):
            rank, role = _role_of(heading[:100])
            if candidate.headers.is_mapped(heading):
                rank, role = -1, _MAPPED.get(candidate.headers.column(heading).field or "", "")
            found[role].append((rank, position))
        self._positions = {
            role: sorted((n for rank, n in its if rank == min(its)[0]), key=self._place_among_parts)
            for role, its in found.items()
        }
        self._settle_plain_headings(candidate.sample[row + 1 :])
        self._read = [
            (role, n) for role, its in self._positions.items() for n in its if role.strip("-")
        ]

    def _place_among_parts(self, position: int) -> tuple[bool, bool, str]:
        """The prefecture and the city come first, and 住所1 before 住所2."""
        key = _key(self.header[position][:100])
        return "都道府県" not in key, "町村" not in key, re.sub(r"\D", "", key) or "1"

    def _settle_plain_headings(self, rows: Sequence[Row]) -> None:
        """名称 and 所在地 are a site's, unless the list is of firms, as one of builders is."""
        positions = self._positions
        if plain := positions.pop("name", None):
            are_firms = (
                sum(bool(legal_form_of(_cell(row, plain[0]))) for row in rows) > len(rows) / 3
            )
            positions.setdefault(
                "operator" if are_firms and "operator" not in self else "site", plain
            )
        if not ("site" in self or "operator_address" in self) and "site_address" in self:
            positions["operator_address"] = positions.pop("site_address")

    def __contains__(self, role: str) -> bool:
        return role in self._positions

    def read(self, cells: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """By role, the cells that are not blank."""
        texts = defaultdict(list)
        for role, position in self._read:
            if position < len(cells) and (text := cells[position].strip()).strip("-－ー―"):
                texts[role].append(text)
        return texts

    def operator_of(self, cells: Sequence[str]) -> str:
        position = self._positions.get("operator", [0])[0]
        return cells[position] if position < len(cells) else ""


def find_columns(candidate: Candidate) -> LicenceColumns | None:
    """Unless the user says so, one heading about a licence does not make a customer list one."""
    if candidate.table.layout != "cells" or candidate.kind not in (None, "licences"):
        return None
    for n, row in enumerate(candidate.sample[:_TITLE_ROWS]):
        keys = [_key(cell[:100]) for cell in row.cells]
        if (marks := sum(bool(_patterns()[0][1].search(key)) for key in keys)) or candidate.kind:
            columns = LicenceColumns(candidate, n)
            roles = sum(role in columns for role in ("operator", "site", "kind", "site_address"))
            is_theirs = is_matched([row.cells]) or any(
                map(_OF_A_CUSTOMER.search, filter(_is_plain, keys))
            )
            is_header = roles + ("operator_address" in columns) > 1
            if is_header and (candidate.kind or not (is_theirs or (marks < 2 and roles < 3))):
                return columns
    return None


def _is_plain(key: str) -> bool:
    """Unlike 宅地建物取引士."""
    return not kind_in(key)


def _cell(row: Row, position: int) -> str:
    return row.cells[position][:200] if position < len(row.cells) else ""


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", fold_text(heading))


@lru_cache(maxsize=1024)
def _role_of(heading: str) -> tuple[int, str]:
    """After the line of the table that gives it."""
    key, lines = _key(heading), enumerate(_patterns()[1:])
    return next(((n, role) for n, (role, pattern) in lines if pattern.search(key)), (0, ""))


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    return [(role, re.compile(pattern)) for role, pattern in bundled_table("licence_headings.tsv")]
