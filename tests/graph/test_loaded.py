"""What `loaded` says of a registry that lies in a part of a package which `import package` leaves out."""

from kit import write

REGISTRY = """
    KNOWN = {}

    def register(name):
        def put(cls):
            KNOWN[name] = cls
            return cls
        return put

    @register("%s")
    class First: ...
"""


def test_what_comes_with_its_registry_is_loaded_and_a_file_beside_it_is_not(index):
    write(
        {
            "shed/__init__.py": "from . import tools\n",
            "shed/tools.py": REGISTRY % "saw",
            "shed/oils/__init__.py": "from . import registry, mineral\n",
            "shed/oils/registry.py": REGISTRY % "linseed",
            "shed/oils/mineral.py": "from .registry import register\n@register('mineral')\nclass Mineral: ...\n",
            "shed/oils/forgotten.py": "from .registry import register\n@register('whale')\nclass Whale: ...\n",
        }
    )
    loaded = {row["name"]: row["loaded"] for row in index("shed")}
    assert loaded == {"saw": True, "linseed": True, "mineral": True, "whale": False}
