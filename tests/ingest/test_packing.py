"""Between loose files and the pack: nothing is lost, and no answer changes."""

import os
import shutil

import apsw
import pytest

from jp_enterprise_query import BadRequest, CompanyError
from jp_enterprise_query.corpus import pack as pack_module
from jp_enterprise_query.ingest import importer
from jp_enterprise_query.ingest.packing import pack, unpack, unpack_all
from tests.ingest.support import OSAKA, TOKYO, Corpus
from tests.support import SAMPLE, number

HERE = {"住所": "".join(TOKYO), "従業員数": 35, "事業内容": "部品の製造"}


@pytest.fixture
def loose(tmp_path):
    corpus = Corpus(tmp_path)
    corpus.labelled(*[HERE] * 6)
    return corpus


@pytest.fixture
def packed(loose):
    pack(loose.folder)
    return loose


def loose_files(corpus):
    return sorted(path.name for path in corpus.folder.companies.rglob("*") if path.is_file())


def in_pack(corpus, statement):
    db = apsw.Connection(str(corpus.folder.pack))
    found = db.execute(statement).get
    db.close()
    return found


def test_a_packed_import_writes_the_documents_that_a_loose_one_does(tmp_path):
    loose, packed = Corpus(tmp_path / "a"), Corpus(tmp_path / "b", "packed")
    assert loose.load(SAMPLE).counts() == packed.load(SAMPLE).counts()
    assert packed.contents() == loose.contents()
    assert (loose_files(packed), packed.problems()) == ([], [])


def test_documents_stay_readable_as_new_dictionaries_are_learnt(tmp_path, monkeypatch):
    monkeypatch.setattr(pack_module, "_FEWEST_SAMPLES", 100)
    monkeypatch.setattr(pack_module, "_USES_OF_A_DICTIONARY", 100)
    loose, packed = Corpus(tmp_path / "a"), Corpus(tmp_path / "b", "packed")
    for first in (0, 150, 300):
        rows = [HERE | {"corporate_number": number(first + n)} for n in range(200)]
        for corpus in (loose, packed):
            corpus.labelled(*rows)
    assert in_pack(packed, "SELECT count(*) FROM dictionaries") == 3
    assert packed.contents() == loose.contents()


def test_edits_comments_and_unreadable_files_come_back_byte_for_byte(loose):
    loose.edit(1, "employees: 35", "# 電話で確認\nemployees:   50  # 4月")
    loose.file(2).write_bytes(b"\xef\xbb\xbf" + loose.file(2).read_bytes().replace(b"\n", b"\r\n"))
    loose.edit(3, "employees: 35", "employees: [35")
    loose.file(4).rename(loose.folder.companies / "得意先.md")
    shutil.copy(loose.file(5), loose.folder.companies / "写し.md")
    (loose.folder.companies / "13_東京都/地図.png").write_bytes(b"\x89PNG")
    before = loose.contents()

    done = pack(loose.folder)
    assert (done.packed, done.loose, len(done.problems)) == (3, 4, 2)
    left = [f"{number(3)}.md", f"{number(5)}.md", "写し.md", "地図.png", "得意先.md"]
    assert loose_files(loose) == sorted(left)
    assert (loose.contents(), loose[1]["employees"]) == (before, 50)

    assert unpack_all(loose.folder) == 3
    assert (loose.contents(), loose.folder.pack.exists()) == (before, False)


def test_a_conversion_spares_the_next_build_its_reading(loose):
    for convert in (pack, unpack_all):
        convert(loose.folder)
        assert (loose.build().indexed, loose.problems()) == (0, [])


def test_a_packed_hand_edit_still_outranks_an_import(loose):
    loose.edit(1, "employees: 35", "employees: 50")
    pack(loose.folder)
    assert loose.labelled({"従業員数": 36}, {"従業員数": 36}).conflicts == 1
    assert (loose[1]["employees"], loose[2]["employees"], loose_files(loose)) == (50, 36, [])


def test_an_unpacked_file_wins_is_never_overwritten_and_is_packed_again(packed):
    packed.edit(1, "部品", "家具")
    assert unpack(packed.folder, [number(1)]) == [f"13_東京都/{number(1)}.md"]
    packed.build()
    assert (packed.serials("家具"), packed.problems()) == ([1], [])
    assert pack(packed.folder).packed == 1
    packed.build(rebuild=True)
    assert (packed.serials("家具"), loose_files(packed)) == ([1], [])


