import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.amounts import (
    is_blank,
    read_count,
    read_unit,
    read_yen,
)
from tests.support import refusal_skips


@pytest.mark.parametrize(
    ("written", "yen"),
    [
        ("10000000", 10_000_000),
        ("1,000万円", 10_000_000),
        ("1億5000万円", 150_000_000),
        ("1億 5千万", 150_000_000),
        ("３００百万円", 300_000_000),
        ("1.15億円", 115_000_000),
        ("五千万円", 50_000_000),
        ("金壱千萬圓也", 10_000_000),
        ("10,000千円", 10_000_000),
        ("75億27百万円", 7_527_000_000),
        ("1兆2億3万4円", 1_000_200_030_004),
        ("￥3,000,000-", 3_000_000),
        ("1.0E+07", 10_000_000),
        ("10000000.0", 10_000_000),
        ("1億円（資本準備金5,000万円を含む）", 100_000_000),
        ("1,000（単位：万円）", 10_000_000),
        ("300万円 ※令和元年5月現在", 3_000_000),
        ("1.25億円", 125_000_000),
        ("1.234億円", 123_400_000),
        ("0.125百万円", 125_000),
        ("1,234.567百万円", 1_234_567_000),
        ("1、000万円", 10_000_000),
        ("１０，０００、０００円", 10_000_000),
        ("約百万円", 1_000_000),
        ("金伍拾萬圓整", 500_000),
        ("金壱阡萬円", 10_000_000),
        ("金参佰萬圓", 3_000_000),
        ("一金貳仟伍佰萬圓也", 25_000_000),
        ("壹億參阡萬円", 130_000_000),
        ("5,000万円 2024年3月31日現在", 50_000_000),
        ("5,000万円2024年3月期末", 50_000_000),
        ("50000000 2024/3/31時点", 50_000_000),
        ("令和六年三月末現在 資本金五千万円", 50_000_000),
        ("R6.3.31現在：5,000万円", 50_000_000),
        ("5,000万円 資本準備金を含む", 50_000_000),
        ("5,000万円＊1", 50_000_000),
        ("※単位：千円 30,000", 30_000_000),
        ("出資金 300万円", 3_000_000),
        ("資本金の額：300万円", 3_000_000),
        ("基本金 1億円程度", 100_000_000),
        ("300万円 。", 3_000_000),
    ],
)
def test_amounts_are_read_as_people_write_them(written, yen):
    assert read_yen(written) == yen


def test_the_unit_applies_only_to_a_bare_number():
    assert read_yen("1000", 10_000) == read_yen("1,000", 10_000) == 10_000_000
    assert read_yen("1.5", 10_000) == 15_000
    assert read_yen("1億", 10_000) == 100_000_000
    assert read_yen("500円", 10_000) == read_yen("¥500", 10_000) == 500
    with pytest.raises(ValueError, match="unclear"):
        read_yen("5千", 10_000)
    with pytest.raises(ValueError, match="thousands"):
        read_yen("1.000", 10_000)
    assert read_yen("1.234", 10**8) == 123_400_000


@pytest.mark.parametrize(
    "written",
    [
        *["", "非公開", "万円", "百万円", "数千万円", "1.5", "10.000", "1,5億円", "9" * 5000],
        *["-100", "△100", "(1,000)", "1000万円以上", "1〜2億円", "1e99", "1億5000"],
        *["100 200", "1億円 2億円", "5000万1億円", "1億20000万円", "1000000(100万円)"],
        *["1.000万円", "2.500千円", "４．８００万円", "5.000万円（2024年3月現在）", "1.000円"],
        *["1.234百万円", "1億2.500万円", "1.500億円", "1.000（万円）", "1、2億円"],
        *["5万円*200株", "1000*2", "資本準備金300万円", "2024年3月現在 千円", "2024年3月現在"],
        *["1億 2024年3月現在 5000万円", "300万円 2030年4月予定", "出資金 100万米ドル"],
        *["$100", "100万ドル", "100万(米ドル)", "500万元"],
    ],
)
def test_an_uncertain_amount_is_refused(written):
    with pytest.raises(ValueError):
        read_yen(written)


