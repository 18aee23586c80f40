"""Registries are written at random in every style, really imported, and compared with what we read."""

import json
import random
from dataclasses import dataclass
from textwrap import dedent, indent

import pytest
from kit import python, seeds, write

NAMES = ["ash", "Ash", "elm", "red-oak", "red_oak", "Yew"]
NORMAL_FORMS = {
    "name": str,
    "name.lower()": str.lower,
    "name.lower().replace('-', '_')": lambda name: name.lower().replace("-", "_"),
}
STORES = {
    "overwrites": ["{table}[key] = {value}", "{table}.update({{key: {value}}})"],
    "keeps first": ["{table}.setdefault(key, {value})", "if key not in {table}:\n    {table}[key] = {value}"],
    "raises": [
        "if key in {table} and not force:\n    raise KeyError(key)\n{table}[key] = {value}",
        "assert force or key not in {table}\n{table}[key] = {value}",
    ],
}
DECORATED = "@{registrar}({name!r}{force})\nclass {cls}: ..."
CALLED = "class {cls}: ...\n{registrar}({name!r}, {cls}{force})"


@dataclass
class Style:
    source: str
    """The registry's module. STORE stands for the lines that put `value` under `name` in `table`."""
    use: str
    registrar: str = "register"
    table: str = "TREES"
    value: str = "cls"
    live: str = "TREES"
    """The dict, as it is reached from the module."""
    known_as: str = "TREES"


STYLES = {
    "decorator": Style(
        """
        TREES = {}
        def register(name, force=False):
            def add(cls):
                STORE
                return cls
            return add
        """,
        DECORATED,
    ),
    "function": Style(
        """
        TREES = {}
        def register(name, force=False):
            def add(cls):
                STORE
                return cls
            return add
        """,
        "@{registrar}({name!r}{force})\ndef {cls}(): ...",
    ),
    "call": Style(
        """
        TREES = {}
        def register(name, cls, force=False):
            STORE
        """,
        CALLED,
    ),
    "instance": Style(
        """
        class Nursery:
            def __init__(self):
                self._held = {}
            def plant(self, name, force=False):
                def add(cls):
                    STORE
                    return cls
                return add
        trees = Nursery()
        """,
        DECORATED,
        registrar="trees.plant",
        table="self._held",
        live="trees._held",
        known_as="trees",
    ),
    "dict_subclass": Style(
        """
        class Nursery(dict):
            def plant(self, name, cls, force=False):
                STORE
        trees = Nursery()
        """,
        CALLED,
        registrar="trees.plant",
        table="self",
        live="trees",
        known_as="trees",
    ),
    "class_method": Style(
        """
        class Trees:
            known = {}
            @classmethod
            def plant(owner, name, force=False):
                def add(cls):
                    STORE
                    return cls
                return add
        """,
        DECORATED,
        registrar="Trees.plant",
        table="owner.known",
        live="Trees.known",
        known_as="Trees",
    ),
    "subclass": Style(
        """
        class Tree:
            known = {}
            def __init_subclass__(cls, name, force=False):
                STORE
        """,
        "class {cls}({registrar}, name={name!r}{force}): ...",
        registrar="Tree",
        table="Tree.known",
        live="Tree.known",
        known_as="Tree",
    ),
    "metaclass": Style(
        """
        TREES = {}
        class Meta(type):
            def __new__(meta, title, bases, body, force=False):
                cls = super().__new__(meta, title, bases, body)
                if name := body.get("name"):
                    STORE
                return cls
        class Tree(metaclass=Meta): ...
        """,
        "class {cls}({registrar}{force}):\n    name = {name!r}",
        registrar="Tree",
    ),
    "entry_point": Style(
        """
        TREES = {}
        def register(id, entry_point, force=False):
            name = id
            STORE
        """,
        "class {cls}: ...\n{registrar}({name!r}, entry_point='{module}:{cls}'{force})",
        value="entry_point",
    ),
    "record": Style(
        """
        from dataclasses import dataclass
        @dataclass
        class Spec:
            name: str
            maker: type
        TREES = {}
        def register(name, cls, force=False):
            STORE
        """,
        CALLED,
        value="Spec(name, cls)",
    ),
}
READ_LIVE = """
    import importlib, json, sys
    sys.path.insert(0, ".")
    import wood

    def target(held):
        held = getattr(held, "maker", held)
        return held.replace(":", ".") if isinstance(held, str) else f"{held.__module__}.{held.__qualname__}"

    tables = {known_as: eval(live) for known_as, live in json.loads(sys.argv[1]).items()}
    print(json.dumps([[known_as, name, target(held)] for known_as, it in tables.items() for name, held in it.items()]))
"""


class Wood:
    """The package `wood`: one module for each registry, and three that fill them."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.users = {f"grove{number}": [] for number in self.random.sample(range(9), 3)}
        self.files = {"wood/__init__.py": f"from wood import {', '.join(self.users)}, literal"}
        self.live, self.repeats = {}, {}
        for module, style in STYLES.items():
            self.add_registry(module, style)
        self.add_literal_table()
        for user, lines in self.users.items():
            self.files[f"wood/{user}.py"] = "\n".join([f"from wood import {', '.join(STYLES)}", *lines])

    def add_registry(self, module, style):
        repeat, form = self.random.choice(list(STORES)), self.random.choice(list(NORMAL_FORMS))
        store = f"key = {form}\n" + self.random.choice(STORES[repeat]).format(table=style.table, value=style.value)
        source = dedent(style.source)
        line = next(line for line in source.splitlines() if "STORE" in line)
        self.files[f"wood/{module}.py"] = source.replace(line, indent(store, line.removesuffix("STORE")))
        self.live[f"wood.{module}.{style.known_as}"] = f"wood.{module}.{style.live}"
        self.repeats[f"wood.{module}.{style.known_as}"] = repeat
        taken = set()
        for user, lines in self.users.items():
            for name in self.random.choices(NAMES, k=self.random.randint(1, 2)):
                key = NORMAL_FORMS[form](name)
                force = ", force=True" if repeat == "raises" and key in taken else ""
                taken.add(key)
                words = {"name": name, "cls": f"Tree{len(lines)}", "module": f"wood.{user}", "force": force}
                lines.append(style.use.format(registrar=f"{module}.{style.registrar}", **words))

    def add_literal_table(self):
        names = self.random.choices(NAMES, k=4)
        classes = "".join(f"class Tree{number}: ...\n" for number in range(len(names)))
        items = ", ".join(f"{name!r}: Tree{number}" for number, name in enumerate(names))
        self.files["wood/literal.py"] = f"{classes}TREES = {{{items}}}\ndef grow(name):\n    return TREES[name]()\n"
        self.live["wood.literal.TREES"] = "wood.literal.TREES"
        self.repeats["wood.literal.TREES"] = "overwrites"


@pytest.mark.parametrize("seed", seeds(6))
def test_every_style_gives_the_names_targets_and_winners_of_a_real_import(seed, winners, cli):
    wood = Wood(seed)
    write(wood.files)
    assert winners("wood") == sorted(python(READ_LIVE, json.dumps(wood.live)))
    assert {row["registry"]: row["repeat"] for row in cli("registries", "--json").json} == wood.repeats