def test_deleting_an_unpacked_file_does_not_undo_later_imports(packed):
    packed.file(1)
    packed.labelled({"住所": "".join(OSAKA)})
    packed.file(1).unlink()
    packed.build()
    assert (packed.serials(location="大阪"), packed.problems()) == ([1], [])


def test_an_unknown_number_unpacks_nothing(packed):
    with pytest.raises(BadRequest, match=number(9)):
        unpack(packed.folder, [number(1), number(9)])
    assert loose_files(packed) == []


def test_a_folder_stays_as_it_is_until_told(loose):
    summary = loose.labelled(*[{"従業員数": 36}] * 7, packed=True)
    assert "company pack" in summary.notes[0]
    loose.labelled(*[{}] * 8)
    assert (len(loose_files(loose)), len(loose.serials()), loose.problems()) == (6, 8, [])


@pytest.mark.parametrize("store", ["loose", "packed"])
def test_a_large_loose_import_suggests_the_pack(tmp_path, monkeypatch, store):
    monkeypatch.setattr(importer, "_MANY_FILES", 3)
    notes = Corpus(tmp_path, store).labelled({}, {}, {}).notes
    assert any("company pack" in note for note in notes) == (store == "loose")


def change_a_document(corpus):
    which = "id = (SELECT min(id) FROM documents)"
    in_pack(corpus, f"UPDATE documents SET zstd = substr(zstd, 1, 40) WHERE {which}")


def overwrite_a_page(corpus):
    with corpus.folder.pack.open("r+b") as file:
        file.seek(8192)
        file.write(b"\xff" * 100)


DAMAGE = {
    "a document": change_a_document,
    "a page": overwrite_a_page,
    "cut short": lambda corpus: os.truncate(corpus.folder.pack, 9000),
    "emptied": lambda corpus: os.truncate(corpus.folder.pack, 0),
    "another file": lambda corpus: corpus.folder.pack.write_text("not a pack" * 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_pack_is_reported_and_neither_it_nor_the_index_is_overwritten(packed, damage):
    DAMAGE[damage](packed)
    before = packed.folder.pack.read_bytes(), packed.folder.db.read_bytes()
    for attempt in (
        packed.problems,
        packed.build,
        lambda: packed.build(rebuild=True),
        lambda: packed.labelled({"corporate_number": number(9)}, packed=True),
        lambda: packed.labelled({"corporate_number": number(9)}, index=False),
        lambda: pack(packed.folder),
        lambda: unpack_all(packed.folder),
    ):
        with pytest.raises(CompanyError, match=r"companies\.pack is damaged"):
            attempt()
    assert (packed.folder.pack.read_bytes(), packed.folder.db.read_bytes()) == before
    assert len(packed.serials("部品")) == 6


def test_what_is_left_of_a_damaged_pack_is_saved_and_an_import_brings_back_the_rest(packed):
    before = packed.contents()
    change_a_document(packed)
    with pytest.raises(CompanyError, match="Of 6 companies, 5 now have loose files"):
        unpack_all(packed.folder)
    packed.folder.pack.rename(packed.inputs / "damaged.pack")
    packed.labelled(*[HERE] * 6)
    assert (packed.contents(), packed.problems()) == (before, [])


def test_a_missing_pack_does_not_empty_the_index(packed):
    packed.folder.pack.unlink()
    for attempt in (packed.build, lambda: packed.labelled({}, packed=True)):
        with pytest.raises(BadRequest, match=r"companies\.pack is missing"):
            attempt()
    assert len(packed.serials()) == 6


def test_the_pack_and_the_state_alone_are_a_backup(packed, tmp_path):
    restored = Corpus(tmp_path / "restored")
    shutil.copytree(packed.folder.state, restored.folder.state)
    shutil.copy(packed.folder.pack, restored.folder.pack)
    restored.build()
    assert (restored.serials("部品"), restored.problems()) == (packed.serials(), [])


def test_a_newer_release_s_pack_is_left_alone(packed):
    in_pack(packed, f"PRAGMA user_version = {pack_module.FORMAT_VERSION + 1}")
    with pytest.raises(CompanyError, match="newer release"):
        packed.labelled({"従業員数": 36})
