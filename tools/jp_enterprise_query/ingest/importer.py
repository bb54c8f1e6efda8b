"""An import from start to end: read, merge, write the files, and index what changed."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.sources import UNNAMED
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import append_text
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.index import build, workers
from jp_enterprise_query.index.draft import check_replaceable, writing
from jp_enterprise_query.index.lock import sole_writer
from jp_enterprise_query.index.progress import Progress, silent
from jp_enterprise_query.index.writer import Writer
from jp_enterprise_query.ingest.converter import Converter, Job
from jp_enterprise_query.ingest.inventory import Inventory
from jp_enterprise_query.ingest.prune import Coverage
from jp_enterprise_query.ingest.recognise import Input, inputs
from jp_enterprise_query.ingest.summary import ImportSummary
from jp_enterprise_query.japanese.identifiers import number_in

_ROWS_PER_JOB = 2000
_CHARACTERS_PER_JOB = 1_000_000
_SMALL_INPUT = 200_000  # bytes; done sooner than workers start


@dataclass(frozen=True)
class ImportOptions:
    mappings: Sequence[str] = ()  # HEADER=FIELD
    capital_unit: str | None = None
    prune: bool = False  # count the companies that the files no longer list...
    confirmed: bool = False  # ...and remove them
    index: bool = True


def import_files(
    folder: DataFolder | Path | str,
    paths: Sequence[Path | str] | Path | str,
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportSummary:
    """Merge raw files into the corpus, in order. Run again, it finishes an interrupted import."""
    files = [Path(paths)] if isinstance(paths, Path | str) else [*map(Path, paths)]
    return _Import(DataFolder.of(folder), files, options or ImportOptions(), progress).run()


class _Import:
    def __init__(
        self, folder: DataFolder, paths: list[Path], options: ImportOptions, progress: Progress
    ) -> None:
        self._folder, self._paths, self._options, self._progress = folder, paths, options, progress
        self._headers = Headers.from_flags(options.mappings, options.capital_unit)
        self._store = Store(folder.companies)
        self._log = folder.state / "imports.jsonl"
        self._summary = ImportSummary()
        self._coverage = Coverage()
        self._sources: dict[str, str] = {}  # by the name of each table read

    def run(self) -> ImportSummary:
        folder, summary = self._folder, self._summary
        check_replaceable(folder.db)
        self._look_over_files()
        with sole_writer(folder):
            folder.companies.mkdir(parents=True, exist_ok=True)
            marker = folder.unindexed
            if is_behind := marker.exists():
                self._store.clear_drafts()
            inventory = Inventory(self._store)
            fresh = inventory.is_empty()
            marker.touch()
            if self._options.index and (fresh or (not is_behind and build.can_update(folder))):
                # The workers hand the index what they have just written, so nothing is read back.
                with writing(folder, self._progress, fresh=fresh) as writer:
                    self._convert(inventory, writer)
                summary.companies = writer.companies
                marker.unlink()
            else:
                self._convert(inventory, None)
                if self._options.index:
                    built = build.synchronise(folder, self._progress)
                    summary.companies = built.companies
                    summary.problems += built.problems
            entry = {"time": time.strftime("%Y-%m-%d %H:%M:%S"), "files": self._sources}
            append_text(self._log, json.dumps(entry | summary.counts(), ensure_ascii=False) + "\n")
        return summary

    def _look_over_files(self) -> None:
        """Refuse a file that cannot be read before anything is written. A pipe has one reading."""
        for path in self._paths:
            if str(path) != "-" and (path.is_file() or path.is_dir() or not path.exists()):
                with closing(inputs(path, self._headers, [])) as tables:
                    self._check(next(tables))

    def _check(self, table: Input) -> None:
        if self._options.prune and table.is_difference:
            raise BadRequest(
                f"{table.name} is a difference file, which lists only what changed, so --prune "
                "would remove everything else. Use --prune with a full file."
            )
        if self._options.prune and table.mapping.source == UNNAMED:
            raise BadRequest(
                f"{table.name} has no name but a date or a version, so --prune cannot tell which "
                "list it is an edition of. Name each edition like customers_2026-01.csv."
            )

    def _convert(self, inventory: Inventory, writer: Writer | None) -> None:
        folder, summary = self._folder, self._summary
        is_small = all(path.is_file() for path in self._paths) and (
            sum(path.stat().st_size for path in self._paths) < _SMALL_INPUT
        )
        lanes = 0 if is_small else workers.worker_count()
        converter = Converter(
            folder,
            inventory,
            time.strftime("%Y-%m-%d"),
            known_sources=self._known_sources(),
            index=writer is not None,
        )
        edited: list[str] = []
        try:
            with closing(workers.run(converter, self._jobs(lanes or 1), lanes)) as outcomes:
                for outcome in outcomes:
                    summary.add(outcome, folder.state)
                    self._coverage.add(outcome.covered)
                    if writer:
                        writer.remove(outcome.removed)
                        writer.add(outcome.batch, replace=True)
                        edited += writer.not_current(outcome.untouched)
        except BaseException:
            self._store.clear_drafts()
            raise
        if writer:
            edited = list(filter(self._store.exists, dict.fromkeys(edited)))
            summary.problems += build.index_files(
                writer, folder, edited, len(edited), self._progress, replace=True
            )
        if self._options.prune:
            self._prune(writer)

    def _known_sources(self) -> set[str]:
        """Those of the imports that ran to their end."""
        sources: set[str] = set()
        for line in self._log.read_bytes().splitlines() if self._log.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # cut short by a full disk
                sources.update(json.loads(line)["files"].values())
        return sources

    def _jobs(self, lanes: int) -> Iterator[tuple[int, Job]]:
        for done, path in enumerate(self._paths):
            for table in inputs(path, self._headers, self._summary.notes):
                self._check(table)
                self._sources[table.name] = table.mapping.source
                for job in self._jobs_of(table, lanes):
                    share = (done + table.progress()) / len(self._paths)
                    self._progress("Importing", self._summary.read, share or None)
                    yield job

    def _jobs_of(self, table: Input, lanes: int) -> Iterator[tuple[int, Job]]:
        """Rows are dealt out by number, so no two workers ever touch the same company."""
        jobs = [Job(table.name, table.mapping, []) for _ in range(lanes)]
        count = characters = 0
        for row in table.rows:
            text = table.mapping.number_text(row)
            if not (number := int(number_in(text) or 0)):
                self._coverage.unreadable += bool(text) or table.may_hide_a_company(row)
            if self._options.prune:
                self._coverage.numbers.append(number or -1)
            jobs[number % 1009 % lanes].rows.append(row)
            self._summary.read += 1
            count, characters = count + 1, characters + len(row.text)
            if count >= _ROWS_PER_JOB * lanes or characters >= _CHARACTERS_PER_JOB * lanes:
                yield from enumerate(jobs)
                jobs = [Job(table.name, table.mapping, []) for _ in range(lanes)]
                count = characters = 0
        yield from enumerate(jobs)

    def _prune(self, writer: Writer | None) -> None:
        summary = self._summary
        summary.prunable, summary.pruned_sources = 0, sorted(set(self._sources.values()))
        if unreadable := self._coverage.unreadable:
            summary.notes.append(
                f"Nothing was pruned: {unreadable:,} rejected rows have no readable number, so "
                "their companies would look missing. Mend those rows first."
            )
        for file, document in self._coverage.missing(self._store):
            summary.prunable += 1
            if self._options.confirmed and not unreadable:
                if document.has_edits():
                    self._store.copy(file, self._folder.state / "set_aside")
                    summary.set_aside += 1
                self._store.remove(file)
                summary.pruned += 1
                if writer:
                    writer.remove([str(document.values["corporate_number"])])
