"""Rows out of an .xlsx workbook, with values as text."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING
from xml.parsers import expat

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files import limits
from jp_enterprise_query.files.archives import Workbook, reading
from jp_enterprise_query.files.rows import Row, Table, within_limit

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_LINE_END = re.compile(r"\r\n?")


def read_sheets(workbook: Workbook) -> Iterator[Table]:
    from python_calamine import CalamineWorkbook

    _check_size(workbook)
    workbook.file.seek(0)
    with _parsing(workbook.name):
        book = CalamineWorkbook.from_filelike(workbook.file)
    done = 0.0

    def rows(sheet: "CalamineSheet", position: int) -> Iterator[Row]:
        nonlocal done
        height = sheet.total_height + 1
        with _parsing(workbook.name):
            for number, values in enumerate(sheet.iter_rows(), 1):
                done = (position + min(1, number / height)) / len(book.sheet_names)
                cells = [_text(value) for value in values]
                text = "\t".join(cells)
                if text.strip():
                    yield within_limit(Row(number, cells, text, None))

    for position, name in enumerate(book.sheet_names):
        with _parsing(workbook.name):
            sheet = book.get_sheet_by_name(name)
        if sheet.start is not None:
            progress = workbook.progress or (lambda: done)
            yield Table(f"{workbook.name}:{name}", "cells", rows(sheet, position), progress)


def _text(value: object) -> str:
    match value:
        case str():
            return _LINE_END.sub("\n", value) if "\r" in value else value
        case bool():
            return "TRUE" if value else "FALSE"
        case float():  # Excel keeps 15 digits; those beyond are binary noise
            return format(Decimal(f"{value:.15g}"), "f")
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case _:
            return str(value)


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise _damaged(name) from error


def _damaged(name: str) -> BadRequest:
    return BadRequest(f"{name} is a damaged workbook. Open it in Excel and save it again.")


def _too_large(name: str, limit: str) -> BadRequest:
    return BadRequest(f"{name} is too large: {limit}. Save the data as CSV.")


def _check_size(workbook: Workbook) -> None:
    """Measure before loading: calamine aborts the process when it cannot allocate a sheet."""
    with reading(workbook.name), zipfile.ZipFile(workbook.file) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES:
            limit = f"it unpacks to over {limits.WORKBOOK_BYTES // limits.MB} MB"
            raise _too_large(workbook.name, limit)
        string_lengths: list[int] = []
        for part in sorted(parts, key=lambda part: "sharedstrings" not in part.filename.lower()):
            if part.is_dir():
                continue
            with archive.open(part) as xml:
                try:
                    _Survey(workbook.name, string_lengths).parser.ParseFile(xml)
                except (expat.ExpatError, ValueError, LookupError) as error:
                    if part.filename.lower().endswith(".xml"):  # not a picture, say
                        raise _damaged(workbook.name) from error


class _Survey:
    """Walks one XML part, and refuses it as soon as its cells would take too much memory."""

    def __init__(self, name: str, string_lengths: list[int]) -> None:
        self._name = name
        self._string_lengths = string_lengths
        self._row = self._column = self._height = self._width = self._characters = 0
        self._is_shared = False
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.StartDoctypeDeclHandler = self._doctype

    def _doctype(self, *_: object) -> None:
        raise _damaged(self._name)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._move_to(attributes.get("r"))
                self._is_shared = attributes.get("t") == "s"
                self.parser.CharacterDataHandler = None
            case "v" | "is":  # a cell with nothing but a style takes no room
                self._occupy()
                if self._is_shared:
                    self.parser.CharacterDataHandler = self._use_string
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "si":
                self._string_lengths.append(0)
                self.parser.CharacterDataHandler = self._extend_string
            case "sst" if int(attributes.get("uniqueCount", 0)) > limits.SHEET_CELLS:
                raise _too_large(self._name, f"it has over {limits.SHEET_CELLS:,} texts")

    def _move_to(self, reference: str | None) -> None:
        if reference is None:
            self._column += 1
            return
        letters = reference.rstrip("0123456789")
        self._row, self._column = int(reference[len(letters) :]), 0
        for letter in letters[:8].upper():
            self._column = self._column * 26 + ord(letter) - ord("A") + 1

    def _occupy(self) -> None:
        if self._row > self._height or self._column > self._width:
            self._height = max(self._height, self._row)
            self._width = max(self._width, self._column)
            if self._height * self._width > limits.SHEET_CELLS:
                span = f"{self._height:,} rows by {self._width:,} columns"
                limit = f"a sheet spans {span}, over {limits.SHEET_CELLS:,} cells"
                raise _too_large(self._name, limit)

    def _extend_string(self, text: str) -> None:
        self._string_lengths[-1] += len(text)

    def _use_string(self, index: str) -> None:
        # A text is stored once in the file, but copied into every cell that shows it.
        if index.strip().isdigit():
            self._characters += self._string_lengths[int(index)]
        if self._characters > limits.SHEET_CHARACTERS:
            raise _too_large(self._name, f"a sheet has over {limits.SHEET_CHARACTERS:,} characters")
