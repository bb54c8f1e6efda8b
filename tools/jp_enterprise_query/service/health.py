"""The requests about the data itself: what it holds, and whether the index is true to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus.change_log import LogChecksums
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.index.layout import AGREES, DISAGREES, GUESSES
from jp_enterprise_query.index.publishing import notes_on_waiting
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import (
    JAPANESE,
    NOTE,
    Label,
    Language,
    Message,
    bilingual,
    counted,
    padded,
)
from jp_enterprise_query.service.context import RequestContext

if TYPE_CHECKING:
    from jp_enterprise_query.index.verify import Verification


_TITLE_WIDTH = 12  # cells


class Holdings(NamedTuple):
    folder: DataFolder
    format: int
    companies: int
    open: int
    index_bytes: int
    pack_bytes: int | None  # None in a loose folder
    freshness: Freshness
    credits: dict[str, str]  # by source
    fill_rate: dict[str, float]  # by field
    own_columns: dict[str, int]  # how many companies have each
    notes: list[str]
    estimated: dict[str, float]  # the share of companies, by field
    agreement: tuple[int, int]  # estimated sectors that equal the stated one, and all such pairs
    labels: dict[str, str]  # by field

    def lines(self, language: Language) -> Iterator[str]:
        margin = _TITLE_WIDTH + 2 * (language == JAPANESE)
        for title, text in _facts(self):
            title = language.say(title)
            yield padded(title, margin) + text if title and text else title or text
        yield from (NOTE + note for note in self.notes)

    def to_json(self) -> dict[str, object]:
        freshness, sources = self.freshness, self.freshness.sources.items()
        return {
            "data": str(self.folder.root),
            "db": str(self.folder.db),
            "format": self.format,
            "companies": self.companies,
            "open": self.open,
            "index_bytes": self.index_bytes,
            "pack_bytes": self.pack_bytes,
            "data_date": freshness.data_date,
            "sources": {name: dates.date for name, dates in sources},
            "source_dates": {
                name: {"as_of": dates.as_of or None, "imported": dates.imported or None}
                | {"prefectures": dict(dates.prefectures)}
                for name, dates in sources
            },
            "gaps": [
                {"source": gap.source, "days": gap.days, "prefectures": gap.prefectures}
                | {"file": gap.file or None}
                for gap in freshness.gaps
            ],
            "limited_to": freshness.limited_to,
            "fill_rate": self.fill_rate,
            "estimated": self.estimated,
            "estimate_agreement": dict(zip(("agreeing", "compared"), self.agreement, strict=True)),
            "own_columns": self.own_columns,
            "notes": self.notes,
        }


def _facts(held: Holdings) -> Iterator[tuple[str, str]]:
    """Each line's title and text. One with no title belongs under the last."""
    total, freshness = held.companies, held.freshness
    yield (
        Label("Companies:"),
        Message(
            "{count:,} ({closed:,} of them closed, hidden or dropped)",
            count=total,
            closed=total - held.open,
        ),
    )
    yield Label("Data date:"), freshness.data_date or Label("unknown")
    yield Label("Index:"), f"{held.folder.db} ({held.index_bytes / 1e6:,.1f} MB)"
    if held.pack_bytes:
        yield Label("Pack:"), f"{held.folder.pack} ({held.pack_bytes / 1e6:,.1f} MB)"
    if freshness.limited_to:
        yield Label("Limited to:"), "、".join(freshness.limited_to)
    yield Label("Sources:"), ""
    for name, dates in freshness.sources.items():
        yield "", f"  {name}: " + str(dates) + "  " + held.credits[name]
    yield Label("Fill rate:"), ""
    yield from (("", _fill_rate(held, name)) for name in held.fill_rate)
    agreeing, compared = held.agreement
    if compared:
        yield (
            Label("Estimates:"),
            Message(
                "the estimated sector agrees with the stated one for {agreeing:,} of the "
                "{companies} with both ({share:.1%})",
                agreeing=agreeing,
                companies=counted(compared, "company"),
                share=agreeing / compared,
            ),
        )
    if held.own_columns:
        yield Label("Own columns:"), ""
    for header, count in held.own_columns.items():
        yield "", f"  {header}: " + counted(count, "company")


def _fill_rate(held: Holdings, field: str) -> str:
    line = f"  {field:<18}{held.fill_rate[field]:>7.1%}" + bilingual("", f"  {held.labels[field]}")
    if estimated := held.estimated.get(field):
        line += Message("  and {share:.1%} estimated", share=estimated)
    return line


def _trouble_with_pack(folder: DataFolder) -> str | None:
    """What shows without reading all of it."""
    from jp_enterprise_query.index.ownership import pack_loss

    try:
        return pack_loss(folder)
    except CompanyError as error:
        return str(error)


@dataclass(frozen=True)
class Status:
    operation = "read"

    def answer(self, context: RequestContext) -> Holdings:
        from jp_enterprise_query.ingest.sources import source_named

        index, freshness = context.searcher.index, context.searcher.freshness
        folder, total = context.folder, len(index.live)
        notes = [*context.notes, *index.warnings, *freshness.notes()]
        notes += notes_on_waiting(folder.db)
        notes += LogChecksums(folder.state, index.log_marks).notes()
        if on_pack := _trouble_with_pack(folder):
            notes.append(on_pack)
        elif folder.unindexed.exists():
            notes.append(
                Message("An import is running, or is not indexed yet. Run `company build`.")
            )
        estimated = {
            f.name: len(index.with_estimates.estimated(f.key)) for f in index.schema.estimated
        }
        agreeing, disagreeing = (len(index.having(GUESSES, key)) for key in (AGREES, DISAGREES))
        return Holdings(
            folder=folder,
            format=index.format,
            companies=total,
            open=total - len(union(map(index.known, index.schema.hiding))),
            index_bytes=folder.db.stat().st_size,
            pack_bytes=folder.pack.stat().st_size if folder.pack.exists() else None,
            freshness=freshness,
            credits={name: source_named(name).credit for name in freshness.sources},
            fill_rate={name: len(index.known(name)) / (total or 1) for name in index.schema},
            own_columns={header: len(index.known(EXTRA + header)) for header in index.own_columns},
            notes=notes,
            estimated={name: count / (total or 1) for name, count in estimated.items()},
            agreement=(agreeing, agreeing + disagreeing),
            labels={name: field.label for name, field in index.schema.items()},
        )


@dataclass(frozen=True)
class Verify:
    progress: Progress = silent

    operation = "read"

    def answer(self, context: RequestContext) -> tuple["Verification", DataFolder, list[str]]:
        """What was found, in which folder, and the notes on that folder's dates."""
        from jp_enterprise_query.index.verify import verify

        notes = context.searcher.freshness.notes()
        found = verify(context.folder, self.progress)
        context.outcome = f"{len(found.problems)} problems"
        return found, context.folder, notes
