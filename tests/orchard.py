"""A small library on a stand-in for mmengine, with one sound config."""

from kit import write

ENGINE = {
    "mmengine/__init__.py": "",
    "mmengine/registry/__init__.py": "from .registry import Registry, build_from_cfg\nfrom .root import *\n",
    "mmengine/registry/registry.py": """
    def build_from_cfg(cfg, registry, default_args=None): ...

    class Registry:
        def __init__(self, name, build_func=None, parent=None, scope=None, locations=()):
            self.held = {}

        def register_module(self, name=None, force=False, module=None):
            def add(cls):
                key = name or cls.__name__
                if key in self.held and not force:
                    raise KeyError(key)
                self.held[key] = cls
                return cls
            return add(module) if module else add
    """,
    "mmengine/registry/root.py": """
    from .registry import Registry

    MODELS, HOOKS = Registry("model"), Registry("hook", locations=["mmengine.hooks"])
    TASK_UTILS, METRICS, EVALUATOR = Registry("task util"), Registry("metric"), Registry("evaluator")
    """,
    "mmengine/layers.py": """
    from mmengine.registry import MODELS

    def build_layer(cfg, width):
        cfg = cfg.copy()
        with MODELS.switch_scope_and_registry(None) as registry:
            layer = registry.get(cfg.pop("type"))
        return layer(width, **cfg)
    """,
    "mmengine/hooks.py": """
    from mmengine.registry import HOOKS

    @HOOKS.register_module()
    class SaveHook:
        def __init__(self, interval=1): ...
    """,
}
REGISTRY = """
from mmengine.registry import HOOKS as ROOT_HOOKS, MODELS as ROOT_MODELS, TASK_UTILS as ROOT_UTILS, Registry

MODELS = Registry("model", parent=ROOT_MODELS, locations=["{0}.models"])
HOOKS = Registry("hook", parent=ROOT_HOOKS, locations=["{0}.models"])
TASK_UTILS = Registry("task util", parent=ROOT_UTILS, locations=["{0}.models"])
"""
MODELS = """
import copy
import elsewhere
from fruit.registry import MODELS, TASK_UTILS

@MODELS.register_module()
class Picker:
    def __init__(self, stem, heads=(), train_cfg=None):
        self.stem = MODELS.build(stem)
        for head in heads:
            head = copy.deepcopy(head)
            head.pop("weight", 1)
            head.update(train_cfg=train_cfg)
            self.add(MODELS.build(head))

@MODELS.register_module()
class Stem:
    def __init__(self, depth, frozen=False): ...

@MODELS.register_module()
class Flat:
    def __init__(self, width=1): ...

class BaseHead:
    def __init__(self, classes, train_cfg, dropout=0.5):
        self.train_cfg = train_cfg
        self.prepare()

    def prepare(self):
        if self.train_cfg:
            self.matcher = TASK_UTILS.build(self.train_cfg["matcher"], default_args=dict(owner=self))

@MODELS.register_module()
class Head(BaseHead):
    def __init__(self, stages=1, **kwargs):
        kwargs.pop("legacy", None)
        super().__init__(**kwargs)

@TASK_UTILS.register_module()
class Matcher:
    def __init__(self, owner, threshold=0.5): ...
"""
BASE = """
default_scope = "fruit"
model = dict(
    type="Picker",
    stem=dict(type="Stem", depth=18),
    heads=[dict(type="Head", classes=3)],
    train_cfg=dict(matcher=dict(type="Matcher")),
)
"""
PLUG_IN = "from fruit.registry import MODELS\n@MODELS.register_module()\nclass Extra: ...\n"


def write_project():
    write(ENGINE, "../site")
    write({"pyproject.toml": '[tool.zoo-index]\npython = "../site"\n', "configs/base.py": BASE})
    write({"fruit/__init__.py": "", "fruit/registry.py": REGISTRY.format("fruit"), "fruit/models.py": MODELS})
