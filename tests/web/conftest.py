import shutil
from contextlib import ExitStack

import pytest

from tests.support import ON_WINDOWS
from tests.web.support import serving


@pytest.fixture(scope="module")
def browser():
    if ON_WINDOWS or not (chromium := shutil.which("chromium")):
        pytest.skip("it needs chromium on the PATH, which .ci/run installs")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(serving(*arguments, **options))


@pytest.fixture
def served(serve, sample):
    return serve("--data", sample)


@pytest.fixture
def visit(browser):
    """Opens a server's address in a new browser. A page must neither fail nor load from outside."""
    faults = []

    def visit(served, width=1280):
        page = stack.enter_context(
            browser.new_context(viewport={"width": width, "height": 800})
        ).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda its: its.url.startswith(("http://127.0.0.1:", "blob:")) or faults.append(its),
        )
        page.on(
            "dialog",
            lambda dialog: dialog.accept() if dialog.type == "confirm" else faults.append(dialog),
        )
        page.goto(served.address)
        return page

    with ExitStack() as stack:
        yield visit
    assert faults == []


@pytest.fixture
def page(visit, served):
    return visit(served)
