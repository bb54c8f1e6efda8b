"""A licence list of any size, whose operators are a folder's own companies.

Usage: python -m benchmark.licences DATA OUT.csv [ROWS] [--unnumbered]
"""

import csv
import random
import sys

from jp_enterprise_query import Searcher

_HEADER = "営業施設名称 営業の種類 営業施設所在地 電話番号 法人名 法人番号 法人住所"
_HEADER += " 許可番号 許可満了日"
_KINDS = ("飲食店営業", "飲食店営業", "菓子製造業", "食肉販売業", "そうざい製造業")
_SHOPS = ("食堂", "喫茶", "うどん", "ベーカリー", "居酒屋", "焼肉")


def main() -> None:
    data, out, *rest = (word for word in sys.argv[1:] if word != "--unnumbered")
    rows, chance = int(rest[0]) if rest else 700_000, random.Random(1)
    with Searcher(data) as searcher, open(out, "w", encoding="utf-8", newline="") as file:
        # As in the real lists, a company has three or four rows on average, and a few have many.
        chosen = chance.sample(list(searcher.index.live), rows // 4)
        found = searcher.index.columns(chosen, "corporate_number", "name", "address").fetchall()
        writer = csv.writer(file)
        writer.writerow(_HEADER.split())
        for serial in range(rows):
            _, number, name, address = found[int(len(found) * chance.random() ** 1.5)]
            own = ["", ""] if "--unnumbered" in sys.argv else [number, address]
            shop = f"{chance.choice(_SHOPS)}{serial % 997}番館"
            phone = f"087-{800 + serial // 10_000}-{serial % 10_000:04}"
            writer.writerow(
                [shop, chance.choice(_KINDS), address, phone, name, *own, serial, "2040/3/31"]
            )


if __name__ == "__main__":
    main()
