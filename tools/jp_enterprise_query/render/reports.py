"""What a request that gives no companies tells its user, as lines and as JSON."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, NamedTuple

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.index.publishing import notes_on_waiting
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Label, Message, bilingual, counted, joined, plural, some_of
from jp_enterprise_query.render.style import ERROR, NOTE, Style, padded
from jp_enterprise_query.render.table import describe
from jp_enterprise_query.service.status import Status

if TYPE_CHECKING:
    from jp_enterprise_query.corpus.store import Problem
    from jp_enterprise_query.index.build import BuildSummary
    from jp_enterprise_query.index.verify import Verification
    from jp_enterprise_query.ingest.fetching.fetch import Result
    from jp_enterprise_query.ingest.packing import PackSummary
    from jp_enterprise_query.ingest.summary import ImportSummary
    from jp_enterprise_query.personal.watches import Watch

_SHOWN_PROBLEMS = 50
_FATES = {
    "written": Message("written"),
    "unchanged": Message("unchanged"),
    "merged": bilingual("merged", Message("updated")),  # as a kind of change it is 合併
    "skipped": Message("skipped"),
    "rejected": Message("rejected"),
}
_KINDS = {
    "licences": Message("Read as a list of licences, which creates no company: "),
    "facts": Message("Read as facts about companies (for your customers, add --as accounts): "),
    "accounts": Message(
        "Read as an account list, which changes no fact (for facts, add --as facts): "
    ),
}


class Report(NamedTuple):
    lines: Iterable[str]
    data: Mapping[str, object]
    problems: Sequence[str] = ()  # beside the lines; the data has them itself
    remarks: Sequence[str] = ()  # beside either


def of_import(summary: "ImportSummary", folder: DataFolder) -> Report:
    lines, problems = _import_lines(summary, folder), _problems(summary.problems, folder)
    return Report(lines, summary.to_json(), problems, _on_waiting(folder))


def of_fetch(results: Sequence["Result"], folder: DataFolder) -> Report:
    lines: list[str] = []
    sources, problems = [], []
    for result in results:
        if result.imports:
            lines.append(f"{result.source}:")
        elif not result.error:
            lines.append(Message("{source} is up to date.", source=result.source))
        imports = [of_import(summary, folder) for summary in result.imports]
        lines += (line for each in imports for line in each.lines)
        problems += [problem for each in imports for problem in each.problems]
        files = list(map(str, result.files))
        sources.append(vars(result) | {"files": files, "imports": [its.data for its in imports]})
    errors = [ERROR + result.error for result in results if result.error]
    return Report(lines, {"sources": sources}, problems, [*_on_waiting(folder), *errors])


def of_build(built: "BuildSummary", folder: DataFolder) -> Report:
    line = Message(
        "Indexed {files} and removed {removed:,}. {index} holds {companies}.",
        files=counted(built.indexed, "file"),
        removed=built.removed,
        index=folder.db,
        companies=counted(built.companies, "company"),
    )
    return Report([line], asdict(built), _problems(built.problems, folder), _on_waiting(folder))


def of_pack(done: "PackSummary", folder: DataFolder) -> Report:
    size = f"{folder.pack.stat().st_size / 1e6:,.1f} MB"
    lines = [
        Message(
            "Packed {files} into {pack} ({size}). It is the only copy of them, so back it up with "
            "state/.",
            files=counted(done.packed, "file"),
            pack=folder.pack,
            size=size,
        )
    ]
    if done.loose:
        lines.append(
            plural(
                done.loose,
                "{count:,} file stays in {folder}. {reason}",
                "{count:,} files stay in {folder}. {reason}",
                folder=folder.companies,
                reason=Message(
                    "A file is not packed if it is broken, was renamed or put in another folder, "
                    "or shares its number with another."
                ),
            )
        )
    return Report(
        lines, asdict(done) | {"pack": str(folder.pack)}, _problems(done.problems, folder)
    )


def of_verification(found: "Verification", folder: DataFolder, notes: Sequence[str]) -> Report:
    line = Message(
        "Compared {files} with {companies} in the index, and found {problems}.",
        files=counted(found.files, "file"),
        companies=counted(found.companies, "company"),
        problems=counted(len(found.problems), "problem"),
    )
    return Report(
        [line, *(NOTE + note for note in notes)],
        asdict(found) | {"notes": notes},
        _problems(found.problems, folder),
        [joined(found.advice, " ")] if found.problems else [],
    )


def _problems(problems: Sequence["Problem"], folder: DataFolder) -> list[str]:
    lines = [f"{folder.companies}/" + str(problem) for problem in problems[:_SHOWN_PROBLEMS]]
    more = Message(
        "There are {count:,} in all. See `company verify --output json`.", count=len(problems)
    )
    return [*lines, more] if len(problems) > _SHOWN_PROBLEMS else lines


def _on_waiting(folder: DataFolder) -> list[str]:
    return [NOTE + note for note in notes_on_waiting(folder.db)]


def _import_lines(summary: "ImportSummary", folder: DataFolder) -> Iterator[str]:
    (_, read), *parts = summary.counts().items()
    fates = (Message("{count:,} {what}", count=count, what=_FATES[name]) for name, count in parts)
    yield Message("Read {rows}: {fates}", rows=counted(read, "row"), fates=joined(fates))
    for kind, what in _KINDS.items():
        if files := [file for file, its in summary.taken_for.items() if its == kind]:
            yield what + some_of(files, 3)
    for reason, count in summary.skipped_because.items():
        why = Message("Each is {reason}.", reason=reason)
        yield Message("Skipped {rows}. {why}", rows=counted(count, "row"), why=why)
    if summary.rejected:
        yield Message("Rejected rows are kept in {file}", file=summary.rejects_file)
        yield from (f"  {r.file}:{r.line}: " + r.reason for r in summary.first_rejects)
    for counts, what in (
        (
            summary.unread,
            Message("These values could not be read, and are kept as text under `extra`"),
        ),
        (
            summary.outranked,
            Message("These values gave way to more trusted, newer or more exact ones"),
        ),
    ):
        if counts:
            yield what + ": " + ", ".join(f"{field} {count:,}" for field, count in counts.items())
    if summary.conflicts:
        yield Message(
            "See {conflicts} in {file}",
            conflicts=counted(summary.conflicts, "conflict"),
            file=summary.conflicts_file,
        )
        for each in summary.first_conflicts:
            kept, imported = str(each.kept)[:40], str(each.imported)[:40]
            what = Message(
                "kept {kept!r}, not {imported!r} ({reason})",
                kept=kept,
                imported=imported,
                reason=each.reason,
            )
            is_private = each.field.startswith(EXTRA)  # a model may be reading this
            yield f"  {each.corporate_number} {each.field}: " + (
                each.reason if is_private else what
            )
    if summary.unlisted:
        yield Message(
            "Updated {companies} that the source does not list.",
            companies=counted(summary.unlisted, "company"),
        )
    sources = ", ".join(summary.pruned_sources)
    if summary.pruned:
        yield Message(
            "Pruned {companies} of {sources}.",
            companies=counted(summary.pruned, "company"),
            sources=sources,
        )
    elif summary.prunable is not None:
        offer = Message(
            "--prune would remove {companies} of {sources}.",
            companies=counted(summary.prunable, "company"),
            sources=sources,
        )
        yield joined([offer, Message("Add --yes to do so.")], " ") if summary.prunable else offer
    if summary.set_aside:
        yield Message(
            "Kept {files} in {folder}",
            files=counted(summary.set_aside, "removed file"),
            folder=folder.state / "set_aside",
        )
    yield from (NOTE + note for note in summary.notes)
    if summary.companies is None:
        source = shlex.quote(str(folder.companies))
        yield Message("To search the files, run `company build --source {source}`.", source=source)
    else:
        yield Message(
            "{index} holds {companies}.",
            index=folder.db,
            companies=counted(summary.companies, "company"),
        )


def of_watch(watch: "Watch") -> str:
    return f"{watch.name}: " + conditions_of(watch)


def conditions_of(watch: "Watch") -> str:
    conditions = {"query": watch.query} if watch.query else {}
    for key, value in watch.filters.to_json().items():
        is_a_list = key in ("ids", "exclude")
        conditions[key] = Label("{count} listed", count=len(value)) if is_a_list else value
    return describe(conditions) or Message("every company")


def of_status(held: Status, style: Style) -> Report:
    margin, lines = 12 + 2 * (style.is_japanese and style.translates_labels), []
    for title, text in _facts(held):
        title = style.say(title)
        lines.append(padded(title, margin) + text if title and text else title or text)
    return Report([*lines, *(NOTE + note for note in held.notes)], _status_data(held))


def _status_data(held: Status) -> dict[str, object]:
    freshness, sources = held.freshness, held.freshness.sources.items()
    return {
        "data": str(held.folder.root),
        "db": str(held.folder.db),
        "format": held.format,
        "companies": held.companies,
        "open": held.open,
        "index_bytes": held.index_bytes,
        "pack_bytes": held.pack_bytes,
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
        "fill_rate": held.fill_rate,
        "estimated": held.estimated,
        "estimate_agreement": dict(zip(("agreeing", "compared"), held.agreement, strict=True)),
        "own_columns": held.own_columns,
        "notes": held.notes,
    }


def _facts(held: Status) -> Iterator[tuple[str, str]]:
    """Each line's title and text. One with no title belongs under the last."""
    from jp_enterprise_query.ingest.sources import source_named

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
        yield "", f"  {name}: " + str(dates) + "  " + source_named(name).credit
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


def _fill_rate(held: Status, field: str) -> str:
    line = f"  {field:<18}{held.fill_rate[field]:>7.1%}" + bilingual("", f"  {held.labels[field]}")
    if estimated := held.estimated.get(field):
        line += Message("  and {share:.1%} estimated", share=estimated)
    return line
