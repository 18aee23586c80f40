"""The queries answer from what code does, and not from how it is spelled."""

from contextlib import ExitStack
from pathlib import Path

import pytest
from kit import write

from indexer.lookups.queries import CodeQueries
from indexer.pipeline.reading import read_zoo
from indexer.pipeline.request import make_request
from indexer.pipeline.run import take_snapshot
from indexer.workspace.cache import Cache


@pytest.fixture
def queries_on():
    with ExitStack() as stack:

        def read(**modules):
            write({f"{name}.py": source for name, source in modules.items()})
            request = make_request(["."])
            zoo = stack.enter_context(read_zoo(request, take_snapshot(request), Cache()))
            return CodeQueries(zoo.machine)

        yield read


def line_of(evidence):
    location = evidence.location()
    return Path(location.file).read_text().splitlines()[location.line - 1].strip()


def test_a_key_is_removed_by_code_and_not_by_a_comment(queries_on):
    queries = queries_on(
        main='''
        def prepare(config):
            """Never call config.pop("shade")."""
            # del config["shade"]
            config.pop(
                "colour", None)
            del config["size"], config.weight
        '''
    )
    assert line_of(queries.removes("colour")) == "config.pop("
    assert line_of(queries.removes("size")) == 'del config["size"], config.weight'
    assert queries.removes("weight")
    assert not queries.removes("shade")


def test_a_key_is_set_at_the_end_of_its_path(queries_on):
    queries = queries_on(
        main="""
        class Trainer:
            def prepare(self, config):
                self.steps = 3
                config["model"].name = "small"
                config.data.update({"size": 1}, depth=2)
                config.setdefault("seed", 0)
                print(config.rate == 1)
        """
    )
    assert line_of(queries.sets("model", "name")) == 'config["model"].name = "small"'
    assert [key for key in ("size", "depth", "seed", "steps", "rate") if queries.sets(key)] == ["size", "depth", "seed"]
    assert not queries.sets("data", "name")


def test_a_key_is_set_by_the_helper_that_it_is_handed_to(queries_on):
    queries = queries_on(
        main="""
        def show(config, key):
            print(config[key])

        def prepare(config):
            def fill(key, value):
                setattr(config, key, value)
            fill("width", 8)
            show(config, "depth")
        """
    )
    assert line_of(queries.sets("width")) == 'fill("width", 8)'
    assert not queries.sets("depth")


def test_a_callee_is_known_through_aliases_and_re_exports(queries_on):
    queries = queries_on(
        helpers="from library.tools import build as make",
        main="""
        import helpers
        import library.tools as tools
        from helpers import make as create
        from other import build

        again = tools.build

        def run(config, make):
            create(config)
            helpers.make(config)
            again(config)
            build(config)
            make(config)

        def late():
            from library import tools as local
            local.build(1)
        """,
    )
    assert [line_of(call) for call in queries.calls("library.tools.build")] == [
        "create(config)",
        "helpers.make(config)",
        "again(config)",
        "local.build(1)",
    ]


def test_a_method_of_what_a_call_returns_is_known(queries_on):
    queries = queries_on(
        main="""
        from library import Store as S

        store = S.instance()

        def fill(other):
            store.add("a")
            other.add("b")

        class Plugin(S): ...
        """
    )
    assert [line_of(call) for call in queries.calls("library.Store.instance().add")] == ['store.add("a")']
    assert len(queries.method_calls("add")) == 2
    assert queries.references("library.Store")
    assert not queries.references("library.instance")


def test_an_import_counts_wherever_it_can_run(queries_on):
    queries = queries_on(
        main="""
        from typing import TYPE_CHECKING
        # import commented
        if TYPE_CHECKING:
            import typed

        def run(config):
            from library.tools import build
        """
    )
    assert line_of(queries.imports("library")) == "from library.tools import build"
    assert queries.importers("library.tools.build")
    assert not any(queries.imports(package) for package in ("commented", "typed", "lib"))
