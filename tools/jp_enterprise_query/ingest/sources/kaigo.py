"""The health ministry's lists of care services. Their phones and websites are each site's own."""

from jp_enterprise_query.ingest.sources.enriching import NUMBER
from jp_enterprise_query.ingest.sources.layout import Layout
from jp_enterprise_query.ingest.sources.providers import NAME, Providers
from jp_enterprise_query.wording import Message


class Kaigo(Providers):
    name = "kaigo"
    credit = "介護サービス情報公表システム（厚生労働省）を加工して作成 (CC BY 4.0)"
    download = "https://www.mhlw.go.jp/stf/kaigo-kouhyou_opendata.html"
    layout = Layout(
        Message("the file of 介護サービス"),
        (
            "都道府県コード又は市町村コード",
            "事業所名カナ",
            "サービスの種類",
            "方書（ビル名等）",
            NAME,
            "利用可能曜日",
            "介護保険の通常の指定基準を満たしている",
        ),
        (NUMBER, NAME, "サービスの種類"),
    )
