"""How each source that can be fetched is asked for its files."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date, timedelta
from functools import partial
from typing import NamedTuple

from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag
from requests import Response

from jp_enterprise_query.ingest.fetching.client import Client, FetchError
from jp_enterprise_query.ingest.fetching.downloads import Download, FetchState
from jp_enterprise_query.ingest.sources import SOURCES
from jp_enterprise_query.ingest.sources.edinet import Edinet
from jp_enterprise_query.ingest.sources.gbizinfo import Gbizinfo, GbizinfoFile
from jp_enterprise_query.ingest.sources.invoice import Invoice
from jp_enterprise_query.ingest.sources.licences import FOOD, MINISTRY_FILE, PREFIX, Licences
from jp_enterprise_query.ingest.sources.register import Register
from jp_enterprise_query.japanese.dates import read_date, working_days
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.municipalities import PREFECTURES, Area, all_areas, folder_name
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.limits import MB

TOKEN = "GBIZINFO_TOKEN"

# It yields lists of files, and goes on only once a list has been imported whole.
Site = Callable[[FetchState], Iterator[list[Download]]]

# The cities that license food businesses themselves, as Tokyo's wards do.
_HEALTH_CENTRES = """
    札幌 仙台 さいたま 千葉 横浜 川崎 相模原 新潟 静岡 浜松 名古屋 京都 大阪 堺 神戸 岡山 広島
    北九州 福岡 熊本 函館 旭川 青森 八戸 盛岡 秋田 山形 福島 郡山 いわき 水戸 宇都宮 前橋 高崎
    川越 川口 越谷 船橋 柏 八王子 横須賀 富山 金沢 福井 甲府 長野 松本 岐阜 豊橋 岡崎 一宮
    豊田 大津 豊中 吹田 高槻 枚方 八尾 寝屋川 東大阪 姫路 尼崎 明石 西宮 奈良 和歌山 鳥取
    松江 倉敷 呉 福山 下関 高松 松山 高知 久留米 長崎 佐世保 大分 宮崎 鹿児島 那覇
    小樽 町田 藤沢 茅ヶ崎 四日市
