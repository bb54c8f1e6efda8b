"""Bringing what an earlier release stored up to date: a folder, a watch, a skill, a workbook.

A folder's steps are numbered, and each may run twice, so a kill spoils none. They write state/ by
hand, since a step must go on giving its own format whatever the rest of the code becomes.
The others change nothing on disk. An older index is not migrated but built again.
"""

import json
import re
import time
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from pyroaring import BitMap64

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.document import Document, parse, sole_source
from jp_enterprise_query.corpus.freshness import REGISTER
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.loose import is_filed, usual_file
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.municipalities import PREFECTURES, folder_name
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import read_utf8, write_text

MARKER = "migrated"  # in state/: how many steps are done
_IMPORT_LOG = "editions.jsonl"  # a folder that has lost it is read again
_FILES_PER_REPORT = 2000
# Before these were fields, people could use their names as keys of their own.
_LATER_FIELDS = (
    *("registered", "listed", "securities_code", "edinet_code", "fiscal_month", "phone"),
    *("revenue_yen", "market", "hiring", "insured", "invoice", "services", "certifications"),
    *("subsidies", "contracts", "patents", "designs", "trademarks"),
)
_OWN_KEY = re.compile(rf'\n(?:{"|".join(_LATER_FIELDS)}):(?! "\d)'.encode())
_BY_SERVICE = ("wam", "kaigo")  # the sources that publish a file for each service
_NEVER_LAPSING = (REGISTER, "gbizinfo", "gbizinfo_finance")
_COLUMN_FLAG = re.compile(r"--([a-z-]+)-column(?: '([^']*)'|[ =]([^\s']+))")

Json = dict[str, Any]


def migrate_folder(folder: DataFolder, progress: Progress) -> None:
    """For the folder's one writer."""
    marker, steps = folder.state / MARKER, (_convert_rosters, _reread_companies)
    done = int(text) if (text := read_utf8(marker).strip()).isdecimal() else 0
    done = done if (folder.state / _IMPORT_LOG).exists() else 0
    for number, step in enumerate(steps[done:], done + 1):
        step(folder, progress)
        write_text(marker, f"{number}\n")


def _convert_rosters(folder: DataFolder, progress: Progress) -> None:
    """Format 2 had one list of companies for each scope of a source, whatever the files."""
    for path in folder.state.glob("listed/*.json"):
        with suppress(ValueError, TypeError, AttributeError):  # it is converted already
            listings = [
                {
                    "edition": {"source": path.stem, "file": file, "date": date}
                    | {"part": int(file) if file.isdecimal() else 0},
                    "numbers": {scope: listed},
                    "unnumbered": int(not is_numbered),
                    "is_settled": True,
                }
                for scope, date, parts, listed, _ in json.loads(path.read_bytes())
                for file, is_numbered in parts.items()
            ]
            write_text(path, json.dumps(listings, ensure_ascii=False) + "\n")


def _reread_companies(folder: DataFolder, progress: Progress) -> None:
    """Put documents right, and record what the sources gave where the state does not say."""
    store = Store(folder.companies)
    outdated: list[str] = []
    listed = defaultdict[str, dict[str, BitMap64]](lambda: defaultdict(BitMap64))
    register_date, folders = "", set()
    for done, file in enumerate(store.files()):
        if done % _FILES_PER_REPORT == 0:
            progress(Message("Upgrading the files"), done, None)
        folders.add(file.partition("/")[0])
        with suppress(BrokenFile):
            source, date = sole_source(data := store.read_bytes(file)) or ("", "")
            if source != REGISTER or _OWN_KEY.search(data):
                document = parse(data)
                date = document.provenance.sources.get(REGISTER, "")
                outdated += [file] if _put_right(document) else ()
                for source, scope in _scopes_of(document):
                    listed[source][scope].add(int(str(document.values["corporate_number"])))
            register_date = max(register_date, date)
    for file in outdated:
        folder.unindexed.touch()
        _rewrite(store, file)
    for source, numbers in listed.items():
        _add_former_listing(folder.state / f"listed/{source}.json", numbers)
    if not (log := folder.state / _IMPORT_LOG).exists():
        # Format 1 recorded no files, so what it loaded counts as complete to its date.
        places = [name for name in PREFECTURES if folder_name(name) in folders]
        edition = {"source": REGISTER, "file": "", "date": register_date, "prefectures": places}
        line = json.dumps(edition | {"is_finished": True}, ensure_ascii=False) + "\n"
        write_text(log, line if register_date else "")


