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
