"""What a lockfile answers after git has merged two versions of it with `merge=union`."""

import random
from dataclasses import replace
from pathlib import Path

import pytest
from kit import ROOT, commit, git, model, seeds, write, zoo
from made_up_records import class_record, random_records, reworded, text_of_lock

from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, Field, Registration, RegistryRecord, Shape

LOCK = Path("zoo-index.lock")


def merged(base, ours, theirs):
    write({"base": text_of_lock(base).encode(), "ours": text_of_lock(ours).encode()})
    write({"theirs": text_of_lock(theirs).encode()})
    git("merge-file", "--union", "ours", "base", "theirs")
    return Index.open("ours")


def copied_model(original, name):
    """A model as people add one: a copy of another, beside it."""
    target = f"{original.target}{name}"
    return [replace(original, target=target), Registration("model", name, "zoo.MODELS", target)]


@pytest.mark.parametrize("seed", seeds(15))
def test_two_branches_that_add_models_merge_into_the_lockfile_of_both(seed):
    rng = random.Random(seed)
    base = random_records(rng, odd=False)
    classes = [record for record in base if isinstance(record, ClassRecord)]
    ours = copied_model(classes[0], "Ours")
    theirs = copied_model(rng.choice(classes[:2]), "Theirs")
    index = merged(base, base + ours, base + theirs)
    assert sorted(map(repr, index.records())) == sorted(map(repr, base + ours + theirs))
    assert index.incompleteness() == ""


@pytest.mark.parametrize("seed", seeds(15))
def test_two_branches_that_reword_the_same_docstrings_still_answer(seed):
    rng = random.Random(seed)
    base = random_records(rng, odd=False)

    def edited(record):
        if not isinstance(record, ClassRecord):
            return record
        methods = tuple(replace(method, doc=reworded(rng, method.doc)) for method in record.methods)
        return replace(record, doc=reworded(rng, record.doc), methods=methods)

    index = merged(base, list(map(edited, base)), list(map(edited, base)))
    for cls in (record for record in base if isinstance(record, ClassRecord)):
        found = index.classes[cls.target]
        assert (found.bases, found.fields) == (cls.bases, cls.fields)
        assert [method.parameters for method in found.methods] == [method.parameters for method in cls.methods]
    assert len(index.registrations) == sum(isinstance(record, Registration) for record in base)


def test_a_class_that_both_branches_changed_has_the_members_of_both_and_a_note():
    cls = class_record(random.Random(0), "zoo.Saw", doc="Cuts.")
    ours = replace(cls, doc="Cuts wood.", fields=(Field("ours"), *cls.fields))
    theirs = replace(cls, doc="Cuts steel.", fields=(Field("theirs"), *cls.fields))
    index = merged([cls], [ours], [theirs])
    assert {"ours", "theirs"} < {field.name for field in index.classes["zoo.Saw"].fields}
    assert "holds two versions of zoo.Saw, as after a merge" in index.incompleteness()


def test_text_that_one_branch_stopped_sharing_is_said_to_be_lacking():
    field = Field("depth", shape=Shape("union", (Shape("int"), Shape("none"))), doc="How deep the cut goes, at most.")
    one, two, three = (ClassRecord(f"zoo.{name}", fields=(field,)) for name in "ABZ")
    between = [ClassRecord(f"zoo.M{number}") for number in range(5)] + [RegistryRecord("zoo.MODELS")]
    index = merged([one, two, *between], [one, *between], [one, two, *between, three])
    assert index.classes["zoo.Z"].fields == (Field("depth", doc="[...]"),)
    assert "lacks some text" in index.incompleteness()


def test_two_branches_that_add_neighbours_merge(cli, names):
    zoo(a=model("a"))
    write({".gitattributes": (ROOT / ".gitattributes").read_text()})
    names("zoo")
    commit()
    for name in ("m1", "m2"):
        git("switch", "-qc", name, "main")
        zoo(**{name: model(name)})
        names("zoo")
        commit()
    git("merge", "-q", "--no-edit", "m1")
    assert [cli("describe", name, "--json").json["bases"] for name in ("m1", "m2")] == [[], []]
    lines = set(LOCK.read_text().splitlines())
    assert names() == ["a", "m1", "m2"]
    assert set(LOCK.read_text().splitlines()) == lines


def test_two_branches_that_add_fields_to_one_class_merge(sample, cli):
    write({".gitattributes": (ROOT / ".gitattributes").read_text()})
    commit()
    config = Path("modelzoo/models/vit/config.py")
    original = config.read_text()
    for name, text in (
        ("one", original.replace("    patch_size", "    added_x: int = 1\n    patch_size", 1)),
        ("two", original + "    added_y: int = 2\n"),
    ):
        git("switch", "-qc", name, "main")
        config.write_text(text)
        cli("build")
        commit()
    git("merge", "-q", "--no-edit", "one")
    described = cli("describe", "vit", "--fields")
    assert "added_x" in described.out and "added_y" in described.out
    assert cli("build", "--check").status == 0


def test_format_1_with_two_versions_of_a_class_has_the_members_of_both(cli):
    lines = (ROOT / "tests/frozen/format-1" / LOCK).read_text().splitlines()
    line = next(line for line in lines if line.startswith('{"record":"class","target":"modelzoo.models.vit.config.Vit'))
    write({LOCK: "\n".join([*lines, line.replace("patch_size", "added_x")]).encode()})
    described = cli("describe", "vit", "--fields")
    assert "added_x" in described.out and "patch_size" in described.out
    assert "two versions of modelzoo.models.vit.config.VitConfig" in described.err


def test_a_merge_of_two_formats_is_refused_and_built_over(sample, cli):
    good = LOCK.read_text()
    LOCK.write_text((ROOT / "tests/frozen/format-1" / LOCK).read_text() + good)
    assert "a merge has mixed two formats" in cli("list").err
    assert cli("build").status == 0
    assert LOCK.read_text() == good
