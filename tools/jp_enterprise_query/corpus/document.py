"""One company's Markdown file: its values, where they came from, and what a person changed."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from jp_enterprise_query.corpus.company import ACCOUNTS, EXTRA, Company, Value
from jp_enterprise_query.corpus.fields.field import Reader
from jp_enterprise_query.corpus.front_matter import (
    BrokenFile,
    Entry,
    read_front_matter,
    write_entry,
    write_quoted_mapping,
)
from jp_enterprise_query.corpus.provenance import (
    BLANK,
    Origin,
    Provenance,
    checksum,
    checksums,
    slot_of,
)
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import NotText, decode

_SOLE_SOURCE = re.compile(rb'\nsources: "?(\S+) ([0-9-]+)"?\nimported:\n[^\n]+\n---')


@dataclass(slots=True)
class Document:
    values: dict[str, Value] = field(default_factory=dict)
    provenance: Provenance = field(default_factory=Provenance)
    comments: dict[str, list[str]] = field(default_factory=dict)  # by the key that they precede
    # People's own keys, and values that cannot be read: each one's value and its lines.
    verbatim: dict[str, tuple[object, list[str]]] = field(default_factory=dict)
    warnings: list[BrokenFile] = field(default_factory=list)

    @classmethod
    def of(cls, values: dict[str, Value], origin: Origin, provenance: Provenance) -> "Document":
        """A new document with one source's values."""
        slots = _slots(tuple(values))
        provenance.origins = dict.fromkeys(slots, origin)
        provenance.checksums = dict(zip(slots, checksums(values.values()), strict=True))
        return cls(values, provenance)

    def set(self, key: str, value: Value | None, origin: Origin) -> None:
        """Store or delete a value, and record that an import did so rather than a person."""
        if value is None:
            self.values.pop(key, None)
            self.provenance.forget(slot_of(key))
        else:
            self.values[key] = value
            self.provenance.record(slot_of(key), origin, checksum(value))

    def set_blank(self, key: str, origin: Origin) -> None:
        """Delete a value, and keep the date of that, so that no older edition brings it back."""
        self.set(key, None, origin)
        if origin.date or origin.edition:
            self.provenance.record(slot_of(key), origin, BLANK)

    def set_tags(self, key: str, by_origin: Mapping[Origin, Collection[str]]) -> None:
        """Replace these sources' shares of a field that several may add to."""
        shares, given = self.provenance.tags, {tag for its in by_origin.values() for tag in its}
        for origin in by_origin:
            shares.pop((key, origin.source), None)
        others = {tag for (of, _), (_, share) in shares.items() if of == key for tag in share}
        for origin, tags in by_origin.items():
            if tags:
                shares[key, origin.source] = origin, frozenset(map(checksum, tags))
        held = self.values.get(key)
        kept = [tag for tag in held if checksum(tag) in others] if isinstance(held, tuple) else []
        if (value := tuple(sorted(given.union(kept))) or None) != held:
            self.set(key, value, min(by_origin))

    def origin(self, key: str) -> Origin | None:
        """Which import wrote this value, whether or not a person has changed it since."""
        return self.provenance.origins.get(slot_of(key))

    def is_from_accounts(self, key: str) -> bool:
        return (origin := self.origin(key)) is not None and origin.source.startswith(ACCOUNTS)

    def is_edited(self, key: str) -> bool:
        """Whether a person added, changed or deleted this value."""
        written = self.provenance.checksums.get(slot_of(key), BLANK)
        return key in self.verbatim or checksum(self.values.get(key, "")) != written

    def has_edits(self) -> bool:
        written = self.provenance.checksums.values()
        deleted = sum(each != BLANK for each in written) > len(self.values)
        return bool(deleted or self.comments or self.verbatim) or any(
            map(self.is_edited, self.values)
        )

    def company(self) -> Company:
        """The record as searches see it."""
        return Company(self.searchable_values())

    def searchable_values(self) -> dict[str, Value]:
        values = dict(self.values)
        for key, (written, _) in self.verbatim.items():
            if isinstance(written, str) and key not in _readers():
                values[EXTRA + key] = written.strip()
        if "address" in values and self.is_edited("address"):
            # Whoever corrects an address seldom thinks of the two fields that repeat it.
            address = parse_address(str(values["address"]), self.prefecture)
            for key, value in (("prefecture", address.prefecture), ("city", address.city)):
                if address.prefecture and not self.is_edited(key):
                    values.pop(key, None)
                    if value:
                        values[key] = value
        return values

    @property
    def prefecture(self) -> str | None:
        return str(self.values.get("prefecture", "")) or None


@lru_cache(maxsize=1024)
def _slots(keys: tuple[str, ...]) -> list[str]:
    return list(map(slot_of, keys))


