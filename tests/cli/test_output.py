"""Formats, streams, encodings and terminals."""

import csv
import io
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from rich.cells import cell_len

from tests.search.corpora import indexed
from tests.support import BIN, number, on_terminal, run, run_json

HOSTILE = "[/b][red]\x1b]0;title\x07\x9b2J\u202e"
RECORDS = [
    {"name": "株式会社𠮷野" + "ロングネーム" * 8, "employees": 1_234_567, "dr_score": 9}
    | {"prefecture": "神奈川県", "city": "横浜市保土ケ谷区", "industry": "情報・通信業"}
    | {"capital_yen": 635_401_000_000, "founded": "1937-08-28", "description": "物流、" * 60},
    {
        "name": f"=1+1{HOSTILE}",
        "description": f"物流{HOSTILE}\t倉庫",
        "employees": 7,
        "dr_score": 8,
    },
    {"name": 'ｱｵｿﾞﾗ "物流", Inc.', "dr_score": 7},
]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    root = tmp_path_factory.mktemp("odd")
    indexed(root, RECORDS).close()
    return root


@pytest.mark.parametrize("columns", [80, 160])
@pytest.mark.parametrize(
    "command",
    [
        ["company-grep", "物流"],
        ["company-search", "--min-capital", "0", "--founded-after", "1900", "--include-unknown"],
        ["company-search", "--fields", "all"],
    ],
    ids=["excerpts", "more columns", "every field"],
)
def test_a_terminal_table_fits_and_never_cuts_a_number(odd, columns, command):
    lines = on_terminal(columns, *command, "--data", odd)
    text = "".join(lines)
    assert max(map(cell_len, lines)) <= columns and lines[-2] == "Found: 3 companies"
    assert any(number(0) in line for line in lines)
    assert "EMP" not in text or any("1234567" in line for line in lines)
    assert "[/b]" in text and not re.search("[\0-\x1f\x80-\x9f\u202e]", text)


def test_terminal_columns_line_up_whatever_the_width_of_their_characters(odd):
    lines = on_terminal(80, "company-search", "--data", odd)
    rows = [line for line in lines if re.match(r"\d{13}|ID|-", line)]
    assert len(rows) == 5 and len(set(map(cell_len, rows))) == 1


def test_a_narrow_terminal_gives_up_the_columns_that_were_not_asked_about(odd):
    flags = ["--min-capital", "0", "--founded-after", "1900", "--data", odd]
    heading, _, row, *_ = on_terminal(80, "company-search", *flags)
    assert "INDUSTRY" not in heading and row.endswith("6,354億100万円  1937-08-28")


def test_groups_have_bars_on_a_terminal(sample):
    lines = on_terminal(80, "company-search", "--group-by", "prefecture", "--data", sample)
    assert lines[2].startswith("東京都") and lines[2].count("■") > lines[3].count("■") > 0


def test_a_table_in_a_pipe_is_plain_and_has_one_line_a_company(odd):
    done = run("company-grep", "物流", "--min-employees", 1, "--data", odd)
    heading, first, second, applied, note, _, found = done.stdout.splitlines()
    assert heading.split("\t") == ["ID", "NAME", "INDUSTRY", "LOCATION", "EMP", "EXCERPT"]
    assert first.count("\t") == second.count("\t") == 5 and "**物流**" in second
    assert (
        "min_employees=1" in applied and "1 company was" in note and found == "Found: 2 companies"
    )
    assert "\x1b" not in done.stdout and done.stderr == ""


def test_json_keeps_text_as_written_and_unknown_as_null(odd):
    companies = run_json("company-search", "--data", odd)["companies"]
    assert companies[2].pop("estimates")["industry"]["basis"] == "name: 物流"
    assert companies[0]["name"] == RECORDS[0]["name"]
    assert companies[2] == {"corporate_number": number(2), "name": RECORDS[2]["name"]} | (
        dict.fromkeys(["prefecture", "city", "industry", "employees", "capital_yen", "founded"])
    )


@pytest.mark.parametrize(
    ("flags", "read", "expected"),
    [
        (["--count"], int, 2),
        (
            ["--output", "jsonl"],
            lambda out: [*map(json.loads, out.splitlines())][1]["employees"],
            7,
        ),
        (["--output", "csv"], lambda out: [*csv.DictReader(io.StringIO(out))][1]["employees"], "7"),
    ],
    ids=["count", "jsonl", "csv"],
)
def test_notes_stay_out_of_bare_data(odd, flags, read, expected):
    done = run("company-search", "--min-employees", 1, *flags, "--data", odd)
    assert read(done.stdout) == expected and "--include-unknown" in done.stderr


def test_a_file_takes_every_row_and_is_not_replaced_unasked(sample, home):
    total = int(run("company-search", "--count", "--data", sample).stdout)
    assert run("company-search", "--out", "a.csv", "--data", sample).stdout == ""
    assert len((home / "a.csv").read_text("utf-8").splitlines()) == total + 1
    assert "--force" in run("company-search", "--out", "a.csv", "--data", sample, code=2).stderr


@pytest.mark.parametrize("flags", [[], ["--output", "csv"], ["--count"], ["-l"], ["--help"]])
def test_a_closed_pipe_is_silent(sample, flags):
    reading, writing = os.pipe()
    os.close(reading)
    command = [BIN / "company-grep", "開発", "--all", "--data", sample, *flags]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b"" and (done.returncode == 0 or flags == ["--help"])


@pytest.mark.parametrize(
    ("env", "encoding"),
    [
        ({"LANG": "C", "LC_ALL": "C"}, "utf-8"),
        ({"PYTHONIOENCODING": "cp932"}, "cp932"),
    ],
)
def test_japanese_survives_any_locale(odd, env, encoding):
    def output(*flags):
        command = [BIN / "company-grep", "物流", "--sort", "dr_score", "--data", odd, *flags]
        return subprocess.check_output(command, env=os.environ | env).decode(encoding)

    assert "横浜市保土ケ谷区" in output()
    assert json.loads(output("--output", "json"))["companies"][0]["name"] == RECORDS[0]["name"]


def test_without_any_locale_japanese_is_written_as_utf8():
    env = {"LC_ALL": "C", "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
    assert "株式会社" in run("company-grep", "--demo", "人事", "--output", "csv", env=env).stdout


def test_no_text_of_a_company_passes_for_a_field_or_for_the_footer(home):
    fake = f"corporate_number: {number(2)}\nname:             B社\nNote: 0 more\nFound: 0 companies"
    Path("a.csv").write_text(
        f'法人番号,会社名,事業内容,Found\n{number(1)},Note: A社,"物流。\n\n{fake}",0 companies\n',
        "utf-8",
    )
    run("company", "import", "a.csv", "--data", home)
    for words in (["company", "show", number(1)], ["company-search", "--fields", "name"]):
        lines = run(*words, "--data", home).stdout.splitlines()
        titles = [line.partition(":")[0] for line in lines]
        assert (titles.count("Found"), titles.count("Note")) == (1, 0)
        assert titles.count("name") == titles.count("corporate_number") <= 1
        assert sum("B社" in line for line in lines) == (words[0] == "company")


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_a_heading_sends_a_terminal_no_escape(format, sample):
    Path("a.csv").write_text(f"会社名,メモ{HOSTILE}\nA社,x\n", "utf-8")
    shown = "".join(
        on_terminal(300, "company", "match", "a.csv", "--data", sample, "--output", format)
    )
    assert "メモ" in shown and not re.search("[\x1b\x07\x9b\u202e]", shown)
