"""The filter keeps every file that registers, by what its code does, and few others."""

import random
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from kit import seeds, write

from indexer.pipeline.request import make_request
from indexer.pipeline.run import run
from indexer.registries.candidates import CandidateSearch
from indexer.source.pool import Pool
from indexer.workspace.cache import Cache
from indexer.workspace.environment import Environment
from indexer.workspace.library import Library
from indexer.workspace.tree import snapshot

HOME = """
    TABLE = {}
    def enrol(name):
        def add(cls):
            TABLE[name] = cls
            return cls
        return add
    def backbone(cls):
        return enrol(cls.__name__)(cls)
    def timed(function):
        seen = {}
        seen[function.__name__] = function
        return function
    class Shelf:
        everything = {}
        def __init__(self, name):
            self._held = {}
        def put(self, name, thing):
            self._held.setdefault(name, thing)
        def put_loss(self, thing):
            self.put("loss", thing)
        def update(self, more):
            self._held.update(more)
        def size(self):
            return len(self._held)
    SHELF = Shelf("main")
    stow = SHELF.put
    def shelf():
        return SHELF
    class Watched:
        def __init_subclass__(cls):
            TABLE[cls.__name__] = cls
    class Child(Watched): ...
    class Meta(type):
        def __init__(cls, *parts):
            TABLE[cls.__name__] = cls
    class Made(metaclass=Meta): ...
    class Slot:
        def __set_name__(self, owner, name):
            TABLE[name] = owner
    class Plain:
        def __init__(self, key):
            self.extra[key] = key
    def build(name):
        return CHOICES[name]()
"""


@pytest.fixture(scope="module")
def pool():
    with closing(Pool(1)) as pool:
        yield pool


@pytest.fixture
def is_kept(pool):
    def search(source, **installed):
        write({"zoo/__init__.py": "from .home import *", "zoo/user.py": source})
        write({"zoo/home.py": "\n    from .user import CHOICES" + HOME})
        write({f"site/{name}.py": text for name, text in installed.items()})
        root = str(Path("zoo").resolve())
        environment = Environment((str(Path("site").resolve()),))
        library = Library(snapshot([root], root), Cache(enabled=False), pool, environment)
        library.preload = lambda paths: None  # the pool is shared, so no job may be left in it
        no_profile = SimpleNamespace(may_register=lambda word: False)
        return f"{root}/user.py" in CandidateSearch(library, no_profile).candidates()

    return search


@pytest.mark.parametrize(
    "source",
    [
        "from zoo.home import enrol\n@enrol('a')\nclass A: ...",
        "from . import backbone as mark\n@mark\nclass A: ...",
        "from zoo import *\nfor it in ALL:\n    backbone(it)",
        "import zoo.home\nlist(map(zoo.home.backbone, ALL))",
        "from zoo import SHELF\nSHELF.put_loss(A)",
        "from zoo import stow\nstow('a', A)",
        "from zoo import shelf\ndef fill():\n    shelf().put('a', A)\nfill()",
        "def fill():\n    from zoo import TABLE\n    held = TABLE\n    held['a'] = A\nfill()",
        "from zoo import SHELF\ndef fill(kind):\n    getattr(SHELF, f'put_{kind}')(A)\nfill('loss')",
        "import importlib\nimportlib.import_module('zoo').SHELF.put('a', A)",
        "from zoo import Child\nclass A(Child): ...",
        "from zoo import Made\nclass A(Made): ...",
        "from zoo import Slot\nclass A:\n    a = Slot()",
        "from zoo import TABLE\nTABLE['a'] = 'zoo.user:A'",
        "from zoo import TABLE\nTABLE.update(a=A)",
        "CHOICES = {'a': A}",
        "CHOICES = {it.name: it for it in ALL}",
        "type Pair[T] = tuple[T, T]\nfrom zoo import backbone\nbackbone(A)",
        "@backbone\nclass A(:",
    ],
)
def test_a_file_that_may_register_is_kept(source, is_kept):
    assert is_kept(source)


@pytest.mark.parametrize(
    "source",
    [
        "from zoo import enrol\ndef later():\n    enrol('a')(A)",
        "from zoo import timed\n@timed\ndef run(): ...",
        "from zoo import SHELF\nCOUNT = SHELF.size()",
        "from zoo import Plain\nclass A(Plain): ...",
        "def register(thing):\n    return thing\n@register\nclass A: ...",
        "import os\nos.environ['A'] = os.getcwd()",
        "UNUSED = {'a': A}",
        "CHOICES = {'a': 1, 'b': 'two words'}",
        "options.update(size=1)\nsize = options.get('size'\n",
    ],
)
def test_a_file_that_cannot_is_left_out(source, is_kept):
    assert not is_kept(source)


LIBRARY = """
    import abc
    class Watched:
        def __init_subclass__(cls): ...
    class Child(Watched): ...
    class Plain(metaclass=abc.ABCMeta): ...
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import lib\n@lib.mark\nclass A: ...", True),
        ("import lib\nlib.add('a', entry='zoo:A')", True),
        ("import lib\nclass A(lib.Child): ...", True),
        ("import lib\nclass A(lib.Plain):\n    @lib.mark\n    def run(self): ...", False),
        ("import lib\nDEVICE = lib.device('cpu')", False),
        ("import absent\n@absent.mark\nclass A: ...", False),
    ],
)
def test_an_installed_package_counts_where_it_is_handed_something(source, expected, is_kept):
    assert is_kept(source, lib=LIBRARY) == expected


IMPORTS = {
    "from zoo import home": "home.",
    "import zoo.home as there": "there.",
    "from .home import *": "",
    "from zoo.again import *": "",
    "import zoo.again": "zoo.again.",
}
ACTS = [
    "{home}enrol('{name}')(Thing)",
    "{home}SHELF.put('{name}', Thing)",
    "{home}stow('{name}', Thing)",
    "{home}shelf().update({{'{name}': Thing}})",
    "{home}TABLE['{name}'] = Thing",
    "class {name}({home}Child): ...",
    "class {name}({home}Made): ...",
]
WRAPPINGS = [
    "{act}",
    "def fill():\n    {act}\nfill()",
    "class Filler:\n    def fill(self):\n        {act}\nFiller().fill()",
    "def fill():\n    {act}\nfor step in [fill]:\n    step()",
]


@pytest.mark.parametrize("seed", seeds(2))
def test_a_filtered_build_equals_an_unfiltered_one(seed):
    rng = random.Random(seed)
    write({"zoo/__init__.py": "", "zoo/home.py": HOME, "zoo/again.py": "from .home import *"})
    for number in range(25):
        statement, home = rng.choice(list(IMPORTS.items()))
        act = rng.choice(ACTS).format(home=home, name=f"Name{number}")
        write({f"zoo/m{number}.py": f"{statement}\nclass Thing: ...\n{rng.choice(WRAPPINGS).format(act=act)}\n"})
    request = make_request(["zoo"])
    filtered = run(request, wants_lock=True)
    assert filtered == run(replace(request, thorough=True), wants_lock=True)
    assert sum(filtered.counts.values()) >= 15
