"""What a registry would refuse or let by, with its source at hand or without it."""

import pytest
from kit import write


@pytest.mark.parametrize(
    "registry", ["from mmdet.registry import MODELS", "from mmengine import Registry; MODELS = Registry('models')"]
)
@pytest.mark.parametrize(
    ("between", "found"),
    [
        ("MODELS.module_dict.pop('Saw')", []),
        ("del MODELS._module_dict['Saw']", []),
        ("MODELS.module_dict.pop('Axe')", [("duplicate-registration", "error")]),
    ],
)
def test_a_name_that_was_taken_out_may_be_registered_again(registry, between, found, findings):
    write(
        {
            "shed/__init__.py": f"""
                {registry}
                @MODELS.register_module()
                class Saw: ...
                {between}
                @MODELS.register_module("Saw")
                class Jigsaw: ...
            """
        }
    )
    assert findings("shed") == found


INVALID = [("invalid-registration", "error")]


@pytest.mark.parametrize(("base", "found"), [("Saw", INVALID), ("object", [])])
def test_a_decorator_that_gives_nothing_back_is_a_fault_once_its_name_is_used(base, found, findings):
    source = f"""
        from fvcore.common.registry import Registry
        TOOL_REGISTRY = Registry("tool")
        @TOOL_REGISTRY.register
        class Saw: ...
        @TOOL_REGISTRY.register()
        class Jigsaw({base}): ...
    """
    write({"shed/__init__.py": source})
    assert findings("shed") == found


@pytest.mark.parametrize(("order", "found"), [((0, 1), []), ((1, 0), INVALID)])
def test_an_architecture_must_follow_its_model(order, found, findings):
    parts = ["@register_model('saw')\nclass Saw: ...", "@register_model_architecture('saw', 'big')\ndef big(args): ..."]
    head = "from fairseq.models import register_model, register_model_architecture"
    write({"shed/__init__.py": "\n".join([head, *(parts[at] for at in order)])})
    assert findings("shed") == found


@pytest.mark.parametrize(("second", "found"), [("Cut", INVALID), ("Chop", [])])
def test_two_tasks_may_not_share_the_name_of_their_class(second, found, findings):
    source = "from fairseq.tasks import register_task\n@register_task({!r})\nclass {}: ..."
    write(
        {
            "shed/__init__.py": "from . import axe, saw",
            "shed/saw.py": source.format("saw", "Cut"),
            "shed/axe.py": source.format("axe", second),
        }
    )
    assert findings("shed") == found
