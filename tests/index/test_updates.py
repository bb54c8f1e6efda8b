"""After any history, an updated index answers as one built from nothing does."""

import random
import shutil
import tempfile
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from jp_enterprise_query import Filters, ImportOptions, Searcher, View, build, import_files
from jp_enterprise_query.index import frequent
from jp_enterprise_query.ingest.packing import pack, unpack, unpack_all
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, Corpus, filing
from tests.support import number, write_labelled

COMPANIES = 110  # so that one or two changes are a small update, and a dozen are not
WORDS = ["機械学習", "不動産", "コンサルティング", "コンサル", "子会社", "部品の製造", "AI", "京都"]
QUERIES = [*WORDS, "見本", "学習 OR 製造", "不動産 NOT AI", '"部品の製造"', "動産", "蓄電池"]
FILTERS = [Filters(location="大阪"), Filters(max_employees=20), Filters(name="AI")]
FILTERS += [Filters(include_closed=True), Filters(industry="製造業")]

seeds = st.integers(0, 2**32).map(random.Random)
sizes = st.sampled_from([1, 1, 2, 15])


def listed(chance, serial):
    return {
        "corporate_number": number(serial),
        "name": f"{chance.choice(WORDS)}見本株式会社",
        "住所": "".join(chance.choice([TOKYO, OSAKA])),
        "従業員数": chance.choice(["", 5, 20, 300]),
        "事業内容": "、".join(chance.choices(WORDS, k=chance.randrange(7))),
    }


def answers(folder):
    view = View(limit=None, excerpts=False, advice=False)
    with Searcher(folder) as searcher:
        in_full = replace(view, descriptions=True, group_by=("prefecture",))
        pages = [searcher.search(filters, in_full) for filters in FILTERS]
        pages += [searcher.grep(query, view=view) for query in QUERIES]
        pages += [searcher.changes("2026-01-15", FILTERS[3], view)]
        pages += [searcher.grep("子会社", FILTERS[0], View(limit=5))]
        pages += [searcher.grep("AI|製造", mode="regex"), searcher.grep("不動産の学習", mode="any")]
    return [replace(page, hits=list(map(_rounded, page.hits))) for page in pages]


def _rounded(hit):
    return hit._replace(details=hit.details | {"score": round(hit.details.get("score", 0), 9)})


class History(RuleBasedStateMachine):
    def __init__(self, root, store, stages):
        super().__init__()
        self.corpus, self.stages = Corpus(tempfile.mkdtemp(dir=root), store), stages
        self.corpus.labelled(*(listed(random.Random(n), n) for n in range(COMPANIES)))
        self.is_edited = False

    def files(self, chance, count):
        folder, names = self.corpus.folder, chance.sample(sorted(self.corpus.contents()), count)
        packed = [name[-16:-3] for name in names if not (folder.root / name).exists()]
        unpack(folder, packed)
        return [folder.root / name for name in names]

    def note(self, stage, *_):
        self.stages[stage] += 1

    @rule(chance=seeds, count=sizes, index=st.sampled_from([True, True, False]))
    def import_a_list(self, chance, count, index):
        rows = [listed(chance, chance.randrange(COMPANIES + 20)) for _ in range(count)]
        path = write_labelled(self.corpus.inputs / "list.md", rows)
        import_files(self.corpus.folder, [path], ImportOptions(index=index), self.note)
        self.is_edited |= not index

    @rule(chance=seeds, count=sizes)
    def import_values_without_words(self, chance, count):
        companies = chance.sample(self.corpus.serials(), count)
        values = [{"従業員数": chance.choice([5, 300])}, {"業種": "機械"}, {"ランク": "A"}]
        rows = [{"法人番号": number(serial)} | chance.choice(values) for serial in companies]
        text = "".join(" | ".join(map("{0[0]}：{0[1]}".format, row.items())) + "\n" for row in rows)
        self.stages["revised"] += self.corpus.text(text, "values.md").merged

    @precondition(lambda self: self.corpus.is_packed)
    @rule(convert=st.sampled_from([pack, pack, unpack_all]))
    def convert(self, convert):
        before = self.corpus.contents()
        convert(self.corpus.folder)
        assert self.corpus.contents() == before

    @rule(chance=seeds, count=sizes)
    def import_the_register(self, chance, count):
        rows = []
        for _ in range(count):
            day, process = f"2026-01-{chance.randint(10, 28)}", chance.choice(["12", "21", "99"])
            fields = {"closed": day * (process == "21"), "name": chance.choice(WORDS) + "合同会社"}
            rows.append(filing(chance.randrange(30), day, process, TOTTORI, **fields))
        self.corpus.register(*rows)

    @rule(chance=seeds, count=sizes)
    def edit(self, chance, count):
        edits = [
            ("AI", "蓄電池"),
            ("東京都渋谷区", "大阪府堺市"),
            ("name: ", "name: ["),
            ("、", ""),
        ]
        for path in self.files(chance, count):
            path.write_text(path.read_text("utf-8").replace(*chance.choice(edits)), "utf-8")
        self.is_edited = True

    @rule(chance=seeds, action=st.sampled_from(["delete", "move", "copy"]))
    def rearrange(self, chance, action):
        [path] = self.files(chance, 1)
        if action != "delete":
            shutil.copy(path, self.corpus.folder.companies / f"{chance.random()}.md")
        if action != "copy":
            path.unlink()
        self.is_edited = True

    @rule()
    def compare_with_a_rebuild(self):
        folder = self.corpus.folder
        if self.is_edited:
            assert not build(folder, progress=self.note).rebuilt
        self.is_edited = False
        fresh = replace(folder, db=folder.db.with_name("fresh.db"))
        build(fresh, rebuild=True)
        for updated, rebuilt in zip(answers(folder), answers(fresh), strict=True):
            assert updated == rebuilt

    def teardown(self):
        self.compare_with_a_rebuild()


@pytest.mark.parametrize(("frequent_from", "store"), [(8, "loose"), (frequent.MIN_ROWS, "packed")])
def test_updates_equal_a_full_rebuild(tmp_path, monkeypatch, frequent_from, store):
    monkeypatch.setattr(frequent, "MIN_ROWS", frequent_from)
    stages = Counter()
    run_state_machine_as_test(
        lambda: History(tmp_path, store, stages),
        settings=settings(max_examples=6, stateful_step_count=12),
    )
    # Every update writes the filters, and only a large one merges and recounts.
    assert 0 < stages["Merging the text index"] < stages["Writing the filters"]
    assert stages["revised"]
