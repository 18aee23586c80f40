"""The catalogue, in a real browser."""

import shutil
from pathlib import Path

import pytest
from kit import SEARCHED_ZOO, TABLE_ZOO, model, write, zoo

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=CHROMIUM)
        yield launched
        launched.close()


@pytest.fixture
def open_page(cli, browser):
    """Fails the test if the page raises an error, opens a dialog or asks for anything but itself."""
    trouble = []

    def call(address="", **options):
        assert cli("html", "-o", "zoo-index.html").status == 0
        page = browser.new_page(**options)
        for event in ("pageerror", "dialog"):
            page.on(event, trouble.append)
        page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))
        page.goto(Path("zoo-index.html").absolute().as_uri() + address)
        return page

    yield call
    for context in browser.contexts:
        context.close()
    assert trouble == []


def heading(page, text):
    playwright.expect(page.locator("h1")).to_contain_text(text)


def fact(page, label):
    return page.inner_text(f"[data-fact='{label}']")


def test_search_follow_a_link_and_go_back(sample, open_page):
    page = open_page()
    found = page.locator("#results a span")
    page.fill("#search", "num_classes")
    assert found.all_inner_texts() == ["vit", "vit"]
    assert page.locator("#kinds button").all_inner_texts() == ["all 2", "model 1", "config 1"]
    page.get_by_role("button", name="model 1").click()
    found.click()
    heading(page, "vit")
    assert page.locator(".match").inner_text().startswith("num_classes")
    page.locator("svg a", has_text="SmoothedLabelLoss").click()
    heading(page, "SmoothedLabelLoss")
    assert fact(page, "used by") == "model:vit"
    page.go_back()
    heading(page, "vit")
    assert page.url.endswith("#model:vit?q=num_classes&kind=model&at=num_classes")
    page.reload()
    assert (page.input_value("#search"), found.all_inner_texts()) == ("num_classes", ["vit"])


def test_it_searches_as_the_command_does(cli, index, open_page):
    zoo(**SEARCHED_ZOO)
    index("zoo")
    page = open_page()
    texts = [
        "otter",
        "otetr",
        "num_experts",
        "embedding-dropout",
        "OtterConfig",
        "config",
        "kelp",
        "otter routed",
        "wiskers",
        "how many",
        "e",
        "(.*",
        "zoo.otters",
    ]
    for text in texts:
        hits = page.evaluate(
            "text => search(text).map(hit => ({kind: hit.entry.kind, name: hit.entry.name, matched: hit.matched, text: hit.text}))",
            text,
        )
        assert hits == cli("search", text, "--json").json, text


def test_a_hit_names_its_nested_field_and_scrolls_to_it(index, open_page):
    zoo(**SEARCHED_ZOO)
    index("zoo")
    page = open_page(viewport={"width": 800, "height": 300})
    page.fill("#search", "num_experts")
    assert page.locator(".reason").first.inner_text() == "field mixture.num_experts"
    page.keyboard.press("Enter")
    playwright.expect(page.locator(".match")).to_be_in_viewport()
    assert page.locator(".match").inner_text().split()[:2] == ["num_experts:", "int"]
    assert page.evaluate("document.activeElement.id") == "entry"


def test_it_says_what_describe_says(index, open_page):
    zoo(**SEARCHED_ZOO)
    index("zoo")
    page = open_page("#model:otter")
    assert page.locator("main > h3").all_inner_texts() == [
        "Required",
        "Optional, from OtterConfig",
        "Optional, from Common",
    ]
    assert "also spelt embedding_dropout_rate" in page.inner_text("main")
    page.locator(".member code a", has_text="MixtureConfig").click()
    heading(page, "MixtureConfig")
    assert ">= 1" in page.inner_text(".member")
    page = open_page("#model:sea_otter")
    assert page.inner_text("main > h3") == "Through **kwargs, from Swimmer"
    assert page.locator(".member").last.inner_text().split("\n\n") == ["whiskers: int = 40", "How many it has."]


def test_deprecated_names_lead_to_their_successor(index, open_page):
    source = """
        from timm.models import register_model, register_model_deprecations
        @register_model
        def tiny(): ...
        register_model_deprecations(__name__, {"old_tiny": "tiny.v1"})
    """
    write({"nets/__init__.py": source})
    index("nets")
    page = open_page("#model:old_tiny")
    heading(page, "deprecated")
    page.get_by_role("link", name="tiny.v1").click()
    assert fact(page, "deprecated names") == "old_tiny"


def test_paths_start_at_the_package_and_missing_is_explained(index, open_page):
    write(TABLE_ZOO | {"zoo/models/small/model.py": ""}, "builders_folder/src")
    index("builders_folder/src/zoo")
    page = open_page("#model:big")
    assert (fact(page, "file"), fact(page, "run path")) == ("zoo/models/big/model.py", "zoo/models/big")
    assert "builders_folder" not in Path("zoo-index.html").read_text()
    assert "does not have the target" in fact(open_page("#model:small"), "missing")


@pytest.mark.parametrize(
    ("width", "position"), [(800, "document.querySelector('main').scrollTop"), (390, "window.scrollY")]
)
def test_back_returns_to_the_same_place(width, position, sample, open_page):
    page = open_page("#model:gptj", viewport={"width": width, "height": 400})
    link = page.locator("svg a").first
    link.scroll_into_view_if_needed()
    before = page.evaluate(position)
    link.dispatch_event("click")
    assert page.evaluate(position) == 0 < before
    page.go_back()
    heading(page, "gptj")
    assert page.evaluate(position) == before
    assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("width", [390, 800])
def test_a_slash_starts_a_new_search(width, sample, open_page):
    page = open_page("#model:gptj?q=gptj", viewport={"width": width, "height": 700})
    page.keyboard.type("/vit")
    playwright.expect(page.locator("#search")).to_be_visible()
    assert page.input_value("#search") == "vit"


def test_notices_are_seen_on_a_phone(index, open_page):
    zoo(a=model("a"), b=model("b") + "def (")
    Path("src").mkdir()
    index(Path("zoo").rename("src/zoo"))
    page = open_page("#model:gone", viewport={"width": 390, "height": 700})
    for text in ("the index is incomplete: zoo/b.py could not be read", "This index has no entry model:gone."):
        playwright.expect(page.get_by_text(text)).to_be_in_viewport()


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
