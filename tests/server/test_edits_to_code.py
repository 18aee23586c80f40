"""After any edit the editor shows what `check` would find in the same texts, and never an earlier text's findings."""

import random

import pytest
from editor import APPLE, CODE, CONFIG, MODELS, editing
from kit import seeds, write

from indexer.editor.analysis import Analysis
from indexer.editor.freshness import Freshness
from indexer.editor.kept import kept_findings
from indexer.editor.overlay import OverlaidTree
from indexer.pipeline.request import make_request
from indexer.plumbing.paths import absolute

ZOO = (
    MODELS
    + """
    def grow(self, size):
        return size

PLAIN = {"small": Part, "large": Stem}

def pick(name):
    return PLAIN[name]()

def demonstrate(kind):
    return kind

def register_more(prefix):
    MODELS.register_module(prefix + "Part", module=Part)

PREFIX = "Spare"
register_more(PREFIX)
DEFAULT = "small"
"""
)
# What is replaced, by what, and how well the analysis then fits.
EDITS = {
    "a comment": ("class Part:", "# of a fruit\n\nclass Part:", Freshness.PATCHED),
    "a docstring": ("Holds the", "Keeps\n    the", Freshness.PATCHED),
    "a method that nothing calls": ("return size", "self.size = size\n        return size + 1", Freshness.PATCHED),
    "a new lookup": ("return kind", 'return pick("smal")', Freshness.PATCHED),
    "a constructor": ("super().__init__(**kwargs)", "super().__init__(tall=kwargs)", Freshness.PATCHED_FAR),
    "a part no longer built": ("MODELS.build(stem)", "stem", Freshness.PATCHED_FAR),
    "a parameter's name": ("depth: int", "height: int", Freshness.PATCHED_FAR),
    "a constant that nothing reads": ('DEFAULT = "small"', 'DEFAULT = "small"\nOTHER = "smal"', Freshness.PATCHED_FAR),
    "a constant that start-up reads": ('"Spare"', '"Extra"', Freshness.OUTDATED),
    "a function that start-up runs": ('prefix + "Part"', '"Stem"', Freshness.OUTDATED),
    "a registration in a function": ("def grow(self, size):", "def grow(self, size):\n        MODELS.register_module(module=size)", Freshness.OUTDATED),
    "an import in a function": ("def demonstrate(kind):", "def demonstrate(kind):\n    import fruit.registry", Freshness.OUTDATED),
    "a registered name": ("class Picker", "class Plucker", Freshness.OUTDATED),
    "a table": ('"small"', '"smal"', Freshness.OUTDATED),
    "a base class": ("Stem(Part)", "Stem", Freshness.OUTDATED),
}  # fmt: skip


def analysed(text, earlier=None):
    return checked(Analysis(OverlaidTree(make_request(), {absolute(CODE): text.encode()}), earlier))


def checked(analysis):
    analysis.add_all_to_backlog()
    for path in list(analysis.backlog.waiting):
        analysis.backlog.check(path)
    return analysis


@pytest.fixture
def first(orchard):
    write({CODE: ZOO, APPLE: CONFIG.replace("depth=18", "depth=18, frozen=True, ripe=True")})
    analysis = analysed(ZOO)
    yield analysis
    analysis.close()


@pytest.mark.parametrize("edit", EDITS)
def test_only_an_edit_that_start_up_cannot_see_is_taken_without_a_new_reading(first, edit):
    old, new, freshness = EDITS[edit]
    before = first.findings()
    text = ZOO.replace(old, new, 1)
    first.edit(absolute(CODE), text.encode())
    assert first.freshness is freshness
    expected = before if freshness is Freshness.OUTDATED else analysed(text, first).findings()
    assert checked(first).findings() == expected


def test_a_constant_that_was_added_in_place_is_seen_by_a_later_edit(first):
    text = ZOO + 'OTHER = "smal"\n'
    for step in (text, text.replace("return kind", "return pick(OTHER)")):
        first.edit(absolute(CODE), step.encode())
    assert first.freshness is Freshness.PATCHED_FAR
    assert [finding.subject for finding in checked(first).findings() if finding.rule == "unknown-name"] == ["smal"]


@pytest.mark.parametrize("seed", seeds(2))
def test_edits_that_are_made_and_undone_give_what_a_new_reading_gives(first, seed):
    chance = random.Random(seed)
    analysis, text = first, ZOO
    for old, new, _ in chance.choices(list(EDITS.values()), k=8):
        text = text.replace(new, old, 1) if new in text and old not in text else text.replace(old, new, 1)
        analysis.edit(absolute(CODE), text.encode())
        if analysis.freshness is Freshness.OUTDATED:
            analysis = analysed(text, analysis)
        fresh = analysed(text)
        fresh.close()
        assert checked(analysis).findings() == fresh.findings(), text


@pytest.mark.asyncio
async def test_the_first_report_on_each_version_has_that_version_s_findings(orchard):
    write({CODE: ZOO})
    twin = "\n@MODELS.register_module()\nclass Stem: ...\n"
    steps = [
        (ZOO, []),
        (ZOO.replace("return kind", 'return pick("smal")'), ["unknown-name"]),
        (ZOO + twin, ["duplicate-registration"]),
        (ZOO + twin.replace("()", "()  # zoo-index: ignore[duplicate-registration]"), []),
        (ZOO + twin, ["duplicate-registration"]),
        (ZOO, []),
    ]
    async with editing() as editor:
        for text, rules in steps:
            editor.type(CODE, text)
            assert await editor.first_report(CODE) == rules


def test_findings_are_kept_for_the_next_session_only_for_the_texts_that_they_were_found_in(first):
    text = CONFIG.replace("depth", "deepth")
    first.edit(absolute(APPLE), text.encode())
    checked(first).keep_findings()
    assert kept_findings(OverlaidTree(make_request(), {})) is None

    write({APPLE: text})
    assert kept_findings(OverlaidTree(make_request(), {})) == first.findings() != []

    write({"../site/mmengine/hooks.py": ""})
    assert kept_findings(OverlaidTree(make_request(), {})) is None


@pytest.mark.asyncio
async def test_what_check_has_found_is_shown_at_once_but_not_for_an_unsaved_text(orchard, findings):
    write({APPLE: CONFIG.replace('"Stem"', '"Stemm"')})
    assert findings() == [("unknown-name", "error")]
    async with editing() as editor:
        editor.type(APPLE)
        assert await editor.first_report(APPLE) == ["unknown-name"]
        assert [finding.rule for finding in kept_findings(OverlaidTree(make_request(), {}))] == ["unknown-name"]
    async with editing() as editor:
        editor.type(APPLE, CONFIG)
        assert await editor.first_report(APPLE) == []
