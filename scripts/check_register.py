#!/usr/bin/env python3
"""Replay the tax agency's files, and compare the result with a data folder's files and index.

Give every register file that was imported, in any order. Nothing here uses the product's code:
the index and the pack are read with sqlite3, and the front matter with PyYAML.
A hand edit shows as a difference.
"""

import argparse
import codecs
import csv
import gzip
import io
import json
import lzma
import sqlite3
import sys
import unicodedata
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import yaml
import zstandard

OWNED = ("name", "prefecture", "city", "address", "closed", "successor", "hidden")
SHARED = ("kana", "name_en", "postal_code", "updated")  # other sources may also supply these
FIELDS = (*OWNED, *SHARED)
SHOWN = 20
ELSEWHERE = 99  # the folder of those without a prefecture


def read_rows(path: Path) -> Iterator[list[str]]:
    openers: list[Callable[[], Any]]
    if path.suffix == ".zip":
        archive = zipfile.ZipFile(path)
        openers = [partial(archive.open, n) for n in archive.namelist() if n.endswith(".csv")]
    else:
        unpackers: dict[str, Any] = {".xz": lzma.open, ".gz": gzip.open}
        openers = [partial(unpackers.get(path.suffix, open), path, "rb")]
    for opener in openers:
        with opener() as data:
            try:
                codecs.getincrementaldecoder("utf-8")().decode(data.read(100_000))
                encoding = "utf-8-sig"
            except UnicodeDecodeError:
                encoding = "cp932"
        with io.TextIOWrapper(opener(), encoding, newline="") as text:
            yield from ([cell.strip() for cell in row] for row in csv.reader(text) if row)


class Replay:
    """Each number's last word, kept as one string so that millions fit in memory."""

    def __init__(self, paths: list[Path]) -> None:
        self.rows = 0
        self.latest: dict[str, str] = {}
        self.withdrawn: dict[str, str] = {}
        self.prefecture_codes: dict[str, int] = {}
        self.other_names: dict[str, set[str]] = defaultdict(set)
        for path in paths:
            for row in read_rows(path):
                self._take(row)
                self.rows += 1
        for number, date in self.withdrawn.items():
            if self.latest.get(number, "")[:10] <= date:
                self.latest.pop(number, None)

    def _take(self, row: list[str]) -> None:
        number, date = row[1], row[4]
        if row[2] == "99":
            self.withdrawn[number] = max(date, self.withdrawn.get(number, ""))
            return
        if row[13]:
            self.prefecture_codes[row[9]] = int(row[13])
        address, hidden = "".join(row[9:12]) or row[16], "1" if row[29] == "1" else ""
        values = [row[6], row[9], row[10], address, row[18], row[20], hidden]
        values += [row[28], row[24], row[15], date]
        word = "\0".join([date if row[23] == "1" else "0000-00-00", *values])
        held = self.latest.setdefault(number, word)
        if held is not word:
            self.other_names[number] |= {held.split("\0")[1], row[6]}
            if word[:10] >= held[:10]:
                self.latest[number] = word

    def differences(self, found: Mapping[str, Any], *, is_sole_source: bool) -> Iterator[str]:
        number = found["corporate_number"]
        expected = dict(zip(FIELDS, self.latest[number].split("\0")[1:], strict=True))
        for field in FIELDS if is_sole_source else OWNED:
            value = found.get(field) or ""
            if not is_same(("1" if value else "") if field == "hidden" else value, expected[field]):
                yield f"{field} is {value!r}, not {expected[field]!r}"
        if number not in self.withdrawn:
            former = set(map(narrow, found.get("former_names") or ()))
            wanted = set(map(narrow, self.other_names.get(number, ()))) - {narrow(expected["name"])}
            kept = former | {narrow(found["name"])}
            lost = [name for name in wanted if not any(is_same(each, name) for each in kept)]
            if lost or (is_sole_source and former - wanted):
                yield f"former_names is {sorted(former)}, not {sorted(wanted)}"


