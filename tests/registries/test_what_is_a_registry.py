"""Which dicts are registries, what they are called, and what a repeat in one means."""

from textwrap import dedent

import pytest
from kit import write

TOOLS = """
TOOLS = {}

def tool(name, replace=False):
    def add(cls):
        if name in TOOLS and not replace:
            raise KeyError(name)
        TOOLS[name] = cls
        return cls
    return add

@tool("saw")
class Saw: ...
"""


def shed(source, beside=TOOLS):
    write({"shed/__init__.py": beside + dedent(source)})


@pytest.fixture
def registries(index, cli):
    def call(*keys):
        index("shed")
        return [tuple(row[key] for key in keys) for row in cli("registries", "--json").json]

    return call


LOOKALIKES = {
    "a program's state": """
        STATE = {}
        def keep(name, value):
            STATE[name] = value
        class Settings:
            def __init__(self):
                keep("settings", self)
        Settings()
    """,
    "a cache of classes": """
        _made = {}
        def sized(size):
            if size not in _made:
                class Sized: ...
                _made[size] = Sized
            return _made[size]
        Large = sized("large")
    """,
    "a cache of lookups": """
        _found = {}
        def find(name):
            if name not in _found:
                _found[name] = TOOLS[name]
            return _found[name]
        default = find("saw")
    """,
    "a label map": """
        LABELS = {"cat": 0, "dog": 1}
        FILES = {"cat": "cat.png", "dog": "dog.png"}
        def label(name):
            return LABELS[name]
        def add_label(name, number):
            LABELS[name] = number
        add_label("fox", 2)
    """,
    "a map of another library's constants": """
        import torch
        TYPES = {"half": torch.float16, "full": torch.float32}
        def type_of(name):
            return TYPES[name]
    """,
    "dispatch by type": """
        PRINTERS = {}
        def prints(kind):
            def add(function):
                PRINTERS[kind] = function
                return function
            return add
        @prints(Saw)
        def print_saw(saw): ...
    """,
    "lists of listeners": """
        LISTENERS = {}
        def on(event):
            def add(function):
                LISTENERS.setdefault(event, []).append(function)
                return function
            return add
        @on("start")
        def greet(): ...
        @on("start")
        def log(): ...
    """,
    "a decorator's notes on methods": """
        TIMED = {}
        def timed(method):
            TIMED[method.__qualname__] = method
            return method
        class Bench:
            @timed
            def clamp(self): ...
    """,
    "a table that nothing looks a name up in": """
        DEFAULTS = {"cutter": Saw}
    """,
    "a function that is only called register_something": """
        from shed import registry
        registry.register_alias("handsaw", Saw)
    """,
}


@pytest.mark.parametrize("source", LOOKALIKES.values(), ids=LOOKALIKES)
def test_a_lookalike_is_no_registry(source, registries, findings):
    shed(source)
    write({"shed/registry.py": "ALIASES = {}\ndef register_alias(name, of):\n    ALIASES[name] = of.__name__\n"})
    assert registries("registry") == [("shed.TOOLS",)]
    assert findings("shed") == []


def test_a_registry_is_described_by_its_own_code(registries):
    shed("")
    assert registries("registry", "kind", "file", "count", "repeat", "found_by") == [
        ("shed.TOOLS", "tool", "shed/__init__.py", 1, "raises", "call")
    ]


def test_a_repeat_is_a_duplicate(cli):
    shed('@tool("saw")\nclass Jigsaw: ...')
    result = cli("check", "shed")
    assert result.status == 1
    assert "tool 'saw' is already registered" in result.out and "importing both raises an error" in result.out


def test_a_flag_allows_a_repeat(findings, winners):
    shed('@tool("saw", replace=True)\nclass Jigsaw: ...')
    assert findings("shed") == []
    assert winners("shed") == [["shed.TOOLS", "saw", "shed.Jigsaw"]]


def test_a_flag_allows_a_repeat_where_another_would_be_dropped(findings, winners):
    shed("""
        BLADES = {}
        def add(name, cls, replace=False):
            if replace or name not in BLADES:
                BLADES[name] = cls
        class Blunt: ...
        add("fine", Blunt)
        add("fine", Saw, replace=True)
    """)
    assert findings("shed") == []
    assert winners("shed")[0] == ["shed.BLADES", "fine", "shed.Saw"]


