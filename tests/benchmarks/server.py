"""Times the language server on an OpenMMLab library's shipped configs, and follows its memory over many edits.

python tests/benchmarks/server.py PACKAGE_DIRECTORY --packages DIRECTORY [--edits N]
"""

import argparse
import asyncio
import itertools
import json
import os
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from benchmark import CLICK, TOOL, seconds
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

VERSIONS = itertools.count(1)


class Document:
    def __init__(self, client, path):
        self.client, self.uri, self.text = client, path.as_uri(), path.read_text()

    async def send(self, text=None):
        """Opens it or changes it, and gives the findings of that very version."""
        version = next(VERSIONS)
        if text is None:
            item = lsp.TextDocumentItem(self.uri, "python", version, self.text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        else:
            changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
            document = lsp.VersionedTextDocumentIdentifier(version, self.uri)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))
        while (report := await self.client.reports.get()).version != version:
            pass
        return report.diagnostics

    def at(self, word):
        before = self.text[: self.text.index(word) + len(word) - 1]
        position = lsp.Position(before.count("\n"), len(before.rpartition("\n")[2]))
        return lsp.TextDocumentIdentifier(self.uri), position


def cpu(process):
    """In seconds. The main thread's own figure has no ticks in it, where the system gives one."""
    path = Path(f"/proc/{process.pid}/schedstat")
    return int(path.read_text().split()[0]) / 1e9 if path.exists() else sum(process.cpu_times()[:2])


async def settle(process):
    """Waits until the server has checked every config."""
    before = None
    while before != (before := cpu(process)):
        await asyncio.sleep(1)


async def compare(label, process, action, rounds, before=None):
    await action()
    rows = []
    for _ in range(rounds):
        if before:
            await before(process)
        start, used = time.perf_counter(), cpu(process)
        answer = await action()
        mine, used = time.perf_counter() - start, cpu(process) - used
        assert getattr(answer, "items", answer), f"{label} gave nothing"
        rows.append((mine, used, *seconds(CLICK)))
    mine, used, theirs, theirs_used = (statistics.median(column) for column in zip(*rows, strict=True))
    worst = max(row[0] / row[2] for row in rows)
    print(
        f"{label:28}{mine / theirs:6.2f} x import click (worst {worst:.2f}; {mine * 1000:.0f} ms against"
        f" {theirs * 1000:.0f}; CPU {used * 1000:.0f} ms against {theirs_used * 1000:.0f})"
    )


async def measure(args):
    client = LanguageClient("benchmark", "1")
    client.reports = asyncio.Queue()
    client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: client.reports.put_nowait(params))
    client.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: print(params.message, file=sys.stderr))
    start = time.perf_counter()
    await client.start_io(TOOL, "server")
    (process,) = psutil.Process().children()
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=Path.cwd().as_uri()))
    client.initialized(lsp.InitializedParams())
    configs = args.package / ".mim" / "configs"
    config, base = Document(client, configs / args.config), Document(client, configs / args.base)
    await config.send()
    print(f"first findings after {time.perf_counter() - start:.1f} s (CPU {sum(process.cpu_times()[:2]):.1f} s)")
    await settle(process)
    print(f"every config after {time.perf_counter() - start:.1f} s (CPU {sum(process.cpu_times()[:2]):.1f} s)")
    await base.send()

    def misspell(document):
        """A new mistake each time, so that nothing that was remembered can answer."""
        return document.send(document.text.replace(f"{args.key}=", f"{args.key}{next(VERSIONS)}=", 1))

    for kind, word in (("name", f"type='{args.name}"), ("key", f" {args.key}")):
        for feature, params in (
            ("definition", lsp.DefinitionParams),
            ("hover", lsp.HoverParams),
            ("completion", lsp.CompletionParams),
        ):
            ask, question = getattr(client, f"text_document_{feature}_async"), params(*config.at(word))
            await compare(f"{feature} of a {kind}", process, lambda a=ask, q=question: a(q), args.rounds)
    await compare("findings, edit to a config", process, lambda: misspell(config), args.rounds)
    sizes = []
    for number in range(args.edits + 1):
        await misspell(config)
        if number % (args.edits // 4) == 0:
            sizes.append(f"{process.memory_info().rss / 2**20:.1f}")
    print(f"MiB over {args.edits} edits to a config: {', '.join(sizes)}")
    await compare("findings, edit to a base", process, lambda: misspell(base), 3, settle)

    (place,) = await client.text_document_definition_async(lsp.DefinitionParams(*config.at(f"type='{args.name}")))
    code = Document(client, Path(re.sub("^file://", "", place.uri)))
    await code.send()
    for number in range(args.code_edits):
        await settle(process)
        start, used = time.perf_counter(), sum(process.cpu_times()[:2])
        await code.send(f"{code.text}\nEDITED = {number}\n")
        waited, used = time.perf_counter() - start, sum(process.cpu_times()[:2]) - used
        print(f"findings, edit to code: {waited:.1f} s (CPU {used:.1f} s), {process.memory_info().rss / 2**20:.1f} MiB")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("package", type=lambda it: Path(it).resolve(), help="the package directory, with .mim/configs")
    parser.add_argument("--packages", type=os.path.abspath, required=True, help="where its dependencies are installed")
    parser.add_argument("--config", default="detr/detr_r50_8xb2-150e_coco.py", help="the config to edit")
    parser.add_argument("--base", default="_base_/models/retinanet_r50_fpn.py", help="a base to edit")
    parser.add_argument("--name", default="ResNet", help="a name that the config writes")
    parser.add_argument("--key", default="depth", help="a key that the config and the base write")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--edits", type=int, default=1000)
    parser.add_argument("--code-edits", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        settings = f"roots = [{json.dumps(str(args.package))}]\npython = {json.dumps(args.packages)}\n"
        Path("pyproject.toml").write_text(f"[tool.zoo-index]\n{settings}")
        asyncio.run(measure(args))


if __name__ == "__main__":
    main()
