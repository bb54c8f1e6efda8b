"""Who may use the screen, and what stays text."""

import os
import socket
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from jp_enterprise_query.locations import personal_folder
from jp_enterprise_query.web.safety import UPLOAD_BYTES
from tests.support import BIN, ROOT, needs_posix, number, run, spawn, write_labelled

FAVORITE = "/company/9994942859575/favorite"
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"


def favorites():
    return run("company", "favorites", "list", "--output", "json").stdout.count("9994942859575")


def test_the_key_moves_to_a_cookie_and_nothing_is_shown_without_it(browser, page, served):
    [cookie] = page.context.cookies()
    assert page.url == f"{served.home}/" and cookie["httpOnly"] and cookie["sameSite"] == "Strict"
    with browser.new_context() as stranger:
        for path in (
            "/",
            "/?key=wrong",
            "/?key=鍵",
            "/sample/",
            "/data",
            "/suggest?q=ヒト",
            "/none",
        ):
            assert stranger.new_page().goto(served.home + path).status == 403


def test_the_key_of_another_run_does_not_work(served, serve, sample):
    other = serve("--data", sample)
    other.cookies.clear()
    assert other.get(f"/?key={served.key}").status_code == 403


def test_the_browser_is_started_with_a_key_that_works_once(sample, home):
    needs_posix("a script as the browser")
    (home / "browser").write_text('#!/bin/sh\necho "$1"\n')
    (home / "browser").chmod(0o700)
    command = [BIN / "company", "serve", "--port", "0", "--data", sample]
    env = {**os.environ, "BROWSER": str(home / "browser")}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            _, opened = (server.stdout.readline().strip() for _ in range(2))
            codes = [requests.get(opened, proxies={"http": ""}).status_code for _ in range(2)]
        finally:
            server.kill()
    assert codes == [200, 403]


def test_a_name_that_was_rebound_to_loopback_is_refused(browser, served):
    # Chromium resolves every name under .localhost to loopback by itself.
    with browser.new_context() as context:
        address = served.address.replace("127.0.0.1", "rebound.localhost")
        assert context.new_page().goto(address).status == 403


def test_only_our_own_host_is_served(served):
    cookie = f"company_key_{served.port}={served.key}"
    for host, status in (("localhost:{}", 200), ("example.test:{}", 403), ("127.0.0.1:1", 403)):
        headers = {"Host": host.format(served.port), "Cookie": cookie}
        assert served.get("/", headers=headers).status_code == status


def test_a_page_on_another_port_can_change_nothing(page, served, home):
    form = (
        f'<form method=post action="{served.home}{FAVORITE}"><button name=keep value=1>go</button>'
    )
    (home / "index.html").write_text(form)
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=home)
    ) as other:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        with page.expect_navigation() as answered:
            page.click("button")
        other.shutdown()
    assert answered.value.status == 403 and not favorites()


@pytest.mark.parametrize("headers", [{"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}])
def test_a_post_from_elsewhere_is_refused(served, headers):
    assert served.post(FAVORITE, {"keep": 1}, headers=headers).status_code == 403
    assert not favorites() and served.post(FAVORITE, {"keep": 1}).ok and favorites()


def test_a_get_changes_nothing(page, served, sample, home):
    def files():
        found = (path for folder in (personal_folder(), sample) for path in folder.rglob("*"))
        return {path: path.stat().st_mtime_ns for path in found}

    before = files()
    for path in ("/?q=物流", "/company/9994942859575", "/lists", "/news", "/watches", "/data"):
        assert page.goto(served.home + path).ok
    for path in (f"{FAVORITE}?keep=1", "/data/fetch", "/data/build", "/watches/remove?name=a"):
        assert page.goto(served.home + path).status == 405
    assert served.get("/export/calls.xlsx?q=物流").ok and files() == before


def test_the_policy_stops_a_script_that_got_into_a_page(page, served):
    policies = {served.get(path).headers["Content-Security-Policy"] for path in ("/", "/none")}
    [policy] = policies
    assert "default-src 'none'" in policy and "unsafe" not in policy
    page.evaluate("""document.body.append(
        Object.assign(document.createElement("script"), {textContent: "window.hasRun = 1"}))""")
    assert page.evaluate("window.hasRun") is None


def test_company_text_and_file_names_stay_text(visit, serve, home):
    rows = [
        {"name": f"見本{MARKUP}", "事業内容": f"物流{MARKUP}。", "website": site}
        for site in ("javascript:alert(1)", "https://example.test/?a=1&b='2'")
    ]
    run("company", "import", write_labelled(home / "a.md", rows), "--data", home / "data")
    page = visit(served := serve("--data", home / "data"))

    def is_text():
        return MARKUP in page.inner_text("main") and not page.locator("main img").count()

    page.keyboard.type("見本")
    page.wait_for_selector("[role=option]")
    assert is_text()
    for path in ("/?q=物流", f"/?location={MARKUP}", f"/?ids={MARKUP}"):
        page.goto(served.home + path)
        assert is_text()
    for serial, links in ((1, []), (2, [rows[1]["website"]])):
        page.goto(f"{served.home}/company/{number(serial)}")
        assert is_text() and [a.get_attribute("href") for a in page.locator("dd a").all()] == links
    page.goto(f"{served.home}/lists")
    file = {"name": "&lt;b&gt;'{{7}}.csv", "mimeType": "text/csv"}
    page.set_input_files("[type=file]", file | {"buffer": f"会社名,{MARKUP}\na,b".encode()})
    with page.expect_navigation():
        page.get_by_text("アップロード").click()
    assert is_text() and file["name"] in page.inner_text("h1")


def test_no_request_names_a_path(page, served, home):
    customers = ROOT / "data/sample/customers.csv"
    for flag in ("ids", "exclude", "like", "data", "out"):
        for value in (customers, "-", f"favorites:/../{customers}", "list:../.."):
            assert page.goto(f"{served.home}/?{flag}={value}").status == 400
    assert served.get("/static/..%2fserver.py").status_code == 404
    for name in ("../../out.csv", "..\\..\\out.csv", str(home / "out.csv")):
        assert served.post("/lists", files={"file": (name, customers.read_bytes())}).ok
    kept = list(home.rglob("*out.csv"))
    assert [path.parents[2] for path in kept] == [personal_folder() / "lists"] * 3


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(page, served, home):
    with socket.create_connection(("127.0.0.1", served.port)) as connection:
        connection.sendall(
            f"POST /lists HTTP/1.1\r\nContent-Length: {UPLOAD_BYTES + 1}\r\n\r\n".encode()
        )
        assert b" 413 " in connection.recv(100)
    with open("large.csv", "wb") as file:
        file.truncate(UPLOAD_BYTES + 1)
    page.goto(f"{served.home}/lists")
    page.set_input_files("[type=file]", "large.csv")
    assert "300 MB" in page.locator("[type=file]").evaluate("input => input.validationMessage")


def test_a_port_that_is_taken_is_named(served):
    told = spawn("company", "serve", "--port", served.port, "--no-browser", "--demo", code=1)
    assert str(served.port) in told.stderr