@pytest.mark.parametrize(("flag", "found"), [("", [("duplicate-registration", "error")]), (", override=True", [])])
def test_a_flag_that_only_silences_a_warning_says_that_the_repeat_is_meant(flag, found, findings):
    shed(f"""
        import warnings
        BLADES = {{}}
        def blade(name, override=False):
            def add(cls):
                if name in BLADES and not override:
                    warnings.warn(name)
                BLADES[name] = cls
            return add
        @blade("fine")
        class Blunt: ...
        @blade("fine"{flag})
        class Sharp: ...
    """)
    assert findings("shed") == found


def test_a_repeat_that_a_second_dict_refuses_raises(registries):
    shed(
        beside="",
        source="""
        SEEN, TOOLS = {}, {}
        def tool(cls):
            assert cls.__name__ not in SEEN
            SEEN[cls.__name__] = True
            TOOLS[cls.__name__] = cls
        @tool
        class Saw: ...
        """,
    )
    assert registries("registry", "repeat") == [("shed.TOOLS", "raises")]


def test_dicts_that_one_call_fills_are_one_registry(registries):
    shed(
        beside="",
        source="""
        SETTINGS, TOOLS = {}, {}
        def tool(name, settings):
            def add(cls):
                SETTINGS[name], TOOLS[name] = settings, cls
                return cls
            return add
        class SawSettings: ...
        @tool("saw", SawSettings)
        class Saw: ...
        """,
    )
    assert registries("registry") == [("shed.TOOLS",)]


def test_a_dict_of_dicts_holds_a_kind_in_each(index, findings):
    shed(
        beside="",
        source="""
        EVERYTHING = {}
        def register(kind, name):
            def add(cls):
                EVERYTHING.setdefault(kind, {})[name] = cls
                return cls
            return add
        @register("tool", "saw")
        class Saw: ...
        @register("tool", "axe")
        class Axe: ...
        @register("job", "saw")
        class Sawing: ...
        """,
    )
    assert [(row["kind"], row["name"]) for row in index("shed")] == [("job", "saw"), ("tool", "axe"), ("tool", "saw")]
    assert findings("shed") == []


def test_a_record_that_is_filled_in_afterwards_is_one_entry(index):
    shed(
        beside="",
        source="""
        TOOLS = {}
        def tool(name):
            def add(cls):
                TOOLS[name] = {}
                TOOLS[name]["maker"] = cls
                return cls
            return add
        @tool("saw")
        class Saw: ...
        @tool("axe")
        class Axe: ...
        """,
    )
    assert [(row["name"], row["target"]) for row in index("shed")] == [("axe", "shed.Axe"), ("saw", "shed.Saw")]


def test_an_object_that_is_made_with_its_classes_is_a_registry_of_their_names_and_synonyms(registries, names):
    shed(
        beside="",
        source="""
        class Resolver:
            def __init__(self, classes):
                self.by_name, self.synonyms = {}, {}
                for cls in classes:
                    self.add(cls)
            def add(self, cls):
                if cls.__name__.lower() in self.by_name:
                    raise KeyError(cls)
                self.by_name[cls.__name__.lower()] = cls
                for synonym in cls.synonyms:
                    self.synonyms[synonym] = cls
        class Tool:
            synonyms = ()
        class Saw(Tool): ...
        class Axe(Tool):
            synonyms = ("chopper", "hatchet", "tomahawk")
        tool_resolver = Resolver(Tool.__subclasses__())
        """,
    )
    assert registries("registry", "kind", "repeat") == [("shed.tool_resolver", "tool", "raises")]
    assert names("shed") == ["axe", "chopper", "hatchet", "saw", "tomahawk"]


@pytest.mark.parametrize(
    ("given", "target"),
    [
        ("Drill()", "shed.Drill"),
        ("eval('Drill')", "shed.Drill"),
        ("zlib.compress", "zlib.compress"),
        ("'power.tools.Drill'", "power.tools.Drill"),
    ],
)
def test_a_registrar_may_be_given_an_object_or_something_from_outside(given, target, winners):
    shed(
        beside="",
        source=f"""
        import zlib
        TOOLS = {{}}
        def add(name, tool):
            TOOLS[name] = tool
        class Drill:
            def bore(self): ...
        add("drill", {given})
        """,
    )
    assert winners("shed") == [["shed.TOOLS", "drill", target]]


