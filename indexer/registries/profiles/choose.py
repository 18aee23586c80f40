"""Reads profiles, and chooses those that apply to a tree: the ones that the user names, or that its code calls for."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from indexer.plumbing import codec
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.plumbing.paths import relative
from indexer.plumbing.storage import read_text
from indexer.registries.profiles.schema import Profile, Registrar
from indexer.registries.tokens import is_in_code
from indexer.source import yamltree
from indexer.workspace.contents import Contents

_HOME = os.path.dirname(__file__)
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_CALL = re.compile(r"[\w.*]+\.\w+(\{kind\}\w*)?")
_VARIABLE = re.compile(r"[\w.*]+\.\w+")
_LONG_STRING_QUOTES = "\"\"\"|'''"


def choose(
    asked: Sequence[str], own: Sequence[Profile], contents: Contents, inherited: Iterable[str] = ()
) -> list[Profile]:
    """Return the team's `own` profiles, then those `asked` for by name or by file.

    Unless a built-in one is asked for, those follow that the tree shows signs of, or that an upstream has `inherited`.
    """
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
    """Tell whether what `--profile` is given names a file, and no built-in profile."""
    return name.endswith((".yaml", ".yml"))


def _is_seen(profile: Profile, contents: Contents) -> bool:
    """Tell whether one of a profile's marks ends a path of the tree, or stands in its code or its manifest."""
    if any(path.endswith(profile.detect) for path in contents):
        return True
    endings = (".py", profile.manifest.file) if profile.manifest else ".py"
    sources = [path for path in contents if path.endswith(endings)]
    for mark in profile.detect:
        if any(_bears(contents, path, mark) for path in contents.each_holding(mark, sources)):
            return True
    return False


def _bears(contents: Contents, path: str, mark: str) -> bool:
    """Tell whether a mark that a file has stands in its code. A comment or a docstring brings no profile in."""
    # The answer rests on the lines that hold the mark and on where long strings lie. With only those noted, a kept
    # result outlives other edits to the file.
    contents.find(path, f"(?m)^.*{re.escape(mark)}.*$|{_LONG_STRING_QUOTES}")
    return is_in_code(mark, contents.unnoted(path))


# Reading a profile


@cache
def built_in() -> Sequence[Profile]:
    """Return the profiles that come with the tool, in the order of their file names, which is their precedence."""
    return [from_file(os.path.join(_HOME, name)) for name in sorted(os.listdir(_HOME)) if name.endswith(".yaml")]


def from_file(path: str) -> Profile:
    """Return the profile in a YAML file. Unless it has a name, it gets that of the file."""
    try:
        data = yamltree.read(read_text(path).encode()).root.plain()
    except yamltree.YamlError as error:
        raise ZooIndexError(f"{relative(path)}:{error.line}: {error.problem}") from None
    if isinstance(data, dict):
        data.setdefault("name", os.path.splitext(os.path.basename(path))[0])
    return from_data(data, relative(path))


def from_data(data: codec.Json, origin: str) -> Profile:
    """Return the profile that plain data describes. An error names `origin` and the key at fault."""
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
        _check_registrar(registrar, f"registrars[{number}]")
    for key, layout in profile.layouts.items():
        if key not in layout.keys or layout.holds != "keys" or layout.many != "no" or layout.installed:
            raise codec.MisfitError("a layout is a mapping that has its own name among its keys", f"layouts.{key}")
    for number, table in enumerate(profile.tables):
        if not _VARIABLE.fullmatch(table.variable):
            raise codec.MisfitError("expected a dotted name, as `pkg.tools.TOOLS`", f"tables[{number}].variable")


def _check_registrar(registrar: Registrar, key: str) -> None:
    for call in registrar.call or ("",):
        if not _CALL.fullmatch(call):
            raise codec.MisfitError(f"expected a dotted name, as `pkg.TOOLS.add`, found {call!r}", f"{key}.call")
    known = {"variable", "package"}
    if registrar.action != "register" or all("{kind}" in call for call in registrar.call):
        known.add("kind")
    for field, template in (("kind", registrar.kind), ("registry", registrar.registry)):
        for placeholder in _PLACEHOLDER.findall(template):
            if placeholder in known:
                continue
            # `{kind}` is the default, so here the user has left the key out.
            problem = "this key is required" if placeholder == "kind" else f"{{{placeholder}}} stands for nothing"
            raise codec.MisfitError(problem, f"{key}.{field}")
