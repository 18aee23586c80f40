"""A profile may say which calls are not worth following."""

from kit import write


def test_a_skipped_call_and_its_arguments_are_not_followed(names):
    source = """
        TOOLS = {}
        def add(tool):
            TOOLS[tool.__name__] = tool
            return tool
        def weigh(tool): ...
        @add
        class Saw: ...
        class Drill: ...
        weigh(add(Drill))
    """
    profile = """
        registrars:
          - {call: [shop.add], kind: tool, signature: [target]}
        skip: ["*.weigh"]
    """
    write({"shop/__init__.py": source, "tools.yaml": profile})
    assert names("shop", "--profile", "tools.yaml") == ["Saw"]
    write({"tools.yaml": profile.replace("weigh", "other")})
    assert names("shop", "--profile", "tools.yaml") == ["Drill", "Saw"]
