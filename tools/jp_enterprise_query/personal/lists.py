"""Lists that a user keeps: lists/ID/ has the file as it came, and list.json what they decided.

matches.json beside them can be made again. It holds while the index and the columns stay the same.
"""

import json
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus.output_columns import RULED_OUT
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import file_edition, make_private, personal_folder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.lists import ListRow
from jp_enterprise_query.search.matching.reading import read_sheet
from jp_enterprise_query.search.matching.rematch import row_key, settle
from jp_enterprise_query.search.matching.sheet import Entry
from jp_enterprise_query.search.searcher import Searcher
from jp_enterprise_query.textfiles import flush, read_utf8, user_lock, write_text

STATES = ("ambiguous", "none", "chosen", "matched")
_SHOWN_CELLS = 6


@dataclass(frozen=True)
class SavedList:
    id: str
    name: str  # of its file
    added: str
    encoding: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # as `company match` names them
    # A row's key and the company chosen for it, or a blank for none. The latest is last.
    choices: Sequence[Sequence[str]] = ()

    @property
    def folder(self) -> Path:
        return personal_folder() / "lists" / self.id

    @property
    def file(self) -> Path:
        return self.folder / "file" / self.name

    @property
    def settings(self) -> Path:
        return self.folder / "list.json"

    @property
    def chosen(self) -> dict[str, str]:
        return {choice[0]: choice[1] for choice in self.choices}


class JudgedRow(NamedTuple):
    key: str
    line: int  # in the user's sheet
    entry: Entry
    number: str  # blank if it has no company
    candidates: Sequence[str]
    state: str  # one of STATES
    own_cells: Mapping[str, str]  # the first few, which may help to tell who it is


def saved_lists() -> list[SavedList]:
    """The newest first."""
    found = map(_read, (personal_folder() / "lists").glob("*/list.json"))
    return sorted(found, key=lambda saved: saved.added, reverse=True)


def find_list(called: str) -> SavedList:
    """By its id, or the newest with this file's name."""
    if not (found := [saved for saved in saved_lists() if called in (saved.id, saved.name)]):
        raise BadRequest("There is no saved list {name}.", name=called[:80])
    return found[0]


def _read(path: Path) -> SavedList:
    try:
        return SavedList(path.parent.name, **json.loads(read_utf8(path)))
    except (ValueError, TypeError):
        raise BadRequest("{path} is damaged. Remove its folder.", path=path) from None


def _write(saved: SavedList) -> None:
    settings = {key: value for key, value in asdict(saved).items() if key != "id"}
    write_text(saved.settings, json.dumps(settings, ensure_ascii=False) + "\n")


def add_list(file: Path, encoding: str | None) -> SavedList:
    saved = SavedList(secrets.token_hex(6), file.name, time.strftime("%Y-%m-%d %H:%M:%S"), encoding)
    make_private(personal_folder())
    saved.file.parent.mkdir(parents=True)
    flush(shutil.copyfile(file, saved.file))
    _write(saved)  # last, since this makes it a list
    return saved


def change_list(called: str, change: Callable[[SavedList], SavedList]) -> SavedList:
    with user_lock():
        _write(saved := change(find_list(called)))
    return saved


def remove_list(called: str) -> None:
    with user_lock():
        (saved := find_list(called)).settings.unlink()
        shutil.rmtree(saved.folder)


def judged_rows(saved: SavedList, searcher: Searcher) -> list[JudgedRow] | None:
    """With the user's choices. None if it is yet to be matched against this index."""
    path = saved.folder / "matches.json"
    stamp, rows = _read_matches(path, file_edition(path))
    return _with_choices(saved, rows) if stamp == _stamp(saved, searcher) else None


def judge(saved: SavedList, searcher: Searcher, progress: Progress = silent) -> list[JudgedRow]:
    sheet, _ = read_sheet(saved.file, saved.columns, saved.encoding, to_give_back=True)

    def entries() -> Iterator[Entry]:
        for done, entry in enumerate(sheet.entries):
            progress(Message("Matching"), done, done / len(sheet.entries))
            yield entry

    matches = settle(searcher.index, sheet, searcher.match(entries()))
    found = zip(sheet.rows, sheet.row_numbers, sheet.entries, matches, strict=True)
    rows = [
        JudgedRow(
            row_key(cells),
            line,
            entry,
            match.company.corporate_number if match.company else "",
            [company.corporate_number for company in match.candidates],
            "chosen" if match.reason == RULED_OUT else match.status,
            dict(
                islice(ListRow(entry, sheet=sheet, cells=cells).own_cells().items(), _SHOWN_CELLS)
            ),
        )
        for cells, line, entry, match in found
    ]
    stored = [_stamp(saved, searcher), [(*row[:2], astuple(row.entry), *row[3:]) for row in rows]]
    with user_lock():
        write_text(saved.folder / "matches.json", json.dumps(stored, ensure_ascii=False))
    return _with_choices(saved, rows)


def listed_rows(saved: SavedList, searcher: Searcher) -> list[ListRow]:
    """For --ids, --exclude and --like."""
    rows = judged_rows(saved, searcher)
    return [
        ListRow(Entry(corporate_number=row.number))
        if row.number
        else ListRow(Entry(), row.candidates)
        for row in (judge(saved, searcher) if rows is None else rows)
        if row.number or row.state != "chosen"
    ]


def _stamp(saved: SavedList, searcher: Searcher) -> str:
    return repr((searcher.index.edition, sorted(saved.columns.items()), saved.encoding))


@lru_cache(maxsize=2)  # a review reads it for every key that is pressed
def _read_matches(path: Path, _: object) -> tuple[str, list[JudgedRow]]:
    try:
        stamp, rows = json.loads(read_utf8(path))
        return stamp, [JudgedRow(key, line, Entry(*its), *rest) for key, line, its, *rest in rows]
    except (ValueError, TypeError):
        return "", []


def _with_choices(saved: SavedList, rows: Sequence[JudgedRow]) -> list[JudgedRow]:
    chosen = saved.chosen
    return [
        row._replace(number=chosen[row.key], state="chosen") if row.key in chosen else row
        for row in rows
    ]
