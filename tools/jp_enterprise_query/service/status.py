"""The request about the data itself: what it holds, and how fresh and complete that is."""

from typing import NamedTuple

from jp_enterprise_query.corpus.change_log import LogChecksums
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.index.layout import AGREES, DISAGREES, GUESSES
from jp_enterprise_query.index.publishing import notes_on_waiting
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.service.context import Context
from jp_enterprise_query.service.service import request


class Status(NamedTuple):
    folder: DataFolder
    format: int
    companies: int
    open: int
    index_bytes: int
    pack_bytes: int | None  # None in a loose folder
    freshness: Freshness
    fill_rate: dict[str, float]  # by field
    own_columns: dict[str, int]  # how many companies have each
    notes: list[str]
    estimated: dict[str, float]  # the share of companies, by field
    agreement: tuple[int, int]  # estimated sectors that equal the stated one, and all such pairs
    labels: dict[str, str]  # by field


def _trouble_with_pack(folder: DataFolder) -> str | None:
    """What shows without reading all of it."""
    from jp_enterprise_query.index.ownership import pack_loss

    try:
        return pack_loss(folder)
    except CompanyError as error:
        return str(error)


@request("read")
def status(
    context: Context,
) -> Status:
    index, freshness = context.searcher.index, context.searcher.freshness
    folder, total = context.folder, len(index.live)
    notes = [*context.notes, *index.warnings, *freshness.notes()]
    notes += notes_on_waiting(folder.db)
    notes += LogChecksums(folder.state, index.log_marks).notes()
    if on_pack := _trouble_with_pack(folder):
        notes.append(on_pack)
    elif folder.unindexed.exists():
        notes.append(Message("An import is running, or is not indexed yet. Run `company build`."))
    estimated = {f.name: len(index.with_estimates.estimated(f.key)) for f in index.schema.estimated}
    agreeing, disagreeing = (len(index.having(GUESSES, key)) for key in (AGREES, DISAGREES))
    return Status(
        folder=folder,
        format=index.format,
        companies=total,
        open=total - len(union(map(index.known, index.schema.hiding))),
        index_bytes=folder.db.stat().st_size,
        pack_bytes=folder.pack.stat().st_size if folder.pack.exists() else None,
        freshness=freshness,
        fill_rate={name: len(index.known(name)) / (total or 1) for name in index.schema},
        own_columns={header: len(index.known(EXTRA + header)) for header in index.own_columns},
        notes=notes,
        estimated={name: count / (total or 1) for name, count in estimated.items()},
        agreement=(agreeing, agreeing + disagreeing),
        labels={name: field.label for name, field in index.schema.items()},
    )
