"""The tables of a list file, which may be an earlier result of ours in any of its formats."""

import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from jp_enterprise_query.corpus.lists import Rows, Sheets, cells_of
from jp_enterprise_query.corpus.output_columns import FOUND, spellings
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.matching.report import INPUT
from jp_enterprise_query.search.matching.sheet import is_heading
from jp_enterprise_query.tables import archives, limits
from jp_enterprise_query.tables.lines import read_lines
from jp_enterprise_query.tables.reader import tables_in

_FOUND = re.compile(r"Found: (\d+) \w+")
_FOOTER = re.compile(r"(?:Applied: |Note: |Rows \d+-\d+ of |--offset \d+ is past )[^\t]*")
_SHOWN = re.compile(r"(?:corporate_number|Number|法人番号): +(\d{13})\b")


class Saved(NamedTuple):
    tables: list[Rows]
    total: int | None = None  # of the whole result, where the format says
    choices: Mapping[str, str] = MappingProxyType({})  # on a workbook's review sheet
    lines: Sequence[str] = ()  # of a text


def read_saved(path: Path) -> Iterator[Saved]:
    for content in archives.contents(path):
        if isinstance(content, archives.Workbook):
            yield _tables(content)
            continue
        data = content.stream.read()  # a pipe can be read only once
        lines = [line for line in read_lines(content.name, _stream(data)) if line.strip()]
        if not lines:
            yield Saved([])
        elif re.match(r'\s*(?:\{|\[\s*(?:[\[{"\]]|\d{13}|$))', lines[0]):
            yield _json(content.name, lines)._replace(lines=lines)
        elif found := _FOUND.fullmatch(lines[-1]):
            yield Saved([_printed_table(lines[:-1])], int(found[1]), lines=lines)
        else:
            yield _tables(replace(content, stream=_stream(data)))._replace(lines=lines)


def _stream(data: bytes) -> io.BufferedReader:
    return io.BufferedReader(io.BytesIO(data), limits.HEAD_BYTES)


def _tables(content: archives.Text | archives.Workbook) -> Saved:
    sheets = Sheets(tables_in(content, is_heading))
    lists = [cells_of(rows) for _, rows in sheets.whole()]
    totals = [row[1].replace(",", "") for row in sheets.about if row[0] in spellings(FOUND)]
    total = next(map(int, filter(str.isdecimal, totals)), None) if len(lists) == 1 else None
    return Saved(lists, total, sheets.choices)


def _printed_table(lines: Sequence[str]) -> Rows:
    if shown := [[found[1]] for found in map(_SHOWN.match, lines) if found]:
        return shown
    matches = takewhile("Related:".__ne__, lines)
    rows = [line.split("\t") for line in matches if not _FOOTER.fullmatch(line)]
    if rows and "match" not in rows[0]:
        rows[0] = ["corporate_number" if heading == "ID" else heading for heading in rows[0]]
    return rows


def _json(name: str, lines: Sequence[str]) -> Saved:
    try:
        try:
            found = json.loads("\n".join(lines))
        except ValueError:
            found = list(map(json.loads, lines))
    except (ValueError, RecursionError):
        raise BadRequest("{name} starts as JSON, but is cut short or damaged.", name=name) from None
    total = None
    if isinstance(found, dict):
        total, found = found.get("total"), found.get("companies", [found])
    records = list(map(_flat, found if isinstance(found, list) else [found]))
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [[_text(record.get(key)) for key in keys] for record in records]
    header = [key.removeprefix(f"{INPUT}.") for key in keys]
    return Saved([[header, *rows]] if rows else [], total if isinstance(total, int) else None)


def _flat(record: Any) -> Mapping[str, Any]:
    if not isinstance(record, dict):
        return {"corporate_number": record}
    theirs = record.pop(INPUT) if isinstance(record.get(INPUT), dict) else {}
    return {f"{INPUT}.{heading}": cell for heading, cell in theirs.items()} | record


def _text(value: object) -> str:
    return "" if value is None else str(value)
