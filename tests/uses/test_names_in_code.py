"""`check` on the names that code asks for. Each verdict is held against running the project."""

import pytest
from kit import write
from small_zoos import GYMNASIUM, HOME_GROWN, TIMM, cases, judge


def code(text):
    return "train.py", "    pass\n", f"    {text}\n"


@cases(
    (None, code("create('barn', doors=1); build(dict(type='barn', doors=1)); MODELS['hayloft']()")),
    (None, code("MODELS.get('shed')")),
    (None, code("'shed' in MODELS and MODELS['shed']")),
    ("error: 'shed' is not in", code("create('shed')")),
    ("error: 'shed' is not in", code("MODELS['shed']")),
    ("error: 'shed' is not in", code("MODELS.get('shed')()")),
    ("error: 'shed' is not in", code("build(dict(type='shed'))")),
    ("error: 'shed' is not in", code("make({'name': 'shed'})")),
    ("error: 'shed' is not in", code("KNOWN['shed']"), ("train.py", "import MODELS,", "import MODELS as KNOWN,")),
    ("warning: 'shed' is not in", code("MODELS[config.get('kind', 'shed')]")),
    ("takes no 'bails'", code("MODELS['hayloft'](bails=1)")),
    ("takes no 'bails'", code("create('hayloft', bails=1)")),
    ("takes no 'bails'", code("build(dict(type='hayloft', bails=1))")),
    ("takes no 'bails'", code("make({'name': 'hayloft', 'args': {'bails': 1}})")),
    ("needs 'doors'", code("create('barn')")),
    ("needs 'doors'", code("build({'type': 'barn'})")),
)
def test_a_registry_of_the_projects_own(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, HOME_GROWN, edits, expected)


ONE_FILE = {
    "app.py": """
        class Shelf:
            def __init__(self):
                self.held = {}

            def add(self, function):
                self.held[function.__name__] = function
                return function

            def make(self, name, **arguments):
                return self.held[name](**arguments)

        metrics = Shelf()

        @metrics.add
        def recall(beta=1): ...

        @metrics.add
        def loss(): ...

        # use
    """,
    "run.sh": "python app.py\n",
}


@cases(
    (None, ("app.py", "# use", "metrics.make('recall', beta=2)")),
    ("error: 'recal' is not in", ("app.py", "# use", "metrics.make('recal')")),
    ("error: 'recal' is not in", ("app.py", "# use", "metrics.held['recal']")),
    ("error: 'recal' is not in", ("app.py", "# use", "if __name__ == '__main__':\n    metrics.make('recal')")),
    ("takes no 'bta'", ("app.py", "# use", "metrics.make('recall', bta=2)")),
    (None, ("app.py", "# use", "metrics.make('loss')\ndel metrics.held['loss']")),
    (None, ("app.py", "# use", "metrics.make('loss')\nmetrics.held.pop('loss')")),
)
def test_a_name_at_the_top_of_the_file_that_makes_the_registry(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, ONE_FILE, edits, expected)


MIXING = """
def find(name):
    if ":" in name:
        main, extras = name.split(":")
        names = [extras]
        if "," in extras:
            names = extras.split(",")
        return type(name, tuple(MODELS[part] for part in [*names, main]), {})
    return MODELS[name]

def main(path):"""


@cases((None, code("find('barn:hayloft')")), ("'bran' is not in", code("find('bran')")))
def test_a_lookup_that_takes_some_names_apart(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, HOME_GROWN, [("train.py", "\ndef main(path):", MIXING), *edits], expected)


@cases(
    (None,),
    ("error: timm has no model 'fern_tinny'", ("train.py", '"fern_tiny"', '"fern_tinny"')),
    ("'stone_smal", ("train.py", "stone_small", "stone_smal")),
    ("'boulder_large", ("train.py", "stone_small", "boulder_large")),
    ("warning: timm has no model 'fern_huge'", ("train.py", "'fern_tiny'", "'fern_huge'")),
    ("train.py never imports", ("train.py", "import nets\n", "")),
    ("does not register it", ("nets.py", "@register_model\n", "")),
    ("takes no 'classes'", ("train.py", "num_classes=2", "classes=2")),
    ("takes no 'drop_rate'", ("train.py", "num_classes=3", "drop_rate=0.1")),
    (None, ("train.py", "num_classes=2", "drop_rate=None")),
    ("takes no 'pretrained_cfg'", ("nets.py", "pretrained_cfg=None, ", "")),
)
def test_timm(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, TIMM, edits, expected)