def test_a_class_may_take_the_place_of_its_own_path(findings):
    write(
        {
            "shed/__init__.py": """
                from shed.registry import store
                store("saw", "shed.saws:Saw")
            """,
            "shed/registry.py": """
                TOOLS = {}
                def store(name, held):
                    if name in TOOLS and TOOLS[name] != f"{held.__module__}:{held.__name__}":
                        raise KeyError(name)
                    TOOLS[name] = held
                def register_tool(name):
                    return lambda cls: store(name, cls) or cls
            """,
            "shed/saws.py": """
                from shed.registry import register_tool
                @register_tool("saw")
                class Saw: ...
            """,
        }
    )
    assert ("duplicate-registration", "error") not in findings("shed")


def test_a_name_that_a_registrar_only_consults_is_not_registered_again(findings):
    shed("""
        KITS = {}
        def kit(name, cls, base=None):
            assert base is None or base in KITS
            KITS[name] = cls
        class Small: ...
        class Large: ...
        kit("small", Small)
        kit("large", Large, base="small")
    """)
    assert findings("shed") == []


def test_a_mapping_with_several_ways_to_register_has_one_kind(registries):
    shed(
        beside="",
        source="""
        from collections.abc import MutableMapping
        class Registry(MutableMapping):
            def __init__(self):
                self.held = {}
            def __getitem__(self, name):
                return self.held[name]
            def __setitem__(self, name, cls):
                self.held[name] = cls
            def register(self, cls):
                self.register_name(cls.__name__, cls)
                return cls
            def register_name(self, name, cls):
                if name in self:
                    raise KeyError(name)
                self[name] = cls
        tools = Registry()
        @tools.register
        class Saw: ...
        tools.register_name("handsaw", Saw)
        """,
    )
    assert registries("registry", "kind", "count", "repeat") == [("shed.tools", "tool", 2, "raises")]


def test_a_path_to_nothing_is_an_error(cli):
    shed("""
        PLUGINS = {}
        def plug(name, path):
            PLUGINS[name] = path
        plug("saw", "shed:Sow")
    """)
    assert "shed does not define Sow" in cli("check", "shed").out


def test_a_tree_with_no_registry_passes_unless_it_is_named_as_a_zoo(cli):
    shed("LABELS = {'cat': 0}", beside="")
    assert cli("check").status == 0
    assert cli("check", "shed").status == 2


def settings(text):
    write({"pyproject.toml": "[tool.zoo-index]\nroots = ['shed']\n" + dedent(text)})


TWO_WITH_A_DUPLICATE = """
    JOBS = {}
    def job(function):
        JOBS[function.__name__] = function
    @job
    def sweep(): ...
    @tool("saw")
    class Jigsaw: ...
"""


def test_a_setting_switches_a_registry_off(names, findings):
    shed(TWO_WITH_A_DUPLICATE)
    settings('registries = { "shed.TOOLS" = "off" }')
    assert names() == ["sweep"]
    assert findings() == []


def test_a_setting_renames_a_kind(registries, cli):
    shed(TWO_WITH_A_DUPLICATE)
    settings('registries = { "shed.TOOLS" = "model" }')
    assert registries("kind", "repeat") == [("job", "overwrites"), ("model", "raises")]
    assert "model 'saw' is already registered" in cli("check").out


@pytest.mark.parametrize(
    ("declaration", "meant"),
    [
        ('registries = { "shed.TOOL" = "off" }', "shed.TOOLS"),
        ('tables = [{ variable = "shed.TOOL", kind = "tool" }]', "shed.TOOLS"),
        ('registrars = [{ call = "shed.tol", kind = "tool" }]', "shed.tool"),
    ],
)
def test_a_declaration_that_matches_nothing_names_the_near_match(declaration, meant, cli):
    shed("")
    settings(declaration)
    result = cli("check")
    assert result.status == 1
    assert "[unmatched-declaration]" in result.out and meant in result.out.partition("did you mean")[2]


def test_a_table_declared_with_its_registrar_loses_no_duplicate(findings, cli):
    shed(
        beside="",
        source="""
        class Saw: ...
        TOOLS = {"saw": Saw}
        def tool(name):
            def add(cls):
                TOOLS[name] = cls
                return cls
            return add
        @tool("saw")
        class Jigsaw: ...
        """,
    )
    settings("""
        tables = [{ variable = "shed.TOOLS", kind = "tool" }]
        registrars = [{ call = "shed.tool", kind = "tool" }]
    """)
    assert findings() == [("duplicate-registration", "error")]
    assert cli("build").status == 0 and len(cli("registries", "--json").json) == 1