@pytest.mark.parametrize(
    ("written", "count"),
    [
        ("0", 0),
        ("1,235名", 1235),
        ("約３５人", 35),
        ("35.0", 35),
        ("三十五名", 35),
        ("1.2万人", 12_000),
        ("120名（2024年4月現在）", 120),
        ("単体 120名（連結 500名）", 120),
        ("120①", 120),
        ("1、200名", 1200),
        ("85名 2024年4月現在", 85),
        ("85名、平成30年度末時点", 85),
        ("85 2024.4現在", 85),
        ("2024年4月現在 85名", 85),
        ("2024年4月1日現在85名", 85),
        ("従業員数 4月1日現在で85名", 85),
        ("※2024年4月現在 85名", 85),
        ("85名〈2024年4月〉", 85),
        ("85名＜単体＞", 85),
        ("85名 うち女性30名", 85),
        ("60名 ＊パート含む", 60),
        ("60名 *2024/4/1現在", 60),
        ("60名 注）役員を除く", 60),
        ("※パート含む 60名", 60),
        ("パート・アルバイトを含む60名", 60),
        ("正社員35名", 35),
        ("正社員35名 ※パート20名を除く", 35),
        ("60名 パート20名含む", 60),
        ("85名 2024年3月31日付", 85),
        ("85名 24/4現在", 85),
        ("正社員35名（男性20名、女性15名）", 35),
        ("社員数 120名", 120),
        ("総職員数：約120人", 120),
        *[(f"50名{word}", 50) for word in ("前後", "程度", "ほど", "位", " くらい")],
    ],
)
def test_headcounts_are_read_as_people_write_them(written, count):
    assert read_count(written) == count


@pytest.mark.parametrize(
    "written",
    [
        "10〜20名",
        "10ー20",
        "100名以上",
        "-5",
        "十数名",
        "二三十名",
        "3.5",
        "12(千人)",
        "単体1名 連結5名",
        *["正社員35名 パート20名", "正社員35名（パート20名）", "パート20名", "20名（パート）"],
        *["非常勤職員20名", "※パート 20名", "10、20名", "1.200名", ">100", "50人未満"],
        *["50名以上 パート含む", "852024年4月現在", "2023年 80名 2024年 85名", "2024年4月"],
    ],
)
def test_an_uncertain_headcount_is_refused(written):
    with pytest.raises(ValueError):
        read_count(written)


def test_placeholders_are_blank_but_statements_are_not():
    assert all(map(is_blank, ["", "　", "-", "―", "ー", "--", "N/A", "#N/A", "NULL", " " * 99]))
    assert not any(map(is_blank, ["0", "非公開", "不明", "-5", "NO"]))


@pytest.mark.parametrize(
    ("written", "unit"),
    [
        ("円", 1),
        ("capital_yen", 1),
        ("千円", 1000),
        ("man", 10_000),
        ("資本金（万円）", 10_000),
        ("百万円", 1_000_000),
        ("Capital (millions of yen)", 1_000_000),
        ("億円", 100_000_000),
        ("資本金", None),
        ("management", None),
        ("千ドル", None),
        ("1億円", None),
    ],
)
def test_units_are_found_in_headers(written, unit):
    assert read_unit(written) == unit


@given(st.integers(0, 10**15))
def test_any_amount_reads_back_from_its_groups(yen):
    groups = zip((yen // 10**12, yen // 10**8 % 10**4, yen // 10**4 % 10**4), "兆億万", strict=True)
    written = "".join(f"{times:,}{mark}" for times, mark in groups if times)
    assert read_yen(f"{written}{yen % 10**4}円") == read_yen(f"{yen:,}") == yen


@pytest.mark.parametrize("read", [read_yen, read_count])
@given(st.text("019,.e+- 一〇十百千万億円名()※", max_size=12) | st.text())
def test_any_text_gives_a_number_or_a_reason(read, text):
    with refusal_skips(ValueError):
        assert 0 <= read(text) < 2**63
