"""A project with two registries, and a script that builds from a YAML config."""

from kit import write

WORKSHOP = {
    "workshop/__init__.py": """
        class Lathe:
            def __init__(self, speed, guard=True): ...


        class Press:
            def __init__(self, force=1): ...


        class Oil:
            def __init__(self, grade=1): ...


        TOOLS = {}
        SUPPLIES = {}


        def register(table, name, cls):
            table[name] = cls


        register(TOOLS, "lathe", Lathe)
        register(TOOLS, "press", Press)
        register(SUPPLIES, "oil", Oil)
        register(SUPPLIES, "thin_oil", Oil)
        """,
    "run.py": """
        import sys

        import yaml

        from workshop import SUPPLIES, TOOLS

        if __name__ == "__main__":
            config = yaml.safe_load(open(sys.argv[1]))
            TOOLS[config["tool"]["name"]](**config["tool"]["options"])
            SUPPLIES[config["supply"]["name"]](**config["supply"]["settings"])
        """,
}
SOUND = """\
tool:
  name: lathe
  options:
    speed: 3
supply:
  name: oil
  settings:
    grade: 2
"""


def lay_out(files):
    write(WORKSHOP | files)


def reported(cli, *args):
    """The file, line, severity and rule of each finding and note."""
    rows = cli(*(args or ["check"]), "--format", "json").json
    return [(row["file"], row["line"], row["severity"], row["rule"]) for row in rows]