LITERAL_TABLES = {
    "with a fallback": ('{"saw": Saw}', "maker = KIT.get(name) or Saw; return maker()", "shed.Saw"),
    "given to partial": ('{"saw": Saw}', "return functools.partial(KIT[name], 1)", "shed.Saw"),
    "of records with paths": ('{"saw": {"class": "shed:Saw"}}', 'load(KIT[name]["class"])', "shed.Saw"),
    "of modules and names": ('{"axe": ("shed.axes", "Axe")}', "module, cls = KIT[name]", "shed.axes.Axe"),
    "of outside classes": ('{"relu": nn.ReLU}', "return KIT[name]()", "torch.nn.ReLU"),
    "of objects with methods": ('{"drill": Drill()}', "KIT[name].bore()", "shed.Drill"),
    "of outside names that are never called": ('{"relu": nn.ReLU}', "return KIT[name]", None),
    "of objects that are only read": ('{"drill": Drill()}', "return KIT[name].size", None),
    "of lambdas": ('{"double": lambda size: 2 * size}', "return KIT[name](1)", None),
}


@pytest.mark.parametrize(("table", "use", "target"), LITERAL_TABLES.values(), ids=LITERAL_TABLES)
def test_a_literal_table_counts_by_what_it_holds_and_how_that_is_used(table, use, target, winners):
    write({"shed/axes.py": "class Axe: ..."})
    shed(f"""
        import functools
        from torch import nn
        class Drill:
            def bore(self): ...
        KIT = {table}
        def pick(name):
            {use}
    """)
    assert [it[2] for it in winners("shed") if it[0] == "shed.KIT"] == ([target] if target else [])


def test_a_table_that_a_function_makes_global_while_importing_counts(index):
    write({"shed/__init__.py": ""})
    write(
        {
            "shed/drills.py": """
            class Drill: ...
            def pick(name):
                global DRILLS
                DRILLS = {"drill": Drill}
                return DRILLS[name]
            pick("drill")
        """
        }
    )
    assert [(row["name"], row["target"]) for row in index("shed")] == [("drill", "shed.drills.Drill")]


def test_a_registrar_may_store_an_instance_of_the_class_that_it_is_given(winners):
    shed(
        beside="",
        source="""
        TOOLS = {}
        def add(cls):
            TOOLS[cls.name] = cls()
        class Drill:
            name = "drill"
            def bore(self): ...
        add(Drill)
        """,
    )
    assert winners("shed") == [["shed.TOOLS", "drill", "shed.Drill"]]


GROUPED = """
    TOOLS = {}
    def register_tool(name, material):
        def add(cls):
            group = TOOLS.get(material, {})
            group[name] = cls
            TOOLS[material] = group
            return cls
        return add
"""


@pytest.mark.parametrize("module", ["registry", "shelves"], ids=["by a profile", "by discovery"])
@pytest.mark.parametrize(("material", "lines"), [("metal", []), ("wood", [5])])
def test_a_name_clashes_only_within_its_group(module, material, lines, cli):
    write(
        {
            f"shed/{module}.py": GROUPED,
            "shed/__init__.py": f"""
                from shed.{module} import register_tool
                @register_tool("saw", "wood")
                class Saw: ...
                @register_tool("saw", "{material}")
                class Hacksaw: ...
            """,
        }
    )
    assert [it["line"] for it in cli("check", "shed", "--format", "json").json] == lines


def test_a_long_list_of_costly_registrations_is_followed_to_its_end(names):
    calls = "".join(f'    add("saw{number}", Saw)\n' for number in range(100))
    shed(f"def fill():\n{calls}\nfill()", beside=dedent("""
        TOOLS = {}
        def add(name, cls):
            for _ in range(2000):
                pass
            TOOLS[name] = cls
        class Saw: ...
    """))  # fmt: skip
    assert len(names("shed")) == 100


def test_a_loop_of_registrations_with_costly_metadata_is_followed_to_its_end(names):
    shed("""
        def metadata():
            return [size * 2 for size in range(4000)]
        if __name__.startswith("shed"):
            for number in range(30):
                metadata()
                tool(f"saw{number}")(Saw)
    """)
    assert len(names("shed")) == 31


def test_a_path_that_the_registrar_may_have_declined_is_no_error(findings, names):
    shed("""
        import importlib.resources
        PLUGINS = {}
        def plug(name):
            if f"class {name}" in importlib.resources.read_text("shed", "__init__.py"):
                PLUGINS[name] = f"shed:{name}"
        plug("Saw")
        plug("Axe")
    """)
    assert findings("shed") == []
    assert names("shed") == ["Saw", "saw"]


