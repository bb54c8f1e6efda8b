"""What a source declares of itself. The rest of `ingest` asks this, and never for its name."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.ingest.records import (
    Candidate,
    Conflict,
    Edition,
    Input,
    Record,
    compare_editions,
)
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.tables.rows import Row

NAME_FIELDS = ("name", "kana", "name_en", "legal_form")
PLACE_FIELDS = ("address", "prefecture", "city", "postal_code")

# How far a source is trusted for a field. Most are trusted no more than anyone's list.
IN_PASSING, HEARSAY, SECOND_HAND, OFFICIAL, AUTHORITY = -3, -2, -1, 1, 2


def trusted(level: int, *fields: str) -> dict[str, int]:
    return dict.fromkeys(fields, level)


class Source(ABC):
    name: str  # as files remember it, so it never changes
    credit: str
    download = ""  # the page to get it from

    trust: Mapping[str, int] = trusted(0)
    owns: frozenset[str] = frozenset()  # once it knows a company, nobody else gives these fields
    replaces: frozenset[str] = frozenset()  # its values that go when a new record lacks them
    per_topic: tuple[str, ...] = ()  # fields of which each of its scopes has a share of its own
    creates_companies = True
    joins_by_name = False  # a row with no number, through the index of the companies
    lacks_numbers = False  # as a rule, so it needs that index, and many rows join no company
    is_a_list = False  # of the user's, who spells names as they like
    only_fills = False  # the fields that no other source gave, and so reports no change
    # Its rows are dated filings, applied one by one. Its full files come by prefecture, leave
    # no company out, and are followed by a difference for each working day.
    has_history = False

    dates_records = False  # if it creates no companies; each edition then writes them all again
    adds_rows = False  # a company's record is a sum of rows, which may lie in several files

    # Of a source whose values lapse when it no longer lists a company.
    parts = 1  # the files that make up an edition
    covers_everyone = False  # then being absent also affects a company that it never listed
    most_unnumbered = 0.01  # the share of a file's rows; above it, no company counts as absent
    most_leaving = 1.0  # likewise, of the companies that an edition lacks to those that it lists

    @property
    def keeps_listings(self) -> bool:
        return bool(self.replaces) or self.adds_rows

    @abstractmethod
    def recognise(self, candidate: Candidate) -> Input | None:
        """The table's rows, if it is one of this source's."""

    def resemblance(self, candidate: Candidate) -> float:
        """How much an unrecognised table looks like this source's. The highest refuses it first."""
        return 0

    def refuse_if_changed(self, candidate: Candidate) -> None:
        """Raise BadRequest for a table that no source reads, if it was meant to be this one's."""
        return

    def scope_of(self, row: Row) -> str:
        """The row's prefecture or service, if this source publishes a file for each."""
        return ""

    def screen(self, row: Row) -> None:
        """Raise Skipped for a row that may be a private person's, to keep it out of the rejects."""
        return

    def check(self, record: Record, company: Company) -> None:
        """Raise Rejected for a row that has the company's number, but is about another."""
        return

    def put_right(self, document: Document, record: Record) -> bool:
        """Undo what an earlier reading of its file did wrong. True if it logged false changes."""
        return False

    def absent(self, document: Document, date: str, scope: str) -> Record | None:
        """The record for a company that an edition leaves out, or None to leave it as it is."""
        number, topics = str(document.values["corporate_number"]), frozenset(filter(None, [scope]))
        return Record(number, {}, self.name, date, topics=topics, edition=date)

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """One record out of a file's rows for one company. The latest, then the last, decides."""
        *others, last = records = sorted(records, key=lambda record: record.date)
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
        ours = (each for each in document.provenance.origins.values() if self.name in each.sources)
        names = {origin.edition or origin.date for origin in ours}
        is_newer = any(compare_editions(each.name, name) < 0 for each in editions for name in names)
        return not is_newer and (len(places - {""}) > 1 or (document.prefecture or "") in places)
