"""What an import or a build tells its user."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jp_enterprise_query.cli.app import safe, tell, write
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.files.locations import DataFolder

if TYPE_CHECKING:
    from jp_enterprise_query.corpus.store import Problem
    from jp_enterprise_query.index.build import BuildSummary
    from jp_enterprise_query.ingest.summary import ImportSummary

_SHOWN_PROBLEMS = 50


def tell_problems(problems: Sequence["Problem"], folder: DataFolder) -> None:
    for problem in problems[:_SHOWN_PROBLEMS]:
        tell(f"{folder.companies}/{problem}")
    if len(problems) > _SHOWN_PROBLEMS:
        tell(f"…and {len(problems) - _SHOWN_PROBLEMS:,} more; see: company verify --output json")


def report_build(built: "BuildSummary", folder: DataFolder, output: str) -> None:
    if output == "json":
        print_json({**vars(built), "problems": [vars(each) for each in built.problems]})
    else:
        tell_problems(built.problems, folder)
        write(
            f"Indexed {built.indexed:,} files and removed {built.removed:,}; "
            f"{folder.db} holds {built.companies:,} companies\n"
        )


def report_import(summary: "ImportSummary", folder: DataFolder, output: str) -> None:
    if output == "json":
        print_json(summary.to_json())
    else:
        tell_problems(summary.problems, folder)
        write("".join(safe(line) + "\n" for line in _import_lines(summary, folder)))


def _import_lines(summary: "ImportSummary", folder: DataFolder) -> Iterator[str]:
    (_, read), *parts = summary.counts().items()
    yield f"Read {read:,} rows: {', '.join(f'{count:,} {name}' for name, count in parts)}"
    for reason, count in summary.skipped_because.items():
        yield f"Skipped {count:,}: {reason}"
    if summary.rejected:
        yield f"Rejected rows are kept in {summary.rejects_file}"
        yield from (f"  {r.file}:{r.line}: {r.reason}" for r in summary.first_rejects)
    for counts, what in (
        (summary.unread, "Unreadable values, not applied but kept as text under `extra`"),
        (summary.outranked, "Values that gave way to a more trusted, newer or more exact one"),
    ):
        if counts:
            yield f"{what}: {', '.join(f'{field} {count:,}' for field, count in counts.items())}"
    if summary.conflicts:
        yield f"{summary.conflicts:,} conflicts are in {summary.conflicts_file}"
        for each in summary.first_conflicts:
            values = f"kept {str(each.kept)[:40]!r}, not {str(each.imported)[:40]!r}"
            yield f"  {each.corporate_number} {each.field}: {values} ({each.reason})"
    sources = ", ".join(summary.pruned_sources)
    if summary.pruned:
        yield f"Pruned {summary.pruned:,} companies of {sources}"
    elif summary.prunable is not None:
        yield f"--prune would remove {summary.prunable:,} companies of {sources}" + (
            ": add --yes to remove them" if summary.prunable else ""
        )
    if summary.set_aside:
        yield f"{summary.set_aside:,} removed files are kept in {folder.state / 'set_aside'}"
    yield from (f"Note: {note}" for note in summary.notes)
    if summary.companies is None:
        source = shlex.quote(str(folder.companies))
        yield f"To search the files, run: company build --source {source}"
    else:
        yield f"{folder.db} holds {summary.companies:,} companies"
