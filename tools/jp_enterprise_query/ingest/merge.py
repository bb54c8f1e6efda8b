"""Which value wins when a record meets a company's file.

A hand edit beats everything. Then the register owns name, address, legal form and closure, by
its own dates. Otherwise the later import wins, unless its value is blank or merely rounder.
"""

from typing import NamedTuple

from jp_enterprise_query.corpus.company import Company, Value
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.sources import REGISTER
from jp_enterprise_query.ingest.records import Record
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.amounts import is_rounding_of
from jp_enterprise_query.japanese.names import legal_form_of, parse_name, same_spelling

_OF_THE_ADDRESS = ("prefecture", "city", "postal_code")
_OF_THE_NAME = ("kana", "name_en")
_OWNED = ("name", "legal_form", "address", "prefecture", "city", "closed", "successor", "hidden")

Update = dict[str, Value | None]  # None clears a field


class Conflict(NamedTuple):
    """An imported value that gave way to a hand edit."""

    corporate_number: str
    field: str
    kept: Value | None
    imported: Value


def create(record: Record) -> Document:
    document = Document(sources={record.source: _spoken(record)})
    values = record.values if record.filing else _with_derived(record.values, None)
    for key, value in (load_schema().defaults | values).items():
        document.set(key, value)
    return document


def is_outdated(document: Document, record: Record) -> bool:
    """Whether this is a row of the register that a later one has replaced."""
    if not record.filing:
        return False
    return record.filing.is_history or record.date < document.sources.get(REGISTER, "")


def merge(document: Document, record: Record) -> list[Conflict]:
    """Change `document` by what `record` says."""
    old_name, is_new_source = str(document.values["name"]), record.source not in document.sources
    former = list(Company(record.values).former_names)
    if is_outdated(document, record):
        update: Update = {}
        former.append(str(record.values.get("name", old_name)))
    else:
        update = (_from_register if record.filing else _from_other)(document, record)
    if document.is_edited("address"):
        for key in _OF_THE_ADDRESS:
            update.pop(key, None)

    before = dict(document.values)
    conflicts = _apply(document, update)
    name = str(document.values["name"])
    is_respelt = not record.filing or is_new_source  # as when ㈱極洋 gives way to 株式会社極洋
    if name != old_name and not (is_respelt and parse_name(name) == parse_name(old_name)):
        former.append(old_name)
    if former or name != old_name:
        conflicts += _apply(document, {"former_names": _former_names(document, former)})

    if record.filing:
        document.sources[REGISTER] = max(_spoken(record), document.sources.get(REGISTER, ""))
    elif is_new_source or document.values != before:
        document.sources[record.source] = record.date
    return conflicts


def prefecture_in(record: Record, document: Document) -> str | None:
    """Where the row itself puts the company, whatever a person or another source has said."""
    if record.filing or "prefecture" in record.values:
        return str(record.values.get("prefecture", "")) or None
    if not (written := record.values.get("address") or record.values.get("city")):
        return None
    return parse_address(str(written), document.prefecture).prefecture


def _spoken(record: Record) -> str:
    """A history row stands in only until any current row arrives, so it has no date."""
    return "" if record.filing and record.filing.is_history else record.date


def _apply(document: Document, update: Update) -> list[Conflict]:
    conflicts = []
    for key, value in update.items():
        if value == (held := document.values.get(key)):
            continue
        if not document.is_edited(key):
            document.set(key, value)
        elif value is not None:
            conflicts.append(Conflict(str(document.values["corporate_number"]), key, held, value))
    return conflicts


def _from_register(document: Document, record: Record) -> Update:
    """Its row is a whole record, so what the row lacks is cleared, unless others supplied it."""
    held, values = document.values, record.values
    cleared = list(_OWNED)
    is_sole_source = list(document.sources) == [REGISTER]
    if is_sole_source or not same_spelling(str(held["name"]), str(values.get("name", ""))):
        cleared += _OF_THE_NAME if REGISTER in document.sources else ()
    if is_sole_source or held.get("city") != values.get("city"):
        cleared.append("postal_code")
    return {**dict.fromkeys(cleared), **values, "name": values.get("name", held["name"])}


def _from_other(document: Document, record: Record) -> Update:
    held = document.values
    update: Update = dict(_with_derived(record.values, document.prefecture))
    update.pop("former_names", None)
    if REGISTER in document.sources:
        if "postal_code" in held or update.get("city", held.get("city")) != held.get("city"):
            update.pop("postal_code", None)
        for key in _OWNED:
            update.pop(key, None)
    elif "address" in update and update["address"] != held.get("address"):
        # What was derived from the old address goes with it.
        update.setdefault("city", None)
        if update["city"] != held.get("city"):
            update.setdefault("postal_code", None)
    elif update.get("prefecture", document.prefecture) != document.prefecture:
        update.setdefault("city", None)
    for key in update.keys() & held.keys():
        if _is_less_exact(key, update[key], held[key]):
            del update[key]
    return update


def _is_less_exact(key: str, new: Value | None, old: Value) -> bool:
    if key == "updated":
        return str(new) < str(old)
    kind = field.type if (field := load_schema().get(key)) else None
    if kind == "yen":
        return isinstance(new, int) and isinstance(old, int) and is_rounding_of(new, old)
    if kind in ("date", "closure"):  # 2015 says less than 2015-04-01
        return str(old).startswith(str(new)) or new == "yes"
    return False


def _with_derived(values: dict[str, Value], known_prefecture: str | None) -> dict[str, Value]:
    """The values, with the place that the address gives and the legal form that the name does."""
    values = dict(values)
    stated = str(values.get("prefecture", ""))
    if written := values.get("address") or values.get("city"):
        address = parse_address(str(written), stated or known_prefecture)
        if address.prefecture and stated in ("", address.prefecture):
            values["prefecture"] = address.prefecture
            if address.city:
                values["city"] = address.city
        if address.postal_code:
            values.setdefault("postal_code", address.postal_code)
    if "legal_form" not in values and (form := legal_form_of(str(values.get("name", "")))):
        values["legal_form"] = form
    return values


def _former_names(document: Document, added: list[str]) -> tuple[str, ...] | None:
    """Sorted, so that the order of imports does not show."""
    names = [str(document.values["name"])]
    for name in sorted({*Company(document.values).former_names, *added}):
        if not any(same_spelling(name, other) for other in names):
            names.append(name)
    return tuple(names[1:]) or None
