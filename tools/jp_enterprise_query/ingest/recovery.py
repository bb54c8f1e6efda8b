"""Going on after a loss: saving what a damaged pack holds, and accepting what is gone.

Either way the folder stops claiming the files whose companies it lost. Each shows as a gap until
it is imported again, and `company fetch` downloads it anew.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from pyroaring import BitMap64

from jp_enterprise_query.corpus.file_names import NUMBER_SLICE
from jp_enterprise_query.corpus.salvage import readable_files
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import NoIndex
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.index import build, ownership
from jp_enterprise_query.index.lock import sole_writer
from jp_enterprise_query.index.progress import Progress, silent
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.ingest import migrations
from jp_enterprise_query.ingest.ledger import Ledger
from jp_enterprise_query.wording import Message, counted, joined


class AcceptedLoss(NamedTuple):
    companies: int  # that the index no longer holds
    months: list[str]  # of the change log


def accept_loss(folder: DataFolder, progress: Progress = silent) -> AcceptedLoss:
    """Take the pack and the change log as they are, and bring the state and the index into line."""
    ownership.check_owner(folder)
    if not (lost_pack := ownership.pack_loss(folder)):
        build.check_has_corpus(folder)
    with sole_writer(folder):
        ownership.check_pack(folder)
        months = ownership.log_checksums(folder).accept_loss()
        before = len(_indexed(folder)[0])
        if lost_pack:
            folder.companies.mkdir(exist_ok=True)
            folder.unindexed.touch()
            _disown(folder, ownership.time_of_older_pack(folder))
        build.tidy_up(folder)
        after = build.synchronise(folder, progress).companies
        return AcceptedLoss(max(0, before - after), months)


def salvage(folder: DataFolder, check_room: Callable[[int], None]) -> str:
    """Write out what can be read of a damaged pack, and say what could not."""
    store, (numbers, stamps) = Store(folder.companies), _indexed(folder)
    check_room(len(numbers))
    for file, data in readable_files(folder.pack, stamps):
        number = file[NUMBER_SLICE]
        if data or stamps is None:  # a damaged row's number may be wrong too
            numbers.add(int(number))
        if data and not store.inventory.find(number):
            store.loose.write(file, data)
            store.inventory.add(number, file)
    store.loose.flush()  # since the user is told to take the pack away
    lost = [each for n in numbers if not store.inventory.find(each := f"{n:013}")]
    is_whole = not lost and stamps is not None and not folder.unindexed.exists()
    _disown(folder, None if is_whole else 0)
    report = [
        Message(
            "{pack} is damaged, and was kept. Of {companies}, {saved:,} now have loose files, and "
            "{lost:,} could not be read.",
            pack=folder.pack,
            companies=counted(len(numbers), "company"),
            saved=len(numbers) - len(lost),
            lost=len(lost),
        )
    ]
    if lost:
        write_text(listed := folder.state / "lost.txt", "".join(f"{n}\n" for n in lost))
        report.append(Message("Their numbers are in {file}.", file=listed))
    if stamps is None:
        report.append(Message("With no index to compare, more may be lost."))
    advice = (
        Message("Move the pack out of {folder}, and run `company build`.", folder=folder.root)
        if is_whole
        else Message(
            "Move the pack out of {folder}, and import or fetch your sources again to bring back "
            "the rest.",
            folder=folder.root,
        )
    )
    return joined([*report, advice], " ")


def _indexed(folder: DataFolder) -> tuple[BitMap64, set[int] | None]:
    """The index's numbers, and its stamps if there is one."""
    with suppress(NoIndex, ValueError), Index(folder.db) as index, index.reading():
        numbers = BitMap64(int(n) for _, n in index.columns(index.live, "corporate_number"))
        return numbers, {stamp for _, stamp in index.columns(index.live, "stamp")}
    return BitMap64(), None


def _disown(folder: DataFolder, since: float | None) -> None:
    """Stop expecting the pack, and mark the imports from that time's day on as unfinished."""
    if since is not None:
        day = time.strftime("%Y-%m-%d", time.localtime(since)) if since else ""
        Ledger(folder.state).disown(day)
        (folder.state / "fetched.json").unlink(missing_ok=True)
        # The companies are as they were earlier, so who may leave a source is looked up again.
        (folder.state / migrations.MARKER).unlink(missing_ok=True)
    ownership.forget_pack(folder)
