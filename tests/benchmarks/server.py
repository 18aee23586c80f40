"""Times the language server on a copy of mmdet and its shipped configs, and follows its memory over many edits.

python tests/benchmarks/server.py MMDET_DIRECTORY --packages DIRECTORY [--rounds N] [--edits N] [--cache DIRECTORY]

Each figure is a median, as a ratio to `python -c "import click"` run in turn with it: on the clock, and of CPU with the
workers. The second says more on a busy machine. An edit is timed until its findings are published.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from benchmark import CLICK, TOOL, seconds
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

CONFIG = "mmdet/.mim/configs/detr/detr_r50_8xb2-150e_coco.py"
BASE = "mmdet/.mim/configs/_base_/models/retinanet_r50_fpn.py"
FAULTY_CONFIG = "mmdet/.mim/configs/v3det/fcos_swinb_fpn_8x4_sample1e-3_mstrain_v3det_2x.py"
CODE = "mmdet/models/backbones/resnet.py"
IN_CONSTRUCTOR = "        self.zero_init_residual = zero_init_residual\n"
IN_FORWARD = "        outs = []\n"
NECKS = itertools.cycle(["ChannelMapper", "DilatedEncoder", "CTResNetNeck"])
VERSIONS = itertools.count(1)


def cpu_of(process):
    """In seconds, with its workers. Linux has a clock for each process, which is finer than its ticks."""
    total = sum(process.cpu_times()[2:4])
    for each in [process, *process.children()]:
        with contextlib.suppress(OSError, psutil.Error):
            total += time.clock_gettime(~each.pid << 3 | 2) if sys.platform == "linux" else sum(each.cpu_times()[:2])
    return total


class Editor:
    def __init__(self):
        self.client = LanguageClient("benchmark", "1")
        self.reports = asyncio.Queue()
        self.opened = set()
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.reports.put_nowait(params))
        self.client.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: print(params.message, file=sys.stderr))

    async def __aenter__(self):
        await self.client.start_io(TOOL, "server")
        (self.process,) = psutil.Process().children()
        await self.client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities(), root_uri=Path.cwd().as_uri()))
        self.client.initialized(lsp.InitializedParams())
        return self

    async def __aexit__(self, *error):
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()

    def type(self, name, text):
        address, version = Path(name).absolute().as_uri(), next(VERSIONS)
        if name in self.opened:
            document = lsp.VersionedTextDocumentIdentifier(version, address)
            changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))
        else:
            self.opened.add(name)
            item = lsp.TextDocumentItem(address, "python", version, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return version

    async def findings(self, name, text):
        """Opens a file or changes it, and gives the findings of that very version."""
        version = self.type(name, text)
        while (report := await asyncio.wait_for(self.reports.get(), 120)).version != version:
            pass
        return report.diagnostics

    async def finding(self, name, text, word):
        """Changes a file, and waits for a finding with this word in any file."""
        self.type(name, text)
        while not any(word in found.message for found in (await asyncio.wait_for(self.reports.get(), 120)).diagnostics):
            pass

    async def settle(self):
        """Waits until the server has nothing left to do. Its longest pause is one second."""
        before = None
        while before != (before := cpu_of(self.process)):
            await asyncio.sleep(1.5)

    async def timed(self, action):
        start, used = time.perf_counter(), cpu_of(self.process)
        await action
        return time.perf_counter() - start, cpu_of(self.process) - used, *seconds(CLICK)

    def mebibytes(self):
        return sum(each.memory_info().rss for each in [self.process, *self.process.children()]) / 2**20


def report(label, rows):
    wall, cpu, click_wall, click_cpu = (statistics.median(column) for column in zip(*rows, strict=True))
    print(
        f"{label:44}{wall / click_wall:6.2f} x click ({wall * 1000:.0f} ms against {click_wall * 1000:.0f});"
        f" CPU {cpu / click_cpu:.2f} x ({cpu * 1000:.0f} ms against {click_cpu * 1000:.0f})",
        flush=True,
    )


async def compare(editor, label, action, rounds):
    await action()
    report(label, [await editor.timed(action()) for _ in range(rounds)])


async def first_findings():
    start = time.perf_counter()
    async with Editor() as editor:
        assert await editor.findings(FAULTY_CONFIG, Path(FAULTY_CONFIG).read_text())
        spent = time.perf_counter() - start, cpu_of(editor.process)
    return *spent, *seconds(CLICK)


async def questions(editor, rounds):
    text = Path(CONFIG).read_text()
    for kind, word in (("name", "type='ResNet"), ("key", " depth")):
        before = text[: text.index(word) + len(word) - 1]
        position = lsp.Position(before.count("\n"), len(before.rpartition("\n")[2]))
        document = lsp.TextDocumentIdentifier(Path(CONFIG).absolute().as_uri())
        for feature in ("definition", "hover", "completion"):
            params = getattr(lsp, f"{feature.title()}Params")(document, position)

            async def ask(feature=feature, params=params):
                answer = await getattr(editor.client, f"text_document_{feature}_async")(params)
                assert getattr(answer, "items", answer)

            await compare(editor, f"{feature} of a {kind}", ask, rounds)


class Edits:
    """Each method makes an edit that no earlier one was like, so that nothing that was remembered can answer."""

    def __init__(self, editor):
        self.editor = editor
        self.code = Path(CODE).read_text()
        self.twin = ""
        """What the last edit at module level added, and the edits after it leave."""

    async def config(self, name=CONFIG):
        key = f"depth{next(VERSIONS)}"
        found = await self.editor.findings(name, Path(name).read_text().replace("depth=", f"{key}=", 1))
        assert any(key in finding.message for finding in found)

    async def function(self):
        """It makes no fault, and is timed until the file's findings are published for the new text."""
        line = f"        self.seen{next(VERSIONS)} = nn.functional.relu(x)\n"
        await self.editor.findings(CODE, self.code.replace(IN_FORWARD, IN_FORWARD + line) + self.twin)

    async def constructor(self):
        """The fault is one of the open config, whose `norm_cfg` now goes where it does not fit."""
        neck = next(NECKS)
        line = f"        self.neck{next(VERSIONS)} = MODELS.build(dict(norm_cfg, type='{neck}'))\n"
        await self.editor.finding(CODE, self.code.replace(IN_CONSTRUCTOR, IN_CONSTRUCTOR + line), f"{neck} takes no")

    async def signature(self):
        key = f"needed{next(VERSIONS)}"
        text = self.code.replace("self,\n                 depth,", f"self,\n                 depth, {key},", 1)
        await self.editor.finding(CODE, text, key)

    async def constant(self):
        """It makes no fault either."""
        await self.editor.findings(CODE, f"{self.code}\nEDITED = {next(VERSIONS)}\n")

    async def module(self):
        self.twin = f"\n\n@MODELS.register_module(name='ResNet')\nclass Twin{next(VERSIONS)}:\n    pass\n"
        found = await self.editor.findings(CODE, self.code + self.twin)
        assert [finding.code for finding in found] == ["duplicate-registration"]


