"""Our `dataclass` gives what the standard one gives."""

import dataclasses

import pytest

from indexer.plumbing.dataclass import dataclass

both = pytest.mark.parametrize("decorate", [dataclass, dataclasses.dataclass], ids=["ours", "standard"])


@both
def test_a_frozen_record_is_built_compared_hashed_and_printed_by_its_fields(decorate):
    @decorate(frozen=True, order=True, slots=True)
    class Point:
        x: int
        tags: tuple = dataclasses.field(default_factory=tuple)
        note: str = dataclasses.field(default="", compare=False, repr=False)

    assert {Point(1), Point(1, (), "same"), Point(2)} == {Point(x=1), dataclasses.replace(Point(1), x=2)}
    assert repr(Point(1, note="unseen")).endswith("Point(x=1, tags=())")
    assert Point(1) != (1, ())
    assert sorted([Point(2), Point(1, ("b",)), Point(1)]) == [Point(1), Point(1, ("b",)), Point(2)]
    with pytest.raises(TypeError):
        Point()


@both
def test_a_field_may_be_keyword_only_made_anew_or_left_to_the_class(decorate):
    @decorate
    class Shelf:
        items: list = dataclasses.field(default_factory=list)
        size: int = dataclasses.field(init=False)
        label: str = dataclasses.field(kw_only=True)

        def __post_init__(self):
            self.size = len(self.items)

    assert vars(Shelf(["saw"], label="tools")) == {"items": ["saw"], "size": 1, "label": "tools"}
    assert Shelf(label="a").items is not Shelf(label="a").items
    with pytest.raises(TypeError):
        Shelf([], "tools")


@both
def test_a_subclass_that_is_used_first_leaves_its_base_alone(decorate):
    @decorate(frozen=True)
    class Base:
        x: int

    @decorate(frozen=True, eq=False)
    class Derived(Base):
        y: int = 0

    assert Derived(1, 2) == Derived(1, 3)  # by the base's fields
    assert Base(1) != Derived(1)
    with pytest.raises(TypeError):
        Base(1, 2)


@both
def test_a_record_that_can_change_is_hashed_only_if_it_is_compared_by_identity(decorate):
    @decorate
    class Compared:
        x: int

    @decorate(eq=False)
    class Unique:
        x: int

    assert len({Unique(1), Unique(1)}) == 2
    with pytest.raises(TypeError):
        hash(Compared(1))


@both
def test_the_methods_that_a_class_writes_are_kept(decorate):
    @decorate(frozen=True)
    class Checked:
        x: int

        def __post_init__(self):
            if self.x < 0:
                raise ValueError

        def __repr__(self):
            return "mine"

    assert repr(Checked(1)) == "mine"
    with pytest.raises(ValueError):
        Checked(-1)
