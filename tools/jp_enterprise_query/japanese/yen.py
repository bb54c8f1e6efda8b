"""Formatting yen. It is apart from `amounts`, whose imports would slow a search's start."""


def in_man(yen: int) -> str:
    """An amount as a Japanese reader expects it: 1億5,000万円."""
    amounts = {"兆": yen // 10**12, "億": yen // 10**8 % 10**4, "万": yen // 10**4 % 10**4}
    amounts[""] = yen % 10**4
    units = (f"{amount:,}{unit}" for unit, amount in amounts.items() if amount)
    return f"{''.join(units) or 0}円"
