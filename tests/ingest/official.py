"""Rows in the layouts of the sources that add to companies."""

from tests.support import number

_GBIZINFO = {
    "Jigyousyojoho": "名称,名称(カナ),事業所住所,事業所住所(カナ),被保険者数,全喪年月日",
    "Hojokinjoho": "証明日,名称,金額,対象,発行元",
    "Chotatsujoho": "受注日,件名,落札価格,組織名,備考",
    "Hyoshojoho": "証明日,名称,対象,部門,発行元,備考",
    "TodokedeNinteijoho": "証明日,名称,対象,部門,発行元",
    "Tokkyojoho": "特許/意匠/商標,登録番号,出願年月日,特許_FI分類_コード値,商標_類_コード値,"
    "文献固定アドレス",
    "Zaimujoho": "会計基準,事業年度,回次,売上高,売上高（単位),"
    + "".join(
        f"{figure},{figure}（単位）,"
        for figure in ("営業収益", "営業収入", "営業総収入", "経常収益", "正味収入保険料")
    )
    + "資本金,資本金(単位),従業員数,従業員数(単位)",
    "Kihonjoho": "登記記録の閉鎖等年月日,登記記録の閉鎖等の事由,組織種別,状態,代表者名称,資本金,"
    "従業員数,企業規模詳細(男性),事業概要,WebサイトURL,事業種目,設立年月日",
}
HEADERS = {
    name: f"法人番号,商号または名称,登記住所,{columns},キー情報,最終更新日".split(",")
    for name, columns in _GBIZINFO.items()
}
JOBS = "ハローワークインターネットサービスの求人掲載-一般求人（フルタイム）"
HEADERS["shokuba"] = (
    f"法人番号,企業名,{JOBS},企業規模,業種,事業概要,企業ホームページ,採用ページ,電話,創業年,"
    "証券コード,市場区分,研修制度-有無,メンター制度-有無,更新日時"
).split(",")
HEADERS["wam"] = (  # noqa: SIM905
    "指定機関名,法人の名称,法人の名称_かな,法人番号,法人住所（市区町村）,法人住所（番地以降）,"
    "法人電話番号,法人FAX番号,法人URL,サービス種別,事業所の名称,事業所電話番号,事業所URL"
).split(",")
HEADERS["kaigo"] = (  # noqa: SIM905
    "事業所名,事業所名カナ,サービスの種類,方書（ビル名等）,電話番号,法人番号,法人の名称,利用可能曜日,URL"
).split(",")


def table(layout, *rows, header=None):
    """A row is a company's serial, and its cells by heading."""
    header = header or HEADERS[layout]
    every = (
        {"法人番号": number(serial)}
        | dict.fromkeys(("商号または名称", "法人の名称"), f"株式会社見本{serial}")
        | cells
        for serial, cells in rows
    )
    return [header, *([row.get(heading, "") for heading in header] for row in every)]


def invoice(
    serial,
    registered="2023-10-01",
    cancelled="",
    lapsed="",
    kind="2",
    latest="1",
    updated="2026-01-05",
):
    name = "株式会社見本" if kind == "2" else "匿名の個人"
    cells = ["1", f"T{number(serial)}", "01", "0", kind, "1", latest, registered, updated]
    return [*cells, cancelled, lapsed, *[""] * 7, name, *[""] * 5]