"""
_GBIZINFO_DAYS = 28  # its files are gigabytes, and do not say when they change
_CORPORATIONS_AS_CSV = r"""doDownload\(\s*['"](\d+)['"]\s*,\s*['"]2['"]\s*,\s*['"]01['"]\s*\)"""


FULL_FILES = f"{Register.download}zenken/index.html"
DIFFERENCES = f"{Register.download}sabun/index.html"

_WHOLE_COUNTRY, _ABROAD = "全国", "国外"
_KEPT_DAYS = 40  # for which a difference can be downloaded
# A KB of zip holds 22 companies. With its share of the index each takes 5 KB, or 1 KB packed.
_ROOM_PER_BYTE, _PACKED_ROOM_PER_BYTE = 110, 22
_FORMAT = r"(csv|xml)形式\W*(shift\W?jis|unicode)\W*"
_LABEL = re.compile(
    rf"(?:令和|平成)\w+?年\d+月\d+日|{'|'.join(PREFECTURES)}|{_WHOLE_COUNTRY}|{_ABROAD}"
)


def token() -> str:
    return os.environ.get(TOKEN, "").strip()


def _edinet(fetch: FetchState) -> Iterator[list[Download]]:
    yield [Download(Edinet.name, "Edinetcode.zip", partial(fetch.client.opened, Edinet.download))]


def _invoice(fetch: FetchState) -> Iterator[list[Download]]:
    page = fetch.client.page(Invoice.download)
    actions = (f"{tag.get('onclick')} {tag.get('href')}" for tag in page.find_all(True))
    if not (numbers := list(dict.fromkeys(re.findall(_CORPORATIONS_AS_CSV, " ".join(actions))))):
        raise FetchError(Message("its page has changed: it has no CSV files of corporations"))
    if fetch.is_up_to_date(Invoice.name, " ".join(numbers)):
        return
    url = f"{Invoice.download}/dlfile?dlFilKanriNo={{}}&jinkakukbn=2&type=01"
    yield [
        Download(
            Invoice.name,
            f"invoice_{part:03}.zip",
            partial(fetch.client.opened, url.format(number)),
            site_name=rf"h_all_\d{{8}}\w*_{part:03}\.zip",
        )
        for part, number in enumerate(numbers, 1)
    ]
    fetch.remember(Invoice.name, " ".join(numbers))


def _food(fetch: FetchState) -> Iterator[list[Download]]:
    """A file for each prefecture, and for each of its cities that has a health centre."""
    log = fetch.import_log()
    loaded = {place for each in log.full_files() for place in each.prefectures}
    if not (places := set(log.limit) or loaded):
        raise FetchError(Message("this folder has no prefecture yet; fetch the register first"))
    files = [
        MINISTRY_FILE.format(code=area.code.ljust(5, "0"))
        for area in all_areas()
        if area.prefecture in places and _has_a_health_centre(area)
    ]
    opened = (
        partial(fetch.client.opened, f"{Licences.download}?param={name}.csv") for name in files
    )
    yield [
        Download(PREFIX + name, f"{name}.csv", its) for name, its in zip(files, opened, strict=True)
    ]


def _has_a_health_centre(area: Area) -> bool:
    is_listed = area.name.removesuffix("市") in _HEALTH_CENTRES.split() and area.name[-1] == "市"
    return not area.name or area.is_special_ward or is_listed


def _gbizinfo(source: Gbizinfo | GbizinfoFile, fetch: FetchState) -> Iterator[list[Download]]:
    if not token():
        raise FetchError(
            Message(
                "{variable} is not set; gBizINFO gives a token free on application", variable=TOKEN
            )
        )
    since = str(date.today() - timedelta(days=_GBIZINFO_DAYS))
    if not fetch.is_up_to_date(source.name, since=since):
        post = partial(_post_gbizinfo_form, fetch.client, source.file)
        yield [
            Download(
                source.name,
                f"{source.file}.zip",
                post,
                if_html=Message("; check {variable}", variable=TOKEN),
            )
        ]
        fetch.remember(source.name)


def _post_gbizinfo_form(client: Client, file: str) -> AbstractContextManager[Response]:
    client.page_once(Gbizinfo.download)  # for its cookie
    form = {"downfile": file, "meta": "", "downenc": "UTF-8", "downtype": "zip", "isZip": "on"}
    return client.opened(Gbizinfo.download.removesuffix("Top"), form | {"apiToken": token()})


class _Link(NamedTuple):
    label: str  # a day or a place
    number: str
    size: int


def register_downloads(fetch: FetchState) -> Iterator[list[Download]]:
    """Each list is imported before the next is asked for."""
    try:
        links, failure = _differences(fetch.client), None
    except FetchError as error:  # the full files are worth having all the same
        links, failure = [], error
    places, days = fetch.import_log().limit or list(PREFECTURES), [link.label for link in links]
    if stale := _stale(fetch, places, days):
        yield list(_full_files(fetch, stale))
        fetch.remember(Register.name, " ".join(days))
    if failure:
        raise failure
    log = fetch.import_log()
    loaded = [its for place in places if (its := log.loaded(Register.name, place))[0]]
    yield [
        _download(fetch, DIFFERENCES, link, f"diff_{link.label.replace('-', '')}.zip")
        for link in links
        if any(link.label > full and link.label not in applied for full, applied in loaded)
    ]


def _differences(client: Client) -> list[_Link]:
    links = _links(client.page(DIFFERENCES))
    try:
        return sorted(link._replace(label=read_date(link.label)) for link in links)
    except ValueError:
        raise FetchError(Message("its page has changed: the differences have no dates")) from None


def _stale(fetch: FetchState, places: Sequence[str], days: Sequence[str]) -> list[str]:
    """The prefectures that the differences of these days cannot bring up to date."""
    log, last, today = fetch.import_log(), fetch.last(Register.name), date.today()
    long_ago = str(today - timedelta(days=_KEPT_DAYS))

    def is_stale(place: str) -> bool:
        full, applied = log.loaded(Register.name, place)
        if not full:
            return not log.has_whole_country
        if (last.day, last.edition) == (str(today), " ".join(days)):
            return False  # the site has nothing that it did not have earlier today
        if days and set(working_days(full, days[0])) - {days[0], *applied}:
            return True
        return max([full, *applied, *days]) < long_ago and last.day < long_ago

    return list(filter(is_stale, places))


def _full_files(fetch: FetchState, places: Sequence[str]) -> Iterator[Download]:
    links = _links(fetch.client.page(FULL_FILES))
    log, labels = fetch.import_log(), {link.label for link in links}
    if not log.limit and _WHOLE_COUNTRY in labels:
        wanted, is_new = [_WHOLE_COUNTRY], not log.has_whole_country
    else:
        wanted = list(places) if log.limit else [p for p in (*places, _ABROAD) if p in labels]
        is_new = any(not log.loaded(Register.name, place)[0] for place in places)
    growth = (_PACKED_ROOM_PER_BYTE if fetch.is_packed() else _ROOM_PER_BYTE) if is_new else 1
    for place in wanted:
        if not (parts := [link for link in links if link.label == place]):
            raise FetchError(
                Message("its page has changed: it has no file for {place}", place=place)
            )
        stem = "00_zenkoku" if place == _WHOLE_COUNTRY else folder_name(place)[:2]
        for part, link in enumerate(parts, 1):
            name = f"{stem}_all_{part:02}.zip" if len(parts) > 1 else f"{stem}_all.zip"
            yield _download(fetch, FULL_FILES, link, name)._replace(
                site_name=rf"{stem}\w*_all_\d{{8}}{f'_{part:02}' * (len(parts) > 1)}\.zip",
                part_of=place,
                room=link.size * growth,
            )


def _download(fetch: FetchState, url: str, link: _Link, name: str) -> Download:
    return Download(Register.name, name, partial(_post, fetch.client, url, link.number))


def _post(client: Client, url: str, number: str) -> AbstractContextManager[Response]:
    """The page is read anew, since its token may hold for one download only."""
    page = client.page_once(url)
    token = page.find("input", attrs={"name": re.compile("(?i)token")})
    if not isinstance(token, Tag):
        raise FetchError(Message("its page has changed: the form has no token"))
    form = {str(token["name"]): str(token.get("value", ""))}
    return client.opened(url, form | {"event": "download", "selDlFileNo": number})


def _links(page: BeautifulSoup) -> list[_Link]:
    """Those under the heading CSV形式・Unicode, each with the day or place before it."""
    links: list[_Link] = []
    is_wanted, label = False, ""
    for element in page.descendants:
        if isinstance(element, Tag):
            action = f"{element.get('onclick')} {element.get('href')}"
            if is_wanted and (found := re.search(r"doDownload\(\W?(\d+)\W?\)", action)):
                links.append(_Link(label, found[1], _size(element.get_text())))
            label = "" if element.name in ("th", "dt") else label
        elif type(element) is NavigableString and not element.find_parent("a"):
            text = "".join(fold_text(element).split())
            if heading := re.fullmatch(_FORMAT, text):
                is_wanted = heading.groups() == ("csv", "unicode")
            elif found := _LABEL.match(text):
                label = found[0]
    if not (links := [link for link in links if link.label]):
        raise FetchError(
            Message("its page has changed: it has no downloads under CSV形式・Unicode")
        )
    return links


def _size(text: str) -> int:
    found = re.search(r"([\d,]*\d(?:\.\d+)?) ?([kmg])b", fold_text(text))
    units = {"k": 1024, "m": MB, "g": 1024 * MB}
    return int(float(found[1].replace(",", "")) * units[found[2]]) if found else 0


GBIZINFO: dict[str, Site] = {
    source.name: partial(_gbizinfo, source)
    for source in SOURCES
    if isinstance(source, Gbizinfo | GbizinfoFile)
}


# Those that bring companies come before those that add to them.
SITES: dict[str, Site] = {
    Register.name: register_downloads,
    Edinet.name: _edinet,
    **GBIZINFO,
    Invoice.name: _invoice,
    FOOD: _food,
}
