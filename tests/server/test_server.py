"""`zoo-index server`, driven over its standard input and output."""

from pathlib import Path

import pytest
from editor import APPLE, CODE, CONFIG, MODELS, editing
from kit import write
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio

PARAMS = "modelzoo/models/gptj/configs/params_gptj_small.yaml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_an_unsaved_slip_is_found_and_mended_after_text_that_is_not_ascii(orchard, encoding):
    async with editing(encoding=encoding) as editor:
        editor.replace(APPLE, '"Stem"', '"Stemm"')
        (finding,) = await editor.finds(APPLE, [("unknown-name", "Stemm")])
        assert "did you mean 'Stem'?" in finding.message
        (fix,) = await editor.fixes(APPLE, "Ste|mm")
        editor.apply(fix.edit)
        assert editor.text(APPLE) == CONFIG
        await editor.finds(APPLE, [])
        assert await editor.definition(APPLE, '"|Stem"') == [(CODE, "class |Stem(Part):")]
        assert await editor.definition(APPLE, '|"Stem"') == []


async def test_names_and_keys_lead_to_what_defines_them(orchard):
    async with editing() as editor:
        editor.replace(APPLE, "depth=18", "depth=18, frozen=True")
        assert await editor.definition(APPLE, "Pick|er") == [(CODE, "class |Picker:")]
        assert await editor.definition(APPLE, "de|pth") == [
            (CODE, "def __init__(self, width=1, *, |depth: int, **kwargs):")
        ]
        assert await editor.definition(APPLE, "fro|zen") == [(CODE, "def __init__(self, |frozen: bool = False): ...")]
        assert await editor.definition(APPLE, "Save|Hook") == [("../site/mmengine/hooks.py", "class |SaveHook:")]


async def test_hover_describes_a_name_or_a_key(orchard):
    async with editing() as editor:
        text = await editor.hover(APPLE, '"St|em"')
        assert text.startswith("````text\nStem  models\n  Holds the ```fruit``` up.") and "frozen: bool = False" in text
        assert "depth: int (required)\n  How far down it goes.\n" in await editor.hover(APPLE, "de|pth")
        assert "interval = 1" in await editor.hover(APPLE, "Save|Hook")
        assert await editor.hover(APPLE, "default_|scope") is None


async def test_completion_offers_what_fits_a_half_typed_line(orchard):
    expected = {
        'dict(type="|", depth=18),': ["Picker", "Stem"],
        'dict(type="St|': ["Picker", "Stem"],
        'dict(type="fruit.|"),': ["fruit.Picker", "fruit.Stem"],
        'dict(type="Stem", |),': ["depth", "width", "frozen"],
        'dict(type="Stem", depth=18, fr|': ["width", "frozen"],
        'dict(type="Stem", wi| depth=18),': ["width", "frozen"],
        '{"type": "Stem", "|"},': ["depth", "width", "frozen"],
        'dict(type="Stem", depth=|),': [],
    }
    offered = {}
    async with editing() as editor:
        for typed in expected:
            editor.type(APPLE, CONFIG.replace('dict(type="Stem", depth=18),', typed.replace("|", "")))
            offered[typed] = await editor.completions(APPLE, "stem=" + typed)
    assert offered == expected


async def test_a_half_typed_file_keeps_its_last_good_answers(orchard):
    async with editing() as editor:
        editor.replace(APPLE, "interval", "intervall")
        await editor.finds(APPLE, [("unknown-key", "intervall")])
        editor.replace(APPLE, "model =", "more = dict(\n\nmodel =")
        editor.replace(CODE, "class Part", "def (\n\nclass Part")
        await editor.finds(APPLE, [("unknown-key", "intervall")])
        assert await editor.definition(APPLE, '"St|em"') == [(CODE, "class |Stem(Part):")]


async def test_an_edit_to_code_reaches_configs_that_are_not_open_until_it_is_dropped(orchard):
    async with editing() as editor:
        editor.type(CODE)
        await editor.finds(CODE, [])
        editor.replace(CODE, "label=", "title=")
        await editor.finds(APPLE, [("unknown-key", "label")])
        editor.close(CODE)
        await editor.finds(APPLE, [])


async def test_a_base_is_understood_through_the_configs_that_inherit_it(orchard):
    base = "configs/_base_/parts.py"
    write({base: "model = dict(stem=dict(depth=18))\n"})
    write({APPLE: '_base_ = "_base_/parts.py"\n' + CONFIG.replace(", depth=18", "")})
    async with editing() as editor:
        editor.replace(base, "depth=18", "depth=18, widht=2")
        await editor.finds(base, [("unknown-key", "widht")])
        assert await editor.completions(base, "wid|ht") == ["width", "frozen"]
        editor.apply((await editor.fixes(base, "wid|ht"))[0].edit)
        await editor.finds(base, [])
        assert "width = 1" in await editor.hover(base, "wid|th")


