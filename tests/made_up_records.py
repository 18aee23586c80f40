"""Random lockfile records, whose docstrings repeat each other as those of a real zoo do."""

import random

from indexer.lock import file as lockfile
from indexer.lock.build import Build
from indexer.lock.records import (
    ClassRecord,
    Converter,
    Field,
    FunctionRecord,
    Method,
    ModuleRecord,
    ParameterRecord,
    Registration,
    RegistryRecord,
    Shape,
    Variable,
)

WORDS = "the depth of each stage, or none. Defaults to one width (int): and which layer it takes".split()
ODD = ["$abcd", "\t", "\n    ", "\\n    ", '"', "\\", "|", "\u2028", "\x85", "é", "\0", "\2", " as ", "  \n", "\ud800"]
SHAPES = [Shape(), Shape("int"), Shape("union", (Shape("list", (Shape("float"),)), Shape("none")))]


def docstring(rng, entries, odd=False):
    lines = [" ".join(rng.choices(WORDS + ODD * odd, k=rng.randint(1, 12))), "", "Args:"]
    for _ in range(entries):
        common = random.Random(rng.randrange(3 * entries))
        lines.append(f"    size_{common.randrange(99)} (int): {' '.join(common.choices(WORDS, k=9))}")
        lines.append(f"        {' '.join(common.choices(WORDS + ODD * odd, k=5))}.")
    return "\n".join(lines)


def reworded(rng, doc):
    words = doc.split(" ")
    words[rng.choice([place for place, word in enumerate(words) if word in WORDS])] = f"word{rng.randrange(999)}"
    return " ".join(words)


def method(rng, name, odd):
    kinds = ["positional"] * rng.randrange(2) + ["either"] * rng.randrange(15) + ["*"] * rng.randrange(2)
    kinds += ["keyword"] * rng.randrange(2) + ["**"] * rng.randrange(2)
    parameters = []
    for number, kind in enumerate(kinds):
        default = rng.choice([None, "None", "dict(type='Normal', std=0.01)", "'a = b'"])
        annotation = rng.choice([None, "int", "Optional[Sequence[int]]"])
        parameters.append(ParameterRecord(f"size_{number}", default, annotation, kind))
    returns = rng.choice([None, "tuple[Tensor, Tensor]"])
    return Method(name, tuple(parameters), returns, rng.choice(["instance", "static"]), docstring(rng, 4, odd))


def class_record(rng, target, doc, odd=False):
    fields = []
    for number in range(rng.randint(1, 4)):
        default = rng.choice([None, 1, "é", [1, 2]])
        source = rng.choice([None, repr(default), "make()"])
        fields.append(Field(f"key_{number}", "int", rng.choice(SHAPES), default=default, default_source=source))
    module, _, name = target.rpartition(".")
    return ClassRecord(
        target,
        file=rng.choice([None, f"{module}.py", f"src/{module}.py", "elsewhere.py"]),
        bases=("zoo.Base",),
        doc=doc,
        exports=(f"zoo.everything.{name}",),
        fields=tuple(fields),
        methods=tuple(method(rng, f"method_{number}", odd) for number in range(rng.randrange(4))),
        variables=(Variable("size", "int", "2", 2),),
    )


def random_records(rng, odd):
    records = [Build(("zoo",)), RegistryRecord("zoo.MODELS"), Converter("a", "zoo.One"), Converter("a", "zoo.Two")]
    records.append(ModuleRecord("zoo", "zoo.py", docstring(rng, 1, odd), (method(rng, "load", odd),)))
    for number in range(8):
        target = f"zoo.Part{number}"
        if number % 4 < 3:
            records.append(class_record(rng, target, docstring(rng, rng.randint(1, 9), odd), odd))
        else:
            records.append(FunctionRecord(target, method(rng, f"Part{number}", odd), "zoo.py"))
        for alias in range(rng.randrange(3)):
            name = f"part{number}_{alias}{rng.choice(ODD) if odd else ''}"
            needs = tuple(f"package_{count}" for count in range(rng.choice([0, 3, 70])))
            registered = rng.choice([target, target, "outside.Part", None])
            records.append(Registration("model", name, "zoo.MODELS", registered, "zoo.py", dependencies=needs))
    return records


def text_of_lock(records):
    return lockfile.text_of_rows(lockfile.to_rows(records))
