import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.support import BIN, ROOT, SAMPLE, needs_posix, number, run, run_json, write_labelled

DATA = ("--data", "顧客 data")


def count(*where):
    return int(run("company-search", "--count", "--include-closed", *(where or DATA)).stdout)


def test_the_two_scripts_convert_and_then_build():
    Path("data/_raw").mkdir(parents=True)
    shutil.copy(SAMPLE, "data/_raw")
    for line in [
        "convert_raw.py --input data/_raw/enterprises_all.md --output data/companies/ --validate",
        "build_index.py --source data/companies/ --db data/enterprises.db --rebuild",
    ]:
        assert not Path("data/enterprises.db").exists()
        script, *arguments = line.split()
        subprocess.run([sys.executable, ROOT / "scripts" / script, *arguments], check=True)
    assert Path("data/companies/13_東京都/9994942859575.md").is_file()
    assert count("--data", "data") == len(SAMPLE.read_bytes().splitlines())


def test_the_summary_accounts_for_every_row_and_validate_fails_on_a_reject():
    rows = [{"資本金": "非公開"}, {"corporate_number": "123"}, {"corporate_number": number(1)}]
    done = run("company", "import", write_labelled(Path("a.md"), rows), "--validate", *DATA, code=1)
    assert "Read 3 rows: 1 written, 0 unchanged, 1 merged, 0 skipped, 1 rejected" in done.stdout
    assert "a.md:2: corporate number '123': not 13 digits" in done.stdout
    assert "capital_yen 1" in done.stdout
    report = run_json("company", "import", "a.md", *DATA)
    assert (report["unchanged"], report["rejected"], report["companies"]) == (2, 1, 1)
    assert Path(report["rejects_file"]).is_file()


def test_without_a_file_the_raw_folder_is_read_with_map_and_unit():
    assert "_raw" in run("company", "import", *DATA, code=2).stderr
    raw = Path(DATA[1], "_raw")
    raw.mkdir(parents=True)
    (raw / "list.tsv").write_text(f"ID\t商号\t資本金\n{number(1)}\t見本\t300\n", "cp932")
    (raw / "list.tsv.asc").write_text("signature")
    run("company", "import", "--map", "ID=corporate_number", "--capital-unit", "万円", *DATA)
    assert run_json("company-search", *DATA)["companies"][0]["capital_yen"] == 3_000_000


def test_prune_previews_until_it_is_given_yes():
    run("company", "import", write_labelled(Path("a.md"), [{}] * 3), *DATA)
    command = "company", "import", write_labelled(Path("a.md"), [{}]), "--prune", *DATA
    assert "would remove 2 companies of file:a. Add --yes" in run(*command).stdout
    assert "Pruned 2 companies" in run(*command, "--yes").stdout
    assert count() == 1


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["import", SAMPLE, "absent.csv"], "absent.csv"),
        (["import", SAMPLE, "--yes"], "--prune"),
        (["import", SAMPLE, "--map", "列=nothing"], "HEADER=FIELD"),
        (["import", SAMPLE, "--capital-unit", "ドル"], "万円"),
        (["import", SAMPLE.with_name("customers.csv")], "company match"),
        (["build"], "company import"),
    ],
)
def test_a_bad_request_says_what_to_do_and_writes_nothing(arguments, advice):
    assert advice in run("company", *arguments, *DATA, code=2).stderr
    assert not Path(DATA[1]).exists()


def test_a_terminal_gets_a_progress_bar():
    needs_posix("a pseudo-terminal")
    screen, terminal = os.openpty()
    command = [BIN / "company", "import", SAMPLE, *DATA]
    shown, env = b"", os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=env) as process:
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 0
    assert "Importing" in shown.decode()
    assert "━" in shown.decode()


def test_a_file_that_is_no_index_is_never_overwritten(tmp_path):
    raw, own = write_labelled(tmp_path / "list.md", [{}]), tmp_path / "crm.db"
    with closing(sqlite3.connect(own)) as db:
        db.execute("CREATE TABLE visits (day)")
    before, where = own.read_bytes(), ("--data", tmp_path / "data", "--db", own)
    assert "would be overwritten" in run("company", "import", raw, *where, code=2).stderr
    assert not (tmp_path / "data" / "companies").exists()
    run("company", "import", raw, *where[:2])
    run("company", "build", "--rebuild", *where, code=2)
    assert own.read_bytes() == before


def test_a_format_is_not_taken_for_convert_s_folder(tmp_path):
    raw = write_labelled(tmp_path / "list.md", [{}])
    assert "not a format" in run("company", "convert", raw, "--output", "json", code=2).stderr


def test_searches_own_up_to_a_broken_file_until_it_is_fixed():
    run("company", "import", write_labelled(Path("a.md"), [{}]), *DATA)
    broken = Path(DATA[1], "companies", f"{number(2)}.md")
    broken.write_text("---\nname: [\n---\n")
    for _ in range(2):
        run("company", "build", *DATA)
        for command in (["company-search"], ["company", "status"]):
            assert "leaves out 1 broken" in run_json(*command, *DATA)["notes"][0]
    broken.unlink()
    run("company", "build", *DATA)
    assert run_json("company-search", *DATA)["notes"] == []


def test_an_index_named_alone_leads_to_its_own_files():
    run("company", "import", write_labelled(Path("a.md"), [{}]), *DATA, "--db", "own.db")
    assert run_json("company", "verify", "--db", "own.db")["files"] == 1
