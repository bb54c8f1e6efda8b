"""Which rows a caller wants to see, and in what form."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from jp_enterprise_query.errors import BadRequest

Format = Literal["table", "json", "jsonl", "csv", "xlsx"]

_SUFFIXES = {".xlsx": "xlsx", ".csv": "csv", ".json": "json", ".jsonl": "jsonl", ".txt": "table"}


class Paging(NamedTuple):
    sort: Sequence[str] | None = None  # one field; a second is refused rather than dropped
    limit: int | None = None  # None for the usual page
    offset: int = 0
    all: bool = False
    count_only: bool = False
    group_by: Sequence[str] | None = None  # each may hold several fields, with commas
    compare: Sequence[str] | None = None  # lists, as for --ids


class Output(NamedTuple):
    fields: Sequence[str] | None = None  # likewise
    output: Format | None = None
    out: Path | None = None
    force: bool = False
    lang: Literal["ja", "en"] | None = None
    approved: bool = False

    def format(self) -> str:
        by_suffix = _SUFFIXES.get(self.out.suffix.lower()) if self.out else None
        if self.out and not (by_suffix or self.output):
            raise BadRequest("--out needs a name ending in .xlsx, .csv, .json, .jsonl or .txt.")
        if self.output and by_suffix not in (None, "table", self.output):
            raise BadRequest(
                f"--output {self.output} contradicts the name {self.out}. Drop --output."
            )
        if self.output == "xlsx" and not self.out:
            raise BadRequest("A workbook needs a file. Add --out list.xlsx.")
        return self.output or by_suffix or "table"

    def language(self, preferred: str | None) -> str:
        """A workbook is for people; CSV keeps the field names unless a language is asked for."""
        is_japanese = self.format() == "xlsx" and preferred in (None, "ja")
        return self.lang or ("ja" if is_japanese else "en")

    def check_file(self) -> None:
        if self.out and self.out.is_dir():
            raise BadRequest(f"{self.out} is a folder. Give --out a file's name.")
        if self.out and not self.out.parent.is_dir():
            raise BadRequest(f"There is no folder {self.out.parent} to write to.")
        if self.out and self.out.exists() and not self.force:
            raise BadRequest(f"{self.out} exists. Add --force to replace it.")
