"""The catalogue, in a real browser."""

import shutil
from pathlib import Path

import pytest
from kit import zoo

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")


@pytest.fixture
def open_page(cli):
    """Fails the test if the page raises an error, opens a dialog or asks for anything but itself."""
    trouble = []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)

        def call(**options):
            assert cli("html", "-o", "zoo-index.html").status == 0
            page = browser.new_page(**options)
            for event in ("pageerror", "dialog"):
                page.on(event, trouble.append)
            page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
            page.goto(Path("zoo-index.html").absolute().as_uri())
            return page

        yield call
        browser.close()
    assert trouble == []


def heading(page, text):
    playwright.expect(page.locator("h1")).to_contain_text(text)


def test_search_follow_a_link_and_go_back(sample, open_page):
    page = open_page()
    found = page.locator("#results a span")
    page.fill("#search", "num_classes")
    assert found.all_inner_texts() == ["vit", "vit"]
    page.get_by_role("button", name="model 3").click()
    found.click()
    heading(page, "vit")
    assert page.locator("tr.match").inner_text().startswith("num_classes")
    page.locator("svg a", has_text="SmoothedLabelLoss").click()
    heading(page, "SmoothedLabelLoss")
    assert page.locator("#users").inner_text() == "vit"
    page.go_back()
    heading(page, "vit")
    assert page.url.endswith("#model:vit")


def test_by_keyboard_in_the_dark_on_a_phone(sample, open_page):
    page = open_page(viewport={"width": 380, "height": 700}, color_scheme="dark")
    page.keyboard.type("/token after")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    heading(page, "NextTokenLoss")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"
    page.get_by_text("All entries").click()
    playwright.expect(page.locator("#search")).to_be_visible()


def test_hostile_text_stays_text(index, open_page):
    text = "</script><!--<script><img src=x onerror=alert(1)> {{data}} \"'%"
    zoo(a=f"@registry.register_model({text!r})\nclass Model: {text!r}")
    index("zoo")
    page = open_page()
    page.locator("#results a").click()
    heading(page, text)
    assert (page.locator(".doc").inner_text(), page.locator("img").count()) == (text, 0)
