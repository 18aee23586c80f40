"""`usages`."""

from kit import ORCHARD, TABLE_ZOO, write


def test_usages_are_the_configs_and_the_subclasses(cli):
    write(ORCHARD)
    assert [tuple(row.values()) for row in cli("usages", "Stem", "--json").json] == [
        ("configs/_base_/tree.py", 1, 43, "config"),
        ("configs/wide.py", 2, 57, "config"),
        ("orchard/extra/thorns.py", 5, 7, "subclass"),
        ("orchard/models/stems.py", 12, 7, "subclass"),
    ]


def test_usages_find_a_subclass_in_a_file_that_registers_nothing(cli):
    write(ORCHARD | {"lab.py": "from orchard.models.trees import Tree as Base\nclass Mine(Base): ...\n"})
    assert "lab.py:2:7 subclass" in " ".join(cli("usages", "Tree").out.split())


def test_usages_of_a_processor_are_the_models_that_list_it(cli):
    write(TABLE_ZOO)
    listed = [row["line"] for row in cli("usages", "Text", "--json").json if row["how"] == "listed"]
    assert listed == [5, 9]


def test_usages_of_a_base_are_the_configs_that_inherit_it_however_remotely(cli):
    write(ORCHARD | {"configs/shorter.py": "_base_ = 'short.py'\n"})
    done = cli("usages", "configs/_base_/tree.py")
    assert done.out.split() == ["configs/short.py", "configs/shorter.py"]
    assert done.err == "2 configs inherit configs/_base_/tree.py\n"
    assert cli("usages", "configs/short.py", "--json").json == [
        {"file": "configs/shorter.py", "line": 1, "column": 1, "how": "inherits"}
    ]


def test_usages_of_a_base_in_yaml(cli):
    write(ORCHARD | {"configs/base.yaml": "lr: 1\n", "configs/fast.yaml": "_BASE_: base.yaml\nlr: 2\n"})
    assert cli("usages", "configs/base.yaml").out.split() == ["configs/fast.yaml"]


def test_usages_of_a_config_that_is_not_there(cli):
    write(ORCHARD)
    assert "configs/none.py does not exist" in cli("usages", "configs/none.py").err
