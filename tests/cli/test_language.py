"""Which language a command speaks, and that it speaks it throughout."""

import json
import re
from pathlib import Path

import openpyxl
import pytest
from rich.cells import cell_len

from scripts.make_reference import commands
from tests.customers import NUMBERS, SHIBUYA, small_register
from tests.support import SAMPLE, number, on_terminal, run

FICTIONAL = {"ja": "架空", "en": "fictional"}
CUSTOMERS = SAMPLE.with_name("customers.csv")
ENGLISH = re.compile(r"(?<![\w-])[A-Za-z][a-z]+,? [a-z]{2,} [a-z]{2,}|[a-z]{3} [a-z]+\.(?:\s|$)")


@pytest.fixture
def prefer(home, monkeypatch):
    monkeypatch.setenv("COMPANY_USER_DIR", str(home))
    return lambda code: (home / "preferences.yaml").write_text(f"display:\n  language: {code}\n")


@pytest.fixture
def japanese_system(monkeypatch):
    monkeypatch.setenv("LC_MESSAGES", "ja_JP.UTF-8")
    monkeypatch.delenv("LC_ALL", raising=False)


def english_in(text):
    return ENGLISH.findall(re.sub(r"`[^`]*`", "", text))


def cells_of(file):
    return [str(c) for s in openpyxl.load_workbook(file) for row in s.values for c in row if c]


@pytest.mark.parametrize(
    ("flag", "variable", "preference", "spoken"),
    [
        ("en", "ja", "ja", "en"),
        ("ja", "en", "en", "ja"),
        (None, "en", "ja", "en"),
        (None, "ja_JP.UTF-8", "en", "ja"),
        (None, "", "ja", "ja"),
        (None, "", "zh", "en"),
    ],
)
def test_the_flag_beats_the_variable_and_that_the_preference(
    prefer, flag, variable, preference, spoken
):
    prefer(preference)
    flags, env = ["--lang", flag] * bool(flag), {"COMPANY_LANG": variable}
    assert FICTIONAL[spoken] in run("company-search", "--demo", *flags, env=env).stdout
    assert FICTIONAL[spoken] in run("company", "status", "--demo", *flags, env=env).stdout


def test_a_terminal_follows_the_system_unless_told_otherwise(japanese_system, prefer):
    arguments = "company-search", "--demo", "--location", "東京", "--limit", "1"
    shown = "\n".join(on_terminal(100, *arguments))
    assert "企業名" in shown and "条件: 所在地=東京都" in shown and "該当: " in shown
    prefer("en")
    assert "Applied: location=東京都" in on_terminal(100, *arguments)


def test_the_locale_alone_changes_no_pipe_and_no_file(japanese_system):
    assert "fictional" in run("company-search", "--demo").stdout
    assert run("company-search", "--demo", "--limit", "x", code=2).stderr.isascii()
    told = on_terminal(100, "company", "match", CUSTOMERS, "--demo", "--out", "a.csv")
    assert "書き出しました" in told[0]
    assert "matched" in (text := Path("a.csv").read_text("utf-8")) and "name + address" in text


def test_a_pipe_keeps_its_labels_and_keys_in_japanese():
    flags = "--demo", "--location", "東京", "--max-employees", "50", "--limit", "1"
    lines = run("company-search", *flags, "--lang", "ja").stdout.splitlines()
    assert [line.split()[0] for line in lines[2:]] == [
        "Applied:",
        "Note:",
        "Note:",
        "Rows",
        "Found:",
    ]
    assert lines[2] == "Applied: location=東京都; max_employees=50"
    ja, en = (
        json.loads(run("company-search", *flags, "--output=json", f"--lang={code}").stdout)
        for code in ("ja", "en")
    )
    assert "従業員数が不明" in ja.pop("notes")[1] and en.pop("notes") and ja == en


def test_a_preference_leaves_the_headings_that_programs_read(prefer):
    prefer("ja")
    assert run("company-search", "--demo", "--output", "csv").stdout.startswith("corporate_number")
    assert run("company-search", "--demo").stdout.startswith("ID\t")


def test_a_language_that_is_not_spoken_is_refused():
    assert "COMPANY_LANG" in run("company", "status", env={"COMPANY_LANG": "fr"}, code=2).stderr


