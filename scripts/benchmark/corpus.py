"""Inputs for a run: scaled-up samples and registers, counts, a day's difference and lists."""

import csv
import io
import lzma
import random
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from pathlib import Path

import openpyxl

from jp_enterprise_query import Company
from jp_enterprise_query.ingest.sources import register
from jp_enterprise_query.ingest.sources.gbizinfo_details import Offices
from jp_enterprise_query.japanese.identifiers import check_digit
from jp_enterprise_query.locations import bundled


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


def register_rows(path: Path) -> Iterator[list[str]]:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as data:
        yield from csv.reader(io.TextIOWrapper(data, "utf-8-sig", newline=""))


def scale_register(real: Path, rows: int | None, path: Path) -> None:
    """The real rows over and over. Each round has new numbers, of the same registry offices."""
    rounds = ((n, row) for n in (count() if rows else [0]) for row in register_rows(real))
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        for sequence, (round_, row) in enumerate(islice(rounds, rows), 1):
            if round_:
                base = f"{row[register.NUMBER][1:5]}9{sequence:07}"
                row[register.NUMBER] = f"{check_digit(base)}{base}"
            writer.writerow([sequence, *row[1:]])


def write_insured(filings: Path, share: float, path: Path) -> None:
    """gBizINFO's 事業所情報, with one office for each of a random share of the companies."""
    chance = random.Random(2)
    with path.open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["法人番号", *Offices.layout.marks])
        for row in (row for row in register_rows(filings) if chance.random() < share):
            name, address = row[register.NAME], "".join(row[register.PREFECTURE :][:3])
            insured = int(chance.lognormvariate(1.5, 1.3))
            writer.writerow([row[register.NUMBER], name, address, "", address, "", insured, ""])


def write_descriptions(filings: Path, share: float, labelled: Path, path: Path) -> None:
    """A list that gives the descriptions of a file of labelled lines to a share of companies."""
    chance = random.Random(3)
    with labelled.open(encoding="utf-8") as lines, path.open("w", encoding="utf-8") as out:
        texts = cycle(line.partition("事業内容：")[2] for line in lines if "事業内容：" in line)
        for row in (row for row in register_rows(filings) if chance.random() < share):
            out.write(f"法人番号：{row[register.NUMBER]} | 事業内容：{next(texts)}")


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


def write_sparse_workbook(company: Company, path: Path) -> None:
    """Two rows, and a stray space in the last row that a sheet can have."""
    book = openpyxl.Workbook()
    for row in (["会社名", "住所"], [company.name, company.text("address")]):
        book.active.append(row)
    book.active["R1048576"] = " "
    book.save(path)
