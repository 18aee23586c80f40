"""The editor on Hydra apps, installed libraries, shell scripts, documents and notebooks."""

import json

import pytest
from editor import APPLE, CODE, editing, uri
from kit import write
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = pytest.mark.asyncio

APP = {
    "train.py": """\
        import hydra

        @hydra.main(version_base=None, config_path="conf", config_name="config")
        def main(cfg):
            print(cfg.model.width)
            hydra.utils.instantiate(cfg.model)

        if __name__ == "__main__":
            main()
    """,
    "nets.py": "class Net:\n    def __init__(self, width, depth=2): ...\n",
    "conf/config.yaml": "defaults:\n  - model: small\n  - _self_\nname: run-${model.width}\n",
    "conf/model/small.yaml": "_target_: nets.Net\nwidth: 8\n",
    "conf/model/large.yaml": "_target_: nets.Net\nwidth: 64\n",
    "run.sh": "python train.py model=large\n",
}
PRIMARY, SMALL = "conf/config.yaml", "conf/model/small.yaml"
LIBRARY = {
    "nets/__init__.py": "from .factory import create\n",
    "nets/factory.py": """\
        BUILDERS = {}

        def register(function):
            BUILDERS[function.__name__] = function
            return function

        @register
        def small_net(width=8):
            "The one for phones."

        @register
        def large_net(width=64): ...

        def create(name, **options):
            return BUILDERS[name](**options)
    """,
}


async def test_hydra_s_options_references_and_reads_lead_to_where_they_are_set():
    write(APP)
    async with editing() as editor:
        assert await editor.definition(PRIMARY, "sm|all") == [(SMALL, "|_target_: nets.Net")]
        assert (await editor.definition(PRIMARY, "model.wi|dth"))[0] == (SMALL, "|width: 8")
        assert (await editor.definition("train.py", "model.wi|dth"))[0] == (SMALL, "|width: 8")
        assert await editor.definition(SMALL, "nets.N|et") == [("nets.py", "class |Net:")]
        assert await editor.definition("run.sh", "model=lar|ge") == [("conf/model/large.yaml", "|_target_: nets.Net")]
        assert "width: 8" in await editor.hover(PRIMARY, "sm|all")
        assert "8" in await editor.hover("train.py", "model.wi|dth")


async def test_hydra_s_words_are_completed_in_half_typed_lines():
    write(APP)
    async with editing() as editor:
        assert await editor.completions(PRIMARY, "model: |small") == ["large", "small"]
        editor.replace(PRIMARY, "${model.width}", "${model.")
        assert await editor.completions(PRIMARY, "${model.|") == ["_target_", "width"]
        editor.replace(PRIMARY, "${model.", "${model.width}")
        editor.replace("train.py", "cfg.model.width)", "cfg.model.")
        assert await editor.completions("train.py", "print(cfg.model.|") == ["_target_", "width"]
        editor.replace(SMALL, "width: 8", "width: 8\nde")
        assert await editor.completions(SMALL, "\nde|") == ["depth"]


async def test_an_edit_to_a_hydra_config_reaches_the_code_and_the_scripts_that_are_not_open():
    write(APP)
    async with editing() as editor:
        editor.replace("run.sh", "model=large", "model=large name=mine")
        await editor.finds("run.sh", [])
        editor.save("run.sh")
        editor.close("run.sh")
        editor.replace(PRIMARY, "name:", "title:")
        await editor.until(lambda: editor.client.diagnostics.get(uri("run.sh")))
        editor.replace(PRIMARY, "title:", "name:")
        await editor.finds("run.sh", [])


async def test_a_name_of_an_installed_library_is_checked_completed_and_followed():
    write(LIBRARY, "../site")
    write({"train.py": 'import nets\n\nmodel = nets.create("smal_net")\n'})
    async with editing(options={"python": "../site"}) as editor:
        editor.type("train.py")
        await editor.finds("train.py", [("unknown-name", "smal_net")])
        assert await editor.completions("train.py", '"smal|_net') == ["large_net", "small_net"]
        editor.apply((await editor.fixes("train.py", "smal|_net"))[0].edit)
        await editor.finds("train.py", [])
        expected = [("../site/nets/factory.py", "def |small_net(width=8):")]
        assert await editor.definition("train.py", "small|_net") == expected
        assert "The one for phones." in await editor.hover("train.py", "small|_net")


