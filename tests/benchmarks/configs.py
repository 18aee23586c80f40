"""Times `check` and `validate` on an OpenMMLab library's shipped configs, beside mmengine merely loading them.

python tests/benchmarks/configs.py PACKAGE_DIRECTORY --packages DIRECTORY --peer PYTHON [--rounds N]
"""

import argparse
import compileall
import json
import os
import tempfile
from pathlib import Path

from benchmark import CLICK, TOOL, compare, forget_cache

import indexer

LOAD = """
import contextlib, pathlib, sys
from mmengine.config import Config
for path in pathlib.Path(sys.argv[1]).rglob("*.py"):
    with contextlib.suppress(FileNotFoundError, ImportError):
        Config.fromfile(path, import_custom_modules=False)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("package", type=os.path.abspath, help="the library's package directory, with .mim/configs")
    parser.add_argument("--packages", type=os.path.abspath, required=True, help="where its dependencies are installed")
    parser.add_argument("--peer", type=os.path.abspath, required=True, help="a Python that can import mmengine")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    configs = Path(args.package, ".mim", "configs")
    one = next(path for path in sorted(configs.rglob("*.py")) if "_base_" not in path.parts)
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["ZOO_INDEX_CACHE"] = f"{scratch}/.cache"
        settings = f"roots = [{json.dumps(args.package)}]\npython = {json.dumps(args.packages)}\n"
        Path("pyproject.toml").write_text(f"[tool.zoo-index]\n{settings}")
        peer = [args.peer, "-c", LOAD, str(configs)]
        compare("cold check with configs", [TOOL, "check"], "mmengine", peer, args.rounds, forget_cache)
        compare("check, nothing changed", [TOOL, "check"], "import click", CLICK, args.rounds * 5)
        compare("validate one config", [TOOL, "validate", str(one)], "import click", CLICK, args.rounds * 5)


if __name__ == "__main__":
    main()
