"""What following a constructor may and may not conclude from the code that it meets."""

import textwrap

import pytest
from kit import write
from orchard import MODELS, write_project


@pytest.fixture
def problems(cli):
    """The messages for a config whose stem has these arguments, with more code in the library."""

    def call(arguments, code):
        write_project()
        write(
            {
                "configs/child.py": f'_base_ = "base.py"\nmodel = dict(stem=dict(_delete_=True, {arguments}))',
                "fruit/models.py": MODELS + textwrap.dedent(code),
            }
        )
        findings = cli("validate", "configs/child.py", "--format", "json").json
        return [finding["message"] for finding in findings if finding["severity"] != "note"]

    return call


SHARES_OPTIONS = """
    import copy
    import inspect

    @MODELS.register_module()
    class Step:
        def __init__(self, size=1): ...

    def with_shared(step, shared):
        step = copy.deepcopy(step)
        accepted = inspect.getfullargspec(MODELS.get(step["type"]).__init__).args
        for key, value in shared.items():
            if key in accepted and key not in step:
                step[key] = value
        return step

    @MODELS.register_module()
    class Chain:
        def __init__(self, step, shared):
            self.step = MODELS.build(with_shared(step, shared))
    """


def test_a_key_that_is_added_only_where_the_class_takes_it_is_no_fault(problems):
    assert problems("type='Chain', step=dict(type='Step'), shared=dict(fill=0)", SHARES_OPTIONS) == []


def test_a_key_of_the_step_itself_is_still_checked_beside_it(problems):
    found = problems("type='Chain', step=dict(type='Step', siez=2), shared=dict(fill=0)", SHARES_OPTIONS)
    assert found == ["Step takes no 'siez'; did you mean 'size'?"]


def test_a_decorator_that_gives_the_class_back_hides_nothing_whatever_its_name(problems):
    code = """
        def remember(cls):
            return cls

        @MODELS.register_module()
        @remember
        class Plain: ...
        """
    assert problems("type='Plain', width=1", code) == [
        "Plain takes no 'width'; every key that it takes is set already, so remove this one"
    ]


def test_an_unread_decorator_may_make_a_constructor_whatever_its_name(problems):
    code = """
        from outside import register_fields

        @MODELS.register_module()
        @register_fields
        class Plain: ...
        """
    assert problems("type='Plain', width=1", code) == []


def test_a_dict_in_an_unread_decorator_renames_no_keyword(problems):
    code = """
        from outside import fill_in

        @MODELS.register_module()
        class Plain:
            @fill_in({"depth": "deep"})
            def __init__(self, depth): ...
        """
    assert problems("type='Plain', depth=1", code) == []


def test_a_config_is_no_instance_of_a_class_that_is_only_named_like_one(problems):
    code = """
        class FeatureMap: ...

        @MODELS.register_module()
        class Holder:
            def __init__(self, part):
                if isinstance(part, FeatureMap):
                    return
                self.part = MODELS.build(part)
        """
    (message,) = problems("type='Holder', part=dict(type='Nothing')", code)
    assert message.startswith("'Nothing' is not in fruit.registry.MODELS")
