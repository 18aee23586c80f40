"""Writes the registration that a class or function lacks, after the pattern of one that the zoo already has."""

import re

from indexer.explain.explanations import Addition
from indexer.interpreter.hierarchy import bases_of
from indexer.interpreter.values import Class, Function
from indexer.plumbing.paths import ancestors, is_within
from indexer.registries.ledger import Entry
from indexer.zoo.assemble import Zoo
from indexer.zoo.cerebras.unlisted import config_if_listed, names_accepted


def registration_to_add(zoo: Zoo, definition: Class | Function, name: str) -> Addition | None:
    """Return what would register a definition under a name. None if the zoo has no registration to imitate."""
    example = max(zoo.entries, key=lambda entry: _likeness(entry, definition), default=None)
    if example is None:
        return None
    if example.site.path.endswith(".py"):
        return _like_code(zoo, example, definition, name)
    if example.implied:
        return Addition(example.site.path, f"- {definition.target}", "to the list of each model that uses it")
    return _like_table_entry(zoo, example, definition, name)


def _likeness(entry: Entry, definition: Class | Function) -> tuple[bool, bool, bool, int]:
    """Return a key that is greatest for what a definition was copied from, then a relative, then a neighbour."""
    registered = entry.value
    is_relative = False
    if isinstance(registered, Class) and isinstance(definition, Class):
        family = {id(base) for base in bases_of(definition) if isinstance(base, Class)}
        is_relative = any(id(member) in family for member in (registered, *bases_of(registered)))

    file = entry.site.path
    if isinstance(registered, Class | Function) and registered.scope.module.path:
        file = registered.scope.module.path
    shared_folders = sum(is_within(file, folder) for folder in ancestors(definition.scope.module.path or ""))
    is_namesake = (entry.target or "").endswith(f".{definition.definition.name}")
    return type(registered) is type(definition), is_namesake, is_relative, shared_folders


def _like_table_entry(zoo: Zoo, example: Entry, definition: Class | Function, name: str) -> Addition:
    """Return an entry for a table of models, with the data processors of the example, since it must list some."""
    where = "as an entry like the others"
    key = example.profile.links.discriminators.get(example.kind, "")
    config = config_if_listed(zoo.machine, definition, example) if isinstance(definition, Class) else None
    accepted = names_accepted(zoo.machine, config, key) if config else None
    if config and accepted is not None and name not in accepted:
        taken = {entry.name for entry in zoo.entries if entry.kind == example.kind}
        if free := [other for other in accepted if other not in taken]:
            name = free[0]  # the one that the class is written for
        else:
            where += f", and in {config.definition.name} let `{key}` be Literal[{name!r}]"

    registrar = next(registrar for registrar in example.profile.registrars if registrar.action == "entry")
    lines = [f"- {registrar.name}: {name}", f"  {registrar.target}: {definition.target}"]
    for list_key in registrar.references:
        lines.append(f"  {list_key}:")
        lines += [f"  - {target}" for target in _targets_listed_by(zoo, example)]
    return Addition(example.site.path, "\n".join(lines), where)


def _targets_listed_by(zoo: Zoo, example: Entry) -> list[str]:
    """Return those of the classes that an entry lists which are there."""
    missing = {entry.target for entry in zoo.entries if entry.missing}
    return [target for target in example.pinned or () if target not in missing]


def _like_code(zoo: Zoo, example: Entry, definition: Class | Function, name: str) -> Addition:
    """Return the example's line of code, with the new name and definition put in."""
    line_number = zoo.location(example.site).line
    lines = zoo.machine.library.content(example.site.path).splitlines()
    line = lines[line_number - 1].decode("utf-8-sig", "replace").strip()
    own_file = definition.scope.module.path or ""
    own_name = definition.definition.name

    if line.startswith("@"):
        decorator, bracket, arguments = line.partition("(")
        if bracket:
            example_gives_name = f"'{example.name}'" in arguments or f'"{example.name}"' in arguments
            decorator += f'("{name}")' if example_gives_name or name != own_name else "()"
        return Addition(own_file, decorator, f"above {own_name}")

    line = re.sub(rf"""(["']){re.escape(example.name)}\1""", lambda match: match[1] + name + match[1], line)
    if example.target:
        line = re.sub(rf"\b{re.escape(example.target.rpartition('.')[2])}\b", own_name, line)
    if line.startswith("class "):  # a subclass registers itself
        return Addition(own_file, line, "in place of its class statement")
    return Addition(example.site.path, line, f"beside line {line_number}")
