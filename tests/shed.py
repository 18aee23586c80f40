"""A zoo that can really be run, with a model that has its class's name and one that has a name of its own."""

from pathlib import Path

from kit import python, write

SHED = {
    "shed/__init__.py": """\
        from .registry import LOSSES, MODELS, build
        from .tools import Drill, Saw
        """,
    "shed/registry.py": """\
        MODELS, LOSSES = {}, {}


        def register(name=None):
            def add(cls):
                MODELS[name or cls.__name__] = cls
                return cls

            return add


        def register_loss(name):
            def add(cls):
                LOSSES[name] = cls
                return cls

            return add


        def build(name):
            return MODELS[name]()
        """,
    "shed/tools.py": """\
        from .registry import register, register_loss


        @register()
        class Saw:
            job = "cuts"


        @register("drill")
        class Drill:
            job = "bores"


        @register_loss("mse")
        class Square: ...


        @register_loss("mae")
        class Absolute: ...
        """,
    "train.py": """\
        import sys

        import yaml

        from shed import LOSSES, MODELS

        if __name__ == "__main__":
            cfg = yaml.safe_load(open(sys.argv[1], "rb"))
            LOSSES[cfg["loss"]["name"]]()
            print(MODELS[cfg["model"]["name"]]().job)
        """,
}
_RUN_ALL = """
    import contextlib, glob, io, json, runpy, sys

    sys.path.insert(0, ".")
    commands = [[path] for path in glob.glob("use_*.py")] + [["train.py", path] for path in glob.glob("configs/*")]
    printed = {}
    for sys.argv in sorted(commands):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            runpy.run_path(sys.argv[0], run_name="__main__")
        printed[sys.argv[-1]] = out.getvalue()
    print(json.dumps(printed))
"""


def lay_out(more):
    write(SHED | more)


def run_all():
    """What each `use_*.py` prints, and `train.py` with each config. It fails if any of them does."""
    return python(_RUN_ALL)


def files():
    return {
        path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts
    }
