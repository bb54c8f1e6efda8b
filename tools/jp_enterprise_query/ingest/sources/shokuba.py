"""しょくばらぼ, the labour ministry's site on workplaces. A dozen of its 634 columns are read."""

import re
from contextlib import suppress

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.ingest.records import Record
from jp_enterprise_query.ingest.sources.enriching import (
    NUMBER,
    Cells,
    Enriching,
    Layout,
    read_field,
)
from jp_enterprise_query.ingest.sources.source import HEARSAY, SECOND_HAND, trusted
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.identifiers import own_website
from jp_enterprise_query.messages import Message

_JOBS = tuple(
    f"ハローワークインターネットサービスの求人掲載-{kind}"
    for kind in ("一般求人（フルタイム）", "一般求人（パートタイム）", "新卒・既卒求人")
)
_FIELDS = {
    "企業規模": "employees",
    "業種": "industry",
    "事業概要": "description",
    "電話": "phone",
    "創業年": "founded",
    "証券コード": "securities_code",
}
_MARKETS = {
    "05": "名証",
    "06": "福証",
    "07": "札証",
    "08": "TOKYO PRO Market",
    "09": "セントレックス",
    "10": "Q-Board",
    "11": "アンビシャス",
    "12": "その他",
    "13": "プライム",
    "14": "スタンダード",
    "15": "グロース",
}
# These closed in 2022, and the file does not say where their companies went.
_FORMER_MARKETS = {"01": "東証1部", "02": "東証2部", "03": "マザーズ", "04": "JASDAQ"}


class Shokuba(Enriching):
    name = "shokuba"
    credit = "しょくばらぼ（厚生労働省）を加工して作成"
    download = "https://shokuba.mhlw.go.jp/"
    layout = Layout(
        Message("しょくばらぼ's file"),
        (
            "企業規模",
            "企業ホームページ",
            "採用ページ",
            "研修制度-有無",
            "メンター制度-有無",
            "自己啓発支援制度-有無",
            "キャリアコンサルティング制度-有無",
        ),
        (NUMBER, "企業規模", "業種", "企業ホームページ"),
        ("事業概要", "電話", "創業年", "証券コード", "市場区分", "更新日時", *_JOBS),
        full_width=100,
    )
    dates_records = True
    replaces = frozenset(["hiring", "market"])
    # It gives only a division, a line or two of text, and the start of business.
    trust = trusted(HEARSAY, "industry") | trusted(SECOND_HAND, "description", "founded")

    def fill(self, record: Record, cells: Cells) -> None:
        values = record.values
        for heading, field in _FIELDS.items():
            read_field(record, field, cells[heading], heading)
        if values.get("employees") == 0:  # not given
            del values["employees"]
        if website := own_website(cells["企業ホームページ"]):
            values["website"] = website
        if answers := {cells[heading][:1] for heading in _JOBS} & {"0", "1", "有", "無"}:
            values["hiring"] = bool(answers & {"1", "有"})
        code = re.split("[:：]", cells["市場区分"])[0].zfill(2)
        if code in _FORMER_MARKETS:
            values[f"{EXTRA}旧市場区分"] = _FORMER_MARKETS[code]
        else:
            read_field(record, "market", _MARKETS.get(code, cells["市場区分"]), "市場区分")
        with suppress(ValueError):
            record.date = read_date(cells["更新日時"])
