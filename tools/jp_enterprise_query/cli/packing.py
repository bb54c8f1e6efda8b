"""company pack and unpack."""

from typing import Annotated

from typer import Argument

from jp_enterprise_query.cli.app import say, tell
from jp_enterprise_query.cli.loading import Db, Folder
from jp_enterprise_query.cli.options import ReportFormat
from jp_enterprise_query.cli.output import ask, print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import tell_problems
from jp_enterprise_query.messages import Message, counted, plural
from jp_enterprise_query.service.caller import Data


def pack(output: ReportFormat = "table", data: Folder = None, db: Db = None) -> None:
    """Move the Markdown files into one file, companies.pack. Answers stay the same.

    \b
    Example:
      company pack
    """
    from jp_enterprise_query.service.loading import Pack

    with showing_progress() as progress:
        done, folder = ask(Pack(progress), Data(data, db))
    if output == "json":
        problems = [vars(each) for each in done.problems]
        print_json({**vars(done), "problems": problems, "pack": str(folder.pack)})
        return
    tell_problems(done.problems, folder)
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
    say(*lines)


def unpack(
    numbers: Annotated[
        list[str] | None,
        Argument(
            metavar="NUMBER...",
            help="Corporate numbers, or paths from `company-grep -l`. Without any, every "
            "company, and the folder is no longer packed.",
        ),
    ] = None,
    output: ReportFormat = "table",
    data: Folder = None,
    db: Db = None,
) -> None:
    """Write packed companies as Markdown files again, to read or edit them.

    \b
    Example:
      company unpack
    """
    from jp_enterprise_query.service.loading import Unpack, UnpackAll

    if numbers:
        paths = list(map(str, ask(Unpack(numbers), Data(data, db))))
        if output == "json":
            print_json({"files": paths})
        else:
            say(*paths)
            tell(Message("After an edit, run `company build`."))
        return
    with showing_progress() as progress:
        written, folder = ask(UnpackAll(progress), Data(data, db))
    if output == "json":
        print_json({"unpacked": written})
    else:
        say(
            Message(
                "Unpacked {files}. All are in {folder}.",
                files=counted(written, "file"),
                folder=folder.companies,
            )
        )