@cases(
    (None,),
    ("did you mean 'burrow/Maze-v1'", ("train.py", "Maze-v1", "Maze-v0")),
    ("did you mean 'burrow/Maze-v1'", ("train.py", "burrow/Maze", "Maze")),
    ("did you mean 'Swing-v2'", ("train.py", "Swing-v2", "Swing-v1")),
    ("train.py never imports", ("train.py", "import burrow\n", "")),
    (None, ("train.py", "import burrow\n", ""), ("train.py", '"burrow/', '"burrow:burrow/')),
)
def test_gymnasium(cli, monkeypatch, expected, edits):
    judge(cli, monkeypatch, GYMNASIUM, edits, expected)


TOOLS = "TOOLS = {}\ndef tool(cls):\n    TOOLS[cls.__name__.lower()] = cls\n    return cls\n"
SAW = "@tool\nclass Saw: ...\n"
ASKS = "def cut():\n    return TOOLS['saw']()\n"
TAKES = "from shed.tools import TOOLS, tool\n"


@pytest.mark.parametrize(
    ("files", "is_reported"),
    [
        ({"tools": TOOLS + SAW + ASKS}, False),
        ({"tools": TOOLS + SAW, "work": TAKES + ASKS}, False),
        ({"tools": TOOLS, "saw": TAKES + SAW + ASKS}, False),
        ({"tools": TOOLS, "saw": TAKES + SAW, "work": f"import shed.saw\n{TAKES}{ASKS}"}, False),
        ({"tools": TOOLS, "saw": TAKES + SAW, "work": TAKES + ASKS}, True),
    ],
)
def test_a_module_that_nothing_imports_still_has_what_it_imports_itself(files, is_reported, cli):
    start = "from shed.tools import tool\n" * ("saw" in files) + "from shed import other\n"
    other = TOOLS.replace("TOOLS", "OTHERS") + SAW if "saw" not in files else TAKES + SAW.replace("Saw", "Axe")
    write({"shed/__init__.py": start, "shed/other.py": other} | {f"shed/{k}.py": v for k, v in files.items()})
    rules = [it["rule"] for it in cli("check", "shed", "--format", "json").json]
    assert ("unloaded-name" in rules) == is_reported


@pytest.mark.parametrize("entry", ["Saw().cut", "Saw.make", "Saw.cut", "cut"])
def test_a_method_in_a_table_is_not_held_to_its_receiver(entry, findings):
    saw = "class Saw:\n    def cut(self, depth): ...\n    @classmethod\n    def make(cls, depth): ...\n"
    table = f"def cut(depth): ...\ndef sand(): ...\nWAYS = {{'cut': {entry}, 'sand': sand}}\n"
    given = "Saw(), 1" if entry == "Saw.cut" else "1"
    asks = f"def work(name):\n    return WAYS[name]\ndef main():\n    WAYS['cut']({given})\n"
    write({"shed/__init__.py": saw + table + asks})
    assert findings("shed") == []


SEVERAL_SOURCES = """
class Sources:
    def __init__(self):
        self._sources = {}

    def register_source(self, prefix, source):
        self._sources[prefix] = source

    def _split(self, name):
        prefix, _, rest = name.partition("_")
        return (prefix, rest) if prefix in self._sources else None

    def build(self, name):
        parts = self._split(name)
        if parts:
            prefix, rest = parts
            return self._sources[prefix].make(rest)
        return [source.make(name) for source in self._sources.values()]

    def source_of(self, name):
        return self._sources[name]

class Own:
    def make(self, name): ...

class Hub(Own): ...

registry = Sources()
registry.register_source("own", Own)
registry.register_source("hub", Hub)
"""


@pytest.mark.parametrize(("method", "status"), [("build", 0), ("source_of", 1)])
def test_a_lookup_under_a_test_of_what_was_made_of_the_name_is_not_the_only_way(method, status, cli):
    write({"sources.py": SEVERAL_SOURCES, "train.py": f"from sources import registry\nregistry.{method}('barn')"})
    assert cli("check").status == status


@pytest.mark.parametrize(("header", "count"), [("", 1), ("class Bench(Shop):", 0)], ids=["its own", "inherited"])
def test_a_name_that_a_method_spells_is_held_only_to_the_table_of_its_own_class(header, count, cli):
    source = f"""
        class Saw: ...
        class Shop:
            def make(self, size, is_powered=False):
                name = "drill" if is_powered else "saw"
                return self.TOOLS[name](), self.TOOLS[size]
        {header}
            TOOLS = {{"saw": Saw}}
    """
    write({"shed/__init__.py": source})
    rows = cli("check", "--format", "json").json
    assert [row["rule"] for row in rows if row["severity"] != "note"] == ["unknown-name"] * count
