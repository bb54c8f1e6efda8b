"""How each source that can be fetched is asked for its files."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import date, timedelta
from functools import partial

from requests import Response

from jp_enterprise_query.ingest.fetching.client import Client, FetchError
from jp_enterprise_query.ingest.fetching.downloads import Download
from jp_enterprise_query.ingest.fetching.register import register_downloads
from jp_enterprise_query.ingest.fetching.visit import Visit
from jp_enterprise_query.ingest.sources import SOURCES
from jp_enterprise_query.ingest.sources.edinet import Edinet
from jp_enterprise_query.ingest.sources.gbizinfo import Gbizinfo, GbizinfoFile
from jp_enterprise_query.ingest.sources.invoice import Invoice
from jp_enterprise_query.ingest.sources.register import Register
from jp_enterprise_query.wording import Message

TOKEN = "GBIZINFO_TOKEN"

# It yields lists of files, and goes on only once a list has been imported whole.
Site = Callable[[Visit], Iterator[list[Download]]]

_GBIZINFO_DAYS = 28  # its files are gigabytes, and do not say when they change
_CORPORATIONS_AS_CSV = r"""doDownload\(\s*['"](\d+)['"]\s*,\s*['"]2['"]\s*,\s*['"]01['"]\s*\)"""


def token() -> str:
    return os.environ.get(TOKEN, "").strip()


def _edinet(visit: Visit) -> Iterator[list[Download]]:
    yield [Download(Edinet.name, "Edinetcode.zip", partial(visit.client.opened, Edinet.download))]


def _invoice(visit: Visit) -> Iterator[list[Download]]:
    page = visit.client.page(Invoice.download)
    actions = (f"{tag.get('onclick')} {tag.get('href')}" for tag in page.find_all(True))
    if not (numbers := list(dict.fromkeys(re.findall(_CORPORATIONS_AS_CSV, " ".join(actions))))):
        raise FetchError(Message("its page has changed: it has no CSV files of corporations"))
    if visit.is_up_to_date(Invoice.name, " ".join(numbers)):
        return
    url = f"{Invoice.download}/dlfile?dlFilKanriNo={{}}&jinkakukbn=2&type=01"
    yield [
        Download(
            Invoice.name,
            f"invoice_{part:03}.zip",
            partial(visit.client.opened, url.format(number)),
            site_name=rf"h_all_\d{{8}}\w*_{part:03}\.zip",
        )
        for part, number in enumerate(numbers, 1)
    ]
    visit.remember(Invoice.name, " ".join(numbers))


def _gbizinfo(source: Gbizinfo | GbizinfoFile, visit: Visit) -> Iterator[list[Download]]:
    if not token():
        raise FetchError(
            Message(
                "{variable} is not set; gBizINFO gives a token free on application", variable=TOKEN
            )
        )
    since = str(date.today() - timedelta(days=_GBIZINFO_DAYS))
    if not visit.is_up_to_date(source.name, since=since):
        post = partial(_post_gbizinfo_form, visit.client, source.file)
        yield [
            Download(
                source.name,
                f"{source.file}.zip",
                post,
                if_html=Message("; check {variable}", variable=TOKEN),
            )
        ]
        visit.remember(source.name)


def _post_gbizinfo_form(client: Client, file: str) -> AbstractContextManager[Response]:
    client.page_once(Gbizinfo.download)  # for its cookie
    form = {"downfile": file, "meta": "", "downenc": "UTF-8", "downtype": "zip", "isZip": "on"}
    return client.opened(Gbizinfo.download.removesuffix("Top"), form | {"apiToken": token()})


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
}
