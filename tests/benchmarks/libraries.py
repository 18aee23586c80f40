"""Measures a small project that asks an installed timm for a name, and compares verdicts with really importing.

python tests/benchmarks/libraries.py speed DIRECTORY...
python tests/benchmarks/libraries.py verdicts {timm,gymnasium} DIRECTORY...

Each DIRECTORY holds packages. For `speed` they have timm and torch, and for `verdicts` all that the library imports.
"""

import argparse
import compileall
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from benchmark import BIN, CLICK, TOOL, compare, edit_module, forget_cache

import indexer

SMALL_PROJECT = """import timm
import torch


class Classifier(torch.nn.Module):
    def __init__(self, trunk="resnet50", classes=10):
        super().__init__()
        self.trunk = timm.create_model(trunk, pretrained=True, num_classes=0)
        self.head = torch.nn.Linear(self.trunk.num_features, classes)


def main():
    model = Classifier("convnext_tiny.fb_in22k").to(torch.device("cpu"))
    torch.save(model.state_dict(), "model.pt")
"""


def measure_speed(directories, rounds):
    script = Path("train.py")
    script.write_text(SMALL_PROJECT)
    site = next(directory for directory in directories if Path(directory, "timm").is_dir())
    check = [TOOL, "check"]
    griffe = [str(BIN / "griffe"), "dump", "-X", "-s", site, "timm"]
    compare("check on timm, first time", check, "griffe dump", griffe, rounds, forget_cache)

    def ask_for_new_name():
        script.write_text(SMALL_PROJECT.replace("convnext_tiny", f"convnext_{time.time_ns()}"))

    compare("check on timm, edited", check, "import click", CLICK, rounds * 2, lambda: edit_module(script))
    compare("check on timm, new wrong name", check, "import click", CLICK, rounds * 2, ask_for_new_name)


def ask_timm():
    """Returns the call to write, every name, and the test of whether the real library refuses a name."""
    import timm
    from timm.models import _factory, _registry

    def is_refused(name):
        try:
            _, name = _factory.parse_model_name(name)
            _registry.get_pretrained_cfg(name)  # which building the model comes to
        except (AssertionError, RuntimeError, ValueError):
            return True
        return not timm.is_model(name)

    return "timm.create_model", sorted({*_registry._model_entrypoints, *_registry._model_pretrained_cfgs}), is_refused


def ask_gymnasium():
    import gymnasium
    from gymnasium.envs.registration import _find_spec

    def is_refused(name):
        try:
            _find_spec(name)
        except gymnasium.error.Error:
            return True
        return False

    return "gymnasium.make", sorted(gymnasium.registry), is_refused


def compare_verdicts(library, directories):
    """Prints how every registered name fares, and each with one letter changed. Returns whether all agree."""
    sys.path[:0] = directories
    warnings.simplefilter("ignore")
    function, registered, is_refused = {"timm": ask_timm, "gymnasium": ask_gymnasium}[library]()
    chance = random.Random(0)
    changed = []
    for name in registered:
        position = chance.choice([index for index, letter in enumerate(name) if letter.isalnum()])
        letter = chance.choice([letter for letter in "aeqsz057" if letter != name[position]])
        changed.append(name[:position] + letter + name[position + 1 :])

    names = registered + changed
    Path("train.py").write_text(f"import {library}\n" + "".join(f"{function}({name!r})\n" for name in names))
    rows = json.loads(subprocess.run([TOOL, "check", "--format", "json"], stdout=subprocess.PIPE).stdout)
    reported = {names[row["line"] - 2] for row in rows if row["severity"] == "error"}
    refused = set(filter(is_refused, names))
    print(f"{len(registered)} registered names, and as many with a letter changed; {library} refuses {len(refused)}")
    for label, wrong in (("false alarms", reported - refused), ("missed", refused - reported)):
        print(f"{label}: {len(wrong)}", *sorted(wrong)[:20])
    return reported == refused


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    speed, verdicts = commands.add_parser("speed"), commands.add_parser("verdicts")
    speed.add_argument("--rounds", type=int, default=5)
    verdicts.add_argument("library", choices=["timm", "gymnasium"])
    for command in (speed, verdicts):
        command.add_argument("directories", nargs="+", type=os.path.abspath)
    args = parser.parse_args()
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        os.makedirs(f"{scratch}/project")
        os.chdir(f"{scratch}/project")
        os.environ["ZOO_INDEX_CACHE"] = f"{scratch}/cache"
        os.environ["PYTHONPATH"] = os.pathsep.join(args.directories)
        if args.command == "speed":
            measure_speed(args.directories, args.rounds)
        elif not compare_verdicts(args.library, args.directories):
            sys.exit(1)


if __name__ == "__main__":
    main()
