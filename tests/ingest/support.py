"""A data folder to import into, and rows in the layouts of the real sources."""

import csv
import io
from pathlib import Path

from jp_enterprise_query import (
    DataFolder,
    Filters,
    ImportOptions,
    Searcher,
    View,
    build,
    import_files,
)
from jp_enterprise_query.corpus.change_log import ChangeLog
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.index.verify import verify_folder as verify
from jp_enterprise_query.ingest.packing import unpack
from tests.support import number, write_labelled

TOKYO = ("東京都", "渋谷区", "道玄坂１丁目２番３号")
OSAKA = ("大阪府", "大阪市北区", "梅田１丁目１番１号")
TOTTORI = ("鳥取県", "鳥取市", "東町１丁目２２０")

STORES = ["loose", "packed"]

EDINET = [
    "ＥＤＩＮＥＴコード",
    "提出者種別",
    "提出者名",
    "所在地",
    "資本金",
    "提出者業種",
    "提出者法人番号",
]
_POSITIONS = {"correction": 3, "effective": 5, "name": 6, "kind": 8, "postal_code": 15}
_POSITIONS |= {"abroad": 16, "closed": 18, "cause": 19, "successor": 20, "current": 23}
_POSITIONS |= {"name_en": 24, "kana": 28, "hidden": 29}


def filing(serial, updated, process="01", place=TOKYO, **fields):
    """One row of the tax agency's register."""
    cells = ["1", number(serial), process, "0", updated, *[""] * 25]
    if process != "99":
        usual = {"effective": updated, "name": f"株式会社見本{serial}", "kind": "301"}
        for field, value in (usual | {"current": "1", "hidden": "0"} | fields).items():
            cells[_POSITIONS[field]] = value
        cells[9:12], cells[22] = place, "2015-10-05"
        cells[13] = {TOKYO[0]: "13", OSAKA[0]: "27", TOTTORI[0]: "31"}.get(place[0], "")
    return cells


def numbered(rows, start=1):
    """Filings with the sequence numbers that they have in a download."""
    return [[str(sequence), *row[1:]] for sequence, row in enumerate(rows, start)]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class Corpus:
    """Companies are named by the serial that `number` takes."""

    def __init__(self, root, store="loose"):
        self.inputs, self.root = Path(root), Path(root, "data")
        self.inputs.mkdir(parents=True, exist_ok=True)
        self.folder = DataFolder.at(self.root)
        self.is_packed = store == "packed"

    def load(self, *paths, **options):
        options = ImportOptions(**{"packed": self.is_packed} | options)
        summary = import_files(self.folder, paths, options)
        read, *parts = summary.counts().values()
        assert read == sum(parts)
        return summary

    def text(self, text, name="list.csv", encoding="utf-8", **options):
        """`encoding` is what the file is saved in. The import is not told."""
        (self.inputs / name).write_bytes(text.encode(encoding))
        return self.load(self.inputs / name, **options)

    def table(self, rows, name="list.csv", **options):
        return self.text(as_csv(rows), name, **options)

    def register(self, *rows, name="00_zenkoku_all.csv", **options):
        return self.table(rows, name, **options)

    def difference(self, day, *rows, **options):
        return self.table(rows, f"diff_{day.replace('-', '')}.csv", **options)

    def edinet(self, *filers, date="2026年10月05日", count=None, **options):
        """A filer is its serial, name, address, capital in millions, and sector."""
        title = ["ダウンロード実行日", f"{date}現在", "件数", f"{count or len(filers)}件"]
        rows = [["E1", "内国法人・組合", *rest, number(serial)] for serial, *rest in filers]
        return self.table(
            [title, EDINET, *rows], "EdinetcodeDlInfo.csv", encoding="cp932", **options
        )

    def labelled(self, *rows, name="list.md", **options):
        return self.load(write_labelled(self.inputs / name, rows), **options)

    def build(self, **options):
        return build(self.folder, **options)

    def __getitem__(self, serial):
        with Searcher(self.folder) as searcher:
            return next(iter(searcher.show([number(serial)]).companies), None)

    def sources(self, serial):
        with Searcher(self.folder) as searcher:
            [hit] = searcher.show([number(serial)], sources=True).hits
        return {key: origin["source"] for key, origin in hit.details["sources"].items()}

    def serials(self, query=None, **filters):
        with Searcher(self.folder) as searcher:
            asked = Filters(**filters), View(limit=None)
            page = searcher.grep(query, *asked) if query else searcher.search(*asked)
            return sorted(int(company.corporate_number[3:]) for company in page.companies)

    def changes(self, since="2000-01-01", **filters):
        with Searcher(self.folder) as searcher:
            page = searcher.changes(since, Filters(**filters), View(limit=None))
        found = [(int(h.company.corporate_number[3:]), h.details["change"]) for h in page.hits]
        return sorted(found, key=lambda change: change[0])

    def logged(self):
        log = ChangeLog(self.folder.state)
        return [change for month in log.marks() for _, change in log.read(month)]

    def file(self, serial):
        """A packed company is unpacked first, as for an edit."""
        if self.folder.pack.exists():
            unpack(self.folder, [number(serial)])
        [path] = self.folder.companies.rglob(f"{number(serial)}.md")
        return path

    def edit(self, serial, old, new):
        text = self.file(serial).read_text("utf-8")
        assert old in text
        self.file(serial).write_text(text.replace(old, new, 1), "utf-8")

    def contents(self):
        files = (path for path in self.folder.companies.rglob("*") if path.is_file())
        store = Store(self.folder.companies)
        packed = {f"companies/{file}": store.pack.read(file) for file, _ in store.packed_stamps()}
        return packed | {
            path.relative_to(self.root).as_posix(): path.read_bytes() for path in files
        }

    def set_aside(self):
        return [path.read_text("utf-8") for path in self.folder.state.glob("set_aside/*")]

    def problems(self):
        return [str(problem) for problem in verify(self.folder).problems]
