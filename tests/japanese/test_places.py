import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.addresses import parse_address
from jp_enterprise_query.japanese.municipalities import all_areas
from jp_enterprise_query.japanese.places import Place, resolve_location
from jp_enterprise_query.locations import bundled_table
from tests.support import refusal_skips

CASES = [
    ("東京都渋谷区神宮前1-2-3", "東京", "hit"),
    ("東京都渋谷区神宮前1-2-3", "東京都渋谷区", "hit"),
    ("東京都渋谷区神宮前1-2-3", "東京都渋谷区神宮前", "hit"),
    ("東京都渋谷区神宮前1-2-3", "渋谷区", "hit"),
    ("東京都渋谷区神宮前1-2-3", "Tokyo", "hit"),
    ("東京都渋谷区神宮前1-2-3", "东京", "hit"),
    ("東京都渋谷区神宮前1-2-3", "とうきょう", "hit"),
    ("東京都渋谷区神宮前1-2-3", "13", "hit"),
    ("東京都渋谷区神宮前1-2-3", "23区", "hit"),
    ("東京都渋谷区神宮前1-2-3", "Shibuya", "hit"),
    ("〒150-0001 渋谷区神宮前一丁目２番３号", "東京都", "hit"),
    ("横浜市西区みなとみらい1-1", "神奈川", "hit"),
    ("神奈川県横浜市西区みなとみらい1-1", "横浜", "hit"),
    ("兵庫県神戸市中央区港島1-1", "関西", "hit"),
    ("茨城県龍ケ崎市100番地", "龍ヶ崎市", "hit"),
    ("広島県府中町本町1-1", "安芸郡府中町", "hit"),
    ("三重県四日市市諏訪町1-5", "四日市市", "hit"),
    ("東京都渋谷区神宮前1-2-3", "京都", "miss"),
    ("東京都八王子市元本郷町3-24", "23区", "miss"),
    ("大阪府東大阪市荒本北1-1", "大阪市", "miss"),
    ("大阪府大阪市福島区福島1-1", "福島", "miss"),
    ("広島県安芸郡府中町本町1-1", "広島県府中市", "miss"),
    ("東京都府中市宮西町2-24", "府中市", "error"),
    ("東京都中央区銀座1-1", "中央区", "error"),
    ("東京都中央区銀座1-1", "東亰県", "error"),
    ("東京都渋谷区神宮前一丁目2番3号", "渋谷区神宮前1", "hit"),
    ("東京都渋谷区神宮前10-1", "渋谷区神宮前1", "miss"),
    ("東京都中央区日本橋茅場町1-1", "東京都中央区日本橋", "hit"),
    ("広島県安芸郡府中町本町1-1", "広島県安芸郡", "hit"),
    ("静岡県浜松市中区元城町103", "浜松市", "hit"),
    ("東京都西多摩郡瑞穂町箱根ケ崎1", "多摩地域", "hit"),
    ("東京都渋谷区神宮前1-2-3", "港区、渋谷区", "error"),
    ("東京都渋谷区神宮前1-2-3", "渋谷区 港区", "error"),
    ("神奈川県横浜市西区北幸1-1", "横浜市北区", "error"),
    ("東京都渋谷区神宮前1-2-3", "131131", "error"),
    ("東京都渋谷区神宮前1-2-3", "", "error"),
]


@pytest.mark.parametrize(("written", "location", "expected"), CASES)
def test_a_location_covers_its_addresses_and_no_others(written, location, expected):
    if expected == "error":
        with pytest.raises(BadRequest):
            resolve_location(location)
        return
    address = parse_address(written)
    covered = any(
        place.prefecture == address.prefecture
        and place.covers_city(address.city)
        and place.covers_street(address.rest)
        for place in resolve_location(location)
    )
    assert covered == (expected == "hit")


