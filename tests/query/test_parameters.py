"""What `describe` says of a constructor's parameters, and of a config's fields."""

import json
from pathlib import Path

import pytest
from kit import write, zoo

GOOGLE = """A net.
    Args:
        depth (:class:`int`): How many
            layers.
        *rest: The others.
    Returns:
        A net.
    """
GOOGLE_AT_ONCE = """Args:
        depth: How many layers.
        *rest: The others.
    """
NUMPY = """A net.

    Parameters
    ----------
    width, depth : int
        How many layers.
    *rest
        The others.
    """
SPHINX = """A net.
    :param int depth: How many layers.
    :param rest: The others.
    """


@pytest.mark.parametrize("doc", [GOOGLE, GOOGLE_AT_ONCE, NUMPY, SPHINX])
@pytest.mark.parametrize(
    "code",
    ['class Net:\n    """{}"""\n    def __init__(self, depth, *rest): ...', 'def net(depth, *rest):\n    """{}"""'],
)
def test_each_parameter_has_its_text_from_the_docstring(doc, code, cli, index):
    zoo(a='@registry.register_model("net")\n' + code.format(doc))
    index("zoo")
    text = cli("describe", "net").out
    assert text.endswith("Parameters (2)\n  depth (required)\n      How many layers.\n  *rest\n      The others.\n")
    assert text.count("How many") == 1


def test_parameters_are_followed_through_kwargs(cli, index):
    zoo(
        a='''
            class Root:
                def __init__(self, unreachable=0): ...
            class Base(Root):
                """Args:
                    depth: How deep.
                    width: How wide, 8 by default.
                    norm: Which norm.
                """
                def __init__(self, hidden, /, depth, width=8, *, norm="batch"): ...
            class Middle(Base): ...
            class Mixin:
                def __init__(self, frozen=False, **kwargs):
                    super().__init__(0, **kwargs)
            @registry.register_model("net")
            class Net(Mixin, Middle):
                def __init__(self, depth, width=16, **kwargs):
                    super().__init__(depth=depth, width=width, **kwargs)
            @registry.register_model("closed")
            class Closed(Base):
                def __init__(self, depth): ...
        ''',
    )
    index("zoo")
    assert cli("describe", "net").out.partition("Parameters (5)\n")[2].splitlines() == [
        "  depth (required)",
        "      How deep.",
        "  width = 16",
        "  **kwargs",
        "  through **kwargs, from Mixin:",
        "  frozen = False",
        "  through **kwargs, from Base:",
        "  norm = 'batch'",
        "      Which norm.",
    ]
    assert cli("describe", "closed", "--json").json["inherited_parameters"] == []


def test_nothing_is_claimed_beyond_a_parent_that_was_not_read(cli, index):
    zoo(
        a="""
            import elsewhere
            class Base:
                def __init__(self, depth): ...
            @registry.register_model("net")
            class Net(elsewhere.Module, Base):
                def __init__(self, **kwargs):
                    super().__init__(**kwargs)
        """
    )
    index("zoo")
    assert cli("describe", "net", "--json").json["inherited_parameters"] == []


def test_fields_are_grouped_by_class_with_the_required_first(cli, index):
    zoo(
        a='''
            from dataclasses import dataclass
            @dataclass(kw_only=True)
            class Base:
                """Attributes:
                    width: How wide.
                """
                width: int = 8
                depth: int
            @registry.register_config("net")
            @dataclass
            class Config(Base):
                heads: int = 2
        '''
    )
    index("zoo")
    assert cli("describe", "net").out.partition("Fields (3)\n")[2].splitlines() == [
        "  heads: int = 2",
        "  inherited from Base:",
        "  depth: int (required)",
        "  width: int = 8",
        "      How wide.",
    ]


def test_describe_points_on_to_usages_and_a_miss_to_why(sample, cli):
    text = cli("describe", "gptj").out
    assert "`zoo-index usages gptj`" in text and "pydantic" not in text
    assert "`zoo-index why 'gpt k'`" in cli("describe", "gpt k").err


def test_the_programs_that_load_a_name_are_shown(cli):
    entry = {
        "kind": "model",
        "name": "a",
        "registry": "zoo.R",
        "target": "zoo.A",
        "loaded": False,
        "loaded_by": ["train.py"],
    }
    rows = [{"record": "zoo-index", "format": 1}, {"record": "registration"} | entry]
    write({Path("zoo-index.lock"): "".join(json.dumps(row) + "\n" for row in rows)})
    assert (
        cli("list", "--json").json[0]["loaded_by"] == cli("describe", "a", "--json").json["loaded_by"] == ["train.py"]
    )
    assert "loaded by  train.py" in cli("describe", "a").out and "(loaded by train.py)" in cli("list").out
