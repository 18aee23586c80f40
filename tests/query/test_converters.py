"""What `converters` prints can be used: by `describe`, and on a command line."""

import pytest
from kit import REGISTRY, write

TABLE = """
    class Hub:
        @staticmethod
        def formats():
            return "hf", ["cs-2.9", "cs-2.10"]

    class Upgrade:
        @staticmethod
        def formats():
            return "cs-1.9", "cs-2.9"

    converters = {"finch": [Hub, Upgrade], "finch-headless": [Hub]}
"""
TOOL = "python -m cerebras.modelzoo.tools.convert_checkpoint convert --model finch"


@pytest.fixture(autouse=True)
def converting_zoo(index):
    files = {
        "__init__.py": "",
        "common/registry.py": REGISTRY,
        "finch.py": """
            from cerebras.modelzoo.common.registry import registry

            @registry.register_model("finch")
            class Finch: ...
        """,
        "tools/checkpoint_converters/registry.py": TABLE,
    }
    write(files, "cerebras/modelzoo")
    index("cerebras/modelzoo")


def test_describe_takes_the_class_that_converters_names(cli):
    name = cli("converters", "finch-headless").out.split()[1]
    answer = cli("describe", name, "--locate", "--json").json
    assert (answer["kind"], answer["models"], answer["line"]) == ("converter", ["finch", "finch-headless"], 2)
    assert "hf <-> cs-2.9, cs-2.10" in cli("describe", name).out


def test_the_current_release_is_the_newest_format(cli):
    done = cli("converters", "finch", "--from", "hf", "--to", "cs-current")
    assert f"{TOOL} --src-fmt hf --tgt-fmt cs-2.10 --config CONFIG CHECKPOINT" in done.out
    assert "cs-current is taken as cs-2.10" in done.err


def test_each_step_of_a_chain_has_its_command(cli):
    steps = cli("converters", "finch", "--from", "cs-1.9", "--to", "hf", "--json").json
    assert [step["command"].removeprefix(TOOL).partition("--config")[0].split() for step in steps] == [
        ["--src-fmt", "cs-1.9", "--tgt-fmt", "cs-2.9"],
        ["--src-fmt", "cs-2.9", "--tgt-fmt", "hf"],
    ]
