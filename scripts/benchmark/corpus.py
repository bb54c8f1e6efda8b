"""Inputs for a run: a scaled-up sample, a day's difference and a customer list."""

import csv
import random
from collections.abc import Sequence
from pathlib import Path

from jp_enterprise_query import Company
from jp_enterprise_query.files.locations import bundled
from jp_enterprise_query.ingest.sources import register
from jp_enterprise_query.japanese.identifiers import check_digit


def made_up_number(serial: int, series: str = "99") -> str:
    base = f"{series}{serial * 7_919_311 % 10**10:010d}"
    return f"{check_digit(base)}{base}"


def scale_sample(rows: int, path: Path) -> None:
    """The sample's fields and descriptions, dealt out again at random."""
    lines = bundled("data/sample/enterprises_all.md").read_text("utf-8").splitlines()
    sample = [
        dict(part.split("：", 1) for part in line.split(" | ")) for line in lines if " | " in line
    ]
    rng = random.Random(1)
    with path.open("w", encoding="utf-8") as out:
        for serial in range(1, rows + 1):
            first, *others = rng.sample(sample, 4)
            fields = first | {
                "法人番号": made_up_number(serial),
                "住所": others[0].get("住所", ""),
                "従業員数": str(int(rng.lognormvariate(2.6, 1.5)) + 1),
                "事業内容": "".join(other.get("事業内容", "") for other in others),
            }
            out.write(" | ".join(f"{label}：{value}" for label, value in fields.items()) + "\n")


def write_difference(companies: Sequence[Company], path: Path) -> None:
    """A difference of the register in which half the rows are new and half are moves."""
    with path.open("w", encoding="cp932", errors="replace", newline="") as out:
        for serial, company in enumerate(companies, 1):
            is_new = serial % 2
            cells = {
                0: str(serial),
                register.NUMBER: made_up_number(serial, "98")
                if is_new
                else company.corporate_number,
                register.PROCESS: "01" if is_new else "12",
                register.UPDATED: "2030-01-04",
                register.NAME: company.name,
                register.PREFECTURE: "東京都",
                register.CITY: "港区",
                register.STREET: f"芝{serial}番地",
                register.CURRENT: "1",
            }
            csv.writer(out).writerow(cells.get(n, "") for n in range(register.FIELDS))


def write_customers(companies: Sequence[Company], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as out:
        rows = ([c.name.replace("株式会社", "㈱"), c.text("address")] for c in companies)
        csv.writer(out).writerows([["会社名", "住所"], *rows])


def write_accounts(companies: Sequence[Company], path: Path) -> None:
    """A CRM's export, with own columns of ranks, amounts, dates and free text."""
    chance = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["法人番号", "ランク", "年間取引額(万円)", "最終訪問日", "メモ"])
        for serial, company in enumerate(companies):
            rank, amount = chance.choice("ABCD"), f"{int(chance.lognormvariate(6, 2)):,}"
            day = f"{chance.randint(2023, 2026)}/{chance.randint(1, 12)}/{chance.randint(1, 28)}"
            memo = f"{chance.choice(['見積を送付', '再訪の予定', '担当が交代'])}（案件{serial}）"
            writer.writerow([company.corporate_number, rank, amount, day, memo])