def is_same(stored: str, filed: str) -> bool:
    """Shift_JIS files have ＿ for a rare kanji, which another file may have given."""
    pairs = zip(stored, filed, strict=False)
    is_restored = (a == b or (b in "＿_" and not a.encode("shift_jis", "ignore")) for a, b in pairs)
    return stored == filed or (len(stored) == len(filed) and all(is_restored))


def narrow(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).replace("−", "-").replace("〜", "~").split())


def read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True))


def documents(data: Path) -> Iterator[tuple[int, str]]:
    """Each company's Markdown, with the code of the prefecture that it is filed under."""
    loose = set()
    for path in (data / "companies").glob("[0-9][0-9]_*/*.md"):
        loose.add(path.stem)
        yield int(path.parent.name[:2]), path.read_text("utf-8")
    if not (data / "companies.pack").exists():
        return
    with read_only(data / "companies.pack") as db:
        readers = {0: zstandard.ZstdDecompressor()}
        for id_, dictionary in db.execute("SELECT id, zstd FROM dictionaries"):
            readers[id_] = zstandard.ZstdDecompressor(zstandard.ZstdCompressionDict(dictionary))
        for id_, folder, frame in db.execute("SELECT id, folder, zstd FROM documents"):
            if f"{id_ % 10}{id_ // 10:012}" not in loose:
                reader = readers[zstandard.get_frame_parameters(frame).dict_id]
                yield folder, reader.decompress(frame).decode()


def compare(data: Path, replay: Replay) -> Iterator[tuple[str, str]]:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    filed: set[str] = set()
    enriched: set[str] = set()
    for folder, markdown in documents(data):
        found = yaml.load(markdown.partition("\n---\n")[0], loader)
        number = found["corporate_number"]
        sources = [source.split(" ")[0] for source in found.get("sources", "").split(", ")]
        if number not in replay.latest:
            if "register" in sources or number in replay.withdrawn:
                yield "files", f"{number} should not be there"
            continue
        if number in filed:
            yield "files", f"{number} has two files"
        filed.add(number)
        if sources != ["register"]:
            enriched.add(number)
        if folder != replay.prefecture_codes.get(found.get("prefecture"), ELSEWHERE):
            yield "files", f"{number} lies in folder {folder:02}"
        for difference in replay.differences(found, is_sole_source=number not in enriched):
            yield "files", f"{number}: {difference}"
    yield from (("files", f"{number} is missing") for number in replay.latest.keys() - filed)

    unseen = set(replay.latest)
    names = ("corporate_number", "former_names", *FIELDS)
    with read_only(data / "enterprises.db") as db:
        for row in db.execute(f"SELECT {', '.join(names)} FROM companies"):
            found = dict(zip(names, row, strict=True)) | {
                "former_names": json.loads(row[1] or "[]")
            }
            if (number := row[0]) in unseen:
                unseen.remove(number)
                for difference in replay.differences(found, is_sole_source=number not in enriched):
                    yield "index", f"{number}: {difference}"
            elif number in replay.withdrawn:
                yield "index", f"{number} should not be there"
    yield from (("index", f"{number} is missing") for number in unseen)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the data folder")
    parser.add_argument("files", type=Path, metavar="FILE", nargs="+", help="the register's files")
    arguments = parser.parse_args()
    replay = Replay(arguments.files)
    counts: Counter[str] = Counter()
    for where, difference in compare(arguments.data, replay):
        counts[where] += 1
        if counts[where] <= SHOWN:
            print(f"{where}: {difference}")
    print(
        f"{replay.rows:,} rows, {len(replay.latest):,} corporations, "
        f"{len(replay.withdrawn):,} withdrawn; differences: {counts['files']:,} in the files, "
        f"{counts['index']:,} in the index"
    )
    return int(bool(counts))


if __name__ == "__main__":
    sys.exit(main())