def render(document: Document) -> str:
    values, provenance = document.values, document.provenance
    fields, has_extra = _fields_in_order(tuple(values))
    lines = [write_entry(key, values[key]) for key in fields]
    if document.comments or document.verbatim:
        lines = list(_with_hand_written(dict(zip(fields, lines, strict=True)), document))
    if has_extra:
        lines += ["extra:", *write_quoted_mapping(Company(values).extra)]
    lines += [write_entry("sources", provenance.sources_line()), "imported:"]
    for line in provenance.imported_lines():
        lines.append(f'  - "{line}"')
    text = "\n".join(lines)
    if "description" in values:
        return f"---\n{text}\n---\n\n{values['description']}\n"
    return f"---\n{text}\n---\n"


@lru_cache(maxsize=1024)
def _fields_in_order(keys: tuple[str, ...]) -> tuple[list[str], bool]:
    """The front matter's fields among these keys, and whether any key is an extra."""
    fields = [key for key in load_schema().front_matter if key in keys]
    return fields, any(key.startswith(EXTRA) for key in keys)


def _with_hand_written(line_by_field: dict[str, str], document: Document) -> Iterator[str]:
    comments = dict(document.comments)
    for key in load_schema().front_matter:
        yield from comments.pop(key, ())
        if key in line_by_field:
            yield line_by_field[key]
    for key, (_, written) in document.verbatim.items():
        yield from [*comments.pop(key, ()), *written]
    for remaining in comments.values():
        yield from remaining


def sole_source(data: bytes) -> tuple[str, str] | None:
    """The source and its date, if a glance at the file shows that it has only one."""
    found = _SOLE_SOURCE.search(data)
    return found and (found[1].decode(errors="replace"), found[2].decode())


def parse(data: bytes) -> Document:
    """Read a file however an editor saved it. Raises BrokenFile."""
    try:
        text = decode(data)
    except NotText as error:
        raise BrokenFile(error.line, str(error)) from None
    front_matter, body = read_front_matter(text)
    document, entries = Document(comments=front_matter.comments), {}
    for entry in front_matter.entries:
        if entry.key in entries:
            raise BrokenFile(entry.line, Message("{key} is given twice", key=entry.key))
        entries[entry.key] = entry
        if not _read_entry(document, entry):
            lines = front_matter.lines_of(entry)
            document.verbatim[entry.key] = entry.value, lines
            if comments := document.comments.get(entry.key):  # its lines hold those inside it
                comments[:] = [each for each in comments if each not in "\n".join(lines)]
    if body:
        document.values["description"] = body
    if "imported" in entries:
        _read_imported(document, entries["imported"])
    for key in ("corporate_number", "name"):
        if key not in document.values:
            unread = (each for each in document.warnings if each.reason.startswith(f"{key} "))
            raise next(unread, BrokenFile(2, Message("{key} is missing", key=key)))
    return document


def _read_entry(document: Document, entry: Entry) -> bool:
    """False if the entry is to be kept as it was written."""
    key, _, written = entry
    if read := _readers().get(key):
        try:
            value = read(written) if type(written) is str else _read_list(key, written)
        except ValueError as error:
            reason = Message("{key} cannot be read: {error}", key=key, error=error)
            document.warnings.append(BrokenFile(entry.line, reason))
            return False
        if value is not None:
            document.values[key] = value
    elif key == "sources":
        if not isinstance(written, str):
            raise BrokenFile(
                entry.line, Message("sources is one line of `source date, source date`")
            )
        document.provenance.read_sources(written)
    elif key == "extra":
        extra = written or {}
        if not isinstance(extra, dict) or not all(
            _are_texts(its if isinstance(its, list) else [its]) for its in extra.values()
        ):
            raise BrokenFile(entry.line, Message("extra holds only lines of `header: text`"))
        document.values.update(
            {EXTRA + header: one_or_several(its) for header, its in extra.items() if its}
        )
    return bool(read) or key in ("sources", "extra", "imported")


def one_or_several(texts: str | Sequence[str]) -> Value:
    """The value of an own column."""
    return texts if isinstance(texts, str) else texts[0] if len(texts) == 1 else tuple(texts)


def _read_imported(document: Document, entry: Entry) -> None:
    try:
        if isinstance(entry.value, str):
            document.provenance.read_format_1(entry.value, load_schema(), document.values)
        else:
            document.provenance.read_imported(entry.value)
    except ValueError:
        reason = Message("imported is damaged: restore its lines, or delete them")
        raise BrokenFile(entry.line, reason) from None


def _read_list(key: str, written: object) -> Value | None:
    if isinstance(written, list) and _are_texts(written):
        return load_schema()[key].read_items(written)
    raise ValueError(Message("expected one value"))


def _are_texts(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


@cache
def _readers() -> dict[str, Reader]:
    schema = load_schema()
    remembering = lru_cache(maxsize=256)  # places, forms and dates repeat
    return {name: remembering(schema[name].front_matter_reader()) for name in schema.front_matter}
