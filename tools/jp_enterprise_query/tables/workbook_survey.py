"""A walk through a workbook's XML before it is loaded, for what calamine does not tell.

Calamine aborts the process when it cannot allocate a sheet, and it drops number formats, which
may hold the only mention of a unit, or the leading zeros of a code. It also reads an error
as a blank.
"""

import re
import zipfile
from collections import defaultdict
from xml.parsers import expat

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.archives import Workbook, reading

# By row: the columns whose number format names a unit, each with that format. Both count from 1.
Formats = dict[int, list[tuple[int, str]]]
FAILED = ""  # in place of the format of a cell that holds an error

OTHER_CURRENCY = re.compile(r"(?<!\[)\$|[€£₩]|ドル|ユーロ|USD|EUR")  # [$-411] is only a locale
_UNIT = re.compile(f"[千万億兆%]|{OTHER_CURRENCY.pattern}|^0{{3,}}$")


def damaged(name: str) -> BadRequest:
    return BadRequest(
        "{name} is a damaged workbook. Open it in Excel and save it again.", name=name
    )


def _too_large(name: str, limit: str) -> BadRequest:
    return BadRequest("{name} is too large: {limit}. Save the data as CSV.", name=name, limit=limit)


def survey(workbook: Workbook) -> dict[str, Formats]:
    """Refuse a workbook that is too large, or give its formats by sheet."""
    with reading(workbook.name), zipfile.ZipFile(workbook.file) as archive:
        parts = [part for part in archive.infolist() if not part.is_dir()]
        if sum(part.file_size for part in parts) > limits.WORKBOOK_BYTES:
            limit = Message(
                "it unpacks to over {limit} MB", limit=limits.WORKBOOK_BYTES // limits.MB
            )
            raise _too_large(workbook.name, limit)
        book, formats = _Book(), {}
        # The sheets refer to the shared texts and the styles, so those are read first.
        parts.sort(key=lambda part: not re.search("sharedstrings|styles", part.filename.lower()))
        for part in parts:
            walk = _Walk(workbook.name, book)
            with archive.open(part) as xml:
                try:
                    walk.parser.ParseFile(xml)
                except (expat.ExpatError, ValueError, LookupError) as error:
                    if part.filename.lower().endswith(".xml"):  # not a picture, say
                        raise damaged(workbook.name) from error
            formats["xl/" + part.filename.removeprefix("xl/")] = walk.formats
    return {name: formats.get(book.targets.get(link, ""), {}) for name, link in book.sheets.items()}


class _Book:
    """What the parts of a workbook share."""

    def __init__(self) -> None:
        self.string_lengths: list[int] = []
        self.formats_with_units = {"9": "0%", "10": "0.00%"}  # by id; these two are built in
        self.styles_with_units: dict[str, str] = {}  # their formats, by position
        self.sheets: dict[str, str] = {}  # each one's link, by name
        self.targets: dict[str, str] = {}  # the part that each link leads to


class _Walk:
    """Walks one XML part, and refuses it as soon as its cells would take too much memory."""

    def __init__(self, name: str, book: _Book) -> None:
        self._name, self._book = name, book
        self.formats: Formats = defaultdict(list)
        self._format: str | None = None
        self._styles: int | None = None  # counted once their list has begun
        self._row = self._column = self._height = self._width = self._characters = 0
        self._is_shared = False
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._start
        self.parser.StartDoctypeDeclHandler = self._doctype

    def _doctype(self, *_: object) -> None:
        raise damaged(self._name)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c":
                self._move_to(attributes.get("r"))
                self._is_shared = attributes.get("t") == "s"
                self._format = self._book.styles_with_units.get(attributes.get("s", ""))
                if attributes.get("t") == "e":
                    self._format = FAILED
                self.parser.CharacterDataHandler = None
            case "v" | "is":  # a cell with nothing but a style takes no room
                self._occupy()
                if self._is_shared:
                    self.parser.CharacterDataHandler = self._use_string
                elif self._format is not None:
                    self.formats[self._row].append((self._column, self._format))
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "si":
                self._book.string_lengths.append(0)
                self.parser.CharacterDataHandler = self._extend_string
            case "sst" if int(attributes.get("uniqueCount", 0)) > limits.SHEET_CELLS:
                raise _too_large(
                    self._name, Message("it has over {limit:,} texts", limit=limits.SHEET_CELLS)
                )
            case "numFmt" | "cellXfs" | "xf" | "sheet" | "Relationship" as other:
                self._note_structure(other, attributes)

    def _note_structure(self, tag: str, attributes: dict[str, str]) -> None:
        book, given = self._book, {key.rpartition(":")[2]: v for key, v in attributes.items()}
        match tag:
            case "numFmt" if self._styles is None and _UNIT.search(given["formatCode"]):
                book.formats_with_units[given["numFmtId"]] = given["formatCode"][:255]
            case "cellXfs":
                self._styles = 0
            case "xf" if self._styles is not None:
                if number_format := book.formats_with_units.get(given.get("numFmtId", "")):
                    book.styles_with_units[str(self._styles)] = number_format
                self._styles += 1
            case "sheet" if "name" in given:
                book.sheets[given["name"]] = given.get("id", "")
            case "Relationship" if given.get("Type", "").endswith("/worksheet"):
                book.targets[given["Id"]] = "xl/" + given["Target"].lstrip("/").removeprefix("xl/")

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
                limit = Message(
                    "a sheet spans {height:,} rows by {width:,} columns, over {limit:,} cells",
                    height=self._height,
                    width=self._width,
                    limit=limits.SHEET_CELLS,
                )
                raise _too_large(self._name, limit)

    def _extend_string(self, text: str) -> None:
        self._book.string_lengths[-1] += len(text)

    def _use_string(self, index: str) -> None:
        # A text is stored once in the file, but copied into every cell that shows it.
        if index.strip().isdigit():
            self._characters += self._book.string_lengths[int(index)]
        if self._characters > limits.SHEET_CHARACTERS:
            raise _too_large(
                self._name,
                Message("a sheet has over {limit:,} characters", limit=limits.SHEET_CHARACTERS),
            )
