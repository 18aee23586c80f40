"""Random config folders and command lines compose, resolve and fail as they do in real Hydra."""

import random
import warnings
from pathlib import Path

import hydra
import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from kit import seeds, write
from omegaconf import OmegaConf

from indexer.configs.tree import ConfigError, Place, read_disk, to_json
from indexer.frameworks.hydra.composing import Primary, compose
from indexer.frameworks.hydra.files import read_values
from indexer.frameworks.hydra.overrides import Sweep, parse_override
from indexer.frameworks.hydra.resolving import InterpolationError, Resolver, ValueAtPath
from indexer.frameworks.hydra.search_path import ConfigFolders, SearchPath

GROUPS = {"db": ["db/engine"], "db/engine": [], "net": ["db"], "trial": ["net", "db"]}
"""Each with the groups that its options may list."""
OPTIONS = ["one", "two", "more/three"]
KEYS = ["a", "b", "c", "db", "net"]
SCALARS = ["1", "1e-3", "'1e-3'", "yes", "null", "text", "???", "010", "2024-01-31", "[1, 2]", "{}", "1.5"]
REFERENCES = ["${a}", "${.b}", "${..c}", "${db.a}", "x${net.b}", "${oc.select:c,5}", "${db}", r"\${a}"]
PACKAGES = ["_global_", "_here_", "other", "_global_.far.away", "_group_"]
VALUES = ["7", "null", "[1,[a]]", "{a:1}", "{z:{y:2}}", "'two words'", "${a}", "???", "1e-3"]
REFUSED = "refused"


