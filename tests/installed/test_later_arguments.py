"""Lookups that take the name after other arguments, and those that ask entry points before they refuse it."""

import pytest
from kit import write

PANTRY = """
    from importlib.metadata import entry_points

    ITEMS = {}

    class Shelf:
        def __init__(self, label, has_plug_ins=False):
            self.label = label
            self.has_plug_ins = has_plug_ins

        def register(self, name):
            def add(function):
                ITEMS[self.label, name] = function
                return function
            return add

        def get(self, name):
            if self.has_plug_ins:
                for point in entry_points(group=self.label):
                    if point.name == name:
                        return point.load()
            if (self.label, name) not in ITEMS:
                raise LookupError(name)
            return ITEMS[self.label, name]

    class shelves:
        jams = Shelf("jams")
        teas = Shelf("teas")
        spices = Shelf("spices", has_plug_ins=True)

        @classmethod
        def get(cls, shelf, name):
            return getattr(cls, shelf).get(name)

    def brew(pot, name):
        return shelves.teas.get(name)(pot)

    @shelves.jams.register("quince.v1")
    def quince(): ...

    @shelves.teas.register("sencha.v1")
    def sencha(pot): ...

    @shelves.spices.register("pepper.v1")
    def pepper(): ...
"""


@pytest.fixture(autouse=True)
def pantry(site):
    write({"pantry/__init__.py": PANTRY}, site)


def test_the_first_argument_may_pick_the_registry(check):
    script = """
        from pantry import shelves

        shelves.get("jams", "quince.v1")
        shelves.get("jams", "quinse.v1")

        class Kitchen:
            def serve(self):
                shelves.get(name="sencha.v1", shelf="teas")
                shelves.get(name="quince.v1", shelf="teas")
    """
    assert check({"cook.py": script}) == [
        "error: pantry has no jam 'quinse.v1'; did you mean 'quince.v1'?",
        "error: pantry has no tea 'quince.v1'; it is a jam in pantry.shelves.jams, which is not asked here",
    ]


def test_the_name_may_follow_any_other_argument(check):
    script = """
        import pantry

        def serve(pot, tea):
            return pantry.brew(pot, tea)

        serve("iron", "sencha.v1")
        serve("iron", "senhca.v1")
    """
    assert check({"cook.py": script}) == ["error: pantry has no tea 'senhca.v1'; did you mean 'sencha.v1'?"]


@pytest.mark.parametrize("call", ["shelves.get('spices', {!r})", "shelves.spices.get({!r})"])
def test_a_name_that_only_an_entry_point_could_supply_is_a_doubt(check, call):
    lines = ["from pantry import shelves", call.format("pepper.v1"), call.format("peper.v1")]
    [note] = check({"cook.py": "\n".join(lines)})
    assert note.startswith("note: 'peper.v1' is not checked: what pantry.shelves.")
