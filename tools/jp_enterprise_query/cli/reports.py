"""What an import or a build tells its user."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from jp_enterprise_query.cli.app import tell, write
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.wording import counted, safe

if TYPE_CHECKING:
    from jp_enterprise_query.corpus.store import Problem
    from jp_enterprise_query.index.build import BuildSummary
    from jp_enterprise_query.ingest.summary import ImportSummary

_SHOWN_PROBLEMS = 50
# The keys of `skipped_because` are released, so their clearer wording is kept here.
_SKIPPED = {
    "history, or older than the register's last word": "A newer register record is already loaded.",
    "a number that the register has withdrawn": "The register has withdrawn the number.",
    "the withdrawal of a number that is not here": "The withdrawn number was never loaded.",
    "a company that is not here": "This source only adds to companies that are already loaded.",
    "a company outside this folder's prefectures": "The folder is limited to other prefectures.",
    "an older edition than the one that is loaded": "A newer edition is already loaded.",
}


def tell_problems(problems: Sequence["Problem"], folder: DataFolder) -> None:
    for problem in problems[:_SHOWN_PROBLEMS]:
        tell(f"{folder.companies}/{problem}")
    if len(problems) > _SHOWN_PROBLEMS:
        tell(f"There are {len(problems):,} in all. See `company verify --output json`.")


def report_build(built: "BuildSummary", folder: DataFolder, output: str) -> None:
    if output == "json":
        print_json({**vars(built), "problems": [vars(each) for each in built.problems]})
    else:
        tell_problems(built.problems, folder)
        write(
            f"Indexed {counted(built.indexed, 'file')} and removed {built.removed:,}. "
            f"{folder.db} holds {counted(built.companies, 'company')}.\n"
        )


def report_import(summary: "ImportSummary", folder: DataFolder, output: str) -> None:
    if output == "json":
        print_json(summary.to_json())
    else:
        tell_problems(summary.problems, folder)
        write("".join(safe(line) + "\n" for line in _import_lines(summary, folder)))


def _import_lines(summary: "ImportSummary", folder: DataFolder) -> Iterator[str]:
    (_, read), *parts = summary.counts().items()
    yield f"Read {counted(read, 'row')}: {', '.join(f'{count:,} {name}' for name, count in parts)}"
    for reason, count in summary.skipped_because.items():
        yield f"Skipped {counted(count, 'row')}. {_SKIPPED.get(reason, f'Each is {reason}.')}"
    if summary.rejected:
        yield f"Rejected rows are kept in {summary.rejects_file}"
        yield from (f"  {r.file}:{r.line}: {r.reason}" for r in summary.first_rejects)
    for counts, what in (
        (summary.unread, "These values could not be read, and are kept as text under `extra`"),
        (summary.outranked, "These values gave way to more trusted, newer or more exact ones"),
    ):
        if counts:
            yield f"{what}: {', '.join(f'{field} {count:,}' for field, count in counts.items())}"
    if summary.conflicts:
        yield f"See {counted(summary.conflicts, 'conflict')} in {summary.conflicts_file}"
        for each in summary.first_conflicts:
            values = f"kept {str(each.kept)[:40]!r}, not {str(each.imported)[:40]!r}"
            yield f"  {each.corporate_number} {each.field}: {values} ({each.reason})"
    if summary.unlisted:
        yield f"Updated {counted(summary.unlisted, 'company')} that the source does not list."
    sources = ", ".join(summary.pruned_sources)
    if summary.pruned:
        yield f"Pruned {counted(summary.pruned, 'company')} of {sources}."
    elif summary.prunable is not None:
        yield f"--prune would remove {counted(summary.prunable, 'company')} of {sources}." + (
            " Add --yes to do so." if summary.prunable else ""
        )
    if summary.set_aside:
        yield f"Kept {counted(summary.set_aside, 'removed file')} in {folder.state / 'set_aside'}"
    yield from (f"Note: {note}" for note in summary.notes)
    if summary.companies is None:
        source = shlex.quote(str(folder.companies))
        yield f"To search the files, run `company build --source {source}`."
    else:
        yield f"{folder.db} holds {counted(summary.companies, 'company')}."
