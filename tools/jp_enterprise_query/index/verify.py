"""Checking the index against itself and against every file."""

import zlib
from dataclasses import dataclass

from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.store import Problem, Store
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.index.batch import completed
from jp_enterprise_query.index.build import portions
from jp_enterprise_query.index.progress import Progress, silent
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.texts import row_text


@dataclass(frozen=True)
class Verdict:
    files: int
    companies: int
    problems: tuple[Problem, ...]


def verify(folder: DataFolder, progress: Progress = silent) -> Verdict:
    """Read every file and compare its values with the index's. A damaged index raises NoIndex."""
    store, problems, files = Store(folder.companies), [], 0
    with Index(folder.db) as index, index.reading():
        progress("Checking the database", 0, None)
        index.check_integrity()
        unseen = index.live.copy()
        # One block of text serves many files only in id order, so the texts are compared apart.
        texts = index.texts.checksums()
        for portion in portions(store.files() if folder.companies.is_dir() else (), 1000):
            progress("Comparing files", files, min(1, files / max(1, len(index.live))))
            files += len(portion)
            for file in portion:
                try:
                    document = store.read(file)
                except BrokenFile as error:
                    problems.append(Problem(file, error.line, error.reason))
                    continue
                problems += (Problem(file, each.line, each.reason) for each in document.warnings)
                company = completed(document, index.schema)
                row = index.rows_of([company.corporate_number]).get(company.corporate_number)
                if row is None:
                    problems.append(Problem(file, 1, "not in the index"))
                    continue
                if row not in unseen:
                    problems.append(Problem(file, 1, "another file has the same number"))
                    continue
                unseen.remove(row)
                [held] = index.companies_at([row])
                keys = {*company.values, *held.values} - {"description"}
                differing = sorted(key for key in keys if company[key] != held[key])
                if texts[row] != zlib.crc32(row_text(company)):
                    differing.append("text")
                if differing:
                    problems.append(
                        Problem(file, 1, f"the index differs in {', '.join(differing)}")
                    )
        problems += (Problem(f, 1, "in the index, but no such file") for f in index.files(unseen))
        return Verdict(files, len(index.live), tuple(sorted(problems, key=str)))