async def memory(editor, edits, args):
    sizes = []
    for number in range(args.edits + 1):
        if number % args.module_every == 0:
            await edits.module()
        else:
            await edits.function()
        sizes.append(editor.mebibytes())
    quarters = [sizes[start : start + args.edits // 4] for start in range(1, args.edits, args.edits // 4)]
    print(f"most MiB with the workers, in each quarter of {args.edits} edits to code:", *(f"{max(part):.0f}" for part in quarters))  # fmt: skip


async def measure(args):
    async with Editor() as editor:
        await editor.findings(CONFIG, Path(CONFIG).read_text())
        print(f"CPU until the first findings, with the cache as it was: {cpu_of(editor.process):.1f} s", flush=True)
        await editor.settle()
        print(f"CPU until those of every config: {cpu_of(editor.process):.1f} s", flush=True)

        edits = Edits(editor)
        await questions(editor, args.rounds)
        await compare(editor, "findings, edit to a config", edits.config, args.rounds)
        await compare(editor, "findings, edit to a base", lambda: edits.config(BASE), args.rounds)
        for name in (BASE, CONFIG, CODE):
            await editor.findings(name, Path(name).read_text())
        await compare(editor, "findings, edit inside a function", edits.function, args.rounds)
        await compare(editor, "a config's findings, edit to a constructor", edits.constructor, args.rounds)
        await compare(editor, "a config's findings, edit to a signature", edits.signature, args.rounds)
        await compare(editor, "findings, module level: a constant", edits.constant, args.rounds)
        await compare(editor, "findings, module level: a registration", edits.module, args.rounds)
        # In the row above, each edit waits for the collection of what the one before it replaced.
        rows = []
        for _ in range(min(args.rounds, 3)):
            await editor.settle()
            rows.append(await editor.timed(edits.module()))
        report("the same, once the server is idle", rows)
        if args.edits:
            await memory(editor, edits, args)
    report("first findings, warm cache", [await first_findings() for _ in range(args.rounds)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("package", type=os.path.abspath, help="the directory of mmdet 3.3.0, with .mim/configs")
    parser.add_argument("--packages", type=os.path.abspath, required=True, help="where its dependencies are installed")
    parser.add_argument("--cache", type=os.path.abspath, help="a cache to start from, in place of an empty one")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--edits", type=int, default=200, help="how many edits to code the memory is followed over")
    parser.add_argument("--module-every", type=int, default=4, help="every so many of those is at module level")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ZOO_INDEX_CACHE"] = args.cache or f"{scratch}/cache"
        shutil.copytree(args.package, f"{scratch}/project/mmdet")
        os.chdir(f"{scratch}/project")
        Path("pyproject.toml").write_text(
            f'[tool.zoo-index]\nroots = ["mmdet"]\npython = {json.dumps(args.packages)}\n'
        )
        asyncio.run(measure(args))


if __name__ == "__main__":
    main()
