"""What LSP 3.17 and JSON-RPC 2.0 ask of any server."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from editor import APPLE, editing, uri
from kit import TOOL, write
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

INITIALIZE = {"id": 0, "method": "initialize", "params": {"capabilities": {}, "rootUri": None, "processId": None}}
SHUTDOWN, EXIT = {"id": 99, "method": "shutdown"}, {"method": "exit"}
START = {"line": 0, "character": 0}


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def exchange(*messages, frame=framed):
    """Sends what no real client would. Gives the exit status, and each response's id with its error code."""
    done = subprocess.run([TOOL, "server"], input=b"".join(map(frame, messages)), capture_output=True, timeout=120)
    assert done.stderr == b""
    replies = [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", done.stdout)[1:]]
    responses = [reply for reply in replies if "method" not in reply]
    return done.returncode, [(response["id"], response.get("error", {}).get("code")) for response in responses]


@pytest.fixture
def held_git(tmp_path, monkeypatch):
    """Makes the reading of the zoo last until the function that this gives is called."""
    subprocess.run(["git", "init", "-q"], check=True)
    script = f'#!/bin/sh\nuntil [ -e "{tmp_path}/go" ]; do sleep 0.05; done\nexec "{shutil.which("git")}" "$@"\n'
    write({"bin/git": script}, tmp_path)
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    yield (tmp_path / "go").touch
    (tmp_path / "go").touch()


needs_sh = pytest.mark.skipif(os.name == "nt", reason="it puts a shell script in the place of git")


async def code_of(request):
    with pytest.raises(JsonRpcException) as raised:
        await request
    return raised.value.code


@pytest.mark.asyncio
async def test_a_request_is_refused_before_initialize_and_after_shutdown():
    client = LanguageClient("test", "1")
    await client.start_io(TOOL, "server")
    start = lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=uri("."))
    symbols = lsp.WorkspaceSymbolParams("")
    assert await code_of(client.workspace_symbol_async(symbols)) == lsp.ErrorCodes.ServerNotInitialized
    await client.initialize_async(start)
    client.initialized(lsp.InitializedParams())
    assert await code_of(client.initialize_async(start)) == lsp.ErrorCodes.InvalidRequest
    assert await client.workspace_symbol_async(symbols) in ([], ())
    await client.shutdown_async(None)
    assert await code_of(client.workspace_symbol_async(symbols)) == lsp.ErrorCodes.InvalidRequest
    client.exit(None)
    assert await client._server.wait() == 0
    await client.stop()


@pytest.mark.parametrize(
    ("messages", "status"),
    [([INITIALIZE, SHUTDOWN, EXIT], 0), ([INITIALIZE, EXIT], 1), ([EXIT], 1), ([INITIALIZE], 1)],
    ids=["after shutdown", "without shutdown", "before initialize", "the editor dies"],
)
def test_the_exit_status_says_whether_shutdown_came_first(messages, status):
    assert exchange(*messages)[0] == status


def test_each_malformed_request_gets_its_error_and_the_server_goes_on():
    document = {"uri": uri("a.py")}
    hover = {"method": "textDocument/hover"}
    expected = [
        ({"id": 1, "method": "initialize", "params": {}}, (1, -32602)),
        (INITIALIZE, (0, None)),
        ({"id": 2, **hover}, (2, -32602)),
        ({"id": "three", **hover, "params": {"textDocument": document}}, ("three", -32602)),
        ({"id": 4, **hover, "params": {"textDocument": document, "position": START | {"line": "1"}}}, (4, -32602)),
        ({"id": 5, **hover, "params": {"textDocument": document, "position": START | {"line": -1}}}, (5, -32602)),
        ({"id": 6, **hover, "params": [1, 2]}, (6, -32602)),
        ({"id": 7, "method": "textDocument/formatting", "params": {}}, (7, -32601)),
        ({"id": 8, "method": "$/unheardOf"}, (8, -32601)),
        ({"id": 9, "method": 9}, (9, -32600)),
        ({"id": 10, "jsonrpc": "1.0", **hover}, (10, -32600)),
        ({"id": [11], **hover}, (None, -32600)),
        (b"[]", (None, -32600)),
        (b'{"id": 12, ', (None, -32700)),
        (b'"\xff"', (None, -32700)),
        (SHUTDOWN, (99, None)),
    ]
    status, responses = exchange(*(message for message, _ in expected), EXIT)
    assert status == 0
    assert sorted(responses, key=str) == sorted((response for _, response in expected), key=str)


