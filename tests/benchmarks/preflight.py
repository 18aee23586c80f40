"""Times `preflight` on a command in a project, beside `import click`.

python tests/benchmarks/preflight.py PROJECT_DIRECTORY [--rounds N] -- COMMAND...

`{}` in the command stands for a number. The first row keeps it as it is, and the second changes it for each run.
The third changes the launcher too, so that no kept verdict serves, as for another config or after an edit.
"""

import argparse
import compileall
import itertools
import os
import tempfile
from pathlib import Path

from benchmark import CLICK, TOOL, compare, seconds

import indexer


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=os.path.abspath, help="where the command is run")
    parser.add_argument("command", nargs="+")
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)  # as an installed package is
    numbers = itertools.count(1)
    preflight = []

    def change_command():
        number = str(next(numbers))
        preflight[:] = [TOOL, "preflight", *(word.replace("{}", number) for word in args.command)]

    def change_launcher():
        change_command()
        preflight[2:2] = ["env", f"RUN={next(numbers)}"]

    with tempfile.TemporaryDirectory() as cache:
        os.chdir(args.project)
        os.environ["ZOO_INDEX_CACHE"] = cache
        change_command()
        seconds(preflight)
        compare("preflight, the same command", preflight, "import click", CLICK, args.rounds)
        compare("preflight, another value", preflight, "import click", CLICK, args.rounds, change_command)
        compare("preflight, checked anew", preflight, "import click", CLICK, args.rounds, change_launcher)


if __name__ == "__main__":
    main()
