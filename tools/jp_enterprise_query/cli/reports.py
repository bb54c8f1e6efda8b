"""What an import or a build tells its user."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jp_enterprise_query.cli.app import say, tell
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.index.publishing import notes_on_waiting
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import NOTE, Message, bilingual, counted, joined, some_of

if TYPE_CHECKING:
    from jp_enterprise_query.corpus.store import Problem
    from jp_enterprise_query.index.build import BuildSummary
    from jp_enterprise_query.ingest.summary import ImportSummary

_SHOWN_PROBLEMS = 50
_FATES = {
    "written": Message("written"),
    "unchanged": Message("unchanged"),
    "merged": bilingual("merged", Message("updated")),  # as a kind of change it is 合併
    "skipped": Message("skipped"),
    "rejected": Message("rejected"),
}
_KINDS = {
    "facts": Message("Read as facts about companies (for your customers, add --as accounts): "),
    "accounts": Message(
        "Read as an account list, which changes no fact (for facts, add --as facts): "
    ),
}


def tell_problems(problems: Sequence["Problem"], folder: DataFolder) -> None:
    for problem in problems[:_SHOWN_PROBLEMS]:
        tell(f"{folder.companies}/" + str(problem))
    if len(problems) > _SHOWN_PROBLEMS:
        tell(
            Message(
                "There are {count:,} in all. See `company verify --output json`.",
                count=len(problems),
            )
        )


def report_build(built: "BuildSummary", folder: DataFolder, output: str) -> None:
    if output == "json":
        print_json({**vars(built), "problems": [vars(each) for each in built.problems]})
    else:
        tell_problems(built.problems, folder)
        say(
            Message(
                "Indexed {files} and removed {removed:,}. {index} holds {companies}.",
                files=counted(built.indexed, "file"),
                removed=built.removed,
                index=folder.db,
                companies=counted(built.companies, "company"),
            )
        )
    _tell_if_waiting(folder)


def report_import(summary: "ImportSummary", folder: DataFolder, output: str) -> None:
    if output == "json":
        print_json(summary.to_json())
    else:
        tell_problems(summary.problems, folder)
        say(*_import_lines(summary, folder))
    _tell_if_waiting(folder)


def _tell_if_waiting(folder: DataFolder) -> None:
    for note in notes_on_waiting(folder.db):
        tell(NOTE + note)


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
