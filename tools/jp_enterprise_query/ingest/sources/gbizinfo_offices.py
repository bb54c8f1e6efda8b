"""gBizINFO's 事業所情報: the people insured at each office under the employees' pension scheme."""

from collections.abc import Iterable

from jp_enterprise_query.ingest.records import Conflict, Record, Rejected
from jp_enterprise_query.ingest.sources.enriching import NUMBER, Cells, first_and_all
from jp_enterprise_query.ingest.sources.gbizinfo import COMPANY_HEADINGS, GbizinfoFile
from jp_enterprise_query.ingest.sources.layout import Layout
from jp_enterprise_query.ingest.sources.source import OFFICIAL, trusted
from jp_enterprise_query.japanese.amounts import is_blank, read_count
from jp_enterprise_query.wording import Message


class Offices(GbizinfoFile):
    name, file = "gbizinfo_offices", "Jigyousyojoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="事業所情報"),
        (
            *COMPANY_HEADINGS,
            "名称(カナ)",
            "事業所住所",
            "事業所住所(カナ)",
            "被保険者数",
            "全喪年月日",
        ),
        (NUMBER, "被保険者数", "全喪年月日"),
        file_name=file,
    )
    replaces = frozenset(["insured"])
    trust = trusted(OFFICIAL, *replaces)

    def fill(self, record: Record, cells: Cells) -> None:
        count, left = cells["被保険者数"], cells["全喪年月日"]
        if left and not is_blank(left):
            record.values["insured"] = 0
        elif not count or is_blank(count):
            record.detail = "uncounted"
        else:
            try:
                record.values["insured"] = read_count(count)
            except ValueError as error:
                raise Rejected(f"被保険者数 {count[:40]!r}: " + str(error)) from None

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """Offices have no id, so two equal rows are two offices."""
        (record, offices), total, has_uncounted = first_and_all(records), 0, False
        for office in offices:
            total += int(str(office.values.get("insured", 0)))
            has_uncounted |= bool(office.detail)
        record.values = {} if has_uncounted and not total else {"insured": total}
        return record, []