@pytest.mark.parametrize("call", ["register_defaults()", 'register_tool("saw", "shed.Saw")'])
def test_a_call_that_only_reads_like_a_profiles_registrar_is_left_to_discovery(call, winners):
    shed(beside="", source=f"""
        class Saw: ...
        class Registry:
            def __init__(self):
                self.held = {{}}
            def register_tool(self, name, path):
                self.held[name] = path
            def register_defaults(self):
                self.register_tool("saw", "shed.Saw")
        registry = Registry()
        registry.{call}
    """)  # fmt: skip
    assert winners("shed") == [["shed.registry", "saw", "shed.Saw"]]


def test_a_table_is_loaded_for_whoever_asks_it_and_a_computed_key_is_only_a_note(findings):
    source = """
        import outside
        class Disk: ...
        class Client:
            backends = {"disk": Disk}
            def __init__(self, backend="disk"):
                self.client = self.backends[backend]()
        Client.backends[outside.name] = Disk
    """
    shed("")
    write({"shed/clients.py": source})
    assert [it for it in findings("shed") if it[1] != "note"] == []


@pytest.mark.parametrize(("test", "clashes"), [("if not device.is_there(): raise ImportError", False), ("", True)])
def test_of_two_optional_modules_one_may_be_for_other_hardware(test, clashes, findings):
    shed("""
        try:
            from . import metal
        except ImportError:
            pass
        try:
            from . import stone
        except ImportError:
            pass
    """)
    source = "import device\nfrom shed import tool\n{}\n@tool('drill')\nclass Drill: ..."
    write({"shed/metal.py": source.format(""), "shed/stone.py": source.format(test)})
    assert (("duplicate-registration", "error") in findings("shed")) is clashes


def test_a_profiles_registrar_may_take_its_name_from_a_record(winners, findings):
    registry = """
        TOOLS = {}
        class About:
            def __init__(self, name):
                self.name = name
        def register_tool(about):
            def add(cls):
                about.maker = cls
                TOOLS[about.name] = about
                return cls
            return add
    """
    write({"shed/registry.py": registry})
    shed(beside="", source="""
        from shed.registry import About, register_tool
        @register_tool(About("saw"))
        class Saw: ...
    """)  # fmt: skip
    assert winners("shed") == [["shed.registry", "saw", "shed.Saw"]]
    assert findings("shed") == []


def test_a_registry_that_looks_like_fvcores_may_take_a_list_of_names(names):
    shed(beside="", source="""
        class Registry(dict):
            def register(self, names):
                def add(cls):
                    for name in names:
                        self[name] = cls
                    return cls
                return add
        TOOL_REGISTRY = Registry()
        @TOOL_REGISTRY.register(["saw", "rip"])
        class Saw: ...
    """)  # fmt: skip
    assert names("shed") == ["rip", "saw"]


def test_a_table_may_be_asked_under_another_name(names):
    shed(beside="", source="class Saw: ...\nTOOLS = {}\nTOOLS['saw'] = Saw")
    write({"shed/use.py": "from shed import TOOLS as known\ndef make(name):\n    return known[name]()"})
    assert names("shed") == ["saw"]


SOUND_REPEATS = {
    "overloads that one entry collects": """
        OVERLOADS = {}
        class Overloads:
            def __init__(self):
                self.by_type = {}
            def __call__(self, value):
                return self.by_type[type(value),](value)
        def overload(*types):
            def add(function):
                if function.__name__ not in OVERLOADS:
                    OVERLOADS[function.__name__] = Overloads()
                OVERLOADS[function.__name__].by_type[types] = function
                return function
            return add
        @overload(int)
        def show(value): ...
        @overload(str)
        def show(value): ...
    """,
    "a key of several parts": """
        from elsewhere import ONE, OTHER
        from shed.registry import register_rule
        @register_rule(ONE.uid, "wood")
        class Straight: ...
        @register_rule(OTHER.uid, "wood")
        class Bent: ...
        @register_rule("round", "wood")
        class Turned: ...
        @register_rule("round", "steel")
        class Cast: ...
    """,
}
RULES = """
RULES = {}
def register_rule(shape, material, size=None):
    def add(cls):
        RULES[shape, material, size] = cls
        return cls
    return add
"""


@pytest.mark.parametrize("source", SOUND_REPEATS.values(), ids=SOUND_REPEATS)
def test_a_repeat_that_loses_nothing_is_no_duplicate(source, findings):
    shed(source)
    write({"shed/registry.py": RULES})
    assert [it for it in findings("shed") if it[1] != "note"] == []
