"""Seeded properties: we write a zoo, really import it, and must give the same answers."""

import json
import random
import warnings

import pytest
from kit import REGISTRY, python, seeds, write

ROUTES = [
    ("from zoo.registry import registry", "registry.register_KIND"),
    ("from zoo.registry import registry as r", "r.register_KIND"),
    ("from .registry import registry", "registry.register_KIND"),
    ("from zoo.registry import *", "registry.register_KIND"),
    ("import zoo.registry", "zoo.registry.registry.register_KIND"),
    ("from . import registry as module", "module.registry.register_KIND"),
    ("from zoo.hub import shared", "shared.register_KIND"),
    ("from zoo.hub import add_KIND", "add_KIND"),
    ("from zoo import hub", "hub.wrap_KIND"),
    ("from zoo.registry import registry\nbound = registry.register_KIND", "bound"),
]
NAMES = [
    ("", "'@@'"),
    ("LOCAL = 'old'\nLOCAL = '@@'", "LOCAL"),
    ("from zoo.constants import PREFIX", "PREFIX + '@@'"),
    ("from zoo import constants", "f'{constants.PREFIX}/@@-{constants.Sizes.BIG}'"),
    ("from zoo.constants import Colour", "Colour.RED.value + '@@'"),
    ("FIRST, *REST = ['x', '@@', 'y']", "REST[0]"),
    ("TABLE = {'k': '@@'}", "TABLE['k']"),
    ("", "'-'.join(['@@', 'z']).title()"),
]
FORMS = [
    "@CALL(NAME)\nclass C_ID: ...",
    "@CALL(KEY=NAME)\nclass C_ID: ...",
    "@CALL(NAME)\n@CALL(NAME + '2')\nclass C_ID: ...",
    "class Outer_ID:\n    @CALL(NAME)\n    class Inner: ...",
    "class C_ID: ...\nCALL(NAME)(C_ID)",
    "class C_ID: ...\nfor suffix, cls in [('1', C_ID), ('2', C_ID)]:\n    CALL(NAME + suffix)(cls)",
    "class C_ID: ...\ndef setup():\n    CALL(NAME)(C_ID)\nsetup()",
    "class C_ID: ...\ndef test_never_called():\n    CALL(NAME)(C_ID)",
    "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    @CALL(NAME)\n    class C_ID: ...",
    "if __name__ == '__main__':\n    @CALL(NAME)\n    class C_ID: ...",
    "if 2 < 1:\n    @CALL(NAME)\n    class C_ID: ...\nelse:\n    @CALL(NAME)\n    class D_ID: ...",
    "# @CALL(NAME)\nTEXT = '''\n@CALL(0)\n'''",
    "@CALL(NAME)\nclass C_ID: ...\nfrom zoo.hub import shared\nshared.unregister('KIND', NAME)",
    "from zoo.hub import shared\n@shared.register_model([NAME, *[NAME + 'b']])\nclass C_ID: ...",
]
KINDS = ["model", "loss", "dataset", "datasetprocessor", "lr_scheduler", "config", "data_config"]


def random_block(rng, number):
    (route, call), (setup, name), kind = rng.choice(ROUTES), rng.choice(NAMES), rng.choice(KINDS)
    block = f"{route}\n{setup}\n{rng.choice(FORMS)}\n".replace("CALL", call).replace("NAME", name).replace("KIND", kind)
    return (
        block.replace("KEY", "model_name" if kind == "model" else "name")
        .replace("@@", f"n{number}_")
        .replace("ID", str(number))
    )


@pytest.mark.parametrize("seed", seeds(6))
def test_the_same_registrations(seed, index, findings):
    rng = random.Random(seed)
    hub = "".join(
        f"add_{kind} = shared.register_{kind}\ndef wrap_{kind}(*a, **k):\n    return add_{kind}(*a, **k)\n"
        for kind in KINDS
    )
    modules = {f"m{n}": "".join(random_block(rng, n * 10 + m) for m in range(rng.randint(1, 5))) for n in range(25)}
    write({f"zoo/{name}.py": text for name, text in modules.items()})
    constants = "import enum\nPREFIX = 'p'\nclass Sizes:\n    BIG = 7\nclass Colour(enum.Enum):\n    RED = 'red'\n"
    write({"zoo/__init__.py": "", "zoo/registry.py": REGISTRY, "zoo/constants.py": constants})
    write({"zoo/hub.py": "from zoo.registry import registry as shared\n" + hub})
    code = """
        import importlib, json, sys
        for name in sys.argv[1:]:
            importlib.import_module("zoo." + name)
        print(json.dumps(importlib.import_module("zoo.registry").registry.made))
    """
    imported = python(code, *modules)
    assert len(imported) > 20
    assert sorted([row["kind"], row["name"], row["target"]] for row in index("zoo")) == sorted(imported)
    assert {rule for rule, _ in findings()} <= {"unpaired-config"}


