"""Makes random pydantic models and dataclasses, as source, each with a maker of input that mostly fits it."""

HEAD = """
import dataclasses, enum, pathlib
from typing import Annotated, Any, Dict, List, Literal, Mapping, Optional, Sequence, Set, Tuple, Union
import pydantic
from annotated_types import Ge, Len, MaxLen, Predicate
from pydantic import (
    AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, PlainValidator,
    PositiveInt, SkipValidation, Strict, StrictInt, StringConstraints, WrapValidator, conint, conlist, conset, constr,
    field_validator, model_validator,
)
from pydantic_core import PydanticUseDefault, core_schema
class Colour(str, enum.Enum):
    RED = "red"
class Level(enum.IntEnum):
    LOW = 1
class Bits(enum.IntFlag):
    A = 1
    B = 2
class Sides(enum.Enum):
    LEFT, RIGHT = "left", "right"
    UP = "up"
class Labelled(enum.Enum):
    def __new__(cls, value, label):
        member = object.__new__(cls)
        member._value_ = value
        return member
    ONE = 1, "one"
def unwrap(value):
    if isinstance(value, list):
        return len(value)
    return value
def auto(value):
    return 1 if value == "auto" else value
def forget(value):
    if value != "auto":
        return value
def mend_items(value):
    for item in value:
        item.clear()
    return value
def double(value):
    return value * 2
def keep(value):
    return value
def make_validator(name):
    return field_validator(name, mode="before")(auto)
def first_key(data, key):
    data.pop("stray", None)
class Open:
    extra = "allow"
class Cat(BaseModel, extra="forbid"):
    kind: Literal["cat", "kitten"]
    lives: int = 9
class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
Pet = Annotated[Union[Cat, Dog], Field(discriminator="kind")]
Defaulted = Annotated[int, Field(default=3)]
"""
TEXTS = ["", "a", "A", "ab", " a ", "1", " 8 ", "1_000", "1e-5", "12.0", "-3", "yes", "oFF", "inf", "NaN", "auto"]
STRAYS = [None, True, False, 0, 1, 7, -2, 0.0, 1.0, 2.5, float("inf"), float("nan"), [], [1], {}, *TEXTS]
UNDERSTOOD = {
    "int": [3, "8", 12.0, True], "float": [0.5, "1e-5", 2], "bool": [True, "on", 0], "str": ["a", "abc", "abc", 1],
    "Any": [None, 1], "Literal['a', 1]": ["a", 1], "PositiveInt": [1, "2"], "Colour": ["red"], "Level": [1, "1"],
    "Annotated[float, Field(ge=0, lt=1)]": [0, "0.5"], "StrictInt": [4], "FiniteFloat": [1.5], "dict": [{}],
    "Annotated[str, Field(min_length=1)]": ["a"], "Annotated[int, BeforeValidator(unwrap)]": [[1], 1], "list": [[]],
    "Annotated[int, Strict()]": [1], "Annotated[int, Strict(False)]": ["1"], "conint(ge=1, multiple_of=2)": [2, "4"],
    "constr(pattern='^[a-c]+(_[a-c]+)*$')": ["a", "ab_c", "a_"], "conlist(int, min_length=1)": [[1], ["2"]],
    "Annotated[List[int], Len(1, 2)]": [[1], [1, 2]], "conset(int, max_length=1)": [[1, 1]], "pathlib.Path": ["a"],
    "Annotated[PositiveInt, Field(gt=-5)]": [-2, 1], "Annotated[int, AfterValidator(keep), Ge(2)]": [2],
    "Annotated[float, Field(allow_inf_nan=True)]": [float("inf")], "Annotated[Defaulted, 'doc']": [1],
    "Pet": [{"kind": "kitten", "lives": "1"}, {"kind": "dog", "lives": "a"}, {"kind": "cat", "age": 1}],
    "Union[Cat, Dog]": [{}, {"kind": "cat"}, {"kind": "cow"}],
}  # fmt: skip
UNMODELLED = {
    "Bits": [3], "Sides": ["left"], "Labelled": [1], "Annotated[int, BeforeValidator(auto)]": ["auto"],
    "Annotated[Optional[int], BeforeValidator(forget)]": ["auto"], "Annotated[int, PlainValidator(keep)]": ["a"],
    "Annotated[List[List[int]], BeforeValidator(mend_items)]": [[["a"]]], "SkipValidation[int]": ["a"],
    "Annotated[int, WrapValidator(lambda value, handler: 1)]": ["a"], "Annotated[int, Predicate(bool)]": [1],
    "Annotated[List[int], AfterValidator(double), Field(min_length=2)]": [[1]], "pydantic.Json[int]": ["1"],
    "Annotated[str, StringConstraints(strip_whitespace=True), MaxLen(1)]": [" a "], "complex": [1],
    "Annotated[str, Field(coerce_numbers_to_str=True)]": [1], "List[pydantic.OnErrorOmit[int]]": [["a"]],
}  # fmt: skip
OPTIONS = {
    "extra": ["forbid", "forbid", "ignore", "allow"], "populate_by_name": [True, False], "strict": [True, False],
    "validate_by_name": [True], "validate_by_alias": [True, False], "coerce_numbers_to_str": [True], "frozen": [True],
    "str_strip_whitespace": [True], "str_to_lower": [True], "str_min_length": [2], "str_max_length": [2],
    "allow_inf_nan": [False],
}  # fmt: skip
VALUES = [
    "", "", "", "None", "None", "Field(None, alias='KEY_')", "Field(validation_alias='KEY_')", "Field(None, init=False)",
    "Field(None, validation_alias=AliasChoices('KEY_', 'f0'))", "Field(..., default_factory=list)",
    "dataclasses.field(default_factory=list)", "Field(description='a')",
]  # fmt: skip
CONSTRAINTS = {
    "int": ["ge=4", "strict=True", "strict=False"], "PositiveInt": ["gt=-5", "gt=1"], "StrictInt": ["strict=False"],
    "str": ["pattern='^a'", "min_length=1", "max_length=3"], "float": ["allow_inf_nan=False", "le=1"],
}  # fmt: skip
MEMBERS = [
    "_reusedN = field_validator('KEY', mode='before')(auto)",
    "_madeN = make_validator('KEY')",
    "@field_validator('KEY', mode='before')\n@classmethod\ndef early(cls, value):\n    return auto(value)",
    "@field_validator('KEY')\n@classmethod\ndef lateN(cls, value):\n    return value",
    "@field_validator('*', mode='wrap')\ndef around(cls, value, handler):\n    return value",
    "@field_validator('KEY', mode='before')\ndef check(cls, value):\n    return value",
    "@classmethod\ndef check(cls, value):\n    return auto(value)",
    "@field_validator('KEY', mode='before')\ndef blank(cls, value):\n    if value == 'auto':\n"
    "        raise PydanticUseDefault()\n    return value",
    "@model_validator(mode='before')\ndef fill(cls, data):\n    data.setdefault('KEY', 1)\n    return data",
    "@model_validator(mode='before')\ndef drop(cls, data):\n    data.pop('stray', None)\n    return data",
    "@model_validator(mode='before')\ndef hand(cls, data):\n    first_key(data, 'KEY')\n    return data",
    "@model_validator(mode='before')\ndef reach(cls, data):\n    if isinstance(data.get('KEY'), list):\n"
    "        data['KEY'].clear()\n    return data",
    "@model_validator(mode='before')\ndef sift(cls, data):\n"
    "    return {key: data[key] for key in cls.model_fields if key in data}",
    "@classmethod\ndef __get_pydantic_core_schema__(cls, source, handler):\n"
    "    return core_schema.no_info_wrap_validator_function(lambda value, inner: value, handler(source))",
    "if len(dir()) > 1000:\n    never: int",
    "path: int = Field(1, validation_alias=AliasPath('stray', 0))",
]


