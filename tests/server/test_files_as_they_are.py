"""Files that come and go, that have several names, or that are not plain UTF-8."""

import os
import shutil
from pathlib import Path

import pytest
from editor import APPLE, CODE, CONFIG, MODELS, editing, uri
from kit import write
from lsprotocol import types as lsp

pytestmark = pytest.mark.asyncio

SLIP = CONFIG.replace('"Stem"', '"Stemm"')
UNKNOWN = [("unknown-name", "Stemm")]


async def test_a_folder_that_is_deleted_or_moved_takes_its_findings_along(orchard):
    write({"configs/old/pear.py": SLIP})
    async with editing() as editor:
        await editor.finds("configs/old/pear.py", UNKNOWN)
        os.rename("configs/old", "configs/new")
        editor.report("configs/old", lsp.FileChangeType.Deleted)
        editor.report("configs/new", lsp.FileChangeType.Created)
        await editor.finds("configs/new/pear.py", UNKNOWN)
        await editor.finds("configs/old/pear.py", [])
        shutil.rmtree("configs/new")
        editor.report("configs/new", lsp.FileChangeType.Deleted)
        await editor.finds("configs/new/pear.py", [])


async def test_a_base_in_json_is_followed_as_it_changes_on_disk(orchard):
    write({APPLE: '_base_ = "parts.json"\n' + CONFIG, "configs/parts.json": '{"model": {"stem": {"widht": 2}}}'})
    async with editing() as editor:
        await editor.finds("configs/parts.json", [("unknown-key", "widht")])
        write({"configs/parts.json": '{"model": {"stem": {"width": 2}}}'})
        editor.report("configs/parts.json")
        await editor.finds("configs/parts.json", [])


@pytest.mark.parametrize("link", [os.symlink, os.link])
async def test_a_file_with_two_names_is_edited_once_and_under_the_name_that_is_open(orchard, link):
    twin = "configs/twin.py"
    link(os.path.abspath(APPLE), twin)
    async with editing() as editor:
        editor.type(twin, "# not saved" + CONFIG)
        params = lsp.RenameParams(new_name="Twig", **editor.at(twin, '"St|em"'))
        edit = await editor.client.text_document_rename_async(params)
        assert {address: len(edits) for address, edits in edit.changes.items()} == {uri(CODE): 1, uri(twin): 1}
        editor.apply(edit)
        assert editor.text(twin) == "# not saved" + CONFIG.replace('"Stem"', '"Twig"')
        await editor.finds(twin, [])


async def test_a_folder_that_is_opened_through_a_link_keeps_that_spelling(orchard):
    write({APPLE: SLIP})
    os.symlink(Path.cwd(), "../shortcut")
    root = os.path.abspath("../shortcut")
    async with editing(root=root) as editor:
        await editor.finds(f"{root}/{APPLE}", UNKNOWN)
        assert list(editor.client.diagnostics) == [uri(f"{root}/{APPLE}")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["the editor drops it", "the editor sends it"])
async def test_a_byte_order_mark_moves_no_column(orchard, encoding, mark):
    line = 'model = dict(type="Stemm", depth=18); default_scope = "fruit"\r\n'
    write({APPLE: ("\ufeff" + line).encode()})
    async with editing(encoding=encoding) as editor:
        await editor.finds(APPLE, UNKNOWN)
        editor.type(APPLE, mark + line)
        await editor.finds(APPLE, UNKNOWN)
        editor.apply((await editor.fixes(APPLE, "Ste|mm"))[0].edit)
        assert editor.text(APPLE) == mark + line.replace("Stemm", "Stem")
        assert await editor.definition(APPLE, '"|Stem"') == [(CODE, "class |Stem(Part):")]
        assert await editor.definition(APPLE, '|"Stem"') == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_a_latin_1_line_moves_no_column(orchard, encoding):
    # The last two letters happen to be one letter of UTF-8.
    twice = 'MODELS.register_module("Picker", module=Stem)'
    write({CODE: f'# coding: latin-1{MODELS}taste = "\xe9t\xe9 \xc3\xa9"; {twice}\n'.encode("latin-1")})
    duplicate = [("duplicate-registration", "MODELS.register_module")]
    async with editing(encoding=encoding) as editor:
        await editor.finds(CODE, duplicate)
        editor.replace(CODE, "class Part", "# not saved\nclass Part")
        await editor.finds(CODE, duplicate)
        editor.replace(CODE, twice, "Twig = Stem")
        await editor.rename(APPLE, '"St|em"', "Stalk")
        assert editor.text(CODE).endswith('taste = "\xe9t\xe9 \xc3\xa9"; Twig = Stalk\n')


async def test_a_file_name_that_is_not_utf_8_is_served_like_any_other(orchard):
    odd = os.fsdecode(b"configs/caf\xe9.py")
    try:
        write({odd: SLIP, "configs/pear.py": SLIP})
    except (OSError, UnicodeError):
        pytest.skip("this file system takes no such name")
    async with editing() as editor:
        await editor.finds("configs/pear.py", UNKNOWN)
        await editor.finds(odd, UNKNOWN)
        editor.type(odd, CONFIG)
        await editor.finds(odd, [])
