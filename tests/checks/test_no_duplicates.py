"""Code that stores under one key twice, and loses nothing by it, or whose fault another rule reports."""

from kit import write


def test_overloads_that_join_one_dispatcher(findings, names):
    source = """
        import signatures

        NAMESPACE = {}

        class Dispatcher:
            def __init__(self, name):
                self.functions = {}

            def __call__(self, value): ...

        def dispatch(kind):
            def add(function):
                if function.__name__ not in NAMESPACE:
                    NAMESPACE[function.__name__] = Dispatcher(function.__name__)
                dispatcher = NAMESPACE[function.__name__]
                dispatcher.functions[signatures.of(kind)] = function
                return function if signatures.is_method(function) else dispatcher
            return add

        @dispatch(list)
        def show(value): ...

        @dispatch(tuple)
        def show(value): ...
    """
    write({"shows.py": source})
    assert findings() == []
    assert names() == ["show"]


def test_long_keys_that_differ_only_in_their_first_part(findings, names):
    source = """
        KERNELS = {}

        def kernel(template, device, operation):
            def add(cls):
                KERNELS[template, device, operation] = cls
                return cls
            return add

        @kernel("plain", "gpu", "add")
        class Plain: ...

        @kernel("tiled", "gpu", "add")
        class Tiled: ...

        @kernel("fused", "gpu", "add")
        class Fused: ...
    """
    write({"kernels.py": source})
    assert findings() == []
    assert names() == ["add", "add", "add"]


NODES = """
    UNNAMED = "unnamed"
    NODES = {}

    def keep(cls, name=None):
        NODES[name or UNNAMED] = cls

    def rework(change):
        for name in list(NODES):
            if change:
                NODES[name] = change(NODES[name])

    class Leaf: ...
    class Twig: ...
    class Root: ...

    keep(Root, "root")
"""


def test_the_registrars_own_key_for_what_has_no_name(findings):
    write({"nodes.py": NODES + "    keep(Leaf)\n    keep(Twig)\n"})
    assert findings() == []


def test_a_name_that_the_caller_gives_twice_is_still_a_duplicate(findings):
    write({"nodes.py": NODES + "    keep(Leaf, 'root')\n"})
    assert findings() == [("duplicate-registration", "error")]


def test_a_function_that_reworks_what_the_registry_holds(findings):
    write({"nodes.py": NODES + "    import os\n    rework(os.environ.get('CHANGE'))\n"})
    assert findings() == []


def test_a_wrong_lazy_path_to_a_class_that_registers_itself_is_reported_once(findings):
    registry = """
        MODELS = {}

        def register(name, target):
            if name in MODELS:
                raise KeyError(name)
            MODELS[name] = target

        register("wren", "birds.wren:Wrenn")
    """
    wren = """
        from birds.registry import register

        class Wren: ...

        register("wren", Wren)
    """
    write({"birds/__init__.py": "from . import registry", "birds/registry.py": registry, "birds/wren.py": wren})
    assert findings() == [("missing-target", "error")]


def test_a_name_from_a_package_that_is_not_here_is_only_a_note(findings):
    source = """
        from deployer import Task
        from mmengine.registry import Registry

        TASKS = Registry("tasks")

        @TASKS.register_module(Task.DETECTION.value)
        class Detection: ...
    """
    write({"tasks.py": source})
    assert findings() == [("dynamic-registration", "note")]


def test_two_files_that_only_a_loader_of_paths_may_reach_are_a_warning(findings):
    write(
        {
            "exam/__init__.py": "",
            "exam/registry.py": """
                FILTERS = {}

                def register(name):
                    def add(cls):
                        assert name not in FILTERS
                        FILTERS[name] = cls
                        return cls
                    return add
            """,
            "exam/filters.py": "from exam.registry import register\n@register('lower')\nclass Lower: ...",
            "exam/tasks/easy/parsing.py": "from exam.registry import register\n@register('parse')\nclass Parse: ...",
            "exam/tasks/hard/parsing.py": "from exam.registry import register\n@register('parse')\nclass Parse: ...",
            "run.py": "import exam.filters",
        }
    )
    assert findings() == [("duplicate-registration", "warning")]
    write({"run.py": "import exam.filters, exam.tasks.easy.parsing, exam.tasks.hard.parsing"})
    assert findings() == [("duplicate-registration", "error")]


def test_two_scripts_that_each_call_one_set_up(findings):
    library = """
        MAZES = {}

        def register(name, cls):
            assert name not in MAZES
            MAZES[name] = cls

        class Spiral: ...

        def add_presets(prefix):
            register(prefix + "spiral", Spiral)
    """
    script = "from maze import add_presets\nadd_presets('slow-')"
    write({"maze/__init__.py": library, "tools/draw.py": script, "tools/describe.py": script})
    assert findings() == []
    write({"tools/both.py": "import draw, describe\nif __name__ == '__main__': ..."})
    assert findings() == [("duplicate-registration", "error")]
