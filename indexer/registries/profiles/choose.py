"""Loads profiles, and chooses those that a tree needs."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from indexer.plumbing import codec
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.plumbing.paths import relative
from indexer.plumbing.storage import read_text
from indexer.registries.profiles.schema import Profile
from indexer.registries.tokens import code_text
from indexer.source import yamltree
from indexer.workspace.contents import Contents

_HOME = os.path.dirname(__file__)
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def built_in() -> list[Profile]:
    """In the order of their file names, which is their precedence."""
    return [from_file(os.path.join(_HOME, name)) for name in sorted(os.listdir(_HOME)) if name.endswith(".yaml")]


def from_file(path: str) -> Profile:
    try:
        data = yamltree.read(read_text(path).encode()).root.plain()
    except yamltree.YamlError as error:
        raise ZooIndexError(f"{relative(path)}:{error.line}: {error.problem}") from None
    if isinstance(data, dict):
        data.setdefault("name", os.path.splitext(os.path.basename(path))[0])
    return from_data(data, relative(path))


def from_data(data: codec.Json, origin: str) -> Profile:
    try:
        profile = codec.decode(Profile, data, strict=True)
        _check(profile)
    except codec.MisfitError as error:
        raise ZooIndexError(f"{origin}: {error}") from None
    return profile


def _check(profile: Profile) -> None:
    if not (profile.registrars or profile.tables or profile.names):
        raise codec.MisfitError("a profile needs at least one registrar or table", "registrars")
    for number, name in enumerate(profile.names):
        if not all(name.at.split(".")):
            raise codec.MisfitError("expected keys with dots between them, as `model.type`", f"names[{number}].at")
    if profile.manifest and not any(registrar.action == "entry" for registrar in profile.registrars):
        raise codec.MisfitError("a manifest needs a registrar whose action is `entry`", "manifest")
    for number, registrar in enumerate(profile.registrars):
        key = f"registrars[{number}]"
        for call in registrar.call or ("",):
            if not re.fullmatch(r"[\w.*]+\.\w+(\{kind\}\w*)?", call):
                raise codec.MisfitError(f"expected a dotted name, as `pkg.TOOLS.add`, found {call!r}", f"{key}.call")
        known = {"variable", "package"}
        if registrar.action != "register" or all("{kind}" in call for call in registrar.call):
            known.add("kind")
        for part in ("kind", "registry"):
            for placeholder in set(_PLACEHOLDER.findall(getattr(registrar, part))) - known:
                problem = "this key is required" if placeholder == "kind" else f"{{{placeholder}}} stands for nothing"
                raise codec.MisfitError(problem, f"{key}.{part}")
    for key, layout in profile.layouts.items():
        if key not in layout.keys or layout.holds != "keys" or layout.many != "no" or layout.installed:
            raise codec.MisfitError("a layout is a mapping that has its own name among its keys", f"layouts.{key}")
    for number, table in enumerate(profile.tables):
        if not re.fullmatch(r"[\w.*]+\.\w+", table.variable):
            raise codec.MisfitError("expected a dotted name, as `pkg.tools.TOOLS`", f"tables[{number}].variable")


def choose(
    asked: Sequence[str], own: Sequence[Profile], contents: Contents, inherited: Iterable[str] = ()
) -> list[Profile]:
    """The team's `own` profiles, then those `asked` for by name or file, or else those whose marks the tree bears."""
    known = {profile.name: profile for profile in built_in()}
    chosen = list(own)
    for name in asked:
        if name in known:
            chosen.append(known[name])
        elif is_file_name(name):
            chosen.append(replace(from_file(name), origin=name))
        else:
            advice = did_you_mean(name, known) or f"choose from {', '.join(sorted(known))}, or name a .yaml file"
            raise ZooIndexError(sentence(f"there is no profile {name!r}", advice))
    if known.keys().isdisjoint(asked):
        inherited = set(inherited)
        chosen += [profile for profile in known.values() if profile.name in inherited or _is_seen(profile, contents)]
    return chosen


def is_file_name(name: str) -> bool:
    return name.endswith((".yaml", ".yml"))


def _is_seen(profile: Profile, contents: Contents) -> bool:
    endings = (".py", profile.manifest.file) if profile.manifest else ".py"
    sources = [path for path in contents if path.endswith(endings)]
    if any(path.endswith(profile.detect) for path in contents):
        return True
    return any(_bears(contents, path, mark) for path in sources for mark in profile.detect)


def _bears(contents: Contents, path: str, mark: str) -> bool:
    """Tell whether a mark stands in a file's code. A comment or a docstring brings no profile in."""
    if not contents.holds(path, mark):
        return False
    # The answer rests on the lines that hold the mark and on where long strings lie, and so outlives other edits.
    contents.find(path, f"(?m)^.*{re.escape(mark)}.*$|\"\"\"|'''")
    return mark in code_text(contents.unnoted(path))
