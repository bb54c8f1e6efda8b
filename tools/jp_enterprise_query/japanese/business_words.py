"""The words in which a description tells its business, without names and boilerplate."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from jp_enterprise_query.japanese.folding import fold, fold_kana, fold_text
from jp_enterprise_query.japanese.names import parse_name
from jp_enterprise_query.japanese.words import as_noun, read_entries, tagged_words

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

# Words that a company in any trade may use of itself.
_OF_ANY_TRADE = """
    国内 海外 国内外 国際 世界 全国 地域 地区 現地 欧州 北米 南米 米州 米国 中国 韓国
    台湾 アジア グローバル 中華 人民 共和 合衆 連邦 王国 有限 責任 組合 法人 企業 会社
    本社 支社 支店 営業 拠点 工場 グループ 事業 業務 部門 分野 領域 活動 主要 主力
    中心 中核 主体 各種 一般 総合 関連 関係 共同 専用 独自 自社 他社 同社 当社 顧客
    客様 取引 取引先 市場 業界 製品 商品 用品 サービス ブランド ソリューション 販売 製造
    生産 開発 企画 提供 展開 運営 管理 統括 支援 推進 実施 実現 対応 利用 活用 使用
    導入 供給 仕入 購入 委託 受託 提案 構築 強化 拡大 向上 創出 貢献 価値 課題 解決
    目的 目標 理念 戦略 マニュファクチャリング ノース サウス イースト ウエスト
    インターナショナル ホールディングス プライム 大口 ミッション ビジョン ニーズ ビジネス
    モデル センター 経営 広報 基礎 技術 ノウハウ 機能 特徴 内容 概要 状況 事項 以下
    以上 下記 上記 前述 現在 今後 年間 期間 変更 設立 創業 取得 譲渡 合併 清算 結了
    注記 上場 以外 複数 詳細 各々 総数 準拠 支配 ifrs 存在 設備 研究 成長 決議
    取締 手続 提出 開催 分類 区別 構成 同一 同様 重要 必要 可能 多様 一部 全体 場合
    対象 範囲
"""
_NO_NOUNS = ("動詞", "形容詞", "形状詞", "接頭辞")
_ANY_TRADE = frozenset(map(fold, _OF_ANY_TRADE.split()))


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


def tells_no_trade(texts: Sequence[str]) -> Callable[[tuple[str, ...]], bool]:
    """The test for their phrases that are a name, no noun, or a word of every company."""
    sentences = (each for text in texts for each in re.findall(r"[^。]{1,1000}", fold_text(text)))
    entries = (entry for sentence in sentences for entry in read_entries(sentence))
    unfit = {fold_kana(each.text) for each in entries if each.is_name or each.kind in _NO_NOUNS}
    unfit.update(name.lower() for text in texts for name in re.findall("[A-Z]{6,}", text))

    def test(phrase: tuple[str, ...]) -> bool:
        words = {*phrase, "".join(phrase)}
        is_a_scrap = phrase[0] in "他用社品各同当" or phrase[-1] in "等他"  # その他化粧品
        return is_a_scrap or not (words.isdisjoint(unfit) and words.isdisjoint(_ANY_TRADE))

    return test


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
