"""company fetch, against a mirror on this machine."""

import json
import re
import time
from datetime import date, timedelta

import pytest

from jp_enterprise_query.japanese.dates import working_days
from tests.claude.support import enter_project, write
from tests.cli import mirror as site
from tests.cli.mirror import Mirror, zipped
from tests.cli.test_faults import interrupt
from tests.ingest.official import HEADERS, invoice, table
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, Corpus, filing, numbered
from tests.support import number, run

DAYS = list(working_days(str(date.today() - timedelta(days=30)), str(date.today())))[:6]
FILERS = [
    ["ＥＤＩＮＥＴコード", "提出者種別", "提出者名", "所在地", "提出者業種", "提出者法人番号"],
    ["E1", "内国法人・組合", "株式会社見本1", "鳥取市東町1-220", "建設業", number(1)],
    ["E2", "内国法人・組合", "株式会社見本50", "港区赤坂1-1", "化学", number(50)],
]


def full_file(day, place, *serials, part="", start=1):
    rows = numbered([filing(serial, day, place=place) for serial in serials], start)
    return place[0], zipped(f"00_x_all_{day.replace('-', '')}{part}.csv", rows)


def difference(day, *serials):
    """Even serials are in Tottori, and odd ones in Osaka."""
    rows = numbered([filing(serial, day, place=(TOTTORI, OSAKA)[serial % 2]) for serial in serials])
    return {day: zipped(f"diff_{day.replace('-', '')}.csv", rows)}


