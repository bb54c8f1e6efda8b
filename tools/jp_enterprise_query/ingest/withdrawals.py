"""Numbers that the register has withdrawn, kept so that an older file cannot bring one back."""

from pathlib import Path

from jp_enterprise_query.files.atomic import append_text
from jp_enterprise_query.ingest.records import Record


class Withdrawals:
    def __init__(self, state: Path) -> None:
        self._path = state / "withdrawn.tsv"
        text = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        lines = sorted(line.partition("\t") for line in text.splitlines())
        self._dates = {number: date for number, _, date in lines}
        self._unsaved: list[str] = []

    def add(self, record: Record) -> bool:
        """False if this withdrawal was known."""
        if self._dates.get(record.number, "") >= record.date:
            return False
        self._unsaved.append(f"{record.number}\t{record.date}\n")
        self._dates[record.number] = record.date
        return True

    def save(self) -> None:
        if self._unsaved:
            append_text(self._path, "".join(self._unsaved))
            self._unsaved.clear()

    def is_withdrawn(self, record: Record) -> bool:
        """Only a later row of the register itself can bring a number back."""
        date = self._dates.get(record.number)
        return date is not None and not (record.filing and record.date > date)
