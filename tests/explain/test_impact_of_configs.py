"""`impact` of a config that others inherit."""

import os

from kit import ORCHARD, commit, write

HEIRS = ["configs/short.py", "configs/shorter.py"]


def reached(cli, *arguments):
    return [row["name"] for row in cli("impact", *arguments, "--json").json if row["kind"] == "config file"]


def test_a_base_reaches_the_configs_that_inherit_it_however_remotely(cli):
    write(ORCHARD | {"configs/shorter.py": "_base_ = 'short.py'\n"})
    assert reached(cli, "configs/_base_/tree.py") == HEIRS
    assert reached(cli, "configs/short.py") == ["configs/shorter.py"]
    assert reached(cli, "configs/long.py") == []


def test_a_base_that_a_branch_deletes_reaches_them_too(cli):
    write(ORCHARD | {"configs/shorter.py": "_base_ = 'short.py'\n"})
    commit()
    os.remove("configs/_base_/tree.py")
    assert reached(cli, "--since", "HEAD") == HEIRS


def test_the_configs_that_a_package_ships_in_its_hidden_folder_count(cli, index):
    write({path.replace("configs/", "orchard/.mim/configs/"): text for path, text in ORCHARD.items()})
    index("orchard")
    for base in ("orchard/.mim/configs/_base_/tree.py", "orchard/.mim/configs/_base_"):
        assert reached(cli, base) == ["orchard/.mim/configs/short.py"]
    assert [hit["name"] for hit in cli("search", "stem.width=2", "--json").json] == ["orchard/.mim/configs/short.py"]
