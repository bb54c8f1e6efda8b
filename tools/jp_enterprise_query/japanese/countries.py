"""Telling an address abroad, among those in which no Japanese prefecture was found."""

import re

from jp_enterprise_query.japanese.folding import fold_text

# Japanese puts the country first. What follows it tells タイ王国 from タイムズビル.
_JAPANESE_NAMES = (
    "アメリカ|イギリス|フランス|ドイツ|イタリア|スペイン|オランダ|ベルギー|スイス|スウェーデン|"
    "ノルウェー|デンマーク|フィンランド|アイルランド|ルクセンブルク|ロシア|カナダ|メキシコ|ブラジル|"
    "オーストラリア|ニュージーランド|シンガポール|マレーシア|タイ|ベトナム|フィリピン|インドネシア|"
    "インド|イスラエル|ケイマン|バミューダ|米国|英国|英領|韓国|大韓民国|中華人民共和国|中華民国|"
    "中国(?=.{2,3}[省市])|台湾|香港"
)
_ENGLISH_NAMES = (
    r"u\.?s\.?a|united states|u\.k|united kingdom|england|france|germany|italy|spain|netherlands|"
    "belgium|switzerland|sweden|norway|denmark|finland|ireland|luxembourg|russia|canada|mexico|"
    "brazil|australia|new zealand|singapore|malaysia|thailand|vietnam|philippines|indonesia|india|"
    "israel|cayman|bermuda|korea|china|taiwan|hong kong"
)


def is_abroad(address: str) -> bool:
    """Whether it names a country that companies here often have. False may mean unknown."""
    pattern = rf"^(?:{_JAPANESE_NAMES})(?![ァ-ヺー])|\b(?:{_ENGLISH_NAMES})\b(?!.*japan)"
    return bool(re.search(pattern, fold_text(address[:300])))
