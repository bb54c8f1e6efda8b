"""Every command, run on a stored data folder. Run as a script, this freezes a release:

    python -m tests.release.answering tests/release/answered/VERSION

It writes the folder and its index, and records what each command then answers.
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.ingest.support import OSAKA, TOTTORI, as_csv, filing
from tests.support import SAMPLE, home_at, number, run

SEED, CUSTOMERS = "9994942859575", SAMPLE.with_name("customers.csv")

# These print JSON, which is compared.
QUESTIONS = [
    "company-search --limit 5",
    "company-search --location 東京 --max-employees 50 --sort capital --fields all --limit 3",
    "company-search --industry 製造業 --min-capital 1000 --include-unknown",
    "company-search --founded-after 2017 --funding-stage Seed --legal-form 株式会社",
    "company-search --name 見本 --include-closed",
    "company-search --group-by prefecture,employees",
    "company-search --sub-industry HR --exclude customers.csv --count",
    "company-grep 製造 --location 関東 --limit 5",
    "company-grep --any 採用を支援するクラウド --limit 5",
    "company-grep -E 従業員.*[0-9]名",
    "company-grep -F クラウド --ids customers.csv",
    f"company show {SEED} {number(1)} {number(2)} {number(3)}",
    f"company similar {SEED} --limit 5",
    "company match customers.csv",
    "company changes --since 2026-01-01",
    "company verify",
    # Since 1.1
    "company-search --where capital_yen>=1億 --not-location 大阪 --fields all",
    "company-search --where 担当=一課 --group-by sector --stated-only",
    "company-search --companies-only --group-by prefecture --compare customers.csv",
    "company-grep 製造 --own-business --limit 5",
    "company changes --since 2025 --until 2026-01 --group-by month,kind",
    f"company show {number(1)} --sources",
]
# These run in order after the questions, and their exit codes are compared.
ACTIONS = [
    "company status",
    "company-grep 製造 --out found.xlsx",
    f"company favorites add {SEED} --notes 再訪",
    "company favorites list",
    f"company favorites remove {SEED}",
    "company watch add tokyo 人事 --location 東京",
    "company watch run",
    "company watch list",
    "company watch remove tokyo",
    "company skill install",
    "company memory init --layer project --yes",
    "company memory add 物流は30名以上",
    "company memory list",
    "company memory recall 物流",
    "company memory apply --target claude",
    "company session plan 調査",
    "company session show",
    "company session save plan --name survey",
    "company session end",
    "company skill uninstall",
    "company import later.csv",
    "company convert later.csv",
    "company build",
    "company build --rebuild",
    # Since 1.1
    "company pack",
    "company unpack",
    "company fetch no-such-source",
    "company mcp --print-config",
]


def answers(stored, scratch, lines=(*QUESTIONS, *ACTIONS)):
    """What each of these commands says of a copy of the folder `stored`."""
    shutil.copytree(stored / "data", scratch / "data")
    shutil.copy(stored / "customers.csv", scratch)
    (scratch / "later.csv").write_text(f"法人番号,従業員数\n{SEED},36\n", "utf-8")
    env = {"COMPANY_DATA": scratch / "data", **home_at(scratch)}
    found = {}
    for line in filter(QUESTIONS.__contains__, lines):
        done = run(*line.split(), "--output", "json", env=env, cwd=scratch)
        found[line] = json.loads(done.stdout)
    for line in filter(ACTIONS.__contains__, lines):
        in_session = {"CLAUDE_CODE_SESSION_ID": "s"} if "session" in line else {}
        found[line] = run(*line.split(), code=None, env=env | in_session, cwd=scratch).returncode
    return found


def write_folder(data, scratch):
    """Companies of the sample, the register, EDINET and a user's list, and some of several."""
    edinet = [
        ["ダウンロード実行日", "2026年01月06日現在", "件数", "2件"],
        [
            "ＥＤＩＮＥＴコード",
            "提出者種別",
            "資本金",
            "提出者名",
            "所在地",
            "提出者業種",
            "提出者法人番号",
        ],
        ["E1", "内国法人・組合", 300, "株式会社　見本1", "渋谷区道玄坂1-2-3", "機械", number(1)],
        ["E2", "内国法人・組合", 50, "株式会社上場見本", "豊田市西町3-60", "化学", number(9)],
    ]
    files = {
        "sample.md": "".join(SAMPLE.read_text("utf-8").splitlines(keepends=True)[::8]),
        "all_20251226.csv": as_csv(filing(serial, "2025-12-26") for serial in range(1, 5)),
        "diff_20260105.csv": as_csv(
            [
                filing(2, "2026-01-05", "12", OSAKA, name="株式会社新見本"),
                filing(3, "2026-01-05", "21", closed="2026-01-04", cause="01"),
                filing(5, "2026-01-05", place=TOTTORI),
            ]
        ),
        "edinet.csv": as_csv(edinet),
        "crm.csv": f"法人番号,従業員数,資本金,担当\n{number(1)},40,非公開,一課\n{number(9)},7,,\n",
    }
    for name, text in files.items():
        (scratch / name).write_bytes(text.encode())
    run("company", "import", *files, "--data", data, cwd=scratch, env=home_at(scratch))
    (data / "state/lock").unlink(missing_ok=True)


if __name__ == "__main__":
    os.environ.pop("CLAUDE_CODE_SESSION_ID", None)
    frozen = Path(sys.argv[1]).absolute()
    frozen.mkdir(parents=True)  # never over an earlier one
    shutil.copy(CUSTOMERS, frozen)
    with tempfile.TemporaryDirectory() as inputs, tempfile.TemporaryDirectory() as work:
        write_folder(frozen / "data", Path(inputs))
        recorded = answers(frozen, Path(work))
    lines = (json.dumps(pair, ensure_ascii=False) + "\n" for pair in recorded.items())
    (frozen / "answers.jsonl").write_text("".join(lines), "utf-8")
