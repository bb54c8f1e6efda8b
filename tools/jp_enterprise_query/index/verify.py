"""Checking the index against itself and every file, and the folder for what it has lost."""

import zlib
from dataclasses import dataclass

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.store import Problem, Store
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import build, ownership
from jp_enterprise_query.index.batch import completed
from jp_enterprise_query.index.layout import Damaged
from jp_enterprise_query.index.reader import REBUILD, Index
from jp_enterprise_query.index.texts import row_text
from jp_enterprise_query.locations import DataFolder, relative_path
from jp_enterprise_query.messages import Message, joined

_FILES_BETWEEN_REPORTS = 1000
_DUPLICATE = Message("another file has the same number")


@dataclass(frozen=True)
class Verification:
    files: int
    companies: int
    problems: tuple[Problem, ...]
    advice: tuple[str, ...] = ()  # the steps that put them right


def verify_folder(folder: DataFolder, progress: Progress = silent) -> Verification:
    """Read every file and compare its values with the index's. A damaged index raises NoIndex."""
    store, files = Store(folder.companies), 0
    broken: list[Problem] = []  # what a person must put right
    differing: list[Problem] = []  # what a build does
    with Index(folder.db) as index, index.reading():
        progress(Message("Checking the database"), 0, None)
        index.check_integrity()
        if store.pack:
            progress(Message("Checking the pack"), 0, None)
            store.pack.check()
        rows = _Rows(index)
        for file in store.files():
            if files % _FILES_BETWEEN_REPORTS == 0:
                progress(Message("Comparing files"), files, min(1, files / max(1, len(index.live))))
            files += 1
            document, found = store.examine(file)
            broken += found
            if document and (reason := rows.tick_off(Company(completed(document, index.schema)))):
                (broken if reason == _DUPLICATE else differing).append(Problem(file, 1, reason))
        missing = Message("in the index, but no such file")
        unmatched = [Problem(file, 1, missing) for file in index.files(rows.unseen)]
        advice: list[str] = []
        if broken:
            advice.append(Message("Fix or remove each file that is broken or repeats a number."))
        if broken and store.pack:
            advice.append(Message("`company unpack NUMBER` writes a packed one."))
        if broken or differing or unmatched:
            advice.append(_how_to_build(folder, index, differing, rows, progress))
        companies = len(index.live)
    losses = []
    if loss := ownership.pack_loss(folder):
        file = relative_path(folder.pack, folder.companies)
        losses.append(Problem(file, 1, Message("it is missing, or older than state/")))
        advice = [loss]  # no build runs before that is settled
    log = ownership.log_checksums(folder)
    if months := log.damaged(thorough=True):
        paths = (relative_path(log.file(month), folder.companies) for month in months)
        losses += (Problem(path, 1, Message("it is missing, cut or altered")) for path in paths)
        advice.append(log.describe(months))
    problems = [*losses, *sorted([*broken, *differing, *unmatched], key=str)]
    return Verification(files, companies, tuple(problems), tuple(advice))


def _how_to_build(
    folder: DataFolder, index: Index, differing: list[Problem], rows: "_Rows", progress: Progress
) -> str:
    """A plain build reads only the files that have changed since they were indexed."""
    try:
        build.check_has_corpus(folder)
        ownership.check_owner(folder)
    except BadRequest as refusal:
        return str(refusal)
    seen = build.compare(index, Store(folder.companies), progress)
    if {each.file for each in differing} <= set(seen.changed) and {*rows.unseen} <= {*seen.gone}:
        return Message("Run `company build` to bring the index up to date.")
    return Message("The index differs from files that seem unchanged. {advice}", advice=REBUILD)


class _Rows:
    """The index's rows, each waiting for its file."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.unseen = index.live.copy()
        # One block of text serves many files only in id order, so the texts are read beforehand.
        self._checksums = index.texts.checksums()

    def tick_off(self, company: Company) -> str | None:
        """Why the index does not hold this company as it is, if it does not."""
        row = self._index.rows_of([company.corporate_number]).get(company.corporate_number)
        if row is None:
            return Message("not in the index")
        if row not in self.unseen:
            return _DUPLICATE
        self.unseen.remove(row)
        try:
            [held] = self._index.companies_at([row])
        except (ValueError, TypeError, AttributeError) as error:
            raise Damaged(Message("a row cannot be read")) from error
        keys = {*company.values, *held.values} - {"description"}
        differing = sorted(key for key in keys if company[key] != held[key])
        if self._checksums[row] != zlib.crc32(row_text(company.values)):
            differing.append(Message("text"))
        return (
            Message("the index differs in {differing}", differing=joined(differing))
            if differing
            else None
        )
