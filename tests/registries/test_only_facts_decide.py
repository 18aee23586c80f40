"""What is a registry, and what is wrong with one, follows from what code does: never from counts, spelling or remarks."""

import pytest
from kit import write

DUPLICATE = [("duplicate-registration", "error")]


@pytest.mark.parametrize("settings", [1, 3, 10])
def test_constants_beside_decorated_classes_hide_no_duplicate(settings, findings):
    source = f"""
        KIT = {{}}
        def keep(name, value):
            KIT[name] = value
        def tool(name):
            return lambda cls: keep(name, cls)
        for number in range({settings}):
            keep(f"size{{number}}", number)
        @tool("saw")
        class Saw: ...
        @tool("saw")
        class Jigsaw: ...
    """
    write({"shed/__init__.py": source})
    assert findings("shed") == DUPLICATE


@pytest.mark.parametrize(("use", "expected"), [("KIT[name]()", ["saw", "size", "weight"]), ("KIT[name]", [])])
def test_a_table_of_mixed_values_counts_if_its_entries_are_called(use, expected, index):
    source = f"""
        class Saw: ...
        KIT = {{"saw": Saw, "size": 3, "weight": 4}}
        OTHER = {{"other": Saw}}
        def take(name):
            return {use}
        def take_other(name):
            return OTHER[name]
    """
    write({"shed/__init__.py": source})
    assert [row["name"] for row in index("shed") if row["registry"] == "shed.KIT"] == expected


@pytest.mark.parametrize(
    ("value", "use", "expected"),
    [
        ("torch.relu", "KIT[name](1)", ["torch.relu"]),
        ("torch.nn.ReLU", "KIT[name]", []),
        ("'torch.relu'", "load(KIT[name])", ["torch.relu"]),
        ("'torch.relu'", "resolve(KIT[name])", ["torch.relu"]),
        ("'weights.Best'", "KIT[name].upper()", []),
    ],
)
def test_an_outside_name_counts_by_its_use_however_it_is_spelt(value, use, expected, index):
    source = f"""
        import torch
        from importlib import import_module as load
        def resolve(path):
            return load(path)
        class Saw: ...
        KIT = {{"one": {value}}}
        OTHER = {{"other": Saw}}
        def take(name):
            return {use}
        def take_other(name):
            return OTHER[name]
    """
    write({"shed/__init__.py": source})
    assert [row["target"] for row in index("shed") if row["registry"] == "shed.KIT"] == expected


@pytest.mark.parametrize("broken", [1, 2, 10])
def test_each_broken_path_of_a_table_is_reported(broken, findings):
    paths = {"saw": "shed.Saw"} | {f"gone{number}": f"shed.gone{number}.tool" for number in range(broken)}
    source = f"""
        class Saw: ...
        KIT = {paths}
        def take(name):
            return KIT[name]
    """
    write({"shed/__init__.py": source})
    assert [rule for rule, _ in findings("shed")] == ["missing-target"] * broken


@pytest.mark.parametrize(("module", "rules"), [("planes", []), ("plains", ["missing-target"])])
def test_a_table_may_hold_the_paths_of_modules(module, rules, findings):
    source = f"""
        import importlib
        from shed import saws
        KIT = {{"saw": "shed.saws", "plane": "shed.{module}"}}
        def take(name):
            return importlib.import_module(KIT[name])
    """
    write({"shed/__init__.py": source, "shed/saws.py": "", "shed/planes.py": ""})
    assert [rule for rule, _ in findings("shed")] == rules


@pytest.mark.parametrize(
    ("test", "arguments", "expected"),
    [
        ("not again", "again=True", []),
        ("not again", "True", []),
        ("not again", "replace=True", DUPLICATE),
        ("again", "again=True", DUPLICATE),
    ],
)
def test_an_overriding_flag_is_known_by_what_it_spares(test, arguments, expected, findings):
    source = f"""
        KIT = {{}}
        def tool(name, again=False, replace=False):
            def add(cls):
                if name in KIT and {test}:
                    print("once more")
                KIT[name] = cls
            return add
        @tool("saw")
        class Saw: ...
        @tool("saw", {arguments})
        class Jigsaw: ...
    """
    write({"shed/__init__.py": source})
    assert findings("shed") == expected


SHED = {
    "shed/__init__.py": """
        from shed.kit import KIT as ALIAS
        @ALIAS.hang
        class Saw: ...
    """,
    "shed/kit.py": """
        class Kit:
            def __init__(self):
                self.held = {}
            def hang(self, cls):
                self.held[cls.__name__] = cls
        KIT = Kit()
    """,
}


@pytest.mark.parametrize(
    ("source", "is_reported"),
    [
        ("from shed.kit import KIT as OTHER\n@OTHER.hang\nclass Axe: ...", True),
        ('"""\n@KIT.hang\n"""\n# @ALIAS.hang', False),
    ],
)
def test_a_broken_file_matters_only_if_its_code_registers(source, is_reported, findings):
    write(SHED | {"shed/old.py": source + "\nprint 'old'\n"})
    assert bool(findings("shed")) == is_reported


@pytest.mark.parametrize("remark", ["# from fairseq import models", '"""Unlike `from fairseq import models`."""'])
def test_a_remark_brings_no_profile_in(remark, cli):
    write(SHED | {"shed/notes.py": remark})
    assert cli("build", "shed").out.endswith("(1 kit)\n")


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("config.py", "custom_imports = dict(imports=['shed.extra'])"),
        ("config.yaml", "plugin: shed.extra"),
        ("run.sh", "python -m shed.extra"),
    ],
)
def test_a_line_that_is_commented_out_loads_nothing(file, line, cli, index):
    write(SHED | {"shed/extra.py": "from shed.kit import KIT\n@KIT.hang\nclass Axe: ..."})

    def loaders(text):
        write({file: text})
        index(".")
        return cli("describe", "Axe", "--json").json.get("loaded_by", [])

    assert loaders(line) == [file]
    assert loaders(f"# {line}") == []
