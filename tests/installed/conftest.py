import pytest
from kit import write

BARN = {
    "barn-2.1.dist-info/METADATA": "",
    "barn/__init__.py": """
        from .factory import build, create, find
        from .registry import MODELS, register
        from . import goat
    """,
    "barn/registry.py": """
        MODELS = {}
        VARIANTS = set()

        def register(name, variants=()):
            def add(cls):
                if name in MODELS:
                    raise ValueError(name)
                MODELS[name] = cls
                VARIANTS.update(f"{name}.{variant}" for variant in variants)
                return cls
            return add
    """,
    "barn/factory.py": """
        from .registry import MODELS, VARIANTS

        def create(name, strict=True, **options):
            if name.startswith("hub:"):
                return download(name)
            stem, _, variant = name.lower().partition(".")
            if stem not in MODELS:
                if not strict:
                    return None
                raise LookupError(stem)
            if variant and name not in VARIANTS:
                raise LookupError(name)
            return MODELS[stem](**options)

        def build(config):
            return MODELS[config["type"]]()

        def find(name):
            return MODELS.get(name)

        def download(name): ...
    """,
    "barn/goat.py": '''
        from .registry import register

        @register("goat", variants=["white"])
        class Goat:
            """Eats anything."""
            def __init__(self, horns=2): ...

        @register("sheep")
        class Sheep: ...
    ''',
    "barn/rare.py": """
        from .registry import register

        @register("llama")
        class Llama: ...
    """,
}
"""A library with no profile. Its lookup lowers the case, splits off a variant, and has a prefix for its hub."""


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The environment's directory of packages, with `barn` in it."""
    write(BARN, tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    return tmp_path / "site"


@pytest.fixture
def check(cli):
    """Writes files, and gives `SEVERITY: MESSAGE` for each finding and note."""

    def run(files, *options):
        write(files)
        return [f"{row['severity']}: {row['message']}" for row in cli("check", *options, "--format", "json").json]

    return run
