"""Which companies each file of a source lists, kept in state/listed/ until a newer one counts."""

import csv
import gzip
import json
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from pyroaring import BitMap64

from jp_enterprise_query.files.atomic import replace, write_text
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.records import Edition


@dataclass(eq=False)
class Listing:
    edition: Edition
    numbers: dict[str, BitMap64] = field(default_factory=partial(defaultdict, BitMap64))  # by scope
    unnumbered: int = 0  # rows whose company cannot be told
    is_sorted: bool = True  # by number
    has_all_parts: bool = False  # whoever fetched its edition knows so, however few they are
    is_replaced: bool = False  # by a changed file, so that it only tells who may have left
    is_settled: bool = False  # those that it lacks have been updated


class Listings(dict[str, list[Listing]]):
    """By source. Each is read when it is first needed."""

    def __init__(self, state: Path) -> None:
        self.folder = state / "listed"

    def __missing__(self, source: str) -> list[Listing]:
        self[source] = []
        with suppress(OSError, ValueError, TypeError, KeyError):  # then nothing lapses this once
            for saved in json.loads((self.folder / f"{source}.json").read_bytes()):
                numbers = {scope: decoded(its) for scope, its in saved["numbers"].items()}
                read = {"edition": Edition(**saved["edition"]), "numbers": numbers}
                self[source].append(Listing(**saved | read))
        return self[source]

    def save(self, source: str) -> None:
        """A file that no longer counts in any scope goes."""
        self[source] = files = [each for each in self[source] if each.numbers]
        saved = [
            vars(each)
            | {"edition": asdict(each.edition)}
            | {
                "numbers": {
                    s: b64encode(its.serialize()).decode() for s, its in each.numbers.items()
                }
            }
            for each in files
        ]
        write_text(self.folder / f"{source}.json", json.dumps(saved, ensure_ascii=False) + "\n")
        for path in {*self.folder.glob(f"{source}-*.csv.gz")} - {*map(self._rows_file, files)}:
            path.unlink()

    def keeping_rows(self, listing: Listing, rows: Iterable[Row]) -> Iterator[Row]:
        """Pass a file's rows on, and keep them: a company's others may be in another part."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with gzip.open(draft := self.folder / "rows.tmp", "wt", 1, "utf-8", "replace", "") as file:
            kept = csv.writer(file)
            for row in rows:
                if not row.problem:
                    kept.writerow(row.cells)
                yield row
        replace(draft, self._rows_file(listing))

    def kept_rows(self, listing: Listing) -> Iterator[Row]:
        """They have no line, since they were counted when their file was imported."""
        path = self._rows_file(listing)
        with suppress(FileNotFoundError), gzip.open(path, "rt", 1, "utf-8", newline="") as file:
            yield from (Row(0, cells, "", None) for cells in csv.reader(file))

    def _rows_file(self, listing: Listing) -> Path:
        return self.folder / f"{listing.edition.source}-{listing.edition.checksum:08x}.csv.gz"


def decoded(numbers: str) -> BitMap64:
    return BitMap64.deserialize(b64decode(numbers))
