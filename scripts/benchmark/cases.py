"""The queries, each as a command and as what the peers need in order to answer it too."""

import shlex
from dataclasses import dataclass, field, replace

from jp_enterprise_query import Filters, View
from jp_enterprise_query.search.searcher import Mode

TOKYO, SMALL = Filters(location=("東京",)), Filters(location=("東京",), max_employees=50)
SENTENCE = (
    "中小企業の人手不足を解消するために、クラウドで勤怠管理や給与計算を自動化するサービスを"
    "開発し、導入支援やコンサルティングまで全国で提供している会社を探しています"
)

_FLAGS = {"regex": "-E", "literal": "-F", "any": "--any", "own": "--own-business"}


@dataclass(frozen=True)
class Case:
    filters: Filters = field(default_factory=Filters)
    view: View = field(default_factory=View)
    query: str | None = None
    mode: Mode = "query"

    def command(self) -> list[str]:
        flag = [_FLAGS[self.mode]] if self.mode in _FLAGS else []
        words = ["company-grep", *flag, self.query] if self.query else ["company-search"]
        for name, value in self.filters.to_json().items():
            for each in value if isinstance(value, list) else [value]:
                amount = f"{each}円" if name.endswith("_yen") else str(each)
                words += ["--" + name.removesuffix("_yen").replace("_", "-"), amount]
        view = self.view
        words += ["--sort", view.sort] if view.sort else []
        words += ["--offset", str(view.offset)] if view.offset else []
        return words + (["--group-by", ",".join(view.group_by)] if view.group_by else [])

    def __str__(self) -> str:
        return shlex.join(word[:24] for word in self.command()).replace("'", "")


def _groups(*fields: str) -> View:
    return View(group_by=fields, limit=0)


FILTERS = [
    Case(),
    Case(SMALL),
    Case(Filters(location=("鳥取",), min_employees=300)),
    Case(Filters(location=("東京都渋谷区",), sub_industry=("HR Tech",))),
    Case(Filters(location=("関西",), industry=("製造業",), min_capital_yen=10**8)),
    Case(Filters(funding_stage=("Series A",), founded_after="2015")),
    Case(Filters(min_employees=10, max_employees=300), View(sort="employees")),
    Case(TOKYO, View(sort="capital")),
    Case(Filters(founded_before="1990"), View(sort="founded:asc")),
    Case(SMALL, View(sort="name")),
    Case(Filters(min_employees=5), View(sort="employees", offset=100_000)),
    Case(view=_groups("prefecture")),
    Case(SMALL, _groups("industry")),
    Case(Filters(industry=("製造業",)), _groups("employees")),
    Case(Filters(max_employees=50), _groups("prefecture", "industry")),
    Case(view=_groups("industry", "employees")),
    Case(Filters(min_capital_yen=10**7), _groups("prefecture", "founded")),
]
# What can be asked of the register with insured counts, where most values are estimates.
THIN_FILTERS = [
    Case(),
    Case(SMALL),
    Case(Filters(location=("鳥取",), min_employees=300)),
    Case(Filters(location=("関西",), industry=("建設業",))),
    Case(Filters(location=("福岡市",), founded_after="2023")),
    Case(Filters(min_employees=10, max_employees=300), View(sort="employees")),
    Case(SMALL, View(sort="name")),
    Case(view=_groups("prefecture")),
    Case(Filters(max_employees=50), _groups("prefecture", "sector")),
]
# No peer folds names or reads addresses, so these are timed only as commands.
LOOKUPS = [
    Case(Filters(name="青葉")),
    Case(Filters(name="JR東日本")),
    Case(Filters(name="マブチモータース")),
    Case(Filters(name="サービス")),
    Case(Filters(location=("東京都渋谷区神宮前",))),
]
OWN_COLUMNS = [
    Case(Filters(where=("ランク=A",))),
    Case(Filters(where=("年間取引額>=1億",))),
    Case(Filters(where=("最終訪問日<2025-07",))),
    Case(Filters(where=("メモ~見積",))),  # no two cells are the same
    Case(Filters(where=("ランク=A|B", "年間取引額>=1000万")), View(sort="年間取引額")),
    Case(view=_groups("ランク", "年間取引額")),
]
TEXTS = [
    *(Case(query=word) for word in ("冷凍食品", "介護", "半導体", "電池", "物流", "事業")),
    *(Case(query=word) for word in ("コンサル", "サービス", "クラウドサービス", "子会社")),
    *(Case(query=word) for word in ("連結子会社", "不動産", "M&A", "ものづくり")),
    Case(query="AI OR 機械学習"),
    Case(query="医療機器 製造 -輸入"),
    Case(SMALL, query="HR Tech OR 人事 OR 採用"),
    Case(TOKYO, query="事業"),
    Case(view=View(offset=5000), query="販売"),
]
# As people type them. No peer reads these, so they are timed only as commands.
EVERYDAY = [
    Case(query=text)
    for text in (
        *(
            "金型製造",
            "医療機器の製造販売",
            "食品の卸売",
            "産業廃棄物収集運搬",
            "お葬式",
            "ネット通販",
        ),
        *(
            "鳥取の工務店",
            "大阪の従業員100人以上の製造業",
            "保育園を運営している会社",
            "スマホゲーム",
        ),
        *(
            "物流倉庫の運営",
            "中古車 買取",
            "外壁の塗装や防水が得意な会社を探して",
            "飲食店向けの予約システム",
        ),
        *("半導体の検査装置を作っているメーカー", "清酒または焼酎", "勤怠管理クラウド"),
    )
]
OWN_BUSINESS = [replace(case, mode="own") for case in TEXTS]
SENTENCES = [Case(query=SENTENCE, mode="any")]
PATTERNS = [
    Case(query="従業員.*[1-4][0-9]名", mode="regex"),
    Case(query="冷凍食品", mode="literal"),
    Case(query="事業", mode="literal"),
    Case(query="SaaS", mode="literal"),
]
WIDE_PATTERN = Case(query="[ァ-ン].{30}[販売]{2}", mode="regex")
BARE_PATTERNS = [Case(query="[0-9]{4}年[0-9]+月", mode="regex")]  # no literal of two characters
