"""A registered record may give its component as a dotted path into a package that is not installed."""

from kit import write


def test_the_path_is_the_target_also_where_a_profile_knows_the_registrar(index):
    source = """
        from dataclasses import dataclass

        @dataclass
        class Info:
            name: str
            maker: object

        class Registry:
            def __init__(self):
                self.tools = {}

            def register(self, info):
                self.tools[info.name] = info

            def register_tool(self, name):
                return lambda cls: self.register(Info(name, cls))

        registry = Registry()

        @registry.register_tool("axe")
        class Axe: ...

        registry.register(Info("saw", "elsewhere.saws.Saw"))
    """
    write({"shed/__init__.py": source})
    assert {row["name"]: row["target"] for row in index("shed")}["saw"] == "elsewhere.saws.Saw"
