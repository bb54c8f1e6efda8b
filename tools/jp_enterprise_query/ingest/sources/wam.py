"""WAM NET's lists of services for people with disabilities, a file for each kind of service."""

from jp_enterprise_query.ingest.records import Record
from jp_enterprise_query.ingest.sources.enriching import NUMBER, Cells, read_field
from jp_enterprise_query.ingest.sources.layout import Layout
from jp_enterprise_query.ingest.sources.providers import NAME, Provider, Providers
from jp_enterprise_query.ingest.sources.source import SECOND_HAND, trusted
from jp_enterprise_query.japanese.websites import own_website
from jp_enterprise_query.wording import Message

_READING, _CITY, _STREET = "法人の名称_かな", "法人住所（市区町村）", "法人住所（番地以降）"


class Wam(Providers):
    name = "wam"
    credit = "障害福祉サービス等情報公表システム（WAM NET）を加工して作成"
    download = "https://www.wam.go.jp/content/wamnet/pcpub/top/sfkopendata/"
    layout = Layout(
        Message("WAM NET's file"),
        ("指定機関名", _READING, _CITY, "法人FAX番号", "事業所の名称", "事業所緯度", "事業所URL"),
        (NUMBER, NAME, "サービス種別", _READING, _CITY, _STREET, "法人電話番号", "法人URL"),
        file_name="sfkopendata",
    )
    trust = trusted(SECOND_HAND, "phone", "website")  # often they are a site's after all

    def fill(self, record: Record, cells: Cells) -> None:
        super().fill(record, cells)
        record.detail = Provider((cells[NAME], cells[_READING]), cells[_CITY] + cells[_STREET])
        if cells["法人電話番号"].strip("0-"):
            read_field(record, "phone", cells["法人電話番号"], "法人電話番号")
        if website := own_website(cells["法人URL"]):
            record.values["website"] = website
