"""A name that an installed library already holds is reported, however the library comes to load it."""

import pytest
from kit import write

REGISTRY = """
    MODELS = {}

    def register(cls):
        assert cls.__name__ not in MODELS
        MODELS[cls.__name__] = cls
        return cls
"""
LISTINGS = {
    "listdir": "[name[:-3] for name in os.listdir(here) if name.endswith('_net.py')]",
    "scandir": "[entry.name[:-3] for entry in os.scandir(here) if entry.is_file() and '_net' in entry.name]",
    "glob": "[os.path.basename(path)[:-3] for path in glob.glob(here + '/*_net.py')]",
    "iter_modules": "[module.name for module in pkgutil.iter_modules(__path__)]",
}


def net(name):
    return f"from kennel.registry import register\n\n@register\nclass {name}: ...\n"


def install_kennel(monkeypatch, tmp_path, listing):
    scan = f"""
        import glob, importlib, os, pkgutil

        here = os.path.dirname(os.path.abspath(__file__))
        for name in {listing}:
            importlib.import_module(f"kennel.nets.{{name}}")
    """
    files = {"__init__.py": "from . import nets", "registry.py": REGISTRY, "nets/__init__.py": scan}
    write(files | {"nets/husky_net.py": net("Husky")}, tmp_path / "site/kennel")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))


@pytest.mark.parametrize("listing", LISTINGS)
def test_a_name_from_a_folder_that_the_library_scans_is_taken(listing, cli, monkeypatch, tmp_path):
    install_kennel(monkeypatch, tmp_path, LISTINGS[listing])
    write({"mine.py": net("Husky")})
    (finding,) = cli("check", "--format", "json").json
    assert "'Husky' is already registered by kennel" in finding["message"]


def test_a_file_that_is_added_to_the_library_is_seen(findings, monkeypatch, tmp_path):
    install_kennel(monkeypatch, tmp_path, LISTINGS["listdir"])
    write({"mine.py": net("Collie")})
    assert findings() == []
    write({"collie_net.py": net("Collie")}, tmp_path / "site/kennel/nets")
    assert findings() == [("duplicate-registration", "error")]
