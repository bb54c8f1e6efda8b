import lzma
import re
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.dates import read_date
from tests.support import refusal_skips


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("2015/4/1", "2015-04-01"),
        ("2015-04", "2015-04"),
        ("1964", "1964"),
        ("1964.0", "1964"),
        ("578年", "0578"),
        ("平成２７年４月１日", "2015-04-01"),
        ("令和元年5月", "2019-05"),
        ("H27.4.1", "2015-04-01"),
        ("昭和六十四年一月七日", "1989-01-07"),
        ("二〇一五年十二月", "2015-12"),
        ("20150401", "2015-04-01"),
        ("2015-04-01T09:00:00+09:00", "2015-04-01"),
        ("2015/4/1 0:00", "2015-04-01"),
        ("42095", "2015-04-01"),
        ("1937年（昭和12年）9月3日（旧商号）[1]", "1937-09-03"),
        ("1957年6月1日（創業：1946年（昭和21年）4月）", "1957-06-01"),
        ("1948年12月21日創業 1896年5月1日", "1948-12-21"),
        ("2015年4月設立", "2015-04"),
        ("2016/4/1設立", "2016-04-01"),
        ("H28.4 創立", "2016-04"),
        ("2015・4・1", "2015-04-01"),
        ("2008,6,2", "2008-06-02"),
        ("2008, 6, 2", "2008-06-02"),
        ("2008 6 2", "2008-06-02"),
        ("2011年/7月/18日", "2011-07-18"),
        ("2011年7/18", "2011-07-18"),
        ("設立 2011年7/18 創業1900年", "2011-07-18"),
        ("2011/7月", "2011-07"),
        ("H270401", "2015-04-01"),
        ("昭和391010", "1964-10-10"),
        ("April 1, 2015", "2015-04-01"),
        ("1-Apr-2015", "2015-04-01"),
        ("2nd of Sept. 2015", "2015-09-02"),
        ("2015-Mar-09", "2015-03-09"),
        ("MAY 2015", "2015-05"),
        ("天保8年（1837年）", "1837"),
        ("創業 元禄元（1688）年3月", "1688-03"),
        ("1972年8月（創業1948年）", "1972-08"),
        ("創業・設立 1972年8月", "1972-08"),
    ],
)
def test_dates_keep_the_precision_they_were_written_with(written, read):
    assert read_date(written) == read


@pytest.mark.parametrize(
    "written",
    [
        *[
            "",
            "不明",
            "2015-02-29",
            "2015年13月",
            "2015年0月3日",
            "9999-12-31",
            "昭和70年",
            "H0.1.1",
        ],
        *["27.4.1", "4/1/2015", "元年", "2015.1", "2015年4月1", "(" * 5000],
        *[
            "1950年頃",
            "1950年代",
            "2015年度",
            "2010〜2015",
            "1881年 1949年",
        ],
        *["Apr-15", "1-Apr-15", "April 1", "Apr 12015", "Apr 2015-16", "01/02/2015", "15・4・1"],
        *["H2704", "H271301", "天保8年", "天保8年（1937年）", "昭和40年代", "2015年4月・5月"],
        *["2015/4-6", "2030/4/1設立予定", "2030年4月（予定）", "設立1951年 設立1960年"],
        *["創業1912年（設立1950年頃）", "創業1912年（子会社設立1990年）"],
        *["1951年（1912年設立）", "設立1951年頃 1912年創業"],
    ],
)
def test_an_impossible_or_uncertain_date_is_refused(written):
    with pytest.raises(ValueError):
        read_date(written)


@pytest.mark.parametrize(
    "brackets", ["（）", "[]", "【】", "〈〉", "＜＞", "「」", "  ", "、。", "/ "]
)
@pytest.mark.parametrize(
    "started",
    [
        "創業1912年",
        "1912年創業",
        "創業：大正元年9月",
        "創立 1912/9",
        "創業 天保8年（1837年）",
        "1900年頃創業",
    ],
)
@pytest.mark.parametrize(
    "incorporated",
    ["設立1951年6月", "1951年6月に設立", "設立日：1951/6", "法人設立 昭和26年（1951年）6月"],
)
def test_incorporation_wins_over_the_start_of_business(started, incorporated, brackets):
    for first, second in ((started, incorporated), (incorporated, started)):
        assert read_date(f"{first}{brackets[0]}{second}{brackets[1]}") == "1951-06"


@pytest.mark.parametrize(
    "written",
    [
        "1912年（創業） 1951年（設立）",
        "【創業】1912年【設立】1951年",
        "創業（1912年）設立（1951年）",
        "創業 江戸時代 設立1951年",
        "1912年（設立1951年）",
        "1912年創業、1951年法人化",
        "1951年（旧会社は1920年設立）",
        "1951年 創業：1920年（旧会社設立）",
    ],
)
def test_the_incorporation_is_found_wherever_its_label_stands(written):
    assert read_date(written) == "1951"


@given(st.dates(date(1930, 1, 1), date(2099, 12, 31)))
def test_any_day_reads_back_from_each_notation(day):
    serial = (day - date(1899, 12, 30)).days
    for written in (
        f"{day}",
        f"{day:%Y%m%d}",
        f"{day.year}年{day.month}月{day.day}日",
        f"{serial}",
    ):
        assert read_date(written) == day.isoformat()


@given(
    st.sampled_from(["", "2019", "令和"]), st.text("0129-/. 年月日元十〇h()創業設立") | st.text()
)
def test_any_text_gives_a_date_or_a_reason(start, rest):
    text = start + rest
    with refusal_skips(ValueError):
        assert re.fullmatch(r"\d{4}(-\d\d){0,2}", read_date(text))


@pytest.mark.realdata
def test_nearly_every_real_founding_date_is_read(real_data):
    text = lzma.decompress((real_data / "listed_companies.md.xz").read_bytes()).decode()
    dates = list(filter(None, re.findall(r"設立日：(.*?) \| ", text)))
    read = []
    for written in dates:
        with suppress(ValueError):
            read.append((written, read_date(written)))
    assert len(read) > 0.99 * len(dates)
    assert all(written[:4] == day[:4] for written, day in read if written[:4].isdigit())
