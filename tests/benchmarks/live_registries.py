"""Compares an installed library's live registries with what zoo-index reads from its source.

python tests/benchmarks/live_registries.py PYTHON PACKAGE TABLE...

PYTHON is the interpreter of an environment that has the package. It imports every module of the package, so choose one
that you trust. Each TABLE names a dict that the package fills, such as `PIL.Image:OPEN`.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import pkgutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

TOOL = str(Path(sys.executable).parent / "zoo-index")
INSIDE = "--inside"


def import_all(package):
    root = importlib.import_module(package)
    for module in pkgutil.walk_packages(root.__path__, f"{package}.", onerror=lambda name: None):
        if not {"__main__", "tests", "conftest"} & set(module.name.split(".")):
            with contextlib.suppress(Exception, SystemExit):
                importlib.import_module(module.name)


def targets(held, depth=2):
    """The dotted names that would be right for an entry: its own, or that of anything in the record that it is."""
    if isinstance(held, str):
        with contextlib.suppress(Exception):
            return {held.replace(":", "."), *targets(pkgutil.resolve_name(held), 0)}
        return {held.replace(":", ".")}
    named = held if inspect.isclass(held) or inspect.isroutine(held) else type(held)
    found = {f"{named.__module__}.{named.__qualname__}"}
    if depth and named is not held:
        fields = held if isinstance(held, Mapping) else getattr(held, "__dict__", {})
        for part in held if isinstance(held, tuple | list) else fields.values():
            found |= targets(part, depth - 1)
    return found


def print_live(package, *tables):
    """Runs in the library's own environment."""
    with contextlib.redirect_stdout(sys.stderr):
        import_all(package)
        answer = {}
        for table in tables:
            held = dict(pkgutil.resolve_name(table))
            answer[table] = {name: sorted(targets(held[name])) for name in held if isinstance(name, str)}
    print(json.dumps(answer))


def output(*command, directory):
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def compare(live, rows):
    """Each live table is compared with the registry of ours that shares most names with it."""
    ours = defaultdict(dict)
    for row in rows:
        ours[row["registry"], row["kind"]].setdefault(row["name"], set()).add(row["target"])
    unmatched = set(ours)
    for table, names in live.items():
        dotted = table.replace(":", ".")
        best = max(ours, key=lambda place: (len(ours[place].keys() & names), dotted.startswith(place[0])), default=None)
        read = ours[best] if best and ours[best].keys() & names else {}
        unmatched -= {best} if read else set()
        found = read.keys() & names
        wrong = [name for name in found if read[name].isdisjoint(names[name])]
        print(f"{table}: {len(found)} of {len(names)} names, {len(found) - len(wrong)} right targets")
        for label, some in (("missed", names.keys() - found), ("wrong target", wrong), ("extra", read.keys() - found)):
            if some:
                print(f"  {label} ({len(some)}): {', '.join(sorted(some)[:8])}")
    for registry, kind in sorted(unmatched):
        print(f"not compared: {registry} ({len(ours[registry, kind])} of kind {kind})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=lambda path: str(Path(path).absolute()))
    parser.add_argument("package")
    parser.add_argument("tables", nargs="+")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        live = output(args.python, __file__, INSIDE, args.package, *args.tables, directory=scratch)
        output(TOOL, "build", "--package", args.package, "--python", args.python, directory=scratch)
        compare(json.loads(live), json.loads(output(TOOL, "list", "--json", directory=scratch)))


if __name__ == "__main__":
    if sys.argv[1:2] == [INSIDE]:
        print_live(*sys.argv[2:])
    else:
        main()
