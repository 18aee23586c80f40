"""Which file of the tree an absolute import means."""

import pytest
from kit import python, write

REGISTRY = """
    MODELS = {}

    def register(name):
        def put(cls):
            if name in MODELS:
                raise KeyError(name)
            MODELS[name] = cls
            return cls
        return put

    def build(name):
        return MODELS[name]()
"""
SCORES = """
    import metrics.functional
    from metrics import Metric
    from src.registry import register

    @register("mean")
    class Mean(Metric): ...

    @register("best")
    class Best(Metric): ...
"""
TRAIN = """
    import src.tasks.scores

    if __name__ == "__main__":
        pass
"""
EXTENDED = '__path__ = __import__("pkgutil").extend_path(__path__, __name__)\n'


@pytest.mark.parametrize("namesake", ["src/tasks/metrics.py", "src/metrics.py"])
def test_a_folder_that_is_imported_as_a_package_is_not_on_the_path(namesake, findings, names):
    write({"src/registry.py": REGISTRY, "src/tasks/scores.py": SCORES, "train.py": TRAIN, namesake: "class Ours: ..."})
    write({"src/tasks/demo.py": "if __name__ == '__main__':\n    print('a script that imports no neighbour')"})
    assert [rule for rule, severity in findings() if severity != "note"] == []
    assert names() == ["best", "mean"]


def test_a_script_puts_its_folder_on_the_path(findings):
    write({"src/registry.py": REGISTRY, "src/tasks/scores.py": SCORES, "train.py": TRAIN})
    write(
        {"src/tasks/metrics.py": "class Ours: ...", "src/tasks/run.py": "import scores\nif __name__ == '__main__': ..."}
    )
    assert ("broken-import", "error") in findings()


def test_a_package_that_extends_its_path_has_the_modules_of_its_other_part(cli):
    model = "from acme.registry import register\n@register('{}')\nclass Net: ...\n@register('same')\nclass Same: ..."
    write({"pyproject.toml": "", "acme/__init__.py": EXTENDED, "acme/registry.py": REGISTRY}, "core")
    write({"pyproject.toml": "", "acme/__init__.py": EXTENDED}, "extra")
    write({"core/acme/one.py": model.format("one"), "extra/acme/two.py": model.format("two")})
    write({"core/train.py": "import acme.one\nimport acme.two\nif __name__ == '__main__': ..."})
    really = python("""
        import sys
        sys.path[:0] = ["core", "extra"]
        try:
            import train
        except KeyError as error:
            print(f'"{error.args[0]}"')
    """)
    assert really == "same"
    result = cli("check")
    assert result.status == 1 and "'same' is already registered" in result.out


def test_an_example_in_a_docstring_does_not_name_a_module(index):
    write(
        {
            "src/birds/__init__.py": "",
            "src/birds/wren.py": '''
                """
                import src.birds.wren
                import src.birds.wren as small
                """
                from timm.models import register_model

                @register_model
                def wren(): ...
            ''',
        }
    )
    assert [row["target"] for row in index()] == ["birds.wren.wren"]
