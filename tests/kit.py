"""What the tests share: small zoos, and ways to run the command."""

import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
TOOL = str(BIN / "zoo-index")

REGISTRY = """
class Registry:
    submodel_mapping = {"part": "a"}

    def __init__(self):
        self.made, self.paths = [], []

    def _add(self, kind, names):
        def add(cls):
            for name in names if isinstance(names, list) else [names]:
                self.made.append([kind, name, f"{cls.__module__}.{cls.__qualname__}"])
            return cls
        return add

    def register_model(self, model_name, datasetprocessor=(), dataset=()): return self._add("model", model_name)
    def register_loss(self, name): return self._add("loss", name)
    def register_dataset(self, name): return self._add("dataset", name)
    def register_datasetprocessor(self, name): return self._add("datasetprocessor", name)
    def register_lr_scheduler(self, name): return self._add("lr_scheduler", name)
    def register_config(self, name): return self._add("config", name)
    def register_data_config(self, name): return self._add("data_config", name)
    def register_submodel_config(self, name): return self._add("submodel_config", name)
    def register_paths(self, kind, path): self.paths.append((kind, path))
    def unregister(self, region, name): self.made = [row for row in self.made if row[:2] != [region, name]]

registry = Registry()
"""
IMPORT = "from zoo.registry import registry\n"
DIRECTORIES = f"""import os
{IMPORT}
here = os.path.dirname(__file__)
registry.register_paths("model_path", os.path.join(here, "models"))
"""


def seeds(count):
    """`ZOO_INDEX_TEST_SEEDS=500` makes every property test try that many."""
    return range(int(os.environ.get("ZOO_INDEX_TEST_SEEDS", count)))


def write(files, root="."):
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())


def zoo(**modules):
    """Writes the package `zoo`. Each keyword is a module, with `__` for a slash, that has the registry imported."""
    write({"zoo/__init__.py": "", "zoo/registry.py": REGISTRY})
    write({f"zoo/{name.replace('__', '/')}.py": IMPORT + textwrap.dedent(text) for name, text in modules.items()})


def model(name, cls="Model"):
    return f"@registry.register_model({name!r})\nclass {cls}: ...\n"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status in (0, 1), self.err
        return json.loads(self.out)


