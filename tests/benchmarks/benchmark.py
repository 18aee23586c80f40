"""Times zoo-index beside its nearest peers, in turn, and prints the ratios.

python tests/benchmarks/benchmark.py PACKAGE_DIRECTORY [--name DOTTED] [--describe NAME] [--previous TOOL]
python tests/benchmarks/benchmark.py PACKAGE_DIRECTORY --plain
python tests/benchmarks/benchmark.py --installed DIRECTORY...
"""

import argparse
import ast
import compileall
import contextlib
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import indexer

BIN = Path(sys.executable).parent
TOOL = str(BIN / "zoo-index")
CLICK = [sys.executable, "-c", "import click"]


def seconds(command, before=None):
    """On the clock, and of CPU with its workers. The second says more on a busy machine."""
    if before:
        before()
    start, spent = time.perf_counter(), cpu_of_children()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start, cpu_of_children() - spent


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def resident(process):
    """Where the system can tell, a page that several processes share counts once among them."""
    info = process.memory_full_info()
    return getattr(info, "pss", info.rss)


def peak_mib(command):
    """The most resident memory that the process and its children held together."""
    process, peak = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(resident(each) for each in [process, *process.children(recursive=True)]))
        time.sleep(0.01)
    return peak / 2**20


def compare(label, ours, peer_label, peer, rounds, before=None):
    compare_several({label: (ours, before)}, peer_label, peer, rounds)


def compare_several(works, peer_label, peer, rounds):
    """Each round runs each of our commands, after what prepares for it, and then the peer."""
    times = {label: [] for label in works}
    theirs = []
    for _ in range(rounds):
        for label, (command, before) in works.items():
            times[label].append(seconds(command, before))
        theirs.append(seconds(peer))
    for label, mine in times.items():
        wall, cpu = (sorted(a[part] / b[part] for a, b in zip(mine, theirs, strict=True)) for part in (0, 1))
        one, other = (statistics.median(clock for clock, _ in side) for side in (mine, theirs))
        detail = f"{wall[0]:.2f} to {wall[-1]:.2f}; {one:.3f} s against {other:.3f} s; CPU {statistics.median(cpu):.2f}"
        print(f"{label:34}{statistics.median(wall):6.2f} x {peer_label:13}({detail})", flush=True)


def compare_memory(label, ours, peer_label, peer, before=None):
    if before:
        before()
    mine, theirs = peak_mib(ours), peak_mib(peer)
    print(f"{label:34}{mine / theirs:6.2f} x {peer_label:13}({mine:.0f} MiB against {theirs:.0f} MiB)", flush=True)


def forget_cache():
    shutil.rmtree(os.environ["ZOO_INDEX_CACHE"], ignore_errors=True)


def edit_module(path):
    """Adds a constant."""
    path.write_text(f"{path.read_text()}\nEDITED = {time.time_ns()}\n")


def add_class(path):
    """An edit at module level that no earlier result outlives."""
    path.write_text(f"{path.read_text()}\n\nclass Edited{time.time_ns()}:\n    pass\n")


def edit_function(path):
    """Adds a statement with a new name to the file's last function. In mmdet's `resnet.py` that is a constructor."""
    text = path.read_text()
    functions = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef)]
    last = max(functions, key=lambda node: node.lineno).body[-1]
    lines = text.split("\n")
    lines.insert(last.lineno - 1, f"{' ' * last.col_offset}edited_{time.time_ns()} = 1")
    path.write_text("\n".join(lines))


def copy_package(source, name):
    """The copy, and the command with which griffe reads it."""
    shutil.copytree(source, package := Path("src", *name.split(".")))
    return package, [str(BIN / "griffe"), "dump", "-X", "-s", "src", name]


def measure_zoo(source, name, subject, rounds, previous):
    package, griffe = copy_package(source, name)
    build, check = [TOOL, "build", str(package)], [TOOL, "check"]
    compare_memory("peak memory, cold build", build, "griffe dump", griffe, forget_cache)
    rows = json.loads(subprocess.check_output([TOOL, "list", "--json"]))
    subject = subject or f"{rows[-1]['kind']}:{rows[-1]['name']}"
    edited = Path(json.loads(subprocess.check_output([TOOL, "describe", subject, "--json"]))["file"])

    def check_and_edit(edit):  # after a cold build, the first check has more to parse than any later one
        seconds(check)
        edit(edited)

    works = {
        "cold build": (build, forget_cache),
        "build, one function edited": (build, lambda: edit_function(edited)),
        "build, one module edited": (build, lambda: edit_module(edited)),
        "build, one class added": (build, lambda: add_class(edited)),
        "check, one class added": (check, lambda: check_and_edit(add_class)),
        "check, one module edited": (check, lambda: edit_module(edited)),
        "check, one function edited": (check, lambda: edit_function(edited)),
    }
    compare_several(works, "griffe dump", griffe, rounds)
    quick = {"check, nothing changed": (check, None), f"describe {subject}": ([TOOL, "describe", subject], None)}
    if configs := sorted(str(path) for path in package.glob("models/**/configs/**/*.yaml")):
        one = next((path for path in configs if subject in path), configs[0])
        quick["validate one file"] = [TOOL, "validate", one], None
    compare_several(quick, "import click", CLICK, rounds * 5)
    if previous:
        earlier = [previous, "build", str(package), "--no-cache", "--lock", "previous.lock"]
        compare("cold build", [*build, "--no-cache"], "previous", earlier, rounds)
        earlier = [previous, "describe", subject, "--lock", "previous.lock"]
        compare(f"describe {subject}", [TOOL, "describe", subject], "previous", earlier, rounds * 5)


def measure_plain(source, name, rounds):
    _, griffe = copy_package(source, name)
    compare("cold check, with no settings", [TOOL, "check"], "griffe dump", griffe, rounds, forget_cache)


SMALL_PROJECT = """from mmdet.models.backbones import ResNet
from mmdet.registry import MODELS

@MODELS.register_module()
class WideNet(ResNet):
    def __init__(self, width=2, **kwargs):
        super().__init__(**kwargs)
"""


def measure_installed(directories, rounds):
    os.environ["PYTHONPATH"] = os.pathsep.join(map(str, directories))
    Path("project").mkdir()
    Path("project/__init__.py").write_text("from .wide import WideNet\n")
    (edited := Path("project/wide.py")).write_text(SMALL_PROJECT)
    seconds(check := [TOOL, "check"])
    compare("check on installed mmdet, edited", check, "import click", CLICK, rounds, lambda: edit_module(edited))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "package", nargs="?", type=lambda text: Path(text).resolve(), help="the zoo's package directory"
    )
    parser.add_argument("--name", help="its dotted name (default: the directory's name)")
    parser.add_argument("--describe", help="the name to describe, whose file is also the one edited")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--previous", type=os.path.abspath, help="an earlier release's command, to run beside too")
    parser.add_argument("--plain", action="store_true", help="time only `check`, on a package that is no zoo")
    parser.add_argument("--installed", nargs="+", type=os.path.abspath, help="where mmdet and all it needs lie")
    args = parser.parse_args()
    if not (args.package or args.installed):
        parser.error("give a package directory, or --installed")
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["ZOO_INDEX_CACHE"] = f"{scratch}/.cache"
        if args.installed:
            measure_installed(args.installed, args.rounds)
        elif args.plain:
            measure_plain(args.package, args.name or args.package.name, args.rounds)
        else:
            measure_zoo(args.package, args.name or args.package.name, args.describe, args.rounds, args.previous)


if __name__ == "__main__":
    main()
