"""What a source declares of itself. The rest of `ingest` asks this, and never for its name."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.ingest.records import Candidate, Conflict, Edition, Input, Record, is_older
from jp_enterprise_query.japanese.folding import fold_text

NAME_FIELDS = ("name", "kana", "name_en", "legal_form")
PLACE_FIELDS = ("address", "prefecture", "city", "postal_code")

# How far a source is trusted for a field. Most are trusted no more than anyone's list.
OFFICIAL, AUTHORITY = 1, 2


def trusted(level: int, *fields: str) -> Mapping[str, int]:
    return MappingProxyType(dict.fromkeys(fields, level))


class Source(ABC):
    name: str  # as files remember it, so it never changes
    credit: str
    download = ""  # the page to get it from
    # A file that holds the signature in the encoding is known to be in it, and not saved anew.
    encoding = signature = ""

    trust: Mapping[str, int] = trusted(0)
    owns: frozenset[str] = frozenset()  # once it knows a company, nobody else gives these fields
    replaces: frozenset[str] = frozenset()  # its values that go when a new record lacks them
    creates_companies = True
    # Its rows are dated filings, applied one by one. Its full files come by prefecture, leave
    # no company out, and are followed by a difference for each working day.
    has_history = False

    @abstractmethod
    def recognise(self, candidate: Candidate) -> Input | None:
        """The table's rows, if it is one of this source's."""

    def combine(self, records: Sequence[Record]) -> tuple[Record, list[Conflict]]:
        """One record out of a file's rows for one company. The latest, then the last, decides."""
        *others, last = sorted(records, key=lambda record: record.date)
        values, units, conflicts = dict(last.values), dict(last.units), []
        earlier = {}
        for record in reversed(others):
            address = record.values.get("address")
            is_elsewhere = address is not None and address != values.get("address", address)
            for key, value in record.values.items():
                if key not in values and not (is_elsewhere and key in PLACE_FIELDS):
                    values[key], earlier[key] = value, record.date or last.date
                elif isinstance(value, tuple) and isinstance(kept := values[key], tuple):
                    values[key] = tuple(sorted({*kept, *value}))
                elif key != "updated" and fold_text(str(value)) != fold_text(str(values.get(key))):
                    conflicts.append(Conflict(last.number, key, values.get(key), value))
            units = {**record.units, **units}
        unread = [field for record in records for field in record.unread]
        return replace(last, values=values, units=units, unread=unread, earlier=earlier), conflicts

    def would_list(self, editions: Sequence[Edition], document: Document) -> bool:
        """Whether these complete files would have this company, if the source still had it."""
        places = {place for edition in editions for place in edition.prefectures}
        dates = {origin.date for origin, _ in document.provenance.values.values()}
        is_newer = any(is_older(edition.date, date) for edition in editions for date in dates)
        return not is_newer and (len(places - {""}) > 1 or (document.prefecture or "") in places)
