"""An import of what the tree lacks is an error, unless the facts show where else it may come from."""

import pytest
from kit import commit, write

HIVE = {
    "hive/__init__.py": "from . import bees",
    "hive/registry.py": """
        BEES = {}

        def register(cls):
            BEES[cls.__name__] = cls
            return cls
    """,
}


def bees(*imports):
    lines = "".join(f"{line}\n" for line in imports)
    return {"hive/bees.py": f"{lines}from .registry import register\n\n@register\nclass Drone: ...\n"}


def said(cli):
    return [(row["rule"], row["message"].partition(";")[0]) for row in cli("check", "--format", "json").json]


@pytest.mark.parametrize("count", [1, 3, 4, 10])
def test_each_missing_module_is_an_error_however_many_there_are(count, findings):
    write(HIVE | bees(*(f"from .gone{number} import Cell" for number in range(count))))
    assert findings() == [("broken-import", "error")] * count


def test_a_package_with_its_own_getattr_may_define_a_name_after_a_circular_import(findings):
    start = """
        import os

        def __getattr__(name):
            raise AttributeError(name)

        if os.environ.get("EAGER"):
            from . import bees
        WAX = 1
        from . import bees
    """
    write(HIVE | bees("from hive import WAX") | {"hive/__init__.py": start})
    assert findings() == []


def test_a_module_that_a_file_takes_several_names_from_is_reported_once(findings):
    write(HIVE | bees("from .gone import Cell, Comb, Wax"))
    assert findings() == [("broken-import", "error")]


@pytest.mark.parametrize(
    "files",
    [
        {"hive/__init__.py": "# __path__ and sys.meta_path stay as they are; global wax\nfrom . import bees"},
        {"hive/__init__.py": "import pkgutil\nNAMES = pkgutil.iter_modules(__path__)\nfrom . import bees"},
        {"setup.py": "# hive/wax.py was written here once"},
        {"pyproject.toml": "# hive.wax was compiled once"},
    ],
)
def test_what_only_speaks_of_a_module_does_not_excuse_it(files, findings):
    write(HIVE | bees("from .wax import Cell") | files)
    assert findings() == [("broken-import", "error")]


@pytest.mark.parametrize(
    "files",
    [
        {"hive/wax.pyi": ""},
        {"hive/wax.cpython-311-x86_64-linux-gnu.so": "", ".gitignore": "*.so"},
        {"setup.py": "from setuptools import Extension\n\nWAX = Extension('hive.wax', ['src/melt.c'])"},
        {"setup.py": "def extensions():\n    return [make(name='wax', module='hive')]"},
        {"hive/setup.py": "from setuptools import Extension\n\nWAX = Extension('wax', ['src/melt.c'])"},
        {"pyproject.toml": "[tool.maturin]\nmodule-name = 'hive.wax'"},
    ],
)
def test_a_compiled_module_is_no_fault(files, cli):
    write(HIVE | bees("from .wax import Cell") | files)
    commit()
    assert said(cli) == []


def test_a_release_that_was_copied_without_its_binaries_is_a_doubt(cli):
    write(HIVE | bees("from .wax import Cell") | {"hive/__init__.py": "__version__ = '1.0'\nfrom . import bees"})
    assert said(cli) == [("unchecked", "the import of wax is not checked: the compiled part of hive is not here")]


def test_a_release_in_its_repository_has_no_excuse(cli):
    write(HIVE | bees("from .wax import Cell") | {"hive/__init__.py": "__version__ = '1.0'\nfrom . import bees"})
    commit()
    assert said(cli) == [("broken-import", "cannot import wax: there is no module hive.wax")]


def test_a_package_may_copy_names_out_of_its_compiled_module(findings):
    package = """
        from hive._C import *

        for name in dir(_C._Functions):
            globals()[name] = getattr(_C._Functions, name)

        def __getattr__(name):
            raise AttributeError(name)

        from . import bees
    """
    write(HIVE | bees("from hive import sting") | {"hive/__init__.py": package, "hive/_C.pyi": ""})
    assert findings() == []


def test_a_package_that_extends_its_path_is_a_doubt(cli):
    package = "import os\n__path__.append(os.environ['MORE'])\nfrom . import bees"
    write(HIVE | bees("from .wax import Cell") | {"hive/__init__.py": package})
    assert [rule for rule, _ in said(cli)] == ["unchecked"]