def test_a_broken_preference_is_told_in_the_language_of_the_flag(prefer):
    prefer("xx")
    assert "2行目" in run("company-search", "--demo", "--lang", "ja", code=2).stderr
    assert "line 2" in run("company-search", "--demo", code=2).stderr


def test_every_command_takes_the_flag():
    assert [
        n for n, command in commands() if not any("--lang" in p.opts for p in command.params)
    ] == []


@pytest.mark.parametrize("command", ["company", "company-grep", "company match", "company watch"])
def test_help_is_japanese_and_fits(command):
    shown = run(*command.split(), "--help", "--lang", "ja", env={"COLUMNS": 80}).stdout
    prose = [line for line in shown.splitlines() if not line.startswith("  company")]
    assert shown.startswith(f"使い方: {command}") and english_in("\n".join(prose)) == []
    assert max(map(cell_len, prose)) <= 80


def test_a_whole_week_has_no_english(home):
    Path("more.csv").write_bytes(
        f"法人番号,会社名,資本金\n1,甲,1\n{number(1)},乙,多い\n{number(2)},".encode() + b"\xff,1\n"
    )
    week = [
        ("company", "import", SAMPLE),
        ("company", "import", "more.csv", "--encoding", "utf-8", "--prune"),
        ("company", "import", "none.csv"),
        ("company", "status"),
        ("company", "verify"),
        ("company", "match", CUSTOMERS, "--out", "m.xlsx"),
        ("company-search", "--location", "鳥取", "--min-employees", "99999"),
        ("company-search", "--where", "設立日>あ"),
        (
            "company-search",
            "--group-by",
            "sector,founded",
            "--compare",
            "m.xlsx",
            "--out",
            "r.xlsx",
        ),
        ("company-grep", "ケア OR 物流", "--own-business", "--exclude", "m.xlsx"),
        ("company", "similar", number(1)),
        ("company", "show", "9994942859575", "--sources"),
        ("company", "changes", "--since", "2020"),
        ("company", "watch", "add", "顧客", "--ids", "m.xlsx"),
        ("company", "favorites", "add", number(1)),
        ("company", "pack"),
    ]
    env = {"COMPANY_LANG": "ja", "COMPANY_DATA": home / "data"}
    said = [run(*command, env=env, code=None) for command in week]
    assert [done.returncode for done in said].count(0) == 13
    text = "\n".join(
        [*(d.stdout + d.stderr for d in said), *cells_of("m.xlsx"), *cells_of("r.xlsx")]
    )
    assert english_in(text) == []
    assert "UTF-8 として読めない文字があります" in text  # from a worker


def test_a_workbook_has_its_own_language():
    told = run("company", "match", CUSTOMERS, "--demo", "--out", "usual.xlsx").stderr
    assert "fictional" in told
    assert {"matched", "名称＋住所", "同梱のサンプルデータです。企業はすべて架空のものです。"} <= {
        *cells_of("usual.xlsx")
    }
    for code, words in (("ja", {"一致", "名称＋住所"}), ("en", {"matched", "name + address"})):
        run("company", "match", CUSTOMERS, "--demo", "--out", f"{code}.xlsx", "--lang", code)
        assert words <= {*cells_of(f"{code}.xlsx")}


def test_what_was_settled_in_one_language_holds_in_the_other(tmp_path):
    """These words are in users' files, so their translations may not change."""
    aoba, osaka = NUMBERS["aoba"], NUMBERS["aoba_osaka"]
    Path("old.csv").write_text(
        "会社名,住所,照合結果,法人番号,根拠,候補\n"
        f"株式会社青葉,{SHIBUYA},一致,{osaka},手動で選択,\n"
        f"株式会社青葉,{SHIBUYA},該当なし,,手動で該当なしと確定,\n"
        f"株式会社青葉,{SHIBUYA},要確認,,名称のみ,\n",
        "utf-8",
    )
    flags = "--data", small_register(tmp_path), "--output", "json"
    rows = json.loads(run("company", "match", "old.csv", *flags).stdout)["companies"]
    assert [(row["corporate_number"], row["reason"]) for row in rows] == [
        (osaka, "chosen by hand"),
        (None, "ruled out by hand"),
        (aoba, "name + address"),
    ]
