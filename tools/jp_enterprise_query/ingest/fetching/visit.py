"""What a source's downloader is given: the client, and what the folder has and has fetched."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.ingest.fetching.client import Client
from jp_enterprise_query.ingest.ledger import Ledger


class Fetched(NamedTuple):
    day: str = ""
    edition: str = ""  # whatever tells it from the next on its page
    prefectures: str = ""  # that the folder had full files of


@dataclass(frozen=True)
class Visit:
    client: Client
    folder: DataFolder
    is_named: bool  # by the user, who then wants it even if it seems unchanged

    def ledger(self) -> Ledger:
        """As it is now, since each import adds to it."""
        return Ledger(self.folder.state)

    def is_packed(self) -> bool:
        """Whether the register goes into a pack: the whole country does, in an empty folder."""
        is_empty = not any(Store(self.folder.companies).loose.files())
        return self.folder.pack.exists() or (is_empty and not self.ledger().limit)

    def last(self, source: str) -> Fetched:
        return self._fetched().get(source, Fetched())

    def is_up_to_date(self, source: str, edition: str = "", since: str = "") -> bool:
        """Whether this edition has been applied to all the prefectures that are here now."""
        last = self.last(source)
        is_same = (last.edition, last.prefectures) == (edition, self._prefectures())
        return is_same and bool(last.day) and last.day >= since and not self.is_named

    def remember(self, source: str, edition: str = "") -> None:
        now = Fetched(time.strftime("%Y-%m-%d"), edition, self._prefectures())
        saved = {name: each._asdict() for name, each in (self._fetched() | {source: now}).items()}
        write_text(self.folder.state / "fetched.json", json.dumps(saved, ensure_ascii=False) + "\n")

    def _fetched(self) -> dict[str, Fetched]:
        with suppress(OSError, ValueError, TypeError, AttributeError):  # then it is fetched again
            saved = json.loads((self.folder.state / "fetched.json").read_bytes())
            return {source: Fetched(**each) for source, each in saved.items()}
        return {}

    def _prefectures(self) -> str:
        whole = (each for each in self.ledger().full_files() if each.is_finished)
        return " ".join(sorted({place for each in whole for place in each.prefectures}))