async def test_the_environment_of_the_settings_prevails_over_the_editor_s(orchard):
    async with editing(options={"python": "../gone"}) as editor:
        assert await editor.definition(APPLE, "Save|Hook") == [("../site/mmengine/hooks.py", "class |SaveHook:")]
        editor.type("pyproject.toml", "")
        editor.save("pyproject.toml")
        await editor.until(lambda: editor.client.messages)
        assert "the Python chosen in the editor: ../gone does not exist" in editor.client.messages[0].message


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("run.sh", "{}\n"),
        ("job.slurm", "#!/bin/bash\nsrun {}\n"),
        ("Makefile", "train:\n\t{}\n"),
        ("README.md", "Train it 🍎:\n\n```sh\n{}\n```\n"),
    ],
)
async def test_a_command_is_checked_as_it_is_typed_and_leads_to_its_script(name, text):
    write(APP | {name: text.format("python train.py model=large")})
    async with editing() as editor:
        assert await editor.definition(name, "tra|in.py") == [("train.py", "|import hydra")]
        editor.replace(name, "model=large", "model=larg")
        assert len(await editor.first_report(name)) == 1
        editor.replace(name, "model=larg", "model=small")
        assert await editor.first_report(name) == []


async def test_a_notebook_is_served_cell_by_cell():
    write(APP)
    texts = {"cell:words": "# Nets", "cell:import": "import nets", "cell:model": '\n!A="🍎" python trai.py'}
    write({"demo.ipynb": json.dumps({"cells": []})})
    async with editing() as editor:
        client = editor.client

        def underlined(cell):
            return [(found.range.start.line, found.range.start.character, found.range.end.character) for found in client.diagnostics.get(cell, ())]  # fmt: skip

        def change(version, **cells):
            notebook = lsp.VersionedNotebookDocumentIdentifier(version, uri("demo.ipynb"))
            event = lsp.NotebookDocumentChangeEvent(cells=lsp.NotebookDocumentCellChanges(**cells))
            client.notebook_document_did_change(lsp.DidChangeNotebookDocumentParams(notebook, event))

        items = [
            lsp.TextDocumentItem(cell, "markdown" if "words" in cell else "python", 1, texts[cell]) for cell in texts
        ]
        cells = [lsp.NotebookCell(lsp.NotebookCellKind.Code, cell) for cell in texts]
        notebook = lsp.NotebookDocument(uri("demo.ipynb"), "jupyter-notebook", 1, cells)
        client.notebook_document_did_open(lsp.DidOpenNotebookDocumentParams(notebook, items))
        await editor.until(lambda: underlined("cell:model") == [(1, 15, 22)])

        here = lsp.Position(1, 19)
        typed = lsp.TextDocumentContentChangePartial(lsp.Range(here, here), "n")
        document = lsp.VersionedTextDocumentIdentifier(2, "cell:model")
        change(2, text_content=[lsp.NotebookDocumentCellContentChanges(document, [typed])])
        await editor.until(lambda: underlined("cell:model") == [])
        (place,) = await client.text_document_definition_async(lsp.DefinitionParams(lsp.TextDocumentIdentifier("cell:model"), here))  # fmt: skip
        assert editor.shown(place) == ("train.py", "|import hydra")

        added = lsp.NotebookCellArrayChange(2, 1, [lsp.NotebookCell(lsp.NotebookCellKind.Code, "cell:new")])
        item = lsp.TextDocumentItem("cell:new", "python", 1, "!python trian.py")
        change(3, structure=lsp.NotebookDocumentCellChangeStructure(added, [item]))
        await editor.until(lambda: underlined("cell:new") == [(0, 8, 16)])


async def test_a_rename_that_would_break_a_place_is_refused_with_that_place(orchard):
    write({"configs/pear.py": 'default_scope = "fruit"\nmodel = dict(type="St" + "em", depth=18)\n'})
    async with editing() as editor:
        with pytest.raises(JsonRpcException, match=r"(?s)nothing was changed.*configs/pear\.py:2"):
            await editor.rename(APPLE, '"St|em"', "Twig")
        assert "Twig" not in editor.text(CODE)
