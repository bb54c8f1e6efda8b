"""Bringing a folder that an earlier release wrote up to date, in steps that a kill cannot spoil."""

import json
from collections.abc import Iterator
from contextlib import suppress

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.corpus.document import Document, parse, sole_source
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.loose import is_filed, usual_file
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.index import build, ownership
from jp_enterprise_query.index.build import BuildSummary
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.ingest.editions import Listing, Listings, decoded
from jp_enterprise_query.ingest.records import Edition
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.providers import Providers
from jp_enterprise_query.ingest.sources.register import Register
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import read_utf8, write_text

MARKER = "migrated"  # in state/
_FILES_PER_REPORT = 2000


def migrate(folder: DataFolder, progress: Progress) -> None:
    """For the folder's one writer. The marker counts the steps that are done."""
    marker, steps = folder.state / MARKER, (_convert_rosters, _reread_companies)
    done = int(text) if (text := read_utf8(marker).strip()).isdecimal() else 0
    for number, step in enumerate(steps[done:], done + 1):
        build.tidy_up(folder)
        step(folder, progress)
        write_text(marker, f"{number}\n")


def migrate_and_build(folder: DataFolder, progress: Progress, *, rebuild: bool) -> BuildSummary:
    build.check_has_corpus(folder)
    ownership.check_replaceable(folder)
    with sole_writer(folder):
        migrate(folder, progress)
    return build.build(folder, rebuild=rebuild, progress=progress)


def _convert_rosters(folder: DataFolder, progress: Progress) -> None:
    """A source had one roster for each scope, whatever the files."""
    listings = Listings(folder.state)
    for path in listings.folder.glob("*.json"):
        source, files = path.stem, []
        with suppress(ValueError, TypeError, AttributeError):  # it is converted already
            for scope, date, parts, listed, _ in json.loads(path.read_bytes()):
                for file, is_numbered in parts.items():
                    edition = Edition(source, file, date, part=int(file) if file.isdecimal() else 0)
                    numbers = {scope: decoded(listed)}
                    files.append(Listing(edition, numbers, not is_numbered, is_settled=True))
            listings[source] = files
            listings.save(source)


def _reread_companies(folder: DataFolder, progress: Progress) -> None:
    """Put misread places right, and note who may leave with each source's next edition."""
    store, listings = Store(folder.companies), Listings(folder.state)
    former: dict[str, Listing] = {}
    misplaced: list[str] = []
    for done, file in enumerate(store.files()):
        if done % _FILES_PER_REPORT == 0:
            progress(Message("Upgrading the files"), done, None)
        with suppress(BrokenFile):
            data = store.read_bytes(file)
            if (sole_source(data) or [""])[0] != Register.name:  # which states its places
                document = parse(data)
                misplaced += [file] if _put_in_its_place(document) else ()
                for source, scope in _scopes_of(document):
                    if source not in former:
                        former[source] = Listing(
                            Edition(source, ""), is_replaced=True, is_settled=True
                        )
                    former[source].numbers[scope].add(int(str(document.values["corporate_number"])))
    for file in misplaced:
        folder.unindexed.touch()
        _put_in_its_place(document := store.read(file))
        usual = usual_file(str(document.values["corporate_number"]), document.prefecture)
        with store.batch(()):
            if is_filed(file) and not store.exists(usual):  # first, so that a kill loses no step
                store.move(file, file := usual)
            store.write(file, document)
    for source, listing in former.items():
        listings[source].append(listing)
        listings.save(source)


def _scopes_of(document: Document) -> Iterator[tuple[str, str]]:
    for source in map(source_named, document.provenance.sources):
        if isinstance(source, Providers):
            tags = document.values.get("services")
            yield from ((source.name, tag) for tag in (tags if isinstance(tags, tuple) else ()))
        elif source.replaces and not source.has_history:
            yield source.name, ""


def _put_in_its_place(document: Document) -> bool:
    """Whether its address now reads as another place."""
    values, origin = document.values, document.origin("address")
    is_edited = any(map(document.is_edited, ("address", "prefecture", "city")))
    if not origin or is_edited or Register.name in document.provenance.sources:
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
