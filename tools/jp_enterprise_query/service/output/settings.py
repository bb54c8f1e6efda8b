"""Which rows a caller wants to see, and in what form."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Language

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
    fields: Sequence[str] | None = None  # as for `Paging.group_by`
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
                "--output {output} contradicts the name {file}. Drop --output.",
                output=self.output,
                file=self.out,
            )
        if self.output == "xlsx" and not self.out:
            raise BadRequest("A workbook needs a file. Add --out list.xlsx.")
        return self.output or by_suffix or "table"

    def language(self, preferred: str | None, of_terminal: str | None = None) -> Language:
        """A workbook is for people, so it is Japanese unless another language is asked for.

        Its codes, such as `matched`, change only on request: a formula may count them.
        """
        asked = self.lang or preferred
        if self.format() == "xlsx":
            return Language(asked in (None, "ja"), translates_labels=asked == "ja")
        if of_terminal and self.format() == "table" and not self.out:
            return Language((asked or of_terminal) == "ja", translates_labels=True)
        return Language(asked == "ja")

    def has_japanese_headings(self, language: Language) -> bool:
        """A preference alone does not change the headings that a program reads."""
        is_for_people = language.translates_labels or self.format() == "xlsx"
        return language.is_japanese and (is_for_people or self.lang == "ja")

    def check_file(self) -> None:
        if self.out and self.out.is_dir():
            raise BadRequest("{file} is a folder. Give --out a file's name.", file=self.out)
        if self.out and not self.out.parent.is_dir():
            raise BadRequest("There is no folder {folder} to write to.", folder=self.out.parent)
        if self.out and self.out.exists() and not self.force:
            raise BadRequest("{file} exists. Add --force to replace it.", file=self.out)
