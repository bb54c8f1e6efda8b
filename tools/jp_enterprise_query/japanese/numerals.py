"""Writing numbers in kanji, in digits and in 万. Reading amounts is slower to import: `amounts`."""

DIGITS = "〇一二三四五六七八九"
UNITS = {"千": 1000, "百": 100, "十": 10}


def in_digits(kanji: str) -> str:
    """二十三 and 二三 → 23."""
    total = pending = 0
    for character in kanji[:12]:
        if character in UNITS:
            total, pending = total + (pending or 1) * UNITS[character], 0
        else:
            pending = pending * 10 + DIGITS.index(character)
    return str(total + pending)


def in_kanji(digits: str) -> str:
    """23 → 二十三. Longer numbers go digit by digit."""
    plain = "".join(DIGITS[int(digit)] for digit in digits)
    if len(plain) != 2:
        return plain
    return (plain[0].replace("一", "") + "十" + plain[1]).replace("〇十", "").replace("〇", "")


def in_man(yen: int) -> str:
    """An amount as a Japanese reader expects it: 1億5,000万円."""
    amounts = {"兆": yen // 10**12, "億": yen // 10**8 % 10**4, "万": yen // 10**4 % 10**4}
    amounts[""] = yen % 10**4
    units = (f"{amount:,}{unit}" for unit, amount in amounts.items() if amount)
    return f"{''.join(units) or 0}円"
