"""What every reader yields: tables of rows, some of which may be damaged."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import Literal, NamedTuple

from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables import limits

_SHOWN_CHARACTERS = 1_000


DITTO_MARKS = frozenset(["同上", "〃", "″", "々", "仝", "上に同じ", "上記に同じ"])

# Of Excel, Google Sheets, LibreOffice and Access. A column that is too narrow shows ####.
_ERROR = re.compile(
    r"(?i)#(?:n/a(?: [a-z/ ]+|!)?|(?:ref|value|div/0|num|null|spill|calc|field|blocked|connect|busy"
    r"|unknown|python|external|timeout|error|type|size|スピル|計算|値|参照|数値)!|(?:name|名前)\?"
    r"|getting_data|error|エラー|deleted|#{2,})|(?:err|エラー):[57][0-9]{2}"
)
_ESCAPE = re.compile(
    r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,8});|_x00[01][0-9A-F]_"
)


# Text that came with its own ' gets a second, so that reading it back can drop one.
# Excel may skip the spaces before a formula, and in Japanese it takes full-width signs too.
_FORMULA = re.compile(r"'*(?:[\t\r]|[\s\u200b\ufeff]*[-=+@－−＝＋＠﹣﹦﹢﹫])")


_HARMLESS = re.compile(r"[ \u3000]*[-－−](?:\d+(?:,\d{3})*(?:\.\d+)?)?")


class Row(NamedTuple):
    line: int  # the 1-based line, or row of a sheet, where it starts
    cells: list[str]  # as written, except that line ends are \n
    text: str  # the original, for the rejects file
    problem: str | None  # why this row cannot be trusted; its cells are then a guess


@dataclass(frozen=True)
class Table:
    """One text file or sheet. Blank rows are left out; titles and headers are ordinary rows."""

    name: str  # "list.zip:a.csv", "book.xlsx:Sheet2"
    layout: Literal["cells", "labelled"]  # a labelled row has one cell, the whole line
    rows: Iterator[Row]
    progress: Callable[[], float]  # the share of the file read so far; 0 for a pipe
    sheet: str = ""  # its name, if the file is a workbook
    first_column: int = 1  # of that sheet, where the cells of each row start


def shortened(text: str) -> str:
    """Enough of an over-long row to recognise it by."""
    return text[:_SHOWN_CHARACTERS] + "…"


def within_limit(row: Row) -> Row:
    """The row itself, or a short and damaged one if a cell is too long."""
    if max(map(len, row.cells)) <= limits.CELL_CHARACTERS:
        return row
    text = shortened(row.text)
    return Row(
        row.line,
        [text],
        text,
        Message("a cell is over {limit:,} characters long", limit=limits.CELL_CHARACTERS),
    )


def is_error(text: str) -> bool:
    """Whether a formula failed here, as in #N/A and #REF!."""
    may_be = text.startswith(("#", "＃", "Err:", "エラー:"))
    return may_be and bool(_ERROR.fullmatch(unicodedata.normalize("NFKC", text)))


def unescaped(text: str) -> str:
    """`K&amp;M_x000D_` is `K&M`. An & that starts no whole entity stays, as in `?a=1&copy=2`."""
    return _ESCAPE.sub(_character, text) if "&" in text or "_x00" in text else text


def _character(escape: re.Match[str]) -> str:
    from html import entities, unescape

    if not (name := escape[1]):
        return {"_x000A_": "\n", "_x0009_": "\t"}.get(escape[0], "")
    if name[0] == "#":
        return unescape(f"&{name};").replace("\r", "")
    return entities.html5.get(f"{name};", escape[0])


def without_dittos(above: Sequence[str], cells: Sequence[str]) -> Sequence[str]:
    pairs = zip(cells, chain(above, repeat("")), strict=False)
    return [old if new.strip() in DITTO_MARKS else new for new, old in pairs]


def without_protection(text: str) -> str:
    """A cell as it was before our export put a ' in front of it."""
    return text[1:] if text.startswith("'") and is_formula(text[1:]) else text


def is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _HARMLESS.fullmatch(text)


class ListPlace(NamedTuple):
    """Where a list lies in a workbook. Rows and columns count from 1."""

    file: Path
    sheet: str
    header: int | None
    rows: Sequence[int]
    first_column: int
    their_sheets: Collection[str]
    our_sheets: Collection[str]  # that an earlier run added