class Generator:
    """With `is_plain`, it keeps to what we model, so that we should also refuse most of what pydantic does."""

    def __init__(self, rng, is_plain):
        self.rng, self.is_plain = rng, is_plain
        self.leaves = UNDERSTOOD if is_plain else UNDERSTOOD | UNMODELLED
        self.source, self.makers, self.fields, self.models = HEAD, {}, {}, []

    def chance(self, share):
        return self.rng.random() < share

    def annotation(self, depth=2):
        rng = self.rng
        kind = rng.randrange(15) if depth else 0
        if kind < 6 or (kind > 12 and not self.makers):
            name = rng.choice(list(CONSTRAINTS if self.chance(0.3) else self.leaves))
            return name, lambda: rng.choice(self.leaves[name] if self.chance(0.9) else [*STRAYS, "auto", "auto"])
        if kind > 12:
            return rng.choice(list(self.makers.items()))
        (one, first), (other, second) = self.annotation(depth - 1), self.annotation(depth - 1)
        return {
            6: (f"Optional[{one}]", lambda: rng.choice([None, first(), first()])),
            7: (f"Union[{one}, {other}]", lambda: rng.choice([first, second])()),
            8: (f"{rng.choice(['List', 'Sequence'])}[{one}]", lambda: [first() for _ in range(rng.randrange(3))]),
            9: (f"{rng.choice(['Dict', 'Mapping'])}[str, {one}]", lambda: {"kk": first()}),
            10: (f"Tuple[{one}, {other}]", lambda: [first(), second()]),
            11: (f"Tuple[{one}, ...]", lambda: [first()]),
            12: ("Set[int]", lambda: [1, rng.choice([1, "2", "a"])]),
        }[kind]

    def options(self):
        chosen = {key: self.rng.choice(OPTIONS[key]) for key in OPTIONS if self.chance(0.6 if key == "extra" else 0.1)}
        written = [f"{key}={value!r}" for key, value in chosen.items()]
        return written + (["alias_generator=lambda name: name + '_'"] if self.is_odd(0.05) else [])

    def is_odd(self, share):
        return not self.is_plain and self.chance(share)

    def field(self, key):
        annotation, maker = self.annotation()
        value = self.rng.choice(VALUES).replace("KEY", key)
        if (inner := annotation.removeprefix("Optional[").removesuffix("]")) in CONSTRAINTS and self.chance(0.5):
            value = f"Field({self.rng.choice(CONSTRAINTS[inner])})"
        if value.startswith("Field") and "None" not in value and self.chance(0.3):
            annotation, value = f"Annotated[{annotation}, {value}]", ""
        return f"{key}: {annotation}" + (f" = {value}" if value else ""), maker

    def header(self, name, base, is_model):
        """The lines up to a class's body, and those of its body that give options."""
        options = self.options()
        listed = ", ".join(options)
        if not is_model:
            decorator = self.rng.choice([
                "@dataclasses.dataclass(kw_only=True)",
                "@pydantic.dataclasses.dataclass(kw_only=True)",
                f"@pydantic.dataclasses.dataclass(kw_only=True, config=ConfigDict({listed}))",
                f"@pydantic.with_config(ConfigDict({listed}))\n@dataclasses.dataclass(kw_only=True)",
            ])  # fmt: skip
            return f"{decorator}\nclass {name}({base}):", []
        keywords = ", ".join(self.options()) if self.chance(0.3) else ""
        nested = f"class Config({self.rng.choice(['', 'Open'])}):\n    " + "\n    ".join([*options, "pass"])
        lines = self.rng.choice(
            [[], [f"model_config = ConfigDict({listed})"], [f"model_config = dict({listed})"], [nested]]
        )
        return f"class {name}({base or 'BaseModel'}, {keywords}):", lines

    def add_class(self, name, *, is_model):
        """Its source, which pydantic may well refuse. `keep` makes it part of the module."""
        rng = self.rng
        kin = [it for it in self.fields if (it in self.models) == is_model]
        bases = rng.sample(kin, min(len(kin), rng.choice([0, 0, 1, 1, 2])))
        header, lines = self.header(name, ", ".join(bases), is_model)
        fields = {key: maker for base in reversed(bases) for key, maker in self.fields[base].items()}
        for key in rng.sample(["f0", "f1", "f2", "f3"], rng.randint(1, 3)):
            line, fields[key] = self.field(key)
            lines.append(line)
        while self.is_odd(0.4):
            lines.append(rng.choice(MEMBERS).replace("KEY", rng.choice(list(fields))).replace("N =", f"{len(lines)} ="))
        source = header + "".join(f"\n    {line}" for line in "\n".join(lines).split("\n")) + "\n"

        def make():
            document = {"stray": 1} if self.chance(0.1) else {}
            for key, maker in fields.items():
                aliased = [[key + "_"]] * 8 if f"'{key}_'" in self.source or "generator" in source else []
                document |= {it: maker() for it in rng.choice([[key]] * 10 + aliased + [[], [key, key + "_"]])}
            return document

        def keep():
            self.source += source
            self.makers[name], self.fields[name] = make, fields
            self.models += [name] if is_model else []

        return source, keep