def random_hierarchy(rng, style):
    values = {
        "pydantic": [
            "",
            " = 1",
            " = LIMIT",
            " = ...",
            " = Field(2)",
            " = Field(gt=0)",
            " = Field(default_factory=list)",
        ],
        "dataclass": ["", " = 1", " = LIMIT", " = field(default=2)", " = field()", " = field(default_factory=list)"],
    }[style]
    source = "from dataclasses import dataclass, field\nfrom typing import ClassVar\nfrom pydantic import BaseModel, Field\nLIMIT = 3 * 4\n"
    names = []
    for number in range(14):
        bases = sorted(rng.sample(names, min(len(names), rng.randint(0, 3))), key=names.index, reverse=True)
        bases += ["BaseModel"] * (style == "pydantic" and not bases)
        head = "@dataclass(kw_only=True)\n" * (style == "dataclass" and (not bases or rng.random() < 0.85))
        body = "".join(f"    {name}: int{rng.choice(values)}\n" for name in rng.sample("abcdefg", rng.randint(0, 3)))
        candidate = f"{head}class C{number}({', '.join(bases)}):\n    shared: ClassVar[int] = 1\n{body}"
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                exec(source + candidate, {"__name__": "kit"})
        except (TypeError, AttributeError):  # no consistent order exists, or a plain base holds a `field()`
            continue
        source += candidate
        names.append(f"C{number}")
    return source, names


@pytest.mark.parametrize("style", ["dataclass", "pydantic"])
@pytest.mark.parametrize("seed", seeds(4))
def test_the_same_fields_and_resolution_order(seed, style, cli):
    source, names = random_hierarchy(random.Random(seed), style)
    write({"zoo/__init__.py": "", "zoo/configs.py": source})
    code = """
        import dataclasses, json, sys, zoo.configs
        def fields(cls):
            if not dataclasses.is_dataclass(cls):
                return [[n, f.is_required(), None if f.is_required() else f.get_default(call_default_factory=True)]
                        for n, f in cls.model_fields.items()]
            absent = dataclasses.MISSING
            made = lambda f: f.default if f.default is not absent else None if f.default_factory is absent else []
            return [[f.name, made(f) is None, made(f)] for f in dataclasses.fields(cls)]
        classes = [getattr(zoo.configs, name) for name in sys.argv[1:]]
        print(json.dumps([[[b.__name__ for b in c.__mro__ if b.__module__ == "zoo.configs"], fields(c)] for c in classes]))
    """
    assert cli("build", "zoo", "--include", "zoo.configs").status == 0
    for name, expected in zip(names, python(code, *names), strict=True):
        answer = cli("describe", f"zoo.configs.{name}", "--json").json
        order = [base.split(".")[-1] for base in answer["mro"] if base.startswith("zoo.")]
        assert [order, [[f["name"], f["required"], f.get("default")] for f in answer["fields"]]] == expected, source


ATOMS = [
    "0",
    "1",
    "-3",
    "2.5",
    "None",
    "True",
    "''",
    "'ab'",
    "'a,b'",
    "'{}'",
    "'%s'",
    "[]",
    "[1, 2]",
    "('x',)",
    "{'a': 1}",
    "{}",
]
SHAPES = [
    *(f"(A {op} B)" for op in "+ - * / // % ** << >> | & ^ and or == != < >= in".split()),
    *(f"{name}(A)" for name in "len str int float bool list tuple dict sorted abs min any all range".split()),
    *(f"(A).{name}(B)" for name in "split join format startswith get strip count index pop zfill append".split()),
    *"(not A)|(-A)|(~A)|(A)[B]|(A)[B:]|(A)[::B]|[*A, B]|{**A}|{A: B}|(A if B else 0)|(A is None)|(A not in B)".split(
        "|"
    ),
    *"list(zip(A, B))|list(reversed(A))|list(enumerate(A))|[x for x in A if x]|(lambda x=1: x)(A)|isinstance(A, int)|(A).upper()|(A).copy()".split(
        "|"
    ),
    "(lambda x: f'{x!r}-{x}')(A)",
]


def random_expression(rng, depth):
    if depth == 0:
        return rng.choice(ATOMS)
    parts = {letter: random_expression(rng, rng.randrange(depth)) for letter in "AB"}
    return "".join(parts.get(letter, letter) for letter in rng.choice(SHAPES))


@pytest.mark.parametrize("seed", seeds(3))
def test_a_constant_is_right_or_unknown(seed, cli):
    rng = random.Random(seed)
    expressions = [random_expression(rng, 3) for _ in range(1200)]
    fields = "".join(f"    f{n}: int = {text}\n" for n, text in enumerate(expressions))
    write({"zoo/__init__.py": f"import dataclasses\n@dataclasses.dataclass\nclass C:\n{fields}"})
    assert cli("build", "zoo", "--include", "zoo.C").status == 0
    known = 0
    for text, field in zip(expressions, cli("describe", "zoo.C", "--json").json["fields"], strict=True):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                expected = json.loads(json.dumps(eval(text))) if "default" in field else None
        except Exception:  # importing would have failed, so there is no right answer
            continue
        known += "default" in field
        assert field.get("default") == expected, text
    assert known > 150
