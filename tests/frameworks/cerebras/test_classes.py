"""Unusual config classes. Real pydantic confirms each verdict."""

import sys
import textwrap
import types

import jsonschema
import pytest
import yaml
from kit import write, zoo

HEAD = """
import dataclasses, enum, functools, os, typing
from typing import Annotated, Any, ClassVar, Final, Generic, Literal, Optional, Tuple, TypeVar, Union
import pydantic
from annotated_types import Interval, Len
from pydantic import (
    AfterValidator, AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, Strict, conlist, conset,
    constr, field_validator, model_validator, root_validator, validator,
)
def auto(value):
    return 1 if value == "auto" else value
"""
ACCEPTED = {
    "a validator that is assigned": ("{x: auto}", """
        class Config(BaseModel):
            x: int
            _auto = field_validator("x", mode="before")(lambda value: auto(value))
    """),
    "a validator that is shared": ("{x: auto}", """
        shared = field_validator("x", mode="before")(auto)
        class Config(BaseModel):
            x: int
            _auto = shared
    """),
    "a validator behind a decorator of the zoo": ("{x: auto}", """
        def early(function):
            return field_validator("x", mode="before")(function)
        class Config(BaseModel):
            x: int
            @early
            def expand(cls, value):
                return auto(value)
    """),
    "a validator under another decorator": ("{x: auto}", """
        def expanding(function):
            return lambda cls, value: function(cls, auto(value))
        class Config(BaseModel):
            x: int
            @field_validator("x", mode="before")
            @classmethod
            @expanding
            def same(cls, value):
                return value
    """),
    "a validator of a mixin": ("{x: auto}", """
        class Mixin:
            _auto = field_validator("x", mode="before", check_fields=False)(auto)
        class Config(Mixin, BaseModel):
            x: int
    """),
    "a method that takes a validator's place": ("{x: auto}", """
        class Base(BaseModel):
            x: int
            @field_validator("x", mode="before")
            def expand(cls, value):
                return value
        class Config(Base):
            @classmethod
            def expand(cls, value):
                return auto(value)
    """),
    "a validator of the first version": ("{x: [auto]}", """
        class Config(BaseModel):
            x: list[int]
            @validator("x", pre=True, each_item=True)
            def expand(cls, value):
                if isinstance(value, str):
                    return 1
                return value
    """),
    "a validator that changes a nested mapping": ("{inner: {}}", """
        class Inner(BaseModel):
            x: int
        class Config(BaseModel):
            inner: Inner
            @model_validator(mode="before")
            def complete(cls, data):
                for section in data.values():
                    section.update(x=1)
                return data
    """),
    "a validator that changes a nested mapping in passing": ("{inner: {}}", """
        class Inner(BaseModel):
            x: int
        class Config(BaseModel):
            inner: Inner
            @root_validator(pre=True)
            def complete(cls, data):
                data.setdefault("inner", {})["x"] = 1
                return data
    """),
    "a validator that hands its input over in a list": ("{}", """
        def complete(sections):
            sections[0]["x"] = 1
        class Config(BaseModel):
            x: int
            @model_validator(mode="before")
            def fill(cls, data):
                complete([data])
                return data
    """),
    "a validator with a function inside": ("{}", """
        class Config(BaseModel):
            x: int
            @model_validator(mode="before")
            def fill(cls, data):
                def complete():
                    data["x"] = 1
                complete()
                return data
    """),
    "a validator that uses with and match": ("{x: auto}", """
        import contextlib
        class Config(BaseModel):
            x: int
            @field_validator("x", mode="before")
            def expand(cls, value):
                with contextlib.suppress(KeyError):
                    match value:
                        case "auto":
                            value = 1
                return value
    """),
    "a validator whose input is its second argument": ("{x: auto}", """
        def choose(fixed, value):
            return fixed
        class Config(BaseModel):
            x: Annotated[int, BeforeValidator(functools.partial(choose, 1))]
    """),
    "a validator that fills in a tag": ("{part: {size: 1}}", """
        class One(BaseModel):
            kind: Literal["one"]
        class Two(BaseModel):
            kind: Literal["two"]
        def tagged(value):
            value.setdefault("kind", "one")
            return value
        class Config(BaseModel):
            part: Annotated[Union[One, Two], Field(discriminator="kind"), BeforeValidator(tagged)]
    """),
    "a tag under a generated alias": ("{part: {KIND: one}}", """
        class One(BaseModel, alias_generator=str.upper):
            kind: Literal["one"]
        class Two(BaseModel, alias_generator=str.upper):
            kind: Literal["two"]
        class Config(BaseModel):
            part: Union[One, Two] = Field(discriminator="kind")
    """),
    "a default inside an alias of a type": ("{}", """
        Size = Annotated[int, Field(default=3)]
        class Config(BaseModel):
            x: Annotated[Size, "the size"]
    """),
    "an alias in a dataclass field's metadata": ("{y: 1}", """
        class Config(BaseModel):
            x: int = dataclasses.field(metadata={"alias": "y"})
    """),
    "a Field made by partial": ("{y: 1}", """
        Renamed = functools.partial(Field, alias="y")
        class Config(BaseModel, extra="forbid"):
            x: int = Renamed()
    """),
    "a Field that cannot be worked out": ("{y: 1}", """
        class Config(BaseModel, extra="forbid"):
            x: int = eval("Field")(alias="y")
    """),
    "a keyword that overrides the options": ("{y: 1}", """
        class Config(BaseModel, extra="allow"):
            model_config = ConfigDict(extra="forbid")
    """),
    "options that depend on the environment": ("{x: '1'}", """
        class Config(BaseModel):
            model_config = ConfigDict(strict=bool(os.environ.get("NO_SUCH_VARIABLE")))
            x: int
    """),
    "options that are changed in the body": ("{y: 1}", """
        class Config(BaseModel):
            model_config = ConfigDict(extra="forbid")
            model_config.update(extra="allow")
    """),
    "a field that is exempt from strictness": ("{x: '1'}", """
        class Config(BaseModel, strict=True):
            x: Optional[int] = Field(strict=False)
    """),
    "a type that depends on the environment": ("{x: a}", """
        Size = int if os.environ.get("NO_SUCH_VARIABLE") else str
        class Config(BaseModel):
            x: Size
    """),
    "a field that becomes a class variable": ("{}", """
        class Base(BaseModel):
            x: int
        class Config(Base):
            x: ClassVar[int] = 1
    """),
    "a field that becomes a constant": ("{x: a}", """
        class Config(BaseModel):
            x: Final[int] = 1
    """),
    "a class that is changed and rebuilt": ("{}", """
        class Config(BaseModel):
            x: int
        Config.model_fields["x"].default = 1
        Config.model_rebuild(force=True)
    """),
    "a class that a function rebuilds": ("{}", """
        def make_optional(cls):
            for field in cls.model_fields.values():
                field.default = None
            cls.model_rebuild(force=True)
        class Config(BaseModel):
            x: int
        make_optional(Config)
    """),
    "a decorator that makes every field optional": ("{}", """
        def partial(cls):
            return pydantic.create_model("Partial", **{name: (Any, None) for name in cls.model_fields})
        @partial
        class Config(BaseModel):
            x: int
    """),
    "a decorator that returns a subclass": ("{y: 1}", """
        def opened():
            def decorate(cls):
                class Opened(cls, extra="allow"): ...
                return Opened
            return decorate
        @opened()
        class Config(BaseModel, extra="forbid"): ...
    """),
    "a hook of a base": ("{y: 1}", """
        class Base(BaseModel, extra="forbid"):
            @classmethod
            def __pydantic_init_subclass__(cls):
                cls.model_config["extra"] = "allow"
                cls.model_rebuild(force=True)
        class Config(Base): ...
    """),
    "a metaclass": ("{}", """
        class Optionals(type(BaseModel)):
            def __new__(maker, name, bases, names):
                return super().__new__(maker, name, bases, names | {"x": None})
        class Config(BaseModel, metaclass=Optionals):
            x: int
    """),
    "a dataclass in a model": ("{x: {a: 1, b: 2}}", """
        @dataclasses.dataclass
        class Inner:
            a: int
        class Config(BaseModel):
            x: Inner
    """),
    "a dataclass whose options cannot be read": ("{x: {a: 1}}", """
        @pydantic.dataclasses.dataclass(**eval("{'config': {'populate_by_name': True}}"))
        class Inner:
            a: int = Field(alias="b")
        class Config(BaseModel):
            x: Inner
    """),
    "a dataclass with a validator": ("{x: {a: auto}}", """
        @dataclasses.dataclass
        class Inner:
            a: int
            _auto = (lambda: field_validator("a", mode="before")(auto))()
        class Config(BaseModel):
            x: Inner
    """),
    "a dataclass that is an enum's value": ("{x: 1}", """
        @dataclasses.dataclass(frozen=True)
        class Sized:
            size: int
        class Size(enum.Enum):
            ONE = 1
            TWO = Sized(2)
        class Config(BaseModel):
            x: Size
    """),
    "an enum whose members convert their values": ("{x: '1'}", """
        class Version(str, enum.Enum):
            ONE = 1
        class Config(BaseModel):
            x: Version
    """),
    "an enum of floats": ("{x: '0.5'}", """
        class Rate(float, enum.Enum):
            HALF = 0.5
        class Config(BaseModel):
            x: Rate
    """),
    "flags that are combined": ("{x: 3}", """
        class Bits(enum.IntFlag):
            A = 1
            B = 2
        class Config(BaseModel):
            x: Bits
    """),
    "a generic model": ("{x: {item: a}}", """
        T = TypeVar("T")
        class Box(BaseModel, Generic[T]):
            item: T
        class Config(BaseModel):
            x: Box[str]
    """),
    "items that are dropped": ("{x: [1, a]}", """
        class Config(BaseModel):
            x: list[pydantic.OnErrorOmit[int]] = Field(max_length=1)
    """),
    "a set and pairs in YAML": ("{x: !!set {1, 2}, y: !!pairs [a: 1]}", """
        class Config(BaseModel):
            x: list[int]
            y: list[Tuple[str, int]]
    """),
    "a pattern that only Rust reads so": ("{x: a}", """
        class Config(BaseModel):
            x: str = Field(pattern="^[[:alpha:]]$")
    """),
    "numbers as text": ("{x: '8', y: 'NaN', z: true}", """
        class Bits(enum.IntEnum):
            A = 8
        class Config(BaseModel):
            x: Bits
            y: float
            z: int
    """),
}  # fmt: skip
REFUSED = [
    ("Optional[int] = Field(None, strict=True)", "'1'", "a whole number"),
    ("Annotated[int, Strict()]", "'1'", "a whole number"),
    ("str = Field(pattern='^a+$')", "b", "text that matches '^a+$'"),
    ("Optional[str] = Field(pattern='^(a+)+$')", "a" * 60 + "b", "text that matches"),
    ("constr(min_length=2)", "a", "a length of at least 2"),
    ("conlist(int)", "[junk]", "a whole number"),
    ("conset(int, min_length=2)", "[1]", "a length of at least 2, not 1"),
    ("set[int]", "{1: 2}", "a list"),
    ("Annotated[list[int], Len(2, 3)]", "[1]", "a length of at least 2, not 1"),
    ("Annotated[int, Interval(ge=0, lt=4)]", "4", "less than 4"),
    ("float = Field(ge=0, le=1)", ".nan", "at least 0"),
    ("float = Field(allow_inf_nan=False)", ".inf", "a finite number"),
    ("PositiveInt = Field(gt=5)", "0", "greater than 0"),
    ("pydantic.StrictBool", "1", "true or false"),
    ("int; model_config = ConfigDict(strict=True)", "'1'", "a whole number"),
    ("list[str]; model_config = ConfigDict(str_max_length=1)", "[ab]", "a length of at most 1"),
    ("int; model_config = ConfigDict(coerce_numbers_to_str=True)", "a", "a whole number"),
    ("int; y: int = 0; _auto = field_validator('y', mode='before')(auto)", "auto", "a whole number"),
    ("int; _cache = {}; _seen: set = pydantic.PrivateAttr(default_factory=set)", "a", "a whole number"),
    (
        "int = Field(validation_alias=AliasChoices('x', 'y')); model_config = {'extra': 'forbid'}",
        "1, y: 2",
        "two names",
    ),
]


