import lzma
import re
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jp_enterprise_query.japanese.dates import read_date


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
    ],
)
def test_dates_keep_the_precision_they_were_written_with(written, read):
    assert read_date(written) == read


@pytest.mark.parametrize(
    "written",
    [
        *["", "不明", "2015-02-29", "2015年13月", "2015年0月", "9999-12-31", "昭和70年", "H0.1.1"],
        *["27.4.1", "4/1/2015", "元年", "2015.1", "2015年4月1", "(" * 5000],
        *[
            "1950年頃",
            "1950年代",
            "2015年度",
            "2010〜2015",
            "1881年 1949年",
            "1896年創業 1948年設立",
        ],
    ],
)
def test_an_impossible_or_uncertain_date_is_refused(written):
    with pytest.raises(ValueError):
        read_date(written)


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


@given(st.text("0129-/. 年月日元十〇h()", max_size=12) | st.text())
def test_any_text_gives_a_date_or_a_reason(text):
    with suppress(ValueError):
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
