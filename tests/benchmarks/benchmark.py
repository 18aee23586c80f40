"""Times zoo-index beside its nearest peers, in turn, and prints the ratios.

python tests/benchmarks/benchmark.py PACKAGE_DIRECTORY [--name DOTTED] [--describe NAME] [--rounds N]
python tests/benchmarks/benchmark.py --scaling
"""

import argparse
import compileall
import contextlib
import json
import os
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
    if before:
        before()
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode > 1 or "Traceback" in done.stderr:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start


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
    seconds(ours, before)
    pairs = [(seconds(ours, before), seconds(peer)) for _ in range(rounds)]
    ratios = sorted(mine / theirs for mine, theirs in pairs)
    mine, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
    print(
        f"{label:26}{statistics.median(ratios):6.2f} x {peer_label:13}({spread}; {mine:.3f} s against {theirs:.3f} s)"
    )


def forget_cache():
    shutil.rmtree(os.environ["ZOO_INDEX_CACHE"], ignore_errors=True)


def measure_zoo(source, name, subject, rounds):
    package = Path("src", *name.split("."))
    shutil.copytree(source, package)
    griffe = [str(BIN / "griffe"), "dump", "-X", "-s", "src", name]
    build = [TOOL, "build", str(package)]
    compare("cold build", build, "griffe dump", griffe, rounds, forget_cache)
    rows = json.loads(subprocess.check_output([TOOL, "list", "--json"]))
    subject = subject or f"{rows[-1]['kind']}:{rows[-1]['name']}"
    edited = Path(json.loads(subprocess.check_output([TOOL, "describe", subject, "--json"]))["file"])

    def edit():
        edited.write_text(f"{edited.read_text()}\nEDITED = {time.time_ns()}\n")

    compare("build after one edit", build, "griffe dump", griffe, rounds, edit)
    compare("check, nothing changed", [TOOL, "check"], "import click", CLICK, rounds * 5)
    compare(f"describe {subject}"[:25], [TOOL, "describe", subject], "import click", CLICK, rounds * 5)
    configs = sorted(str(path) for path in package.glob("models/**/configs/**/*.yaml"))
    if configs:
        one = next((path for path in configs if subject in path), configs[0])
        compare("validate one file", [TOOL, "validate", one], "import click", CLICK, rounds * 5)
        compare(f"validate {len(configs)} files", [TOOL, "validate", *configs], "griffe dump", griffe, rounds)
    forget_cache()
    mine, theirs = peak_mib(build), peak_mib(griffe)
    print(
        f"{'peak memory, cold build':26}{mine / theirs:6.2f} x griffe dump  ({mine:.0f} MiB against {theirs:.0f} MiB)"
    )


def generate(root, models):
    """A zoo with five files and one registration for each model."""
    methods = "".join(
        f"    def step_{n}(self, x, scale: float = 1.0):\n        '''Step {n}.'''\n"
        + "        x = self.a(x) * scale\n" * 12
        for n in range(6)
    )
    files = {
        "__init__.py": "",
        "registry.py": "class Registry:\n    def register_model(self, name): ...\nregistry = Registry()\n",
    }
    for n in range(models):
        files["__init__.py"] += f"from .m{n} import model\n"
        files |= {f"m{n}/__init__.py": "", f"m{n}/run.py": f"class Runner:\n{methods}"}
        files |= {
            f"m{n}/{part}.py": f"import torch\nclass Part(torch.nn.Module):\n{methods}" for part in ("head", "body")
        }
        imports = "from zoo.registry import registry\nfrom . import body, head\n"
        files[f"m{n}/model.py"] = f"{imports}@registry.register_model('m{n}')\nclass Model{n}(body.Part):\n{methods}"
    for name, text in files.items():
        (root / "zoo" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "zoo" / name).write_text(text)
    return [TOOL, "build", str(root / "zoo"), "--no-cache", "--lock", str(root / "zoo-index.lock")]


def measure_scaling(rounds):
    small, large = generate(Path("small"), 150), generate(Path("large"), 1500)
    compare("7,500 files", large, "750 files", small, rounds)
    mine, theirs = peak_mib(large), peak_mib(small)
    print(
        f"{'peak memory, 7,500 files':26}{mine / theirs:6.2f} x 750 files    ({mine:.0f} MiB against {theirs:.0f} MiB)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "package", nargs="?", type=lambda text: Path(text).resolve(), help="the zoo's package directory"
    )
    parser.add_argument("--name", help="its dotted name (default: the directory's name)")
    parser.add_argument("--describe", help="the name to describe, whose file is also the one edited")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scaling", action="store_true", help="compare two generated zoos instead")
    args = parser.parse_args()
    if not (args.package or args.scaling):
        parser.error("give a package directory, or --scaling")
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["ZOO_INDEX_CACHE"] = f"{scratch}/.cache"
        if args.scaling:
            measure_scaling(args.rounds)
        else:
            measure_zoo(args.package, args.name or args.package.name, args.describe, args.rounds)


if __name__ == "__main__":
    main()
