"""A dependency that real Python has and the interpreter cannot see. What it does depends on the environment."""

import os

FLAG = bool(os.environ.get("A"))
NAME = "on" if FLAG else "off"
NAMES = ["x", "y"] if FLAG else []


def extend(items):
    items.extend(NAMES)


def fill(mapping):
    if FLAG:
        mapping["x"] = "outside"


def rename(thing):
    if FLAG:
        thing.name = "renamed"


def maybe_call(function):
    if FLAG:
        function()


def maybe_raise():
    if FLAG:
        raise ValueError("outside")


class Base:
    if FLAG:
        name = "inherited"


if FLAG:
    optional = "present"
