"""Which value wins when a record meets a company's file.

A hand edit does; then the source that is more trusted for the field; then of one source the newer
edition; then the later as-of date; and where dates cannot tell, the later import. A value is never
replaced by a less exact copy. An account list only fills what no other source gave.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeGuard

from jp_enterprise_query.corpus.company import ALSO_KNOWN_AS, EXTRA, Company, Value
from jp_enterprise_query.corpus.document import Document, one_or_several
from jp_enterprise_query.corpus.headers import SCOPES, Headers
from jp_enterprise_query.corpus.name_evidence import is_mere_spelling, is_spelling
from jp_enterprise_query.corpus.provenance import EITHER, Origin, Provenance, checksum
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.ingest.columns import is_unreadable
from jp_enterprise_query.ingest.file_names import list_of
from jp_enterprise_query.ingest.records import Conflict, Record, compare_editions, is_older
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.source import NAME_FIELDS, PLACE_FIELDS
from jp_enterprise_query.japanese.addresses import address_key, parse_address
from jp_enterprise_query.japanese.folding import has_lost_kanji
from jp_enterprise_query.japanese.names import legal_form_of, same_spelling
from jp_enterprise_query.japanese.units import UNSTATED, is_too_small_beside

_CLASSIFICATIONS = ("industry",)  # fields in which two sources can differ and both be right
_DEPENDENTS = ("prefecture", "city", "postal_code", "legal_form")  # of an address or a name
_NAME_LISTS = ("former_names", ALSO_KNOWN_AS)
_NOTE_ON_A_NAME = re.compile(r"【[^】]*】|御中$")

Update = dict[str, Value | None]  # None clears a field


@dataclass(slots=True)
class NotApplied:
    """The values of a record that were not applied."""

    conflicts: list[Conflict] = field(default_factory=list)
    outranked: list[str] = field(default_factory=list)  # fields that hold a better value
    too_small: list[str] = field(default_factory=list)  # bare amounts, probably in another unit


def create(record: Record, today: str) -> Document:
    # A history row stands in only until any current row arrives, so it has no date.
    date = "" if record.filing and record.filing.is_history else record.date
    origin = record.origin(date)
    provenance = Provenance({record.source: date if record.filing else date or today})
    values = load_schema().defaults | _with_derived(record, None)
    document = Document.of(values, origin, provenance)
    for key, day in record.earlier.items() if record.earlier else ():
        document.set(key, record.values[key], record.origin(day))
    if tuple in map(type, record.values.values()):
        for key, value in record.values.items():
            if isinstance(value, tuple) and _holds_tags(key):
                document.set_tags(key, {origin: value})
    for key in record.blank:
        document.set_blank(key, origin)
    return document


def is_outdated(document: Document, record: Record) -> bool:
    """Whether this is a filing that a later one has replaced."""
    if not record.filing:
        return False
    latest = document.provenance.sources.get(record.source, "")
    return record.filing.is_history or record.date < latest


def merge(document: Document, record: Record, today: str) -> NotApplied:
    """Change `document` by what `record` says."""
    return _Merge(document, record).run(today)


def field_headed(key: str) -> str | None:
    """The field itself, or the one whose heading an own column has."""
    return Headers().column(key.removeprefix(EXTRA)).field if key.startswith(EXTRA) else key


def prefecture_in(record: Record, document: Document) -> str:
    """Where the row itself puts the company, whatever a person or another source has said."""
    if record.filing or "prefecture" in record.values:
        return str(record.values.get("prefecture", ""))
    if not (written := record.values.get("address") or record.values.get("city")):
        return ""
    return parse_address(str(written), document.prefecture).prefecture or ""


class _Merge:
    def __init__(self, document: Document, record: Record) -> None:
        self._document, self._held, self._record = document, document.values, record
        self._source, self._origin = source_named(record.source), record.origin(record.date)
        self._others = [s for s in document.provenance.sources if s != record.source]
        self._is_new_source = record.source not in document.provenance.sources
        self._result = NotApplied()
        self._has_changed = self._has_new_origin = False

    def run(self, today: str) -> NotApplied:
        record, old_name = self._record, str(self._held["name"])
        is_ours = not self._is_anothers("former_names")
        former = list(Company(record.values).former_names) if is_ours else []
        was_filled_in = self._document.is_from_accounts("name")
        if is_outdated(self._document, record):
            self._restore_kanji()
            former.append(str(record.values.get("name", old_name)))
        else:
            self._apply(self._winners())
            self._replace_shares()
            self._clear_blanks()
            self._drop_unreadable_text()
            older = str(record.values.get("name", old_name))
            if (
                self._is_ours("name")
                and older != self._held["name"]
                and not self._source.only_fills
            ):
                former += [] if is_spelling(older, Company(self._held)) else [older]
        name = str(self._held["name"])
        is_respelt = not record.filing or self._is_new_source  # as ㈱極洋 gives way to 株式会社極洋
        if name != old_name and not (was_filled_in or (is_respelt and is_spelling(old_name, name))):
            former.append(old_name)
        if is_ours and (former or name != old_name):
            self._apply({"former_names": _former_names(self._document, former)})
        self._keep_outranked_name()
        self._record_source_date(today)
        return self._result

    def _keep_outranked_name(self) -> None:
        """A name that lost to a more trusted source still finds the company."""
        lost = "name" in self._result.outranked and not self._source.only_fills
        if not (lost or ALSO_KNOWN_AS in self._held) or self._document.is_edited(ALSO_KNOWN_AS):
            return
        names = {*Company(self._held).texts(ALSO_KNOWN_AS)}
        names.update(Company(self._record.values).texts("name") if lost else ())
        company = Company({**self._held, ALSO_KNOWN_AS: ()})
        kept = (name for name in sorted(names) if not is_spelling(name, company))
        self._apply({ALSO_KNOWN_AS: tuple(kept) or None})

    def _winners(self) -> Update:
        held, offered = self._held, _with_derived(self._record, self._document.prefecture)
        for key in _NAME_LISTS:
            offered.pop(key, None)
        if self._record.unread:
            self._drop_unread(offered)
        if self._source.is_a_list:
            self._drop_repeated(offered)
        if self._source.only_fills:
            self._drop_another_place(offered)
        if not offered.keys().isdisjoint(_DEPENDENTS):
            self._drop_dependents(offered)
        update: Update = {}
        for key, value in offered.items():
            if isinstance(value, tuple) and _holds_tags(key) and not self._is_anothers(key):
                self._replace_tags(key, value)
            elif (
                key.startswith(EXTRA)
                and key in held
                and self._is_another_part(origin := self._document.origin(key))
            ):
                self._add_to_part(key, value, origin)
            elif (old := held.get(key)) == value or has_lost_kanji(str(value), str(old)):
                if not self._record.is_export:
                    self._keep_both(key, value)
                    self._update_origin(key)
            elif self._wins(key, value):
                update[key] = value
        lapsing = frozenset() if self._record.is_superseded else self._source.replaces
        for key in lapsing & held.keys() - offered.keys():
            if type(held[key]) is tuple:
                self._replace_tags(key, ())
            elif self._has_lapsed(key, update):
                update[key] = None
        for key in (k for k in held if k.startswith(EXTRA) and k not in offered):
            # The text of a value goes with that value, where a file has both.
            if (
                self._is_ours(key)
                and (of := field_headed(key)) in update
                and self._is_ours(str(of))
            ):
                update |= {key: None} if _reads_as(held[key], str(of), held.get(str(of))) else {}
        for figure, scope in SCOPES.items():  # whose a figure is goes with that figure
            if figure in update:
                update[scope] = offered.get(scope)
            elif offered.get(figure) != held.get(figure):
                update.pop(scope, None)
        if "address" in update or "prefecture" in update:
            # What was derived from the old address goes with it, whoever gave it.
            update |= {key: offered.get(key) for key in ("prefecture", "city")}
            if update["city"] != held.get("city"):
                update["postal_code"] = offered.get("postal_code")
        update = {key: value for key, value in update.items() if not self._is_anothers(key)}
        rest = {k: v for k, v in update.items() if k not in ("prefecture", "city", "postal_code")}
        return rest if rest == update or self._document.is_edited("address") else update

    def _is_ours(self, key: str) -> bool:
        return (
            origin := self._document.origin(key)
        ) is not None and origin.source == self._source.name

    def _is_anothers(self, key: str) -> bool:
        """Whether this source only fills, and another source or a person gave the field."""
        if not self._source.only_fills or key.startswith(EXTRA):
            return False
        origin = self._document.origin(key)
        return bool(origin and origin.source != self._source.name) or self._document.is_edited(key)

    def _drop_unread(self, offered: dict[str, Value]) -> None:
        for key in [key for key in offered if key.startswith(EXTRA)]:
            field = self._unread_field(key, offered[key])
            if field and self._is_ours(field) and not self._outranks(field):
                del offered[key]  # a newer edition has the value
        known = str(self._held.get("address", ""))
        if "address" in self._record.unread and known.startswith(str(offered.get("address"))):
            del offered["address"]  # which lacks a lot that Excel made a date

    def _drop_repeated(self, offered: dict[str, Value]) -> None:
        """Drop what a list only says again in its own way."""
        held, record = self._held, self._record
        name, is_ours = str(offered.get("name", held["name"])), self._is_ours("name")
        if name != held["name"] and is_mere_spelling(name, Company(held), by_its_source=is_ours):
            del offered["name"]
            if "legal_form" not in record.values:
                offered.pop("legal_form", None)
        if "dr_score" in offered:
            derived = None if "dr_score" in held else load_schema().score_for((*held, *offered))
            if record.is_export or offered["dr_score"] == derived:
                del offered["dr_score"]
        for key, old in held.items() if record.is_export else ():
            if isinstance(old, tuple) and offered.get(key) == "; ".join(old):
                del offered[key]

    def _drop_another_place(self, offered: dict[str, Value]) -> None:
        """A branch's postal code must not join the registered address, nor its street the city."""
        held = self._held
        if any(
            key in offered and self._is_anothers(key) and not _is_same_place(key, held, offered)
            for key in PLACE_FIELDS
        ):
            self._result.outranked += ["address"] * ("address" in offered)
            for key in PLACE_FIELDS:
                offered.pop(key, None)

    def _drop_dependents(self, offered: dict[str, Value]) -> None:
        """When an offered address or name loses, drop the offered fields that depend on it."""
        held = self._held
        if "address" in held and "address" not in offered:
            self._drop_contradicting_place(offered)
        if self._others or self._record.date:
            if "address" in held and not self._outranks("address"):
                offered.pop("prefecture", None)
                if offered.pop("city", held.get("city")) != held.get("city"):
                    offered.pop("postal_code", None)
            if "legal_form" not in self._record.values and not self._outranks("name"):
                offered.pop("legal_form", None)

    def _drop_contradicting_place(self, offered: dict[str, Value]) -> None:
        """A prefecture or city alone cannot move a company away from its full address."""
        place = [key for key in ("prefecture", "city") if key in offered]
        if other := [key for key in place if offered[key] != self._held.get(key, offered[key])]:
            self._result.outranked += other
            for key in (*place, "postal_code"):
                offered.pop(key, None)

    def _wins(self, key: str, value: Value) -> bool:
        old, outranks = self._held.get(key), self._outranks(key)
        self._keep_both(key, value)
        unit = self._record.units.get(key)
        if (
            outranks
            and old
            and unit == UNSTATED
            and is_too_small_beside(
                int(str(value)), int(str(old)), load_schema()[key].usually_above
            )
        ):
            self._result.too_small.append(key)
            return False
        # Two files of one edition are equally right, and their order must not show.
        if (
            self._record.topics
            and self._record.has_siblings
            and self._document.origin(key) == self._origin
        ):
            outranks = outranks and str(value) < str(old)
        if outranks and (old is None or not self._is_less_exact(key, value, old)):
            return True
        if key != "updated" and key in self._record.values:
            self._result.outranked.append(key)
        return False

    def _outranks(self, key: str) -> bool:
        """Whether this record has at least as good a claim to the field as its present value."""
        if any(key in source_named(other).owns for other in self._others) or self._is_anothers(key):
            return False
        origin = self._document.origin(key)
        is_anothers_blank = origin and key not in self._held and not self._is_same_list(origin)
        if (
            origin is None
            or is_anothers_blank
            or self._held.get(key, "") == load_schema().defaults.get(key)
        ):
            return True
        lead = self._trust_over(origin, key)
        return lead > 0 or (lead == 0 and self._recency(key, origin) >= 0)

    def _recency(self, key: str, origin: Origin) -> int:
        """Negative if the record is older than a value, and 0 if that cannot be told."""
        record, date = self._record, self._record.date_of(key)
        if record.is_repeated and origin.source != record.source:
            return 1 if is_older(origin.date, date) else -1
        is_comparable = origin.source == record.source and not record.filing
        order = is_comparable and compare_editions(record.edition, origin.edition or origin.date)
        return order or (-1 if is_older(date, origin.date) else date > origin.date)

    def _trust_over(self, origin: Origin, key: str) -> int:
        if origin.source == self._source.name:
            return 0
        theirs = max(source_named(name).trust.get(key, 0) for name in origin.sources)
        return self._source.trust.get(key, 0) - theirs

    def _update_origin(self, key: str) -> None:
        """An equal value stays, but takes a better source or a later date."""
        origin, date = self._document.origin(key), self._record.date_of(key)
        if (
            origin in (None, self._origin)
            or self._document.is_edited(key)
            or self._is_anothers(key)
        ):
            return
        assert origin
        lead = self._trust_over(origin, key)
        if lead > 0 or (lead == 0 and self._recency(key, origin) > 0):
            self._document.set(key, self._held[key], self._record.origin(date))
            self._has_new_origin = True

    def _is_less_exact(self, key: str, new: Value, old: Value) -> bool:
        origin, declared = self._document.origin(key), load_schema().get(key)
        same_source = bool(origin and origin.source == self._source.name)
        unit = self._record.units.get(key, 1)
        return declared is not None and declared.is_vaguer(new, old, unit, same_source)

    def _has_lapsed(self, key: str, update: Update) -> bool:
        """Whether a stored value that the record lacks should be cleared."""
        record, document = self._record, self._document
        if key == "dropped" and (origin := document.origin(key)):  # by a newer row or edition
            is_newer = record.date > document.provenance.sources[record.source]
            return is_newer or compare_editions(record.edition, origin.date) >= 0
        if key in self._source.owns or self._is_ours(key):
            return self._outranks(key)
        name = str(self._held["name"])
        is_renamed = not same_spelling(name, str(update.get("name", name)))
        return key in NAME_FIELDS and is_renamed and not self._is_new_source

    def _keep_both(self, key: str, value: Value) -> None:
        """Of two classifications, the less trusted is kept under `extra`, with its source."""
        if key not in _CLASSIFICATIONS or not (origin := self._document.origin(key)):
            return
        held, lead = self._held.get(key), self._trust_over(origin, key)
        if lead and not self._document.is_edited(key):
            loser, by = (held, origin) if lead > 0 else (value, self._origin)
            extra = f"{EXTRA}{load_schema()[key].label} ({by.source})"
            if (loser := None if held == value else loser) != self._held.get(extra):
                self._set(extra, loser, by)

    def _replace_tags(self, key: str, tags: tuple[str, ...]) -> None:
        document, before = self._document, self._held.get(key)
        share = document.provenance.tags.get((key, self._source.name))
        if topics := self._record.topics:  # what its source's other files gave stays
            held = before if isinstance(before, tuple) else ()
            given = (tag for tag in held if share and checksum(tag) in share[1])
            tags = (*tags, *(tag for tag in given if tag not in topics))
        if share and not topics and self._recency(key, share[0]) < 0:
            self._result.outranked.append(key)
        elif not document.is_edited(key):
            document.set_tags(key, {self._origin: tags})
            self._has_changed |= self._held.get(key) != before
        elif tags:
            self._set(key, tags, self._origin)

    def _replace_shares(self) -> None:
        """What a source says of one service or city replaces only what it said of that."""
        record, document = self._record, self._document
        origins = {
            topic: self._origin._replace(source=record.source + "/" + re.sub(r"\W", "", topic))
            for topic in sorted(record.topics)
        }
        for key in self._source.per_topic if origins else ():
            given = {
                its: (record.by_topic or {}).get(t, {}).get(key, ()) for t, its in origins.items()
            }
            if not document.is_edited(key):
                before = self._held.get(key)
                document.set_tags(key, given)
                self._has_changed |= self._held.get(key) != before

    def _restore_kanji(self) -> None:
        """An older row in Unicode still has the characters that a later one in Shift_JIS lost."""
        for key in ("name", "address"):
            whole, origin = str(self._record.values.get(key, "")), self._document.origin(key)
            if origin and has_lost_kanji(str(self._held.get(key, "")), whole):
                self._set(key, whole, origin)

    def _is_same_list(self, origin: Origin) -> bool:
        is_dated = bool(origin.date and self._record.date)
        return list_of(self._source.name, is_dated) in (
            list_of(s, is_dated) for s in origin.sources
        )

    def _is_another_part(self, origin: Origin | None) -> TypeGuard[Origin]:
        """Whether a value came from another file of this record's edition of a list."""
        return bool(
            origin
            and self._source.is_a_list
            and origin.date
            and origin[1:] == self._origin[1:]
            and any(list_of(name) != list_of(self._source.name) for name in origin.sources)
            and self._is_same_list(origin)
        )

    def _add_to_part(self, key: str, value: Value, origin: Origin) -> None:
        both = (its if isinstance(its, tuple) else [its] for its in (value, self._held[key]))
        texts = one_or_several(sorted({str(text) for its in both for text in its}))
        sources = EITHER.join(sorted({*origin.sources, self._source.name}))
        if (texts, sources) != (self._held[key], origin.source):
            self._set(key, texts, origin._replace(source=sources))

    def _clear_blanks(self) -> None:
        """A blank own cell clears what its list said before, and no other list's value."""
        document = self._document
        for key in self._record.blank - self._record.values.keys():
            origin = document.origin(key)
            is_ours = not origin or (self._is_same_list(origin) and self._outranks(key))
            if is_ours and not (document.is_edited(key) or self._is_another_part(origin)):
                self._has_changed |= key in self._held
                document.set_blank(key, self._origin)

    def _drop_unreadable_text(self) -> None:
        """Drop unreadable text from `extra` once its field has a value that is no older."""
        values = self._record.values
        for key in [key for key in self._held if key.startswith(EXTRA) and key not in values]:
            is_own = self._document.is_from_accounts(key) and not self._source.only_fills
            is_answered = self._unread_field(key, self._held[key]) in values
            if is_answered and not is_own and self._outranks(key):
                self._set(key, None, self._origin)

    def _unread_field(self, key: str, text: Value) -> str | None:
        """The field that this text under `extra` could not be read as."""
        column = (self._record.headers or Headers()).column(key.removeprefix(EXTRA))
        is_of_a_field = column.field not in (None, "corporate_number")
        return column.field if is_of_a_field and is_unreadable(column, str(text)) else None

    def _apply(self, update: Update) -> None:
        for key, value in update.items():
            if value != self._held.get(key):
                self._set(key, value, self._record.origin(self._record.date_of(key)))

    def _set(self, key: str, value: Value | None, origin: Origin) -> None:
        if not self._document.is_edited(key):
            self._document.set(key, value, origin)
            self._has_changed = True
        elif value is not None:
            conflict = Conflict(self._record.number, key, self._held.get(key), value)
            self._result.conflicts.append(conflict)

    def _record_source_date(self, today: str) -> None:
        """Record the source's date, unless that alone would rewrite a file that a list repeats."""
        provenance, record = self._document.provenance, self._record
        if self._source.has_history:
            date = record.date if record.filing and not record.filing.is_history else ""
            provenance.sources[record.source] = max(date, provenance.sources.get(record.source, ""))
        elif self._is_new_source or self._has_changed or self._has_new_origin:
            provenance.sources[record.source] = record.date or today
        if record.filing or self._has_changed:
            provenance.overruled -= {record.source}


