"""A seeded property: whatever real pydantic accepts, we accept."""

import random
from pathlib import Path

import pytest
import yaml
from kit import python, seeds, write, zoo

TEXTS = ["", "a", "A", "1", " 8 ", "1_000", "1e-5", "12.0", "-3", "yes", "Off", "inf", "nan", "0x10"]
SCALARS = [None, True, False, 0, 1, 7, -2, 0.0, 1.0, 2.5, float("inf"), *TEXTS]
LEAVES = {
    "int": [3, "8", 12.0, True], "float": [0.5, "1e-5", 2], "bool": [True, "on", 0], "str": ["a"], "Any": [None, 1],
    "Literal['a', 1]": ["a", 1], "PositiveInt": [1, "2"], "Annotated[float, Field(ge=0, lt=1)]": [0, "0.5"],
    "Colour": ["red"], "Level": [1, "1"], "StrictInt": [4], "Annotated[str, Field(min_length=1)]": ["a"],
    "Annotated[int, BeforeValidator(unwrap)]": [[1], 1], "dict": [{}], "list": [[]],
}  # fmt: skip
HEAD = """
import enum
from typing import *
from pydantic import *
from pydantic import BaseModel, BeforeValidator, Field, PositiveInt, StrictInt
class Colour(str, enum.Enum):
    RED = "red"
class Level(enum.IntEnum):
    LOW = 1
def unwrap(value):
    if isinstance(value, list):
        return len(value)
    return value
"""


def random_type(rng, configs, depth=2):
    """An annotation, and a maker of values that mostly fit it."""
    kind = rng.randrange(9) if depth else 0
    if kind < 3 or (kind == 8 and not configs):
        name = rng.choice(list(LEAVES))
        return name, lambda: rng.choice(LEAVES[name] if rng.random() < 0.93 else SCALARS)
    if kind == 8:
        return rng.choice(configs)
    (one, first), (other, second) = random_type(rng, configs, depth - 1), random_type(rng, configs, depth - 1)
    return {
        3: (f"Optional[{one}]", lambda: rng.choice([None, first()])),
        4: (f"Union[{one}, {other}]", lambda: rng.choice([first, second])()),
        5: (f"List[{one}]", lambda: [first() for _ in range(rng.randrange(3))]),
        6: (f"Dict[str, {one}]", lambda: {"k": first()}),
        7: (f"Tuple[{one}, {other}]", lambda: [first(), second()]),
    }[kind]


def random_config(rng, name, configs):
    fields = {f"f{n}": random_type(rng, configs) for n in range(rng.randint(1, 4))}
    defaults = {key: rng.choice(["", " = None", " = None", f" = Field(None, alias='{key}_alias')"]) for key in fields}
    options = f"extra={rng.choice(['forbid', 'forbid', 'ignore', 'allow'])!r}, populate_by_name={rng.random() < 0.5}"
    body = "".join(f"    {key}: {annotation}{defaults[key]}\n" for key, (annotation, _) in fields.items())

    def make():
        spelt = {key: key + "_alias" * ("alias" in defaults[key] and rng.random() < 0.7) for key in fields}
        document = {spelt[key]: maker() for key, (_, maker) in fields.items() if rng.random() < 0.95}
        return document | ({"stray": 1} if rng.random() < 0.05 else {})

    return f"class {name}(BaseModel, {options}):\n{body}", make


@pytest.mark.parametrize("seed", seeds(4))
def test_we_never_refuse_what_pydantic_accepts(seed, cli, index):
    rng, source, configs = random.Random(seed), HEAD, []
    for number in range(8):
        text, make = random_config(rng, f"C{number}", configs)
        source += f"@registry.register_model('m{number}')\n@registry.register_config('m{number}')\n{text}"
        configs.append((f"C{number}", make))
    zoo(a=source)
    index("zoo")
    for number, (_, make) in enumerate(configs):
        write({f"{number}/{case}.yaml": yaml.safe_dump({"model": make(), "runconfig": {}}) for case in range(40)})
    code = """
        import json, pathlib, pydantic, yaml, zoo.a
        def accepts(path):
            try:
                getattr(zoo.a, "C" + path.parent.name).model_validate(yaml.safe_load(path.read_text())["model"])
            except pydantic.ValidationError:
                return False
            return True
        print(json.dumps({str(path): accepts(path) for path in pathlib.Path().glob("?/*.yaml")}))
    """
    verdicts = python(code)
    found = (
        it for number in range(8) for it in cli("validate", number, "--model", f"m{number}", "--format", "json").json
    )
    refused = {it["file"]: it["message"] for it in found if it["severity"] == "error"}
    assert [(Path(path).read_text(), message) for path, message in refused.items() if verdicts[path]] == [], source
    invalid = [path for path, is_valid in verdicts.items() if not is_valid]
    assert sum(verdicts.values()) > 50 and len(refused) >= 0.8 * len(invalid) > 0
