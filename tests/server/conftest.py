import pytest
from editor import APPLE, CODE, CONFIG, MODELS
from kit import write
from orchard import ENGINE, REGISTRY


@pytest.fixture
def orchard():
    """A library on a stand-in for mmengine, with one sound config."""
    write(ENGINE, "../site")
    write({"fruit/__init__.py": "", "fruit/registry.py": REGISTRY.format("fruit"), CODE: MODELS, APPLE: CONFIG})
    write({"pyproject.toml": '[tool.zoo-index]\npython = "../site"\n'})
