"""No answer depends on the Python, or on the system, that runs the interpreter."""

import builtins
import typing

from interpreter.simulate import import_main, machine_for, result_of
from kit import write

from indexer.interpreter.expressions import look_up
from indexer.interpreter.known import dotted_name
from indexer.interpreter.standard_names import fixed_names
from indexer.source import facts
from indexer.workspace.contents import Contents
from indexer.workspace.tree import Tree


def test_the_hosts_builtins_and_typing_change_no_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(builtins, "planted", 1, raising=False)
    monkeypatch.setattr(typing, "Planted", 1, raising=False)
    monkeypatch.setattr(typing, "__all__", ["Planted"])
    monkeypatch.delattr(builtins, "aiter")
    fixed_names.cache_clear()
    write({"main.py": "from typing import *\nplanted, Planted, aiter, TypeIs\n"}, tmp_path)
    machine, main = import_main(tmp_path)
    assert [event.name for event in machine.trace.raised] == ["planted", "Planted"]
    assert [dotted_name(look_up(name, main.scope)) for name in ("aiter", "TypeIs")] == [
        "builtins.aiter",
        "typing.TypeIs",
    ]


def test_paths_with_a_windows_drive_are_found_in_the_tree():
    main = b"""
import glob, importlib, os, pathlib, pkgutil
models = os.path.join(os.path.dirname(os.path.abspath(__file__)), "models")
result = [
    os.listdir(models),
    os.path.isdir(models),
    [path.stem for path in pathlib.Path(__file__).parent.glob("models/*.py")],
    [os.path.basename(path) for path in glob.glob(models + "/*.py")],
    [importlib.import_module("zoo.models." + module.name).name for module in pkgutil.iter_modules([models])],
]
"""
    contents = {"C:/code/zoo/__init__.py": main, "C:/code/zoo/models/a.py": b"name = 'A'\n"}
    machine = machine_for(Tree(("C:/code/zoo",), "C:/code", tuple(contents), Contents(contents), {}, ()))
    with machine.program("start-up"):
        zoo = machine.import_file("C:/code/zoo/__init__.py")
    assert result_of(machine, zoo) == [["a.py"], True, ["a"], ["a.py"], ["A"]]


def test_facts_of_different_types_differ():
    assert facts.Name("k") != facts.Opaque("k")
    assert facts.Name("k") != facts.Constant("k")
    assert facts.Evaluate(facts.Name("k")) != facts.Evaluate(facts.Opaque("k"))
    assert len({facts.Name("k"), facts.Name("k"), facts.Opaque("k")}) == 2
