"""An editor, as far as the tests need one: pytest-lsp's client, with places given by the text around them."""

import asyncio
import contextlib
import os
import textwrap
import tokenize
from pathlib import Path

from kit import TOOL
from lsprotocol import types as lsp
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities

PATIENCE = int(os.environ.get("ZOO_INDEX_TEST_PATIENCE", 60))
"""The seconds after which what is waited for is taken never to come."""
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
MODELS = '''
from fruit.registry import MODELS

@MODELS.register_module()
class Picker:
    def __init__(self, stem, label=""):
        self.stem = MODELS.build(stem)

class Part:
    def __init__(self, frozen: bool = False): ...

@MODELS.register_module()
class Stem(Part):
    """Holds the ```fruit``` up.

    Args:
        depth: How far down it goes.
    """
    def __init__(self, width=1, *, depth: int, **kwargs):
        super().__init__(**kwargs)
'''
CONFIG = """
default_scope = "fruit"
model = dict(
    type="Picker",
    label="🍎 苹果", stem=dict(type="Stem", depth=18),
)
default_hooks = dict(save=dict(type="SaveHook", interval=2))
"""
CODE, APPLE = "fruit/models.py", "configs/apple.py"


def uri(name):
    return Path(name).absolute().as_uri()


@contextlib.asynccontextmanager
async def editing(*args, encoding="utf-16", root=".", capabilities=None, options=None):
    """Unless `capabilities` are given, the client is Neovim."""
    client = await ClientServerConfig([TOOL, "server", *args]).start()
    client.reports = []
    keep_latest = client.protocol.fm.features.pop(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def keep_all(params):
        client.reports.append(params)
        keep_latest(params)

    client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda params: None)
    if capabilities is None:
        capabilities = client_capabilities("neovim@v0.11.0")
        capabilities.general.position_encodings = [encoding]
    params = lsp.InitializeParams(capabilities, root_uri=uri(root), initialization_options=options)
    try:
        await client.initialize_session(params)
        yield Editor(client, encoding)
    finally:
        await client.shutdown_session()
        await client.stop()


class Editor:
    def __init__(self, client, encoding):
        self.client, self.texts, self._version = client, {}, 0
        self._codec, self._unit = CODECS[encoding]

    def type(self, name, text=None):
        """Opens a file or changes it, and saves nothing."""
        text = self.text(name) if text is None else textwrap.dedent(text)
        self._version += 1
        self.client.diagnostics.pop(uri(name), None)
        if name in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(self._version, uri(name))
            change = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        else:
            item = lsp.TextDocumentItem(uri(name), Path(name).suffix[1:], self._version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def replace(self, name, old, new):
        text = self.text(name)
        assert old in text
        self.type(name, text.replace(old, new, 1))

    def save(self, name):
        Path(name).write_text(self.texts[name])
        self.client.text_document_did_save(lsp.DidSaveTextDocumentParams(lsp.TextDocumentIdentifier(uri(name))))

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri(name))))

    def text(self, name):
        """What the editor shows of a file: with no byte order mark, and in the encoding that Python declares."""
        if name in self.texts:
            return self.texts[name]
        with tokenize.open(name) as file:
            return file.read()

    def report(self, name, change=lsp.FileChangeType.Changed):
        """Tells of a change on the disk."""
        self.client.workspace_did_change_watched_files(
            lsp.DidChangeWatchedFilesParams([lsp.FileEvent(uri(name), change)])
        )

    def at(self, name, around):
        """The document, and the position of the `|` in a piece of its text."""
        if name not in self.texts:
            self.type(name)
        before = self.texts[name][: self.texts[name].index(around.replace("|", "")) + around.index("|")]
        units = len(before.rpartition("\n")[2].encode(self._codec)) // self._unit
        position = lsp.Position(before.count("\n"), units)
        return {"text_document": lsp.TextDocumentIdentifier(uri(name)), "position": position}

    def offset(self, name, position):
        lines = self.text(name).split("\n")
        start = lines[position.line].encode(self._codec)[: position.character * self._unit].decode(self._codec)
        return sum(len(line) + 1 for line in lines[: position.line]) + len(start)

    def covered(self, name, span):
        return self.text(name)[self.offset(name, span.start) : self.offset(name, span.end)]

    def shown(self, location):
        """The file, and the line with a `|` where the place starts."""
        name = os.path.relpath(to_fs_path(location.uri))
        text, at = self.text(name), self.offset(name, location.range.start)
        return name, (text[:at].rpartition("\n")[2] + "|" + text[at:].partition("\n")[0]).strip()

    def apply(self, edit):
        for address, edits in edit.changes.items():
            text = self.text(name := os.path.relpath(to_fs_path(address)))
            spans = [(self.offset(name, it.range.start), self.offset(name, it.range.end), it.new_text) for it in edits]
            for start, end, new in sorted(spans, reverse=True):
                text = text[:start] + new + text[end:]
            self.type(name, text)

    async def until(self, condition):
        for _ in range(PATIENCE * 100):
            if condition():
                return
            await asyncio.sleep(0.01)
        raise AssertionError((self.client.diagnostics, self.client.messages))

    async def first_report(self, name):
        """The rules in the first findings that are published for the text that was typed last."""

        def reports():
            return [
                report for report in self.client.reports if (report.uri, report.version) == (uri(name), self._version)
            ]

        await self.until(reports)
        return [diagnostic.code for diagnostic in reports()[0].diagnostics]

    async def finds(self, name, expected):
        """Waits for a file's findings to be these: each rule, with the text that it underlines."""
        found = None
        for _ in range(PATIENCE * 100):
            if (diagnostics := self.client.diagnostics.get(uri(name))) is not None:
                with contextlib.suppress(IndexError, UnicodeError, OSError):  # they are about an earlier text
                    if (found := [(it.code, self.covered(name, it.range)) for it in diagnostics]) == expected:
                        return diagnostics
            await asyncio.sleep(0.01)
        raise AssertionError((found, self.client.messages))

    async def definition(self, name, around):
        found = await self.client.text_document_definition_async(lsp.DefinitionParams(**self.at(name, around)))
        return [self.shown(location) for location in found or ()]

    async def hover(self, name, around):
        found = await self.client.text_document_hover_async(lsp.HoverParams(**self.at(name, around)))
        return found and found.contents.value

    async def completions(self, name, around):
        found = await self.client.text_document_completion_async(lsp.CompletionParams(**self.at(name, around)))
        return [item.label for item in sorted(found.items, key=lambda item: item.sort_text or item.label)]

    async def fixes(self, name, around):
        document, position = self.at(name, around).values()
        params = lsp.CodeActionParams(document, lsp.Range(position, position), lsp.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def references(self, name, around, with_declaration=False):
        params = lsp.ReferenceParams(lsp.ReferenceContext(with_declaration), **self.at(name, around))
        return [self.shown(location) for location in await self.client.text_document_references_async(params) or ()]

    async def renamable(self, name, around):
        span = await self.client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**self.at(name, around)))
        return span and self.covered(name, span)

    async def rename(self, name, around, new):
        params = lsp.RenameParams(new_name=new, **self.at(name, around))
        self.apply(await self.client.text_document_rename_async(params))

    async def symbols(self, query):
        found = await self.client.workspace_symbol_async(lsp.WorkspaceSymbolParams(query))
        return [(symbol.name, *self.shown(symbol.location)) for symbol in found]