async def test_a_duplicate_is_found_in_a_file_that_was_never_saved(sample):
    new = "modelzoo/models/vit/twin.py"
    async with editing() as editor:
        editor.type(
            new, 'from modelzoo.common.registry import registry\n@registry.register_model("gptj")\nclass Twin: ...\n'
        )
        rules = "duplicate-registration", "never-loaded"
        finding, _ = await editor.finds(new, [(rule, "registry.register_model") for rule in rules])
        assert editor.shown(finding.related_information[0].location)[0] == "modelzoo/models/gptj/model.py"
    assert not Path(new).exists()


async def test_a_params_file_is_checked_and_its_keys_are_known(sample):
    async with editing() as editor:
        ((file, line),) = await editor.definition(PARAMS, "num_h|eads")
        assert (file, line.partition(":")[0]) == ("modelzoo/layers/decoder.py", "|num_heads")
        assert (await editor.definition(PARAMS, "max_|steps"))[0][0].startswith("modelzoo/trainer/")
        assert "vocab_size: " in await editor.hover(PARAMS, "vocab|_size")
        editor.replace(PARAMS, "num_heads: 12", "nu")
        offered = await editor.completions(PARAMS, "      nu|\n")
        assert "num_heads" in offered and "num_layers" not in offered


async def test_references_are_the_usages_in_unsaved_text_too(orchard):
    async with editing() as editor:
        editor.type(CODE, MODELS + "class Twig(Stem): ...\n")
        expected = [(APPLE, 'label="🍎 苹果", stem=dict(type="|Stem", depth=18),'), (CODE, "class |Twig(Stem): ...")]
        assert await editor.references(APPLE, '"St|em"') == expected
        assert await editor.references(CODE, "class St|em", True) == [(CODE, "class |Stem(Part):"), *expected]
        assert await editor.references(APPLE, "de|pth") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_a_rename_edits_open_and_closed_files_and_says_what_it_left(orchard, encoding):
    pear = "configs/pear.py"
    write({pear: CONFIG.replace('"Stem"', '"fruit.Stem"'), "NOTES.md": "train --stem Stem\n"})
    async with editing(encoding=encoding) as editor:
        editor.replace(APPLE, "default_scope", "# not saved\ndefault_scope")
        assert await editor.renamable(pear, '"fr|uit.Stem"') == "Stem"
        assert await editor.renamable(APPLE, "de|pth") is None
        await editor.rename(APPLE, '"St|em"', "Twig")
        assert editor.text(APPLE).endswith("# not saved" + CONFIG.replace('"Stem"', '"Twig"'))
        assert editor.text(pear) == CONFIG.replace('"Stem"', '"fruit.Twig"')
        assert editor.text(CODE) == MODELS.replace("class Stem", "class Twig")
        assert await editor.references(pear, "Tw|ig") != []
        assert "NOTES.md:1:14" in editor.client.messages[0].message
    assert Path(CODE).read_text() == MODELS


async def test_a_rename_is_refused_for_a_clash_and_in_a_half_typed_file(orchard):
    async with editing() as editor:
        with pytest.raises(JsonRpcException, match="'Picker' is already registered"):
            await editor.rename(APPLE, '"St|em"', "Picker")
        editor.type(CODE, MODELS + "def grow(stem=Stem")
        with pytest.raises(JsonRpcException, match=r"models\.py does not parse"):
            await editor.rename(APPLE, '"St|em"', "Twig")


async def test_workspace_symbols_are_what_search_finds(orchard):
    async with editing() as editor:
        assert await editor.symbols("pickr") == [("Picker", CODE, "class |Picker:")]
        assert [name for name, *_ in await editor.symbols("")] == ["Picker", "Stem"]


async def test_changes_on_disk_and_saved_settings_are_followed(orchard):
    write({APPLE: CONFIG.replace("Stem", "Twig")})
    async with editing() as editor:
        await editor.finds(APPLE, [("unknown-name", "Twig")])
        write({CODE: MODELS.replace("Stem", "Twig").replace("label=", "title=")})
        editor.report(CODE)
        await editor.finds(APPLE, [("unknown-key", "label")])
        editor.replace("pyproject.toml", "python =", 'severity = { unknown-key = "off" }\npython =')
        editor.save("pyproject.toml")
        await editor.finds(APPLE, [])


async def test_broken_settings_are_shown_and_the_server_recovers(orchard):
    write({"pyproject.toml": '[tool.zoo-index]\npyton = "../site"\n'})
    async with editing() as editor:
        assert await editor.definition(APPLE, "Pick|er") == []
        assert "pyton" in editor.client.messages[0].message
        editor.replace("pyproject.toml", "pyton", "python")
        editor.save("pyproject.toml")
        assert await editor.definition(APPLE, "Pick|er") == [(CODE, "class |Picker:")]