@pytest.fixture
def verdicts(cli, index, monkeypatch):
    """Whether pydantic accepts a section, and our errors."""

    def judge(source, section):
        source = HEAD + textwrap.dedent(source)
        zoo(a=source + "registry.register_config('a')(Config)\nregistry.register_model('a')(Config)\n")
        index("zoo")
        write({"params.yaml": f"model: {section}"})
        findings = cli("validate", "params.yaml", "--model", "a", "--format", "json").json
        errors = [it["message"] for it in findings if it["severity"] == "error"]
        module = types.ModuleType("written")
        monkeypatch.setitem(sys.modules, "written", module)
        exec(source, vars(module))
        try:
            module.Config.model_validate(yaml.safe_load(section))
        except module.pydantic.ValidationError:
            return False, errors
        return True, errors

    return judge


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ACCEPTED)
def test_what_we_do_not_model_refuses_nothing(name, verdicts, cli):
    section, source = ACCEPTED[name]
    assert verdicts(source, section) == (True, [])
    if "!!" not in section:
        jsonschema.validate(yaml.safe_load(section), cli("schema", "a").json)


@pytest.mark.parametrize(("field", "value", "said"), REFUSED)
def test_what_we_model_is_enforced(field, value, said, verdicts):
    is_valid, (error,) = verdicts(f"class Config(BaseModel):\n    x: {field}\n", f"{{x: {value}}}")
    assert not is_valid and said in error


@pytest.mark.parametrize(
    "decorators",
    [
        "@pydantic.dataclasses.dataclass(config=OPTIONS)",
        "@pydantic.dataclasses.dataclass(kw_only=True, **{'config': OPTIONS})",
        "@pydantic.with_config(OPTIONS)\n@dataclasses.dataclass",
        "@pydantic.with_config(**OPTIONS)\n@dataclasses.dataclass",
    ],
)
@pytest.mark.parametrize(("inner", "is_right"), [("{size: 1}", True), ("{n: 1, stray: 2}", False)])
def test_a_dataclass_has_the_options_that_its_decorator_is_given(decorators, inner, is_right, verdicts):
    source = (
        "OPTIONS = ConfigDict(populate_by_name=True, extra='forbid')\n"
        f"{decorators}\nclass Inner:\n    size: int = Field(alias='n')\n"
        "class Config(BaseModel):\n    x: Inner\n"
    )
    is_valid, errors = verdicts(source, f"{{x: {inner}}}")
    assert (is_valid, not errors) == (is_right, is_right)
