import csv
import lzma
from itertools import islice

import pytest

from jp_enterprise_query.corpus.address_parts import STREET, join_address
from jp_enterprise_query.japanese.addresses import parse_address


def joined(prefecture, city, street):
    join_address(values := {"prefecture": prefecture, "city": city, STREET: street})
    return values["address"]


@pytest.mark.parametrize(
    "parts",
    [
        ("鳥取県", "倉吉市", "関金町安歩45"),
        ("鳥取県", "鳥取市", "北村424"),
        ("大阪府", "柏原市", "国分市場2-4-1"),
        ("大阪府", "箕面市", "西小路4-6-1箕面市役所内"),
    ],
)
def test_a_street_that_names_a_former_town_or_its_city_keeps_every_part(parts):
    assert joined(*parts) == "".join(parts)


def test_a_former_village_of_another_prefecture_does_not_overrule_the_hint():
    assert parse_address("北村424", "鳥取県")[:2] == ("鳥取県", None)


@pytest.mark.realdata
def test_the_register_s_parts_are_joined_as_they_are(real_data):
    with lzma.open(real_data / "nta/register_20251231.csv.xz") as lines:
        some = csv.reader(map(bytes.decode, islice(lines, 3, None, 50)))
        rows = [row[9:12] for row in some if all(row[9:12])]
    changed = [parts for parts in rows if joined(*parts) != "".join(parts)]
    assert len(changed) < len(rows) / 5000, changed
