"""The words around a term that tell whose business it is: 造船事業, but 造船向け.

Each is a run of words as `tokenize` gives them.
"""

from collections.abc import Sequence
from itertools import product

Cues = list[tuple[str, ...]]


def _cues(text: str) -> Cues:
    return [tuple(cue.split("+")) for cue in text.split()]


# Straight after the term.
MENTION_ENDINGS = _cues(
    "向け 向 用 用途 業界 業+界 市場 関連 部品 原料 各社 業者 へ に+納入 に+卸 に+卸す に+卸し "
    "に+供給 に+販売 で+販売 を+通じ を+対象 を+顧客 に+対し に+使用 に+使わ"
) + list(product(("所", "会社", "業", "企業", "店", "メーカー", "産業", "分野"), ("向け", "へ")))
OWN_ENDINGS = _cues("事業 部門 製造 販売 専門 セグメント 運営 業務 サービス 工事 卸売 小売")
# Later in its sentence.
USES = _cues("用途 使用 向け 用い 使わ 分野 業界 業+界 顧客 対象 へ")
PURSUITS = _cues("行つ 営ん 主 主な 展開")
# On either side of it. A filing names the subsidiary that runs each business.
DOING = _cues("製造 販売 運営")
A_COMPANY = _cues("株 株式")
# Anywhere: whoever uses these supplies other trades, and names them.
SUPPLIER_WORDS = _cues("用途 使用 メーカー 向け 部品 装置")


def rate_ending(after: Sequence[str]) -> int:
    """-1 if these words make what they follow a mention, 1 if a business, and else 0."""
    endings = {tuple(after[:1]), tuple(after[:2])}  # none is longer
    if not endings.isdisjoint(MENTION_ENDINGS):
        return -1
    return int(not endings.isdisjoint(OWN_ENDINGS) or any((word,) in DOING for word in after[:2]))