def _put_right(document: Document) -> bool:
    """Whether it has changed."""
    own = [key for key in _LATER_FIELDS if type(document.verbatim.get(key, [0])[0]) is str]
    for key in own:
        document.values[EXTRA + key] = str(document.verbatim.pop(key)[0]).strip()
    return _put_in_its_place(document) or bool(own)


def _put_in_its_place(document: Document) -> bool:
    """Whether its address now reads as another place."""
    values, origin = document.values, document.origin("address")
    is_edited = any(map(document.is_edited, ("address", "prefecture", "city")))
    if not origin or is_edited or REGISTER in document.provenance.sources:
        return False
    written, known = str(values.get("address", "")), document.prefecture
    place = parse_address(written, known)
    # A prefecture that is written out was never misread, so another came from a column.
    is_stated = known not in (None, place.prefecture) and str(place.prefecture) in written
    is_unread = place.prefecture and not place.city  # unlike a name that several cities have
    if is_unread or is_stated or (known, values.get("city")) == place[:2]:
        return False
    document.set("prefecture", place.prefecture, origin)
    document.set("city", place.city, origin)
    return True


def _rewrite(store: Store, file: str) -> None:
    _put_right(document := store.read(file))
    usual = usual_file(str(document.values["corporate_number"]), document.prefecture)
    with store.batch(()):
        if is_filed(file) and not store.exists(usual):  # first, so that a kill loses no step
            store.move(file, file := usual)
        store.write(file, document)


def _scopes_of(document: Document) -> Iterator[tuple[str, str]]:
    """Each official source whose values lapse when it no longer lists the company."""
    services = document.values.get("services")
    for source in document.provenance.sources:
        if source in _BY_SERVICE:
            yield from ((source, tag) for tag in (services if type(services) is tuple else ()))
        elif source.isidentifier() and source not in _NEVER_LAPSING:
            yield source, ""


def _add_former_listing(path: Path, numbers: dict[str, BitMap64]) -> None:
    """So that these companies can leave with the source's next edition."""
    listings = []
    with suppress(OSError, ValueError):
        listings = json.loads(path.read_bytes())
    former = {
        "edition": {"source": path.stem, "file": ""},
        "numbers": {scope: b64encode(its.serialize()).decode() for scope, its in numbers.items()},
        "is_replaced": True,
        "is_settled": True,
    }
    write_text(path, json.dumps([*listings, former], ensure_ascii=False) + "\n")


def upgraded_watch(saved: Json) -> Json:
    """One that does not say was saved before estimates, which would all come as news."""
    return {"estimates": False} | saved


def upgraded_run(saved: Json, path: Path) -> Json:
    """A watch's last run had only its file's time for a date, and matched terms as phrases."""
    day = time.strftime("%Y-%m-%d", time.localtime(path.stat().st_mtime))
    return {"day": day, "rules": 1} | saved


def upgraded_manifest(saved: Json) -> Json:
    """The first skill had rules only with hooks, and this machine's path in its scope.yaml."""
    if "hooks" in saved or not saved:
        return saved
    return saved | {"hooks": saved.get("rules") is not None, "wrote_data_path": True}


def columns_in_command(command: str) -> dict[str, str]:
    """Before a matched list remembered its columns, only the command on its About sheet did."""
    named, lines = {}, count(1)
    for flag, quoted, bare in _COLUMN_FLAG.findall(command):
        field = {"number": "corporate_number"}.get(flag, flag.replace("-", "_"))
        line = next(lines) if field == "address" else 1
        named[f"address_{line}" if line > 1 else field] = quoted or bare
    return named
