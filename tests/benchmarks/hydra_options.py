"""Times `check` of a Hydra project after an edit to its primary config, beside Hydra merely composing each option.

python tests/benchmarks/hydra_options.py PROJECT PRIMARY_CONFIG [--start OVERRIDE]... [--rounds N]

The project is copied first. Hydra composes each option once, and runs none of the project's code.
"""

import argparse
import compileall
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from benchmark import TOOL, compare, seconds

import indexer

COMPOSE = """
import contextlib, pathlib, sys, warnings
import hydra

primary, *start = pathlib.Path(sys.argv[1]).absolute(), *sys.argv[2:]
warnings.simplefilter("ignore")
with hydra.initialize_config_dir(str(primary.parent), version_base="1.1"):
    listed = hydra.compose(primary.stem, start, return_hydra_config=True).hydra.runtime.choices
    for path in primary.parent.glob("*/**/*.yaml"):
        name = path.relative_to(primary.parent).with_suffix("").as_posix()
        group = max((group for group in listed if name.startswith(f"{group}/")), key=len, default=None)
        choice = f"{group}={name[len(group) + 1:]}" if group else "+" + name.replace("/", "=", 1)
        with contextlib.suppress(Exception):  # some options do not compose
            hydra.compose(primary.stem, [*start, choice])
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=os.path.abspath)
    parser.add_argument("primary", type=Path, help="from the top of the project")
    parser.add_argument("--start", action="append", default=[], help="an override without which it does not compose")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is

    def edit_primary():
        args.primary.write_text(f"{args.primary.read_text()}\nedited_{time.time_ns()}: 1\n")

    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(args.project, f"{scratch}/project", symlinks=True))
        os.environ["ZOO_INDEX_CACHE"] = f"{scratch}/.cache"
        seconds([TOOL, "check"])
        peer = [sys.executable, "-c", COMPOSE, str(args.primary), *args.start]
        compare("check, primary config edited", [TOOL, "check"], "Hydra", peer, args.rounds, edit_primary)


if __name__ == "__main__":
    main()
