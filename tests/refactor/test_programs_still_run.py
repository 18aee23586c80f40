"""A rename keeps real programs working, or writes nothing. The programs are run before and after."""

import random
import textwrap

import pytest
from kit import seeds
from shed import files, lay_out, run_all

# Each of these uses the class `Saw` or the name "drill" in a way that a rename must follow.
FOLLOWED = {
    "value_of_a_table": """\
        from shed import build

        BY_SIZE = {"small": "drill", "large": "Saw"}
        print([build(BY_SIZE[size]).job for size in BY_SIZE])
        """,
    "class_attribute": """\
        from shed import Saw

        class Kit:
            Saw = Saw
            spare = Saw

            def job(self):
                return self.Saw.job, Saw.job

        print(Kit.Saw.job, Kit.spare.job, Kit().job())
        """,
    "import_in_a_class": """\
        class Kit:
            from shed import Saw

        print(Kit.Saw.job)
        """,
    "quoted_types": """\
        import typing
        from typing import Annotated, Literal, Optional, TypeVar, cast

        import shed
        from shed import Saw

        Maybe = Optional["Saw"]
        Tool = TypeVar("Tool", bound="Saw")

        def pack(tools: "list[Saw]", spare: Maybe, other: "shed.Saw | None", one: Annotated["Saw", 1]) -> "Saw": ...

        print(len(typing.get_type_hints(pack)), cast("Saw", 1))
        """,
    "fallback": """\
        for is_bare in (True, False):
            if is_bare:
                class Saw:
                    job = "pretends"
            else:
                from shed import Saw
            print(Saw.job)
        """,
    "optional_import": """\
        try:
            from shed.tools import Saw
        except ImportError:
            Saw = None
        print(Saw.job)
        """,
    "aliases": """\
        import shed.tools as tools
        from shed import Saw as Cutter
        from shed import Saw as Saw

        print(tools.Saw.job, Cutter.job, Saw.job)
        """,
    "variable_that_only_holds_it": """\
        import shed

        Saw = shed.Saw
        __all__ = ["Saw"]
        print(Saw.job, [globals()[name].job for name in __all__])
        """,
    "exports_in_one_string": """\
        from shed import Drill, Saw

        __all__ = "Drill Saw".split()
        print([globals()[name].job for name in __all__])
        """,
    "star": """\
        from shed import *

        print(Saw.job, [tool.job for tool in [Saw]], f"{Saw.job}")
        """,
    "shadows": """\
        from shed import Saw

        def measure(Saw=Saw):
            return Saw.job

        print(measure(), measure(Saw=Saw), [Saw.job for Saw in [Saw]], (lambda Saw: Saw)(Saw=1))
        """,
    "global": """\
        def load():
            global Saw
            from shed import Saw

        load()
        print(Saw.job)
        """,
    "namesake": """\
        class Saw:
            job = "is seen"

        print(Saw.job, Saw.__name__)
        """,
    "dotted_path": """\
        from pkgutil import resolve_name

        print(resolve_name("shed.tools:Saw").job, resolve_name("shed.Saw.job"))
        """,
    "lookup": """\
        from shed import MODELS, build

        print(MODELS["drill"].job, build("drill").job, build(name="Saw").job)
        """,
    "loop": """\
        import shed

        for name in sorted(["drill", "Saw"], key=len):
            shed.build(name)
        """,
    "options": """\
        import argparse

        from shed import MODELS

        parser = argparse.ArgumentParser()
        parser.add_argument("--tool", default="drill", choices=["Saw", "drill"])
        args = parser.parse_args()
        parser.parse_args(["--tool", args.tool])
        print(MODELS[args.tool].job, args.tool == "drill")
        """,
    "constant_that_is_compared": """\
        import types

        from shed import MODELS

        LOUD = {"drill", "Saw"}

        def describe(cfg):
            return MODELS[cfg.tool].job, cfg.tool in LOUD

        print([describe(types.SimpleNamespace(tool=name)) for name in MODELS])
        """,
}
CONFIGS = {
    "configs/plain.yaml": "model: {name: drill}\nloss: {name: mse}\n",
    "configs/block.yaml": "model:\n  name: >-\n    drill\nloss:\n  name: mse\n",
    "configs/anchor.yaml": "kind: &kind Saw\nmodel:\n  name: *kind\nloss:\n  name: mse\n",
    "configs/windows.yaml": b'\xef\xbb\xbfmodel: {note: "\xc3\xa9", name: "drill"}\r\nloss: {name: mae}\r\n',
    "configs/data.json": '{"model": {"name": "Saw"}, "loss": {"name": "mse"}}',
}
# Each of these breaks if it is left as it is, and nothing says surely how to change it.
HARD = {
    "getattr": """\
        import shed

        print(getattr(shed, "Saw").job)
        """,
    "name_of_class": """\
        import shed

        print([cls.__name__ == "Saw" for cls in shed.MODELS.values()])
        """,
    "passed_module": """\
        import shed

        def pick(library):
            return library.Saw

        print(pick(shed).job)
        """,
    "parallel_table": """\
        from shed import MODELS

        PRICES = {"drill": 3, "Saw": 2}
        print([PRICES[name] for name in MODELS])
        """,
    "split": """\
        from shed import MODELS

        print([name in MODELS for name in "drill,Saw".split(",")])
        """,
    "config_in_a_string": """\
        import yaml

        from shed import MODELS

        for text in ("name: drill", "name: Saw"):
            print(yaml.safe_load(text)["name"] in MODELS)
        """,
    "new_name_is_local": """\
        from shed import Saw

        def cut(Blade):
            return Saw.job, Blade

        print(cut(1))
        """,
    "new_name_is_global": """\
        from shed import Saw

        Blade = 3
        print(Saw.job, Blade)
        """,
    "star_then_binding": """\
        from shed import *

        class Saw(Saw): ...

        print(Saw.job)
        """,
}
RENAMES = [("Saw", "Blade"), ("drill", "auger")]