def test_a_notification_gets_no_response_however_wrong_it_is():
    opened = {"method": "textDocument/didOpen", "params": {"textDocument": {"uri": 1}}}
    unknown = {"method": "$/unheardOf"}
    cancel = {"method": "$/cancelRequest", "params": {"id": 5}}
    assert exchange(opened, INITIALIZE, opened, unknown, cancel, SHUTDOWN, opened, EXIT) == (0, [(0, None), (99, None)])


def test_headers_may_come_in_any_order_and_case():
    def frame(message):
        return b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n" + framed(message).replace(b"-L", b"-l", 1)

    assert exchange(INITIALIZE, SHUTDOWN, EXIT, frame=frame) == (0, [(0, None), (99, None)])


def test_a_header_without_a_length_is_refused_and_ends_the_server():
    assert exchange(b"Content-Length: many\r\n\r\n{}", frame=bytes) == (1, [(None, -32700)])


@needs_sh
@pytest.mark.asyncio
async def test_a_request_that_waits_is_answered_when_it_is_cancelled_outdated_or_shut_down(orchard, held_git):
    async with editing() as editor:
        question = lsp.HoverParams(**editor.at(APPLE, "Pick|er"))

        def ask(identifier):
            asked = editor.client.protocol.send_request(lsp.TEXT_DOCUMENT_HOVER, question, msg_id=identifier)
            return asyncio.wait_for(code_of(asyncio.wrap_future(asked)), 60)

        cancelled = ask("first")
        editor.client.cancel_request(lsp.CancelParams("first"))
        assert await cancelled == lsp.LSPErrorCodes.RequestCancelled

        outdated = ask("second")
        editor.replace(APPLE, "model =", "\nmodel =")
        assert await outdated == lsp.LSPErrorCodes.ContentModified

        last = ask("third")
    assert await last == lsp.LSPErrorCodes.RequestCancelled


@needs_sh
@pytest.mark.asyncio
async def test_long_work_shows_its_progress_until_it_ends(orchard, held_git):
    async with editing() as editor:
        reports = editor.client.progress_reports
        await editor.until(lambda: any(reports.values()))
        ((begin,),) = reports.values()
        assert (begin.kind, begin.title, begin.message) == ("begin", "zoo-index", "reading files")
        held_git()
        await editor.until(lambda: all(steps[-1].kind == "end" for steps in reports.values()))


@pytest.mark.asyncio
@pytest.mark.parametrize(
    "formats", [None, [lsp.MarkupKind.PlainText], [lsp.MarkupKind.PlainText, lsp.MarkupKind.Markdown]]
)
async def test_a_client_that_does_not_prefer_markdown_gets_plain_text(orchard, formats):
    documents = lsp.TextDocumentClientCapabilities(hover=lsp.HoverClientCapabilities(content_format=formats))
    async with editing(capabilities=lsp.ClientCapabilities(text_document=documents)) as editor:
        hover = await editor.client.text_document_hover_async(lsp.HoverParams(**editor.at(APPLE, "de|pth")))
        assert hover.contents.kind == lsp.MarkupKind.PlainText
        assert hover.contents.value == "depth: int (required)\n  How far down it goes.\n  of fruit.models.Stem"


@pytest.mark.asyncio
async def test_a_position_past_the_end_and_a_document_that_is_no_file_get_an_empty_answer(orchard):
    async with editing() as editor:
        for address in (uri(APPLE), uri("absent.py"), "untitled:Untitled-1", "file://[", "file:///%00.py"):
            params = lsp.HoverParams(lsp.TextDocumentIdentifier(address), lsp.Position(10_000, 10_000))
            assert await editor.client.text_document_hover_async(params) is None
        assert not editor.client.messages and not Path("absent.py").exists()