@pytest.mark.parametrize(
    ("label", "spellings"),
    [
        (
            "東京都渋谷区",
            ["東京都渋谷", "東京 渋谷区", "しぶやく", "13113", "131130", "东京涩谷区"],
        ),
        ("東京都渋谷区", ["Shibuya-ku", "Shibuya City", "Shibuya, Tokyo, Japan", "Tokyo Shibuya"]),
        ("神奈川県横浜市", ["横滨", "橫濱市", "Yokohama-shi", "14100"]),
        ("神奈川県横浜市西区", ["横浜西区", "Nishi-ku, Yokohama"]),
        ("大阪府", ["大阪", "Ōsaka", "Oosaka-fu", "27000", "270008"]),
        ("群馬県", ["Gunma", "Gumma-ken"]),
        ("北海道", ["1", "01", "北海道地方", "Hokkaidō"]),
        ("沖縄県", ["冲绳", "沖繩縣"]),
        ("神奈川県川崎市", ["川崎"]),  # not 川崎区 or 川崎町
        ("広島県府中市", ["広島府中"]),  # not 府中町
        ("兵庫県姫路市飾磨区", ["姫路市飾磨区"]),  # part of a town's name, not a ward
        ("東京都渋谷区神宮前1丁目", ["〒150-0001 渋谷区 神宮前1丁目"]),
    ],
)
def test_a_place_goes_by_many_names(label, spellings):
    for spelling in spellings:
        assert [place.label for place in resolve_location(spelling)] == [label]


def test_every_label_resolves_to_its_own_place():
    for area in all_areas()[::7]:
        place = Place(area.prefecture, area.city or None)
        assert resolve_location(place.label) == (place,)


def test_regions_consist_of_real_places():
    real = {Place(area.prefecture, area.city or None) for area in all_areas()}
    for names, _ in bundled_table("regions.tsv"):
        [places] = {resolve_location(name) for name in names.split(",")}
        assert set(places) <= real
    assert len(resolve_location("23区")) == 23
    assert resolve_location("関西地方") == resolve_location("關西")


@pytest.mark.parametrize(
    ("location", "offered"),
    [
        ("府中市", "東京都府中市, 広島県府中市"),
        ("中野", "東京都中野区, 長野県中野市"),
        ("東亰県", "nearest are 東京都"),
        ("Yokohoma", "nearest are 神奈川県横浜市"),
    ],
)
def test_an_unclear_location_is_refused_with_candidates(location, offered):
    with pytest.raises(BadRequest, match=offered):
        resolve_location(location)


@given(st.text(max_size=20))
def test_any_street_after_a_city_is_read_or_refused_cleanly(street):
    with refusal_skips(BadRequest):
        assert resolve_location(f"渋谷区{street}")[0].city == "渋谷区"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("米子市,境港市,西伯郡,日野郡", "鳥取県米子市 鳥取県境港市 鳥取県西伯郡 鳥取県日野郡"),
        ("渋谷区、新宿区，", "東京都渋谷区 東京都新宿区"),
        ("Tokyo, Osaka, Japan", "東京都 大阪府"),
        ("13113,27", "東京都渋谷区 大阪府"),
        ("渋谷区神宮前,港区赤坂", "東京都渋谷区神宮前 東京都港区赤坂"),
        ("北海道,福島", "北海道 福島県"),
        ("鳥取,米子", "鳥取県 鳥取県米子市"),
        ("Shibuya, Tokyo", "東京都渋谷区"),
        ("東京都、港区", "東京都港区"),
        ("渋谷区, 神宮前", "東京都渋谷区神宮前"),
    ],
)
def test_commas_separate_places_unless_the_whole_is_one(text, labels):
    assert [place.label for place in resolve_location(text)] == labels.split()


@pytest.mark.parametrize(
    "text", ["米子市,西泊郡", "米子市,府中市", "米子市 西伯郡", "中央区日本橋"]
)
def test_a_slip_in_a_list_is_not_taken_for_a_street(text):
    with pytest.raises(BadRequest):
        resolve_location(text)


@pytest.mark.parametrize("text", ["大阪市周辺", "横浜市近郊", "京都市外"])
def test_the_surroundings_of_a_city_are_not_taken_for_a_street(text):
    with pytest.raises(BadRequest, match="no border"):
        resolve_location(text)
