"""One company's Markdown file: its values, where they came from, and what a person changed."""

import re
import zlib
from dataclasses import dataclass, field
from functools import cache, lru_cache

from jp_enterprise_query.corpus.company import EXTRA, Company, Value
from jp_enterprise_query.corpus.front_matter import (
    BrokenFile,
    Entry,
    read_entries,
    write_quoted_mapping,
    write_value,
)
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.values import Reader, reader_for
from jp_enterprise_query.files.edited import NotText, decode
from jp_enterprise_query.japanese.addresses import parse_address

_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_CHECKSUMS = re.compile("[0-9a-f ]*")
_DIGITS = 6  # of a checksum; a key's and its value's are written side by side


@dataclass(slots=True)
class Document:
    values: dict[str, Value] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)  # the date on which each one last spoke
    imported: dict[str, str] = field(default_factory=dict)  # checksums of what imports wrote
    comments: dict[str, list[str]] = field(default_factory=dict)  # by the key that they precede
    verbatim: dict[str, Entry] = field(default_factory=dict)  # people's own keys; unread values
    warnings: list[BrokenFile] = field(default_factory=list)

    def set(self, key: str, value: Value | None) -> None:
        """Store a value as an import's work."""
        if value is None:
            self.values.pop(key, None)
            self.imported.pop(_key_checksum(key), None)
        else:
            self.values[key] = value
            self.imported[_key_checksum(key)] = _checksum(value)

    def is_edited(self, key: str) -> bool:
        """Whether a person added, changed or deleted this value."""
        value = self.values.get(key)
        now = None if value is None else _checksum(value)
        return key in self.verbatim or now != self.imported.get(_key_checksum(key))

    def has_edits(self) -> bool:
        deleted = len(self.imported) > len(self.values)
        return bool(deleted or self.comments or self.verbatim) or any(
            map(self.is_edited, self.values)
        )

    def company(self) -> Company:
        """The record as searches see it."""
        values = dict(self.values)
        for key, entry in self.verbatim.items():
            if key not in _readers() and _is_text(entry.value):
                values[EXTRA + key] = str(entry.value)
        if "address" in values and self.is_edited("address"):
            # Whoever corrects an address seldom thinks of the two fields that repeat it.
            address = parse_address(str(values["address"]), self.prefecture)
            for key, value in (("prefecture", address.prefecture), ("city", address.city)):
                if address.prefecture and not self.is_edited(key):
                    values.pop(key, None)
                    values.update({key: value} if value else {})
        return Company(values)

    @property
    def prefecture(self) -> str | None:
        return str(self.values.get("prefecture", "")) or None


def _checksum(value: Value) -> str:
    text = "\n".join(value) if type(value) is tuple else str(value)
    return (zlib.crc32(text.encode()) & 0xFFFFFF).to_bytes(3).hex()


_key_checksum = lru_cache(maxsize=1024)(_checksum)


def render(document: Document) -> str:
    values, comments, verbatim = document.values, dict(document.comments), document.verbatim
    lines = ["---"]
    for key in load_schema().front_matter:
        if comments:
            lines += comments.pop(key, ())
        if key in values:
            lines.append(f"{key}: {write_value(values[key])}")
    for key, entry in verbatim.items():
        lines += [*comments.pop(key, ()), *entry.lines]
    for remaining in comments.values():
        lines += remaining
    if extra := Company(values).extra:
        lines += ["extra:", *write_quoted_mapping(extra)]
    sources = ", ".join(map(" ".join, document.sources.items()))
    imported = " ".join([key + value for key, value in document.imported.items()])
    lines += [f"sources: {write_value(sources)}", f'imported: "{imported}"', "---"]
    if "description" in values:
        lines += ["", str(values["description"])]
    return "\n".join(lines) + "\n"


def parse(data: bytes) -> Document:
    """Read a file however an editor saved it. Raises BrokenFile."""
    try:
        text = decode(data)
    except NotText as error:
        raise BrokenFile(error.line, str(error)) from None
    if not (opening := _FENCE.match(text)):
        raise BrokenFile(1, "the file does not start with ---")
    if not (closing := _FENCE.search(text, opening.end())):
        raise BrokenFile(1, "the front matter is not closed by ---")
    entries, comments = read_entries(text[opening.end() + 1 : closing.start()].split("\n")[:-1])

    document = Document(comments={"": comments} if comments else {})
    seen = set()
    for entry in entries:
        if entry.key in seen:
            raise BrokenFile(entry.line, f"{entry.key} is given twice")
        seen.add(entry.key)
        _read_entry(document, entry)
        if entry.key in document.verbatim:  # its own lines already hold the comments inside it
            lines = "\n".join(entry.lines)
            entry.comments = [comment for comment in entry.comments if comment not in lines]
        if entry.comments:
            document.comments[entry.key] = entry.comments
    if body := text[closing.end() :].strip():
        document.values["description"] = body
    for key in ("corporate_number", "name"):
        if key not in document.values:
            unread = (warning for warning in document.warnings if warning.reason.startswith(key))
            raise next(unread, BrokenFile(2, f"{key} is missing"))
    return document


def _read_entry(document: Document, entry: Entry) -> None:
    key, written = entry.key, entry.value
    if key == "imported":
        if not (isinstance(written, str) and _CHECKSUMS.fullmatch(written)):
            raise BrokenFile(entry.line, "imported is damaged: restore the line, or delete it")
        pairs = written.split()
        document.imported = {pair[:_DIGITS]: pair[_DIGITS:] for pair in pairs}
    elif key == "sources":
        if not _is_text(written):
            raise BrokenFile(entry.line, "sources is one line of `source date, source date`")
        spoken = (source.partition(" ") for source in str(written).split(", ") if source)
        document.sources = {source: date for source, _, date in spoken}
    elif key == "extra":
        extra = written or {}
        if not isinstance(extra, dict) or not all(map(_is_text, [*extra, *extra.values()])):
            raise BrokenFile(entry.line, "extra holds only lines of `header: text`")
        document.values.update({EXTRA + header: text for header, text in extra.items() if text})
    elif key in _readers():
        try:
            if (value := _read_field(key, written)) is not None:
                document.values[key] = value
        except ValueError as error:
            document.verbatim[key] = entry
            document.warnings.append(BrokenFile(entry.line, f"{key} cannot be read: {error}"))
    else:
        document.verbatim[key] = entry


def _read_field(key: str, written: object) -> Value | None:
    if _is_text(written):
        return _readers()[key](str(written))
    is_list = load_schema()[key].type == "list"
    if is_list and isinstance(written, list) and all(map(_is_text, written)):
        return tuple(filter(None, written)) or None
    raise ValueError("expected one value")


def _is_text(value: object) -> bool:
    return type(value) is str and (value.isascii() or not _SURROGATE.search(value))


@cache
def _readers() -> dict[str, Reader]:
    schema = load_schema()
    readers = {name: reader_for(schema[name]) for name in schema.front_matter}
    # In a list, NA stands for a blank. Here it is what the register gave as an English name.
    as_written = [name for name in readers if schema[name].type == "text" or name == "city"]
    return readers | dict.fromkeys(as_written, readers["name"])