@pytest.fixture
def mirror(home, monkeypatch):
    with Mirror() as mirror:
        monkeypatch.setenv("COMPANY_FETCH_MIRROR", mirror.url)
        monkeypatch.setenv("COMPANY_DATA", str(home / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("GBIZINFO_TOKEN", raising=False)
        mirror.full = [
            full_file(DAYS[1], TOKYO, 3, part="_01"),
            full_file(DAYS[1], TOKYO, 4, part="_02", start=2),
            full_file(DAYS[1], OSAKA, 5),
            full_file(DAYS[1], TOTTORI, 1, 2),
        ]
        mirror.differences = difference(DAYS[1], 8) | difference(DAYS[2], 10, 11)
        mirror.edinet = zipped("EdinetcodeDlInfo.csv", FILERS)
        mirror.invoice = [zipped(f"h_all_20260130_00{n}.csv", [invoice(n)]) for n in (1, 3)]
        yield mirror


@pytest.fixture
def corpus(home):
    return Corpus(home)


def fetch(*arguments, **options):
    return run("company", "fetch", "--wait", "0", *arguments, **options)


def raw(corpus):
    return sorted(path.name for path in corpus.folder.raw.iterdir())


def gaps():
    return json.loads(run("company", "status", "--output", "json").stdout)["gaps"]


def test_one_command_loads_a_prefecture_and_a_second_catches_up_within_it(mirror, corpus):
    done = fetch("--prefecture", "鳥取")
    assert mirror.downloads == ["鳥取県", DAYS[2], "edinet", "invoice", "invoice"]
    assert corpus.serials() == [1, 2, 10] and "Downloaded 31_all.zip" in done.stderr
    assert [corpus[1][field] for field in ("industry", "invoice")] == ["建設業", True]
    assert corpus[2]["invoice"] is False and len(raw(corpus)) == 5

    mirror.differences |= difference(DAYS[3], 12, 13) | difference(DAYS[4], 14)
    del mirror.downloads[:]
    assert "invoice is up to date" in fetch().stdout
    assert mirror.downloads == [DAYS[3], DAYS[4], "edinet"]
    run("company", "import")  # which reads the national files in _raw/ again
    assert corpus.serials() == [1, 2, 10, 12, 14] and gaps() == [] and corpus.problems() == []
    assert "limited to 鳥取県" in run("company-search", "--location", "大阪").stdout
    assert not corpus.folder.pack.exists()


def test_a_prefecture_that_is_added_gets_the_differences_that_it_missed(mirror, corpus):
    fetch("register", "--prefecture", "31")
    report = json.loads(fetch("register", "--prefecture", "大阪,Tokyo", "--output", "json").stdout)
    assert corpus.serials() == [1, 2, 3, 4, 5, 10, 11] and gaps() == []
    [result] = report["sources"]
    assert (len(result["files"]), len(result["imports"]), result["error"]) == (4, 2, None)


def test_without_a_prefecture_it_takes_the_whole_country_into_a_pack(mirror, corpus):
    rows = numbered([filing(1, DAYS[1]), filing(2, DAYS[1], place=TOTTORI)])
    mirror.full.append(("全国", zipped("all.csv", rows)))
    fetch("register", "edinet")
    fetch("register", "--prefecture", "鳥取")
    assert mirror.downloads == ["全国", DAYS[2], "edinet"]
    assert corpus.serials() == [1, 2, 10, 11, 50]
    assert corpus.folder.pack.exists() and list(corpus.folder.companies.iterdir()) == []


def test_a_folder_that_has_loose_companies_stays_loose(mirror, corpus):
    corpus.labelled({})
    fetch("register")
    assert len(corpus.contents()) == 7 and not corpus.folder.pack.exists()


def test_days_that_are_no_longer_offered_are_made_up_by_the_full_file(mirror, corpus):
    corpus.register(filing(1, "2024-01-31", place=TOTTORI), name="31_tottori_all_20240131.csv")
    fetch("register")
    assert mirror.downloads == ["鳥取県", DAYS[2]]
    assert corpus.serials() == [1, 2, 10] and gaps() == []


def test_a_folder_whose_prefectures_were_never_recorded_is_not_guessed_at(mirror, corpus):
    corpus.register(filing(1, DAYS[1], place=TOTTORI), filing(3, DAYS[1]))
    (corpus.folder.state / "editions.jsonl").unlink()
    assert "Name them this once with --prefecture" in fetch(code=2).stderr
    fetch("register", "--prefecture", "東京")
    assert mirror.downloads == ["東京都", "東京都", DAYS[2]]


@pytest.mark.parametrize(
    ("path", "answers", "cause"),
    [
        (site.FULL, [403], "status 403"),
        (site.FULL, [503] * 3, "status 503"),
        (site.FULL, ["<h2>新しいページ</h2>".encode()], "its page has changed"),
        (site.FULL, [None, None, b"\n<!DOCTYPE html>"], "a web page in place of 31_all.zip"),
        (site.FULL, [None, *[None, "cut"] * 3], "broke off"),
        (site.FULL, [None, None, zipped("a.csv", FILERS)[:-30]], "cut short or damaged"),
        (site.FULL, [None, None, zipped("a.csv", FILERS)], "not in the layout of register"),
        (site.FULL, [None, None, b""], "it has no rows"),
    ],
)
def test_a_failure_names_the_page_keeps_no_file_and_spares_the_other_sources(
    mirror, corpus, path, answers, cause
):
    mirror.faults[path] = list(answers)
    done = fetch("register", "edinet", "--prefecture", "鳥取", code=1)
    assert cause in done.stderr
    assert "by hand from https://www.houjin-bangou.nta.go.jp/download/" in done.stderr
    assert raw(corpus) == ["Edinetcode.zip"] and corpus.serials() == [1]


def test_what_has_arrived_is_loaded_and_the_next_run_fetches_the_rest(mirror, corpus):
    mirror.faults = {site.DIFFERENCES: [403], f"{site.INVOICE}/dlfile": [None, 404]}
    write(corpus.folder.raw / ".download-killed/31_all.zip", "PK")
    fetch("--prefecture", "鳥取", code=1)
    assert [corpus[n]["invoice"] for n in corpus.serials()] == [True, None]
    fetch()
    assert [corpus[n]["invoice"] for n in corpus.serials()] == [True, False, False]
    assert mirror.downloads.count("鳥取県") == 1 and not any(n[0] == "." for n in raw(corpus))


@pytest.mark.parametrize("stage", [("os.rename", "freshness.json", 4), ("open", "db.draft", 1)])
def test_a_fetch_that_was_killed_after_its_last_row_is_finished_by_the_next(mirror, corpus, stage):
    fetch("register", "--prefecture", "鳥取")
    mirror.differences |= difference(DAYS[3], 12)
    interrupt("killed", stage, "fetch", "register", "--wait", "0")
    assert 12 not in corpus.serials()
    assert "not yet indexed" in fetch("register").stderr
    assert 12 in corpus.serials() and corpus.problems() == []
    assert "missing" not in run("company", "status").stdout


def test_a_fetch_of_the_country_that_was_cut_short_goes_on_with_the_country(mirror, corpus):
    mirror.full.insert(2, full_file(DAYS[1], TOKYO, 6, part="_03", start=3))
    mirror.faults[site.FULL] = [None] * 6 + [403]  # the page, and the page and file of two parts
    fetch("register", code=1)
    assert mirror.downloads == ["東京都"] * 2 and raw(corpus) == []
    mirror.faults[site.FULL] = [None] * 8 + [403]
    fetch("register", code=1)
    assert corpus.serials() == [3, 4, 6]
    fetch("register")
    assert corpus.serials() == [1, 2, 3, 4, 5, 6, 10, 11] and gaps() == []


def test_a_difference_that_cannot_be_read_is_a_gap_and_holds_up_no_other(mirror, corpus):
    mirror.differences |= {DAYS[2]: zipped("diff.csv", b"")} | difference(DAYS[3], 12)
    assert "it has no rows" in fetch("register", "--prefecture", "鳥取", code=1).stderr
    assert corpus.serials() == [1, 2, 12] and [gap["days"] for gap in gaps()] == [[DAYS[2]]]


def test_a_passing_fault_is_retried_after_a_pause(mirror, corpus):
    mirror.faults[site.EDINET] = [503, "cut"]
    started = time.monotonic()
    run("company", "fetch", "edinet", "--wait", "0.2")
    assert time.monotonic() - started > 0.4 + 0.8
    assert len(mirror.requests) == 3 and corpus.serials() == [1, 50]


def test_too_little_disk_is_found_before_the_download(mirror, corpus):
    mirror.size = "900,000GB"
    assert "MB of disk space" in fetch("register", "--prefecture", "鳥取", code=1).stderr
    assert mirror.downloads == []


def test_gbizinfo_joins_with_a_token_that_is_written_nowhere(mirror, corpus, home):
    cells = {"名称": "甲", "回次": "0", "特許/意匠/商標": "特許", "被保険者数": "5"}
    cells |= {"登記住所": "東京都港区赤坂1-1"}
    names = [name for name in HEADERS if name.endswith("joho")]
    mirror.gbizinfo = {n: zipped(f"{n}.csv", table(n, (2, cells), (60, cells))) for n in names}
    assert "GBIZINFO_TOKEN is not set" in fetch("gbizinfo_offices", code=1).stderr
    wrong = fetch("gbizinfo_offices", code=1, env={"GBIZINFO_TOKEN": f"not-{site.TOKEN}"})
    assert "check GBIZINFO_TOKEN" in wrong.stderr and "info.gbiz.go.jp" in wrong.stderr
    done = fetch("--prefecture", "鳥取", env={"GBIZINFO_TOKEN": site.TOKEN})
    assert (corpus[2]["insured"], corpus[2]["subsidies"], corpus[60]) == (5, 1, None)
    fetch(env={"GBIZINFO_TOKEN": site.TOKEN})
    assert [mirror.downloads.count(name) for name in names] == [1] * 8
    written = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    said = "".join([wrong.stdout, wrong.stderr, done.stdout, done.stderr, *mirror.requests])
    assert site.TOKEN not in said and site.TOKEN.encode() not in written


def test_requests_go_through_the_proxy_of_the_environment(mirror, corpus):
    with Mirror() as proxy:
        proxy.faults[site.EDINET] = [mirror.edinet]
        fetch("edinet", env={"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""})
    assert (proxy.requests, mirror.requests) == ([mirror.url + site.EDINET], [])


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["wam"], 1, "by hand from https://www.wam.go.jp/"),
        (["鳥取"], 2, "write --prefecture 鳥取"),
        (["--prefecture", "米子市"], 2, "takes a prefecture or a region"),
        (["--prefecture", "鳥鳥"], 2, "cannot be read"),
    ],
)
def test_what_cannot_be_fetched_is_said_without_a_request(mirror, arguments, code, message):
    assert message in fetch(*arguments, code=code).stderr and mirror.requests == []


def test_an_agent_needs_import_in_its_scope_and_the_users_approval(mirror, home, monkeypatch):
    scope = enter_project(home, monkeypatch, home / "data") / "config/scope.yaml"
    agent = {"env": {"CLAUDE_CODE_SESSION_ID": "s1"}}
    assert "import is not among" in fetch("edinet", "--approved", code=4, **agent).stderr
    write(scope, scope.read_text("utf-8").replace("remember]", "remember, import]"))
    assert "web_fetch is under require_approval" in fetch("edinet", code=4, **agent).stderr
    assert mirror.requests == []
    fetch("edinet", "--approved", **agent)
    assert mirror.downloads == ["edinet"]


@pytest.mark.realdata
def test_the_real_page_and_files_load(mirror, corpus, real_data):
    page = (real_data / "nta/download_page_2022.html").read_text("utf-8")
    # Its latest day becomes the day after the full file, and its token the mirror's.
    page = re.sub(r'name="jp[^>]*', 'name="jp.request.token" value="t0ken"', page)
    first = re.search(r'id="csv-unicode".*?(令和4年11月1日).*?doDownload\((\d+)', page, re.S)
    page = page.replace(first[1], "令和8年1月5日").replace(f"({first[2]})", "(0)")
    mirror.faults[site.DIFFERENCES] = [page.encode()] * 2
    mirror.full = [full_file("2025-12-26", TOTTORI, 1)]
    day = (real_data / "nta/diff_20260105.csv").read_bytes()
    mirror.differences = {"2026-01-05": zipped("diff_20260105.csv", day)}
    mirror.edinet = (real_data / "edinet/Edinetcode.zip").read_bytes()
    fetch("register", "edinet", "--prefecture", "鳥取")
    assert mirror.downloads == ["鳥取県", "2026-01-05", "edinet"] and gaps() == []
    assert corpus.serials() == corpus.serials(location="鳥取") and len(corpus.serials()) > 5


def test_food_comes_for_each_authority_of_the_folder_s_prefectures(mirror, corpus):
    def file(code, serial):
        header = "自治体コード,行番号,屋号,営業の種類,所在地,法人名,法人番号,許可番号"
        row = f"0{code},1,喫茶{serial},① 飲食店営業,鳥取市栄町1,,{number(serial)},1"
        return {f"{code}_food_business_all.csv": f"{header}\n{row}\n".encode("utf-8-sig")}

    fetch("register", "--prefecture", "鳥取")
    mirror.food = file(31201, 1)
    assert "404" in fetch("food", code=1).stderr and corpus[1]["sites"] == ("喫茶1",)
    mirror.food |= file(31000, 2)
    fetch("food")
    assert corpus[2]["licences"] == ("飲食店営業",) and sorted(mirror.food) == mirror.downloads[-2:]
    assert "食品衛生申請等システム" in run("company", "status").stdout