def by_hydra(folder, words, version_base="1.3"):
    """Return the config as written and as resolved. Each is REFUSED if it raises."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with hydra.initialize_config_dir(str(Path(folder).absolute()), version_base=version_base):
                config = hydra.compose("config", words)
    except Exception:
        return REFUSED, REFUSED
    try:
        return OmegaConf.to_container(config), OmegaConf.to_container(config, resolve=True)
    except Exception:
        return OmegaConf.to_container(config), REFUSED


def by_us(folder, words, version_base="1.3"):
    def listing(path):
        return sorted(child.name for child in Path(path).glob("*"))

    folders = [Path(folder).absolute().as_posix()]
    search_path = SearchPath(ConfigFolders(read_disk, listing), folders, is_legacy=version_base == "1.1")
    try:
        overrides = [parse_override(word, Place("command")) for word in words]
        values = compose(Primary(search_path, "config", Place("app"), lambda _: None), overrides).values
    except ConfigError:
        return REFUSED, REFUSED
    errors = []
    try:
        resolved = Resolver(values).resolve_deeply(ValueAtPath(values, ()), errors)
    except InterpolationError:
        return to_json(values), REFUSED
    return to_json(values), REFUSED if errors else to_json(resolved)


def random_mapping(dice, depth=0):
    items = []
    for key in dice.sample(KEYS, dice.randint(1, 4)):
        if depth < 2 and (key in GROUPS or dice.random() < 0.2):
            value = random_mapping(dice, depth + 1)
        elif dice.random() < 0.08:
            value = f"'{dice.choice(REFERENCES)}'"
        else:
            value = dice.choice(SCALARS).replace("???", "'???'")
        items.append(f"{key}: {value}")
    return "{" + ", ".join(items) + "}"


def random_entry(dice, home, group):
    written = group.removeprefix(f"{home}/") if group.startswith(f"{home}/") or not home else f"/{group}"
    package = f"@{dice.choice(PACKAGES)}" if dice.random() < 0.2 else ""
    option = dice.choice(OPTIONS)
    usual = f"{written}{package}: {option}"
    rare = [
        f"{written}/{option}{package}",
        f"{written}{package}: [one, two]",
        f"{written}: null",
        f"optional {written}: absent",
        f"{written}: ${{{dice.choice(['db', 'net'])}}}",
    ]
    return dice.choice(rare) if dice.random() < 0.3 else usual


def random_file(dice, home, groups):
    header = ""
    if home == "trial" or dice.random() < 0.2:
        header = f"# @package {dice.choice(['_global_', '_global_', '_global_', 'moved', '_group_'])}\n"
    chance = 0.2 if home else 0.85
    entries = [random_entry(dice, home, group) for group in groups if dice.random() < chance]
    if home == "trial" and dice.random() < 0.6:
        entries.append(f"override /{dice.choice(groups)}: {dice.choice([*OPTIONS, 'null'])}")
    if dice.random() < 0.5:
        entries.insert(dice.randint(0, len(entries)), "_self_")
    defaults = "defaults:\n" + "".join(f"  - {entry}\n" for entry in entries) if entries else ""
    body = "".join(f"{key}: {random_mapping(dice, 1)}\n" for key in dice.sample(KEYS[2:], dice.randint(0, 2)))
    return f"{header}{defaults}{body}a: {dice.choice(SCALARS)}\nb: '{dice.choice(['plain', 'b', *REFERENCES[:1]])}'\n"


def random_word(dice):
    if dice.random() < 0.45:
        group = dice.choice([*GROUPS, "db@other"])
        option = dice.choice(OPTIONS)
        return dice.choice([f"{group}={option}"] * 3 + [f"+{group}={option}", f"~{group}", f"{group}=[one,two]"])
    key = ".".join(dice.choices([*KEYS, "0"], k=dice.randint(1, 2)))
    if dice.random() < 0.15:
        return f"~{key}"
    return f"{dice.choice(['', '', '+', '++'])}{key}={dice.choice(VALUES)}"


@pytest.mark.parametrize("seed", seeds(8))
def test_random_configs_compose_as_in_hydra(seed):
    dice = random.Random(seed)
    files = {"conf/config.yaml": random_file(dice, "", ["db", "net", "trial"])}
    for group, inner in GROUPS.items():
        files |= {f"conf/{group}/{option}.yaml": random_file(dice, group, inner) for option in OPTIONS}
    write(files)
    version_base = dice.choice(["1.1", "1.3"])
    for length in (0, 1, 1, 1, 2):
        words = [random_word(dice) for _ in range(length)]
        # By their text, so that the order of keys counts, and 1 is neither 1.0 nor true.
        assert repr(by_us("conf", words, version_base)) == repr(by_hydra("conf", words, version_base)), words


@pytest.mark.parametrize("seed", seeds(3))
def test_random_words_parse_as_in_hydra(seed):
    dice = random.Random(seed)
    pieces = [*"ab10.-_ ,:[]{}'\"=+/@\\", "e3", "null", "True", "${a}", "int(", ")", "inf", "é"]
    parser = OverridesParser.create()
    for _ in range(200):
        head = dice.choice(["k=", "k=", "+a.b=", "~k", "g/h@p=", "++k=[", "k={a:"])
        word = head + "".join(dice.choices(pieces, k=dice.randint(0, 4)))
        try:
            override = parser.parse_overrides([word])[0]
            expected = "sweep" if override.is_sweep_override() else to_json(override.value())
        except Exception:
            expected = REFUSED
        try:
            value = parse_override(word, Place("command")).value
            found = "sweep" if isinstance(value, Sweep) else to_json(value)
        except ConfigError:
            found = REFUSED
        assert repr(found) == repr(expected), word


@pytest.mark.parametrize("seed", seeds(3))
def test_random_interpolations_are_malformed_as_in_omegaconf(seed):
    dice = random.Random(seed)
    pieces = [*"ab1.. ,::[]{}}'\"(*/", "${", "${a}", "f:"]
    for _ in range(200):
        text = "${" + "".join(dice.choices(pieces, k=dice.randint(0, 5))) + "}"
        source = "key: '" + text.replace("'", "''") + "'"
        assert is_accepted(read_values, "config.yaml", source.encode()) == is_accepted(OmegaConf.create, source), text


def is_accepted(read, *arguments):
    try:
        read(*arguments)
    except Exception:
        return False
    return True


@pytest.mark.parametrize(("home", "is_refused"), [("conf/hydra/output/own.yaml", False), ("conf/extra/own.yaml", True)])
def test_only_an_option_of_hydras_own_groups_may_add_to_its_settings(home, is_refused):
    entry = "extra: own" if "extra" in home else "override hydra/output: own"
    write({"conf/config.yaml": f"defaults:\n  - {entry}\n", home: "# @package hydra\nrun: {dir: out, subdir: a}\n"})
    assert by_us("conf", []) == by_hydra("conf", [])
    assert (by_us("conf", []) == (REFUSED, REFUSED)) == is_refused
