"""gBizINFO's five files of activities, each with a row for every subsidy, award or the like."""

from collections.abc import Iterable

from jp_enterprise_query.ingest.records import Candidate, Conflict, Input, Record, Rejected
from jp_enterprise_query.ingest.sources.enriching import NUMBER, Cells, first_and_all
from jp_enterprise_query.ingest.sources.gbizinfo import COMPANY_HEADINGS, GbizinfoFile
from jp_enterprise_query.ingest.sources.layout import Layout, changed_layout, heading_key
from jp_enterprise_query.ingest.sources.source import OFFICIAL, trusted
from jp_enterprise_query.wording import OR, Message, joined

_GRANT_HEADINGS = (*COMPANY_HEADINGS, "証明日", "名称", "対象", "発行元")
_METADATA = "キー情報"  # and all that follows it
_RIGHTS = {"特許": "patents", "意匠": "designs", "商標": "trademarks"}


class _Counted(GbizinfoFile):
    """A row counts as one in the field that the source replaces."""

    def fill(self, record: Record, cells: Cells) -> None:
        record.values = dict.fromkeys(self.replaces, 1)

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        record, every = first_and_all(records)
        record.values = dict.fromkeys(self.replaces, sum(1 for _ in every))
        return record, []


class Subsidies(_Counted):
    name, file = "gbizinfo_subsidies", "Hojokinjoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="補助金情報"),
        (*_GRANT_HEADINGS, "金額"),
        (NUMBER, "金額"),
        file_name=file,
    )
    replaces = frozenset(["subsidies"])
    trust = trusted(OFFICIAL, *replaces)


class Contracts(_Counted):
    name, file = "gbizinfo_contracts", "Chotatsujoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="調達情報"),
        (*COMPANY_HEADINGS, "受注日", "件名", "落札価格", "組織名"),
        (NUMBER, "件名", "落札価格"),
        file_name=file,
    )
    replaces = frozenset(["contracts"])
    trust = trusted(OFFICIAL, *replaces)


class Patents(GbizinfoFile):
    name, file = "gbizinfo_patents", "Tokkyojoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="特許情報"),
        (
            *COMPANY_HEADINGS,
            "特許/意匠/商標",
            "出願年月日",
            "特許_FI分類_コード値",
            "商標_類_コード値",
            "文献固定アドレス",
        ),
        (NUMBER, "特許/意匠/商標", "登録番号"),
        file_name=file,
    )
    replaces = frozenset(_RIGHTS.values())
    trust = trusted(OFFICIAL, *replaces)

    def fill(self, record: Record, cells: Cells) -> None:
        if not (field := _RIGHTS.get(kind := cells["特許/意匠/商標"])):
            raise Rejected(
                Message("{kind!r} is none of {kinds}", kind=kind[:40], kinds=joined(_RIGHTS))
            )
        record.values = dict.fromkeys(_RIGHTS.values(), 0)
        if number := cells["登録番号"]:  # else it is only applied for
            record.values[field], record.detail = 1, (field, number)

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        """A right has a row for each class that it is filed under."""
        record, every = first_and_all(records)
        numbers: dict[str, set[str]] = {field: set() for field in _RIGHTS.values()}
        for field, number in filter(None, (each.detail for each in every)):
            numbers[field].add(number)
        record.values = {field: len(its) for field, its in numbers.items()}
        return record, []


class _Certified(GbizinfoFile):
    """名称 is the certificate or the award, and not the company."""

    replaces = frozenset(["certifications"])

    def fill(self, record: Record, cells: Cells) -> None:
        if not (title := " ".join(cells["名称"].split())):
            raise Rejected(Message("no {heading}", heading="名称"))
        record.values["certifications"], record.detail = (title,), title

    def combine(self, records: Iterable[Record]) -> tuple[Record, list[Conflict]]:
        record, every = first_and_all(records)
        record.values["certifications"] = tuple(sorted({each.detail for each in every}))
        return record, []


class Awards(_Certified):
    name, file = "gbizinfo_awards", "Hyoshojoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="表彰情報"),
        (*_GRANT_HEADINGS, "部門"),
        (NUMBER, "名称", "部門", "備考"),
        file_name=file,
    )


class Certifications(_Certified):
    name, file = "gbizinfo_certifications", "TodokedeNinteijoho"
    layout = Layout(
        Message("gBizINFO's {file}", file="届出・認定情報"),
        (*_GRANT_HEADINGS, "部門"),
        (NUMBER, "名称", "部門"),
        file_name=file,
    )

    def recognise(self, candidate: Candidate) -> Input | None:
        """The file of awards has one column more, and under another heading would pass for this."""
        if (header := self.layout.find(candidate)) and not self.layout.matches_file_name(candidate):
            headings = candidate.sample[header.row].cells[: header.position(_METADATA)]
            known = set(map(heading_key, ("", NUMBER, *self.layout.marks)))
            if strange := [each for each in headings if heading_key(each) not in known]:
                title = Message(
                    "gBizINFO's {file}", file=joined(["届出・認定情報", "表彰情報"], OR)
                )
                raise changed_layout(
                    candidate, title, Message("it has a column {heading}", heading=strange[0][:40])
                )
        return super().recognise(candidate)
