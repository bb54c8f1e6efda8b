"""The words in which a description tells its business, without names and boilerplate."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.japanese.words import as_noun, tagged_words

_NAME = r"[ァ-ヺー・一-鿿々A-Za-z0-9&.-]{0,30}"

_LATIN = r"[A-Za-z0-9 .,&'()-]"

_FOREIGN_FORMS = (
    "ltd|limited|inc|llc|corp|corporation|company|co|gmbh|ag|pte|pty|pt|sdn|bhd|ltda|"
    r"s\.?a\.?s?|b\.?v|n\.?v|c\.?v|s\.?r\.?l|s\.?p\.?a(?=\.)"
)

_COMPANIES = (
    rf"{_NAME}(?:(?:株式|有限|合同)会社|\([株有同]\)){_NAME}",
    r"[一-鿿A-Za-z()]{0,30}公司",
    rf"(?<!{_LATIN}){_LATIN}{{0,80}}?(?<![a-z])(?:{_FOREIGN_FORMS})(?![a-z]){_LATIN}*",
)

_SET_PHRASES = (
    "[^。]{0,40}特定上場会社[^。]*",  # every holding company has this sentence on insider trading
    "(?:非?連結|完全)?子会社|(?:関連|関係|持株|親)会社|持分法(?:非?適用)?|企業集団|非?連結",
    "財務諸表|経理の状況|注記事項|有価証券報告書|(?:会計|事業)年度|(?:事業の?)?系統図",
    "(?:報告|単一)?セグメント(?:情報)?|位置(?:付け|づけ)|記載|省略|当該|当行|区分|述べ|営ん",
)


def business_only(text: str, own_name: str) -> str:
    """The text without the names of companies, and without the phrases that every filing has."""
    text = unicodedata.normalize("NFKC", text)
    text = re.sub("|".join([*_SET_PHRASES, *_COMPANIES]), "。", text, flags=re.IGNORECASE)
    # A company named just 物流 is in that business all the same.
    core = parse_name(own_name).core
    is_coined = len(core) > 2 and not ((noun := as_noun(core)) and noun.lemma and not noun.is_name)
    return re.sub(re.escape(core), "。", text, flags=re.IGNORECASE) if is_coined else text


def phrase_weights(texts: Sequence[str]) -> dict[tuple[str, ...], float]:
    """The weight of each phrase in the texts. Each text counts equally, however long it is."""
    uses: dict[tuple[str, ...], float] = defaultdict(float)
    for text in texts:
        counted = Counter(_phrases(text))
        weights = {phrase: count**0.75 / len(phrase) for phrase, count in counted.items()}
        length = math.hypot(*weights.values())
        for phrase, weight in weights.items():
            uses[phrase] += weight / length
    return uses


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    """Content words. One character says little, so it comes with its neighbour: 自動+化."""
    before = ""
    for word, is_content in tagged_words(text):
        if not (is_content and any(map(str.isalpha, word))):
            before = ""
            continue
        if len(word) > 1:
            yield (word,)
        if min(len(before), len(word)) == 1:
            yield before, word
        before = word
