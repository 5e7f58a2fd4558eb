"""Headless Chromium, for the tests that meet the report as a reader does."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves all the tests, since each new one starts a process."""
    return browser.new_page(offline=True)


@pytest.fixture
def show(tab, tmp_path):
    """Open a report offline. Any script error or request fails the test."""
    path, faults = tmp_path / "report.html", []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message),
        "request": lambda r: r.url == path.as_uri() or faults.append(r.url),
    }

    def show(report, width=1280):
        report.write_html(path)
        tab.emulate_media(media="screen")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.goto("about:blank")
    assert faults == []
