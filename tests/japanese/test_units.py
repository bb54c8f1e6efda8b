import pytest

from jp_enterprise_query.japanese.units import UNSTATED, is_rounding_of, written_unit


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("10000000", UNSTATED),
        ("10,000,000", UNSTATED),
        ("10,000,000円", 1),
        ("30,000千円", 1000),
        ("1,000万円", 10_000),
        ("635百万円", 10**6),
        ("1.25億円", 10**6),
        ("1億円", 10_000),
    ],
)
def test_an_amount_is_as_exact_as_its_last_digit(text, unit):
    assert written_unit(text, UNSTATED) == unit


def test_a_rounding_is_cut_or_rounded_at_its_own_unit():
    assert is_rounding_of(7_527_000_000, 7_527_923_456, 10**6)
    assert is_rounding_of(7_528_000_000, 7_527_923_456, 10**6)
    assert not is_rounding_of(7_528_000_000, 7_527_123_456, 10**6)
    assert not is_rounding_of(10_000_000, 9_900_000, 1)
