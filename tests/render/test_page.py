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
        "src/zoo/otters.py:3",
        "zoo.otters.OtterConfig",
        "'otter'",
        "loss:otter",
        "MODEL:",
        "field:whisk",
        "field:",
        "nothing:otter",
        "/",
    ]
    for text in texts:
        hits = page.evaluate(
            "text => search(text).map(hit => ({kind: hit.entry.kind, name: hit.entry.name, matched: hit.matched, text: hit.text, ...(hit.isGuess && {guess: true})}))",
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


def listed(page):
    return page.locator("#results a span").all_inner_texts()


def test_guesses_come_only_when_nothing_matches_and_are_called_guesses(index, open_page):
    zoo(**SEARCHED_ZOO)
    index("zoo")
    page = open_page("#?q=hound")
    assert (page.inner_text("#count"), listed(page)) == ("1 found.", ["otterhound"])
    page.fill("#search", "otterhuond")
    assert (page.inner_text("#count"), listed(page)) == ("Nothing matches. 1 guess at a typo:", ["otterhound"])
    for text in ("help", "xhis"):  # a docstring has "kelp", and a parameter is "whiskers"
        page.fill("#search", text)
        assert (page.inner_text("#count"), listed(page)) == ("Nothing matches.", [])


def test_a_filter_that_hides_the_matches_says_where_they_are(sample, open_page):
    page = open_page("#?kind=lr_scheduler")
    page.fill("#search", "SmoothedLabelLoss")
    assert page.inner_text("#count").startswith("No lr_scheduler matches. Matches of other kinds: loss (1).")
    page.get_by_role("button", name="Show all kinds").click()
    assert listed(page) == ["SmoothedLabelLoss"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("model:vit", "model:vit"),
        ("config:vit", "config:vit"),
        ('"warmup_cosine"', "lr_scheduler:warmup_cosine"),
        ("modelzoo.models.vit.config.VitConfig", "model:vit"),
        ("modelzoo.common.config.Initializer", "modelzoo.common.config.Initializer"),
        ("modelzoo/common/schedules.py", "lr_scheduler:warmup_cosine"),
        ("C:\\work\\modelzoo\\common\\schedules.py:12", "lr_scheduler:warmup_cosine"),
    ],
)
def test_a_name_is_found_however_it_was_copied(text, first, sample, open_page):
    page = open_page()
    page.fill("#search", text)
    assert "Nothing" not in page.inner_text("#count")
    assert page.locator("#results a").first.get_attribute("href").startswith(f"#{first}?")


def test_fields_can_be_searched_alone(sample, open_page):
    page = open_page("#?q=data")
    assert "token_file" in listed(page)
    page.get_by_role("button", name="fields only").click()
    assert page.input_value("#search") == "field:data"
    assert {reason.split()[0] for reason in page.locator(".reason").all_inner_texts()} == {"field"}
    assert "token_file" not in listed(page)


def test_on_a_phone_all_entries_goes_back_to_the_same_row(sample, open_page):
    page = open_page(viewport={"width": 390, "height": 400})
    row = page.locator("#results a", has_text="NextTokenLoss")
    row.scroll_into_view_if_needed()
    place, steps = page.evaluate("[window.scrollY, history.length]")
    row.click()
    page.get_by_text("All entries").dispatch_event("click")
    playwright.expect(row).to_be_focused()
    assert page.evaluate("[window.scrollY, history.length]") == [place, steps + 1] and place > 0


def test_on_a_phone_a_linked_entry_goes_back_to_its_row(sample, open_page):
    page = open_page("#loss:NextTokenLoss", viewport={"width": 390, "height": 400})
    page.get_by_text("All entries").click()
    playwright.expect(page.locator("#results a", has_text="NextTokenLoss")).to_be_in_viewport()


@pytest.mark.parametrize("width", [390, 1200])
@pytest.mark.parametrize("way_back", ["Escape", "the browser"])
def test_the_keyboard_goes_on_from_the_row_that_it_opened(way_back, width, sample, open_page):
    page = open_page(viewport={"width": width, "height": 700})
    for key in ("/", "ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    page.keyboard.press("Escape") if way_back == "Escape" else page.go_back()
    playwright.expect(page.locator("#results a").nth(2)).to_be_focused()
    page.keyboard.press("ArrowDown")
    playwright.expect(page.locator("#results a").nth(3)).to_be_focused()


def test_opening_the_open_entry_again_is_no_step(sample, open_page):
    page = open_page()
    steps = page.evaluate("history.length")
    page.locator("#results a").first.dblclick()
    assert page.evaluate("history.length") == steps + 1


def test_a_docstring_shows_no_markup(index, open_page):
    doc = """Head of `ATSS <https://example.org/atss>`_, see [more](https://example.org/more) and **read** it.

    .. note:: Takes a :obj:`ConfigDict` or ``None``,
       and [not this](javascript:alert(1)).

    Example::

        head = Head(**settings)
    """
    zoo(a=f"@registry.register_model('head')\nclass Head: {doc!r}")
    index("zoo")
    page = open_page("#model:head")
    assert page.locator(".doc p").all_inner_texts() == [
        "Head of ATSS, see more and read it.",
        "note: Takes a ConfigDict or None, and [not this](javascript:alert(1)).",
        "Example",
    ]
    assert page.inner_text(".doc pre") == "head = Head(**settings)"
    assert [link.get_attribute("href") for link in page.locator(".doc a").all()] == [
        "https://example.org/atss",
        "https://example.org/more",
    ]


@pytest.mark.parametrize("width", [320, 800, 1100])
def test_the_whole_graph_is_on_the_screen_at_a_size_that_can_be_read(width, sample, open_page):
    page = open_page("#loss:NextTokenLoss", viewport={"width": width, "height": 700})
    boxes = [box.bounding_box() for box in page.locator("svg rect").all()]
    assert len(boxes) > 2
    assert all(box["x"] >= 0 and box["x"] + box["width"] <= width and box["height"] > 26 for box in boxes)