def _holds_tags(key: str) -> bool:
    """Of a key with several values: whether each source has its share of them."""
    return key not in _NAME_LISTS and not key.startswith(EXTRA)


def _is_same_place(key: str, ours: Mapping[str, Value], theirs: Mapping[str, Value]) -> bool:
    if key != "address":
        return ours.get(key) == theirs[key]
    return address_key(str(ours.get(key, ""))) == address_key(str(theirs[key]))


def _with_derived(record: Record, known_prefecture: str | None) -> dict[str, Value]:
    """The values, with the place that the address gives and the legal form that the name does."""
    values, source = dict(record.values), source_named(record.source)
    if "city" in source.owns:  # it states all of them
        return values
    if source.only_fills and "name" in values:
        values["name"] = _NOTE_ON_A_NAME.sub("", str(values["name"])).strip() or values["name"]
    stated = str(values.get("prefecture", ""))
    if written := values.get("address") or values.get("city"):
        address = parse_address(str(written), stated or known_prefecture, is_stated=bool(stated))
        if address.prefecture and stated in ("", address.prefecture):
            values["prefecture"] = address.prefecture
            if address.city:
                values["city"] = address.city
        if address.postal_code:
            values.setdefault("postal_code", address.postal_code)
    name = values.get("name")
    if name and "legal_form" not in values and (form := legal_form_of(str(name))):
        values["legal_form"] = form
    return values


def _former_names(document: Document, added: list[str]) -> tuple[str, ...] | None:
    """Sorted, so that the order of imports does not show."""
    names = [str(document.values["name"])]
    every = {*names, *Company(document.values).former_names, *added}
    for name in sorted(every):
        if not any(same_spelling(name, other) for other in names) and not any(
            has_lost_kanji(name, other) for other in every
        ):
            names.append(name)
    return tuple(names[1:]) or None


def _reads_as(text: Value, field: str, value: Value | None) -> bool:
    with suppress(ValueError):
        return load_schema()[field].reader()(str(text)) == value
    return False
