"""Really imports `main` from each directory named on standard input, and prints a line of JSON for each."""

import importlib
import json
import multiprocessing
import os
import sys

# Imported once here, and not once in every child.
COMMON = "abc collections contextlib dataclasses enum functools glob inspect pathlib pkgutil re typing weakref"


def run(directory):
    sys.path.insert(0, directory)
    try:
        outcome = {"result": json.dumps(importlib.import_module("main").result)}
    except BaseException as error:
        outcome = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(outcome), flush=True)


if __name__ == "__main__":
    for name in COMMON.split():
        importlib.import_module(name)
    context = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
    for line in sys.stdin.read().splitlines():
        child = context.Process(target=run, args=(line,))
        child.start()
        child.join()
