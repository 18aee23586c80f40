"""A seeded property: whatever real pydantic accepts, we accept, and so does the JSON Schema that we write."""

import copy
import json
import random
import sys
import types
from pathlib import Path

import jsonschema
import pytest
import yaml
from generated_configs import Generator
from kit import seeds, write, zoo

SEEDS = seeds(30)
BATCH = 10
"""Seeds share a build, which costs more than they do."""


def generate(seed, monkeypatch):
    """A module's source, and inputs for its models, each with the model's name and pydantic's verdict."""
    generator = Generator(random.Random(seed), is_plain=seed % 2 == 0)
    module = types.ModuleType(f"generated{seed}")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(generator.source, vars(module))
    for number in range(6):
        source, keep = generator.add_class(f"C{number}", is_model=number > 2 or generator.chance(0.4))
        try:
            exec(source, vars(module))
        except Exception:  # pydantic does not take every combination
            continue
        keep()
    source, inputs = generator.source, []
    for name in generator.models:
        model = f"m{seed}{name}"
        source += f"registry.register_config({model!r})({name})\nregistry.register_model({model!r})({name})\n"
        for _ in range(15):
            document = json.loads(json.dumps(generator.makers[name]()))  # no part is shared
            inputs.append((seed, model, document, is_accepted(getattr(module, name), copy.deepcopy(document))))
    return source, inputs


def is_accepted(model, document):
    try:
        model.model_validate(document)
    except Exception:  # a validator may fail in its own way
        return False
    return True


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("first", SEEDS[::BATCH])
def test_we_never_refuse_what_pydantic_accepts(first, cli, index, monkeypatch):
    made = {seed: generate(seed, monkeypatch) for seed in range(first, first + BATCH)}
    zoo(**{f"s{seed}": source for seed, (source, _) in made.items()})
    index("zoo")
    inputs = [row for _, rows in made.values() for row in rows]
    runs = ({"model": document | {"name": model}} for _, model, document, _ in inputs)
    write({"params.yaml": "".join("- " + yaml.safe_dump(run, default_flow_style=True, width=10**6) for run in runs)})
    findings = cli("validate", "params.yaml", "--format", "json").json
    refusals = {it["line"]: it["message"] for it in findings if it["severity"] == "error"}
    schemas = {model: jsonschema.Draft202012Validator(cli("schema", model).json) for model in {it[1] for it in inputs}}

    caught, faults = [], []
    for line, (seed, model, document, is_valid) in enumerate(inputs, 1):
        evidence = f"{Path(f'zoo/s{seed}.py').resolve()}: {model} with {document}"
        if is_valid and line in refusals:
            faults.append(f"{evidence}: {refusals[line]}")
        if line not in refusals and not schemas[model].is_valid(document):
            faults.append(f"{evidence}: the JSON Schema refuses it")
        if not is_valid and seed % 2 == 0:
            caught.append(line in refusals)
    assert not faults, "\n".join(faults)
    assert sum(row[3] for row in inputs) > len(inputs) / 10
    assert sum(caught) > len(caught) / 2
