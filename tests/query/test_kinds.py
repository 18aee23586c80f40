"""Any kind is first class, however its registry spells it."""

import json

import pytest
from kit import write

import indexer
from indexer.lock.kinds import in_words


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("models", "model"),
        ("arch_registry", "arch"),
        ("META_ARCH_REGISTRY", "meta arch"),
        ("DatasetCatalog", "dataset"),
        ("_REGISTERED_POLICIES", "policy"),
        ("lr_scheduler", "lr scheduler"),
        ("loss", "loss"),
        ("losses", "loss"),
        ("bboxes", "bbox"),
        ("caches", "cache"),
        ("corpus", "corpus"),
        ("registry", "registry"),
        ("_", "_"),
    ],
)
def test_a_kind_reads_as_words(kind, words):
    assert in_words(kind) == words


def lockfile(*registries):
    """Each registry is its record, with `names` by kind beside it."""
    rows = [{"record": "zoo-index", "format": 1}]
    for registry in registries:
        rows.append({"record": "registry"} | {key: value for key, value in registry.items() if key != "names"})
        for kind, names in registry["names"].items():
            for name in names:
                target = f"{registry['name'].partition('.')[0]}.{kind}.{name}"
                rows.append(
                    {
                        "record": "registration",
                        "kind": kind,
                        "name": name,
                        "registry": registry["name"],
                        "target": target,
                    }
                )
    write({"zoo-index.lock": "".join(json.dumps(row) + "\n" for row in rows)})


def listed(cli, kind):
    return [row["name"] for row in cli("list", kind, "--json").json]


@pytest.mark.parametrize("kind", ["models", "model_registry", "meta_arch", "meta_arch_registry", "arch", "ARCHS"])
def test_models_are_found_whatever_the_kind_is_called(kind, cli):
    lockfile({"name": "zoo.A", "names": {kind: ["Eel"]}}, {"name": "zoo.B", "names": {"losses": ["Eel", "Dice"]}})
    assert listed(cli, "models") == listed(cli, "Model") == cli("model", "list", "--json").json == ["Eel"]
    assert cli("describe", "Eel", "--json").json["kind"] == kind
    assert cli("describe", "loss:Eel", "--json").json["kind"] == "losses"
    registry = indexer.Registry()
    assert (registry.list_models(), registry.list_loss()) == (["Eel"], ["Dice", "Eel"])
    assert registry.get_model_class("Eel").target == f"zoo.{kind}.Eel"
    assert list(registry.mapping["model"]) == list(registry.mapping[kind]) == ["Eel"]


@pytest.mark.parametrize(
    "word", ["policy", "POLICIES", "policy_registry", "Policy-Registry", "zoo.rules.POLICY_REGISTRY", "agents"]
)
def test_a_kind_by_any_spelling_or_by_an_alias_of_its_variable(word, cli):
    lockfile(
        {"name": "zoo.rules.POLICY_REGISTRY", "exports": ["zoo.AGENTS"], "names": {"policy_registry": ["Greedy"]}},
        {"name": "zoo.MODELS", "names": {"models": ["Eel"]}},
    )
    assert listed(cli, word) == ["Greedy"]


def test_an_architecture_is_no_model_where_there_are_models(cli):
    lockfile({"name": "zoo.A", "names": {"arch": ["Net"]}}, {"name": "zoo.M", "names": {"model": ["Gan"]}})
    assert (listed(cli, "models"), listed(cli, "archs")) == (["Gan"], ["Net"])


def test_a_discovered_kind_never_displaces_a_profiles(cli):
    lockfile(
        {"name": "zoo.ARCH", "profile": "fvcore", "names": {"meta_arch": ["Eel"], "backbone": ["Fin"]}},
        {"name": "zoo.TABLE", "style": "table", "names": {"model": ["Eel", "Fin"]}},
    )
    assert cli("model", "list", "--json").json == indexer.Registry().list_models() == ["Eel"]
    assert [cli("describe", name, "--json").json["kind"] for name in ("Eel", "Fin", "model:Eel")] == [
        "meta_arch",
        "backbone",
        "model",
    ]


def test_an_explicit_scope_picks_a_registry(cli):
    lockfile(
        {"name": "det.MODELS", "scope": "foo", "names": {"models": ["X"]}},
        {"name": "seg.MODELS", "names": {"models": ["X"]}},
    )
    assert [cli("describe", name, "--json").json["registry"] for name in ("foo.X", "seg.X")] == [
        "det.MODELS",
        "seg.MODELS",
    ]
    assert "models:foo.X" in cli("describe", "X").err


def test_registries_are_listed_by_kind(cli):
    lockfile(
        {"name": "zoo.registry", "profile": "cerebras", "names": {"model": ["a", "b"], "loss": ["c"]}},
        {
            "name": "zoo.TASKS",
            "file": "zoo/tasks.py",
            "style": "subclass",
            "repeats": {"tasks": "raises"},
            "names": {"tasks": ["d"]},
        },
    )
    assert cli("registries", "--json").json[0] == {
        "registry": "zoo.TASKS", "kind": "tasks", "file": "zoo/tasks.py", "count": 1, "repeat": "raises", "found_by": "subclass",
    }  # fmt: skip
    assert cli("registries").out.splitlines() == [
        "registry      kind   count  repeat   found by          file",
        "zoo.TASKS     tasks  1      raises   subclass          zoo/tasks.py",
        "zoo.registry  loss   1      unknown  profile cerebras",
        "zoo.registry  model  2      unknown  profile cerebras",
    ]
