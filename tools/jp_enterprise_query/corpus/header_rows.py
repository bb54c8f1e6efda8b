"""A header as a whole: two rows made one, and what an error may show of it."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.output_columns import added_columns
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.names import legal_form_of


def joined_header(header: Sequence[str], second: Sequence[str], headers: Headers) -> list[str]:
    """従業員数 over 男性 and 女性 is 従業員数(男性) and 従業員数(女性)."""
    joined, span = [], ""
    ours = min(added_columns(second).values(), default=len(second))  # which no heading spans
    for n, (top, cell) in enumerate(zip_longest(header, second, fillvalue="")):
        span, cell = top.strip() or (span if n < ours else ""), cell.strip()
        if cell in ("", span):
            joined.append(cell or top)
        elif not span or (headers.is_label(cell) and not _is_about_another(span, headers)):
            joined.append(cell)
        else:
            joined.append(f"{span}({cell.strip('()（）')})")
    return joined


def _is_about_another(span: str, headers: Headers) -> bool:
    """規模 only groups its columns, while 親会社 or 代表者 changes whose 住所 it is."""
    return headers.is_label(span) or bool(re.search("親|子会社|担当|前[期年]|工場|支店", span))


def shown_as_header(cells: Sequence[str]) -> str:
    """If the row is rather a company's, its other cells may be private."""
    is_a_company = [bool(legal_form_of(cell[:200]) or number_in(cell)) for cell in cells]
    if any(is_a_company) or any(re.search(r"\d-\d+-\d|@", cell[:200]) for cell in cells):
        cells = [cell if tells else "…" for cell, tells in zip(cells, is_a_company, strict=True)]
    return ", ".join(cells)[:200]
