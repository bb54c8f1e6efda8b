"""A small register with the traps that a customer list meets."""

from jp_enterprise_query import DataFolder, import_files
from tests.support import number, write_labelled

SHIBUYA = "東京都渋谷区神宮前1-2-3"

COMPANIES = {
    "aoba": {"name": "株式会社青葉", "住所": SHIBUYA, "郵便番号": "1500001", "カナ": "アオバ"},
    "aoba_osaka": {"name": "株式会社青葉", "住所": "大阪府大阪市北区梅田1-1-1"},
    "holdings": {"name": "株式会社若竹ホールディングス", "住所": SHIBUYA},
    "first": {"name": "第一青葉株式会社", "住所": SHIBUYA},
    "cannon": {"name": "キヤノネット・ジャパン株式会社", "住所": SHIBUYA},
    "takasaki": {"name": "有限会社髙﨑製作所", "住所": "静岡県浜松市中央区東町18-7"},
    "renamed": {"name": "株式会社新芽", "住所": SHIBUYA, "旧商号": "株式会社古株"},
    "web": {"name": "株式会社電網", "住所": SHIBUYA, "website": "https://www.denmo.example.jp/"},
    "mail": {"name": "株式会社郵箱", "住所": SHIBUYA, "website": "gmail.com"},
    "kojin": {"name": "株式会社個人", "住所": SHIBUYA},
    "merged": {"name": "株式会社小川", "住所": SHIBUYA, "closed": "2020-04-01"},
    "merged_again": {"name": "株式会社中川", "住所": SHIBUYA, "closed": "2023-04-01"},
    "survivor": {"name": "株式会社大河", "住所": "北海道札幌市中央区北1条西2-1"},
    "parent": {"name": "株式会社双葉持株", "住所": SHIBUYA, "旧商号": "株式会社双葉"},
    "child": {"name": "株式会社双葉", "住所": SHIBUYA},
    "factory": {"name": "株式会社青葉大阪工場", "住所": "大阪府堺市堺区南瓦町3-1"},
    "formula": {"name": "=1+1株式会社", "住所": "北海道札幌市中央区", "郵便番号": "0600001"},
}
NUMBERS = {key: number(serial) for serial, key in enumerate(COMPANIES, 1)}
COMPANIES["merged"]["successor"] = NUMBERS["merged_again"]
COMPANIES["merged_again"]["successor"] = NUMBERS["survivor"]


def small_register(root):
    raw = write_labelled(root / "raw.md", COMPANIES.values())
    import_files(DataFolder.at(root / "data"), [raw])
    return root / "data"