def scripts(sources):
    return {f"use_{name}.py": source for name, source in sources.items()}


@pytest.mark.parametrize(("old", "new"), RENAMES)
def test_every_known_way_to_use_a_name_is_followed_and_renaming_back_restores_every_byte(old, new, renamed):
    lay_out(scripts(FOLLOWED) | CONFIGS)
    before, printed = files(), run_all()
    assert "could not be followed" not in renamed(old, new)
    assert run_all() == printed
    renamed(new, old)
    assert files() == before


def test_each_place_that_would_break_is_listed_with_its_source(refusal):
    lay_out(scripts(HARD))
    message = refusal("Saw", "Blade")
    assert {name for name in HARD if f"use_{name}.py:" not in message} == set()
    reason = "this string has the name, but is not known to reach the registry"
    assert f'use_getattr.py:3:22: {reason}\n      print(getattr(shed, "Saw").job)' in message


def test_a_name_that_is_no_class_s_is_in_the_way_wherever_the_registry_is_at_hand(refusal):
    lay_out(scripts(HARD))
    message = refusal("drill", "auger")
    listed = {name for name in HARD if f"use_{name}.py:" in message}
    assert listed == {"parallel_table", "split", "config_in_a_string"}


@pytest.mark.parametrize("seed", seeds(6))
def test_a_random_zoo_works_after_a_rename_or_is_left_as_it_was(seed, cli):
    chance = random.Random(seed)
    chosen = dict(chance.sample(sorted(FOLLOWED.items()), 3))
    hard = dict(chance.sample(sorted(HARD.items()), chance.choice([0, 0, 1])))
    # Two programs in one file share its variables, and so make cases that nobody thought of.
    chosen["both"] = "".join(map(textwrap.dedent, chance.sample(sorted((FOLLOWED | hard).values()), 2)))
    lay_out(scripts(chosen | hard) | dict(chance.sample(sorted(CONFIGS.items()), 2)))
    old, new = chance.choice(RENAMES)
    before, printed = files(), run_all()

    done = cli("rename", old, new, "--write")
    if done.status == 0:
        assert files() != before
        assert str(run_all()).replace(new, old) == str(printed)
    else:
        assert files() == before
        assert any(f"use_{name}.py:" in done.err for name in ["both", *hard]), done.err
