"""Params files against config classes."""

from pathlib import Path

import jsonschema
import pytest
import yaml
from kit import TABLE_ZOO, write, zoo

SHIPPED = "modelzoo/models/gptj/configs/params_gptj_small.yaml"


@pytest.fixture
def validate(cli):
    def call(content, *args):
        write({"params.yaml": content})
        return cli("validate", "params.yaml", "--format", "json", *args).json

    return call


@pytest.mark.parametrize(
    ("old", "new", "rule", "severity", "place", "said"),
    [
        ("hidden_size", "hiden_size", "unknown-key", "error", (7, 7), "did you mean 'hidden_size'?"),
        ("vocab_size", "vocab_sise", "unknown-key", "error", (6, 7), "did you mean 'vocab_size'?"),
        ("num_layers: 12", "max_steps: 12", "unknown-key", "error", (8, 7), "belongs under loop"),
        ("      vocab_size: 50257\n", "", "missing-key", "error", (4, 5), "'vocab_size'"),
        ("768", "wide", "wrong-type", "error", (7, 7), "a whole number"),
        ("768", "0", "out-of-bounds", "error", (7, 7), "greater than 0"),
        ("num_layers: 12", "activation: gleu", "wrong-choice", "error", (8, 7), "did you mean 'gelu'"),
        ("num_layers: 12", "fp16: true", "deprecated-key", "warning", (8, 7), "fp16"),
        ("num_layers: 12", "hidden_size: 12", "repeated-key", "error", (8, 7), "twice"),
        ("name: gptj", "model_name: gptj", "deprecated-key", "warning", (5, 7), "write 'name'"),
        ("name: gptj", "name: gtpj", "unknown-name", "error", (5, 7), "did you mean 'gptj'"),
        ("std: 0.02", "eman: 0.0", "ignored-key", "warning", (11, 9), "did you mean 'mean'?"),
        ("max_steps", "max_step", "unknown-key", "error", (16, 7), "did you mean 'max_steps'?"),
        ("checkpoint", "checkpont", "unknown-key", "error", (17, 5), "did you mean 'checkpoint'?"),
        ("patience: 5", "patience: soon", "wrong-type", "error", (21, 11), "patience"),
        ("EarlyStop", "EarlyStopp", "unknown-name", "error", (20, 9), "did you mean 'EarlyStop'?"),
        ("EarlyStop", "MyOwn", "unknown-name", "warning", (20, 9), "MyOwn"),
        ("batch_size: 32", "batch_size: 1.5", "wrong-type", "error", (26, 7), "1.5"),
        ("TextProcessor", "TextProcesor", "unknown-name", "error", (24, 7), "did you mean 'TextProcessor'"),
    ],
)
def test_one_mistake_is_one_finding(old, new, rule, severity, place, said, sample, validate):
    (finding,) = validate(Path(SHIPPED).read_text().replace(old, new))
    assert (finding["rule"], finding["severity"], (finding["line"], finding["column"])) == (rule, severity, place)
    assert said in finding["message"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: f"{text}...\n# the end\n",
        lambda text: text.replace("false", "off").replace("768", "'768'").replace("12", "12.0").replace("0.02", "1e-5"),
        lambda text: text.replace("num_layers: 12", "dropout_rate: '0.5'"),
    ],
)
def test_files_as_people_save_them(change, sample, validate):
    text = Path(SHIPPED).read_text()
    assert validate(change(text)) == []
    assert [it["line"] for it in validate(change(text.replace("seed", "sede")))] == [3]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("content", "line", "said"),
    [
        ("", 1, "empty"),
        ("a: 1\nb: [1,\nc: 2\n", 4, "broken YAML"),
        ("a:\n\tb: 1\n", 2, "tab"),
        ("a: 1\nb: !!python/object/apply:os.mkdir [made]\n", 2, "!!python/object/apply:os.mkdir is not allowed"),
        ("a: 1\nb: 2024-13-45\n", 2, "not a possible date"),
        ("a: 1\nb: &b [*b]\n", 2, "cyclic"),
        (BOMB, 17, "limit of 500,000 values"),
        ("a: " + "[" * 50_000, 1, "limit of 100 levels"),
        (b"a: 1\nb: \xff\n", 2, "UTF-8"),
        ("a: 1\n---\nb: 2\n", 2, "second YAML document"),
        ("a: 1\n", 1, "not a params file"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_input_is_named_with_its_line(content, line, said, sample, validate):
    (finding,) = validate(content)
    assert (finding["severity"], finding["line"]) == ("error", line) and said in finding["message"]
    assert not Path("made").exists()


def test_a_directory_passes_over_other_yaml_and_says_what_was_not_checked(sample, cli):
    write({"ci.yaml": "jobs: !Ref x", "other.yaml": "trainer: {max_epochs: 3}\nmodel: {a: 1}"})
    result = cli("validate", ".")
    assert (
        result.status == 0
        and "checked 2 files" in result.err
        and "passed over 2" in result.err
        and "optimizer" in result.err
    )
    assert cli("validate", "absent.yaml").status == 2


def test_the_older_layout_takes_its_model_from_the_option_or_the_run_path(sample, cli, validate):
    assert "pass --model" in validate("model: {num_classes: 3}")[0]["message"]
    assert validate("model: {num_classes: 3}", "--model", "vit") == []
    write({"modelzoo/models/vit/configs/new.yaml": "model: {num_classes: 3, pooling: sum}"})
    assert "[wrong-choice]" in cli("validate", "modelzoo/models/vit/configs/new.yaml").out


def run_of(name, data):
    return {"trainer": {"init": {"model": {"name": name}}, "fit": {"train_dataloader": data | {"batch_size": 1}}}}


def test_with_a_table_a_model_takes_only_its_own_processors(cli, index, validate):
    write(TABLE_ZOO)
    index("zoo")
    runs = [
        run_of("big", {"data_processor": "Audio"}),
        run_of("small", {}),
        run_of("small", {"data_processor": "Audio"}),
        run_of("big", {}),
    ]
    found = validate(yaml.safe_dump({"trainer": runs}))
    assert [it["rule"] for it in found] == ["unsupported-processor", "missing-key"]
    assert validate("model: {name: big, mixed_precision: true}") == []
    schema = jsonschema.Draft202012Validator(cli("schema").json)
    assert [schema.is_valid(run) for run in runs[:3]] == [True, True, False]


CONFIGS = """
    from typing import Annotated, Literal, Union
    from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator
    class Strict(BaseModel, extra="forbid"): ...
    class Filter(Strict):
        kind: Literal["filter"]
        size: int = 1
        @model_validator(mode="before")
        def keep(cls, data):
            return {name: data[name] for name in cls.model_fields if name in data}
    class Nest(Strict):
        kind: Literal["nest"]
        inner: dict
        @model_validator(mode="before")
        def gather(cls, data):
            if "inner" not in data:
                data["inner"] = {key: data.pop(key) for key in list(data) if key != "kind"}
            return data
    def expand(value):
        if isinstance(value, str):
            return {"kind": value}
        return value
    @registry.register_model("a")
    @registry.register_config("a")
    class Config(Strict):
        part: Annotated[Union[Filter, Nest], Field(discriminator="kind"), BeforeValidator(expand)] = None
        mode: Literal["fast"] = "fast"
        count: int = 0
        @field_validator("mode", mode="before")
        def lower(cls, value):
            return value.lower()
        @model_validator(mode="before")
        def rename(cls, data):
            if "n" in data:
                data["total"] = data.pop("n")
            return data
        total: int = 0
"""


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("{mode: FAST, n: 3, part: filter}", []),
        ("{count: many}", [("wrong-type", "error")]),
        ("{stray: 1}", [("unknown-key", "error")]),
        ("{part: 3}", [("wrong-type", "error")]),
        ("{part: {kind: other}}", [("wrong-choice", "error")]),
        ("{part: {size: 1}}", [("missing-key", "error")]),
        ("{part: {kind: filter, sise: 1, size: x}}", [("ignored-key", "warning"), ("wrong-type", "error")]),
        ("{part: {kind: nest, anything: 1}}", []),
        ("{part: {kind: nest, inner: {}, anything: 1}}", [("unknown-key", "error")]),
    ],
)
def test_validators_silence_only_what_they_can_change(section, expected, index, validate):
    zoo(a=CONFIGS)
    index("zoo")
    assert [(it["rule"], it["severity"]) for it in validate(f"model: {section}", "--model", "a")] == expected


