"""What the kind of a discovered registry is called."""

import pytest
from kit import write


@pytest.mark.parametrize(
    ("module", "variable", "kind"),
    [
        ("tools", "NAME_TO_SAW", "saw"),
        ("tools", "SAW_TO_CLASS", "saw"),
        ("tools", "_BUILTIN_SAWS", "saw"),
        ("tools", "str2saw", "saw"),
        ("tools", "SEQ2SEQ_SAWS", "seq2seq_saw"),
        ("get_hammers", "HMR2FN", "hammer"),
        ("tools", "HMR2FN", "hmr"),
        ("hammers", "_REGISTRY", "hammer"),
    ],
)
def test_a_kind_comes_from_the_words_that_say_what_is_held(module, variable, kind, index):
    source = f"""
        class Big: ...
        {variable} = {{"big": Big}}
        def pick(name):
            return {variable}[name]()
    """
    write({"shed/__init__.py": "", f"shed/{module}.py": source})
    assert [row["kind"] for row in index("shed")] == [kind]


def test_a_table_of_variants_has_the_kind_of_the_full_one(index):
    source = """
        class Saw: ...
        class FastSaw: ...
        TOOLS_DEFAULT = dict(saw=Saw, rip=Saw)
        TOOLS_FAST = dict(saw=FastSaw)
        for table in (TOOLS_FAST, TOOLS_DEFAULT):
            table.setdefault("handsaw", table["saw"])
        def pick(name):
            return TOOLS_FAST.get(name) or TOOLS_DEFAULT[name]
    """
    write({"shed/__init__.py": source})
    assert {(row["registry"], row["kind"]) for row in index("shed")} == {
        ("shed.TOOLS_DEFAULT", "tool"),
        ("shed.TOOLS_FAST", "tool"),
    }


def test_registries_that_share_their_code_are_named_apart(index):
    source = """
        def new_registrar():
            OPTIONS = {}
            def add(cls):
                OPTIONS[cls.__name__] = cls
                return cls
            return add
        register_saw = new_registrar()
        @register_saw
        class Rip: ...

        class Chosen:
            @classmethod
            def add(owner, cls):
                owner.choices[cls.__name__] = cls
                return cls
        class Axe(Chosen):
            choices = {}
        @Axe.add
        class Hatchet(Axe): ...
    """
    write({"shed/__init__.py": source})
    assert [(row["kind"], row["name"]) for row in index("shed")] == [("axe", "Hatchet"), ("saw", "Rip")]


def test_a_registry_is_named_after_its_own_module_and_not_after_one_that_imports_it(index):
    box = """
        class Registry:
            def __init__(self):
                self.data = {}
            def register(self, cls):
                self.data[cls.__name__] = cls
                return cls
    """
    own = "from .box import Registry\nregistry = Registry()\n@registry.register\nclass {}: ...\n"
    write({"shed/__init__.py": "from . import files", "shed/box.py": box, "shed/saws.py": own.format("Rip")})
    write({"shed/files.py": own.format("Big") + "from .saws import registry as others\n"})
    assert {row["name"]: row["kind"] for row in index("shed")} == {"Rip": "saw", "Big": "file"}
