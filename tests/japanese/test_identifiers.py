import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.identifiers import (
    check_digit,
    read_corporate_number,
    read_postal_code,
)


@pytest.mark.parametrize(
    "written",
    [
        "7010001204947",
        "７０１０００１２０４９４７",
        " 7-0100-0120-4947 ",
        "Ｔ7 0100 0120 4947",
        "'7010001204947",
        "7010001204947.0",
        '="7010001204947"',
    ],
)
def test_a_corporate_number_is_read_through_its_wrapping(written):
    assert read_corporate_number(written) == "7010001204947"


@pytest.mark.parametrize("written", ["", "8010001204947", "010001204947", "7010001204947.5"])
def test_a_wrong_corporate_number_is_refused(written):
    with pytest.raises(ValueError) as refusal:
        read_corporate_number(written)
    assert "Excel" not in str(refusal.value)


@pytest.mark.parametrize("written", ["7.01E+12", "7.0100012e+12", "7E+12"])
def test_a_number_that_excel_rounded_is_called_damaged(written):
    with pytest.raises(ValueError, match="rounded by Excel"):
        read_corporate_number(written)


@given(st.text("0123456789", min_size=12, max_size=12))
def test_the_check_digit_follows_the_published_formula(base):
    total = sum(int(digit) * (2 if place % 2 == 0 else 1) for place, digit in enumerate(base))
    assert check_digit(base) == 9 - total % 9


@pytest.mark.parametrize(
    "written", ["0600001", "060-0001", "〒 ０６０ー０００１", "600001", "600001.0"]
)
def test_a_postal_code_keeps_or_regains_its_leading_zero(written):
    assert read_postal_code(written) == "0600001"


@pytest.mark.parametrize("written", ["", "060", "060-001", "060001", "03-1234-5678"])
def test_part_of_a_postal_code_is_refused(written):
    with pytest.raises(ValueError):
        read_postal_code(written)