def test_a_dataclass_for_the_whole_file(index, validate):
    zoo(
        a="""
            from dataclasses import dataclass
            from typing import Tuple
            @dataclass
            class Section:
                size: int
                vocabulary: str
                sizes: Tuple[int] = (1,)
            @registry.register_model("a")
            @registry.register_config("a")
            @dataclass
            class Whole:
                model: Section
                def __post_init__(self):
                    self.complete(self.model)
                @staticmethod
                def complete(section):
                    section.vocabulary = "words.txt"
        """
    )
    index("zoo")
    assert validate("model: {size: 1, sizes: [1, 2]}", "--model", "a") == []
    assert [it["rule"] for it in validate("model: {other: 1}", "--model", "a")] == ["missing-key", "unknown-key"]


def test_the_schema_of_a_params_file(sample, cli):
    schema = cli("schema").json
    jsonschema.Draft202012Validator.check_schema(schema)
    accepts, text = jsonschema.Draft202012Validator(schema).is_valid, Path(SHIPPED).read_text()
    assert all(accepts(yaml.safe_load(path.read_text())) for path in Path("modelzoo").rglob("*.yaml"))
    for old, new in [
        ("hidden_size", "hiden_size"),
        ("num_layers: 12", "activation: gleu"),
        ("max_steps", "max_step"),
        ("32", "0"),
    ]:
        assert not accepts(yaml.safe_load(text.replace(old, new))), new


def test_the_schema_of_one_config(sample, cli):
    schema = cli("schema", "gptj").json
    assert schema["properties"]["activation"] == {
        "enum": ["gelu", "relu", "silu"],
        "description": "The nonlinearity of the feed-forward layers.",
        "default": "gelu",
    }
    assert schema["required"] == ["vocab_size"]
    assert "has no schema" in cli("schema", "NextTokenLoss").err
