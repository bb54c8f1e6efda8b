"""A loopback server that stands in for the ministries' sites, as COMPANY_FETCH_MIRROR has them."""

import io
import threading
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.ingest.support import as_csv

REGISTER = "/www.houjin-bangou.nta.go.jp/download"
FULL, DIFFERENCES = f"{REGISTER}/zenken/index.html", f"{REGISTER}/sabun/index.html"
FOOD = "/i2fas.mhlw.go.jp/faspub/page/opendatadownload.jsp"
EDINET = "/disclosure2dl.edinet-fsa.go.jp/searchdocument/codelist/Edinetcode.zip"
INVOICE = "/www.invoice-kohyo.nta.go.jp/download/zenken"
GBIZINFO = "/info.gbiz.go.jp/hojin"
TOKEN = "a-secret-token"


def zipped(name, rows):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, rows if isinstance(rows, bytes) else as_csv(rows))
    return packed.getvalue()


def register_page(labels, size):
    def links(first):
        return "".join(
            f'<dl><dt>{label}</dt><dd><a href="#" onclick="return doDownload({first + n});">'
            f"zip {size}</a></dd></dl>"
            for n, label in enumerate(labels)
        )

    return (
        '<meta charset="utf-8"><a href="#u">CSV形式・Unicode</a>'
        '<form><input type="hidden" name="jp.request.token" value="t0ken"></form>'
        f"<h2>CSV形式・Shift-JIS</h2>{links(500)}<h2 id='u'>CSV形式・Unicode</h2>"
        f"<table><tr><th>北海道</th><td>{links(0)}</td></tr></table>"
        f"<h2>XML形式・Unicode</h2>{links(900)}"
    ).encode()


class Mirror(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.full, self.differences = [], {}  # (place, file) pairs; and files by day
        self.edinet, self.invoice, self.gbizinfo, self.food = b"", [], {}, {}
        self.size = "10KB"
        self.faults = {}  # by path: the next answers, each a status, a body or None for the usual
        self.requests, self.downloads = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def page(self, path):
        if path == FULL:
            return register_page([place for place, _ in self.full], self.size)
        if path == DIFFERENCES:
            days = map(date.fromisoformat, self.differences)
            return register_page(
                [f"令和{d.year - 2018}年{d.month}月{d.day}日" for d in days], "1KB"
            )
        if path == INVOICE:
            kinds = ("'1','01'", "'2','01'", "'2','02'")
            calls = (
                f"doDownload('{n}',{kind})" for n in range(len(self.invoice)) for kind in kinds
            )
            return "".join(f'<a onclick="{call}">分割</a>' for call in calls).encode()
        return b"<html>top</html>" if path == f"{GBIZINFO}/DownloadTop" else None

    def file(self, path, form, has_cookie):
        """Its name in `downloads`, and its bytes."""
        if path == EDINET:
            return "edinet", self.edinet
        if path == FOOD:
            return form["param"], self.food.get(form["param"], 404)
        if path == f"{INVOICE}/dlfile" and (form["jinkakukbn"], form["type"]) == ("2", "01"):
            return "invoice", self.invoice[int(form["dlFilKanriNo"])]
        if has_cookie and form.get("jp.request.token") == "t0ken" and form["event"] == "download":
            files = self.full if path == FULL else list(self.differences.items())
            return files[int(form["selDlFileNo"])]
        if has_cookie and form.get("apiToken") == TOKEN:
            return form["downfile"], self.gbizinfo[form["downfile"]]
        return "refused", f"<!DOCTYPE html><p>{form} is wrong".encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, mirror = urlsplit(self.path), self.server
        mirror.requests.append(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        form = {key: value for key, [value] in parse_qs(sent or url.query).items()}
        body = (mirror.faults.get(url.path) or [None]).pop(0)
        if body is None and (form or not (body := mirror.page(url.path))):
            name, body = mirror.file(url.path, form, "session=1" in self.headers.get("Cookie", ""))
            mirror.downloads.append(name)
        self.send_response(body if isinstance(body, int) else 200)
        is_cut, body = body == "cut", body if isinstance(body, bytes) else b"PK"
        self.send_header("Set-Cookie", "session=1; Path=/")
        self.send_header("Content-Disposition", "attachment; filename=../../escaped.zip")
        self.send_header("Content-Length", str(len(body) + is_cut))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