def process(*args, env=None, **options):
    """Runs the installed command."""
    environment = os.environ | {"ZOO_INDEX_DEBUG": "1"} | (env or {})
    done = subprocess.run([TOOL, *map(str, args)], capture_output=True, text=True, env=environment, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def git(*args, cwd=".", check=True):
    done = subprocess.run(["git", "-c", "protocol.file.allow=always", *args], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0 or not check, done.stdout + done.stderr
    return done


def commit(cwd="."):
    if not Path(cwd, ".git").exists():
        git("init", "-q", "-b", "main", cwd=cwd)
    git("add", "-A", cwd=cwd)
    git("commit", "-qm", "Change", cwd=cwd)


def python(code, *args):
    """Runs code in a new interpreter, and gives the JSON that it prints."""
    done = subprocess.run([sys.executable, "-B", "-c", textwrap.dedent(code), *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


TABLE_ZOO = {
    "zoo/__init__.py": "",
    "zoo/registry/__init__.py": "from .registry import registry",
    "zoo/registry/registry.py": """
        class _Registry:
            def register_model(self, *, name, path, data_processor_paths): ...
        registry = _Registry()
    """,
    "zoo/registry/registry.yaml": """\
        models:
        - name: big
          path: zoo.models.big.model.Big
          data_processor_paths: &both
          - zoo.data.Text
          - zoo.data.Audio
        - name: small
          path: zoo.models.small.model.Small
          data_processor_paths: [zoo.data.Text]
    """,
    "zoo/config.py": """
        from typing import ClassVar
        from pydantic import BaseModel, ConfigDict, model_validator
        class Named(BaseModel):
            model_config = ConfigDict(extra="forbid", populate_by_name=True)
            discriminator: ClassVar[str] = "name"
            @model_validator(mode="before")
            def fill(cls, data):
                data.setdefault(cls.discriminator, "x")
                return data
    """,
    "zoo/data.py": """
        from typing import ClassVar, Literal
        from zoo.config import Named
        class TextConfig(Named):
            discriminator: ClassVar[str] = "data_processor"
            data_processor: Literal["Text"]
            batch_size: int
        class AudioConfig(TextConfig):
            data_processor: Literal["Audio"]
        class Text:
            def __init__(self, config: TextConfig): ...
        class Audio:
            def __init__(self, config: "AudioConfig"): ...
    """,
    "zoo/losses/__init__.py": "",
    "zoo/losses/plain.py": "class Plain: ...\nclass _Hidden: ...\n",
    "zoo/models/big/model.py": """
        from typing import Literal
        from zoo.config import Named
        from zoo.losses.plain import Plain
        class BigConfig(Named):
            name: Literal["big"]
            width: int = 8
            "How wide, as in [the paper](https://example.org)."
        class Big:
            def __init__(self, config: BigConfig):
                self.loss = Plain()
    """,
    "zoo/models/big/configs/params_base.yaml": "model: {name: big}\ntrain_input: {data_processor: Text, batch_size: 2}\n",
    "zoo/models/small/model.py": """
        from typing import Literal
        from zoo.models.big.model import Big, BigConfig
        class SmallConfig(BigConfig):
            name: Literal["small"]
        class Small(Big):
            def __init__(self, config: SmallConfig): ...
    """,
}


SEARCHED_ZOO = {
    "otters": '''
        from typing import Optional
        from pydantic import BaseModel, Field
        class MixtureConfig(BaseModel):
            num_experts: int = Field(1, ge=1)
            "How many a token is routed among."
        class Common(BaseModel):
            pdrop: float = Field(0.1, alias="embedding_dropout_rate")
            vocabulary: int
        @registry.register_config("otter")
        class OtterConfig(Common):
            mixture: Optional[MixtureConfig] = None
        @registry.register_model("otter")
        class River: ...
        class Swimmer:
            def __init__(self, whiskers: int = 40):
                """Args:
                    whiskers: How many it has.
                """
        @registry.register_model("sea_otter")
        class Sea(Swimmer):
            """The largest.

            It sleeps in kelp.
            """
            def __init__(self, **kwargs):
                super().__init__(**kwargs)
        @registry.register_loss("otterhound")
        class Hound: ...
    ''',
}


# A zoo that can really be imported, and built from its configs.
ORCHARD = {
    "orchard/__init__.py": "from . import models\n",
    "orchard/registry.py": """\
        class Registry:
            def __init__(self, name):
                self.held = {}

            def register_module(self, name=None, force=False, module=None):
                def add(cls):
                    key = name or cls.__name__
                    if key in self.held and not force:
                        raise KeyError(key)
                    self.held[key] = cls
                    return cls
                return add(module) if module else add

            def build(self, cfg):
                cfg = dict(cfg)
                return self.held[cfg.pop("type")](**cfg)

        MODELS = Registry("model")
        HOOKS = Registry("hook")
    """,
    "orchard/models/__init__.py": """\
        from .stems import LongStem, Stem
        from . import trees

        __all__ = ["Stem", "LongStem"]
    """,
    "orchard/models/stems.py": '''\
        from orchard.registry import MODELS

        @MODELS.register_module()
        class Stem:
            """A Stem holds the fruit."""
            def __init__(self, width=1):
                super(Stem, self).__init__()
            def twin(self) -> "Stem":
                return Stem()

        @MODELS.register_module(name='long')
        class LongStem(Stem): ...
    ''',
    "orchard/models/trees.py": """\
        import orchard.models.stems as stems
        from orchard.models.stems import Stem as Stalk
        from orchard.registry import MODELS

        @MODELS.register_module("Tree")
        class Tree:
            def __init__(self, stem):
                self.stem = MODELS.build(stem)
                assert isinstance(self.stem, stems.Stem) and isinstance(self.stem, Stalk)

        def measure(Stem):
            return Stem
    """,
    "orchard/extra/__init__.py": "",
    "orchard/extra/thorns.py": """\
        from orchard.models import *
        from orchard.registry import MODELS

        @MODELS.register_module()
        class Thorn(LongStem):
            plain = Stem
    """,
    "configs/_base_/tree.py": "model = dict(type='Tree', stem=dict(type='Stem'))  # a Stem\n",
    "configs/short.py": "_base_ = '_base_/tree.py'\ndefault_scope = 'orchard'\nmodel = dict(stem=dict(width=2))\n",
    "configs/wide.py": b"\xef\xbb\xbf# saved on Windows\r\nmodel = dict(type='Tree', stem={'width': '\xc3\xa9', 'type':  \"Stem\"})",
    "configs/long.py": "model = dict(type='Tree', stem=dict(type='long'))\n",
}
