"""Module-level dicts that are registries: each key is a registered name."""

from __future__ import annotations

import fnmatch
from typing import TYPE_CHECKING

from indexer.interpreter.values import Scope, Value, primary
from indexer.registries import registering
from indexer.registries.ledger import Removal
from indexer.registries.profiles.schema import Registrar
from indexer.source import facts as f

if TYPE_CHECKING:
    from indexer.interpreter.machine import Machine


def note_assignment(m: Machine, variable: str, statement: f.Assign, value: Value, scope: Scope) -> None:
    for profile in m.profiles:
        for table in profile.tables:
            if not fnmatch.fnmatchcase(variable, table.variable) or id(value) in m.registrars.tables:
                continue
            m.at(scope, statement.site)
            if not isinstance(value, dict):
                registering.note_unknown(m, f"the keys of {variable}", value)
                continue
            option = registering.Option(Registrar((), repeat="overwrites"), variable, table.kind)
            m.registrars.tables[id(value)] = registering.Hook(profile, [option], variable), value
            m.ledger.registries.setdefault(variable, (profile, None))
            _note_literal(m, statement, value, scope)


def _note_literal(m: Machine, statement: f.Assign, table: dict[Value, Value], scope: Scope) -> None:
    """Keys that are written out are taken from the source, where a repeated one still shows."""
    items = statement.value.items if isinstance(statement.value, f.DictDisplay) else []
    written = [(item.key.value, item) for item in items if isinstance(item.key, f.Constant)]
    last = dict(written)
    for key in table:
        if key not in last:
            note_item(m, table, key, table[key])
    for key, item in written:
        m.at(scope, item.site)
        is_replaced = last[key] is not item and f.dotted(item.value)
        note_item(m, table, key, m.evaluate(item.value, scope) if is_replaced else table.get(key))


def note_item(m: Machine, table: dict[Value, Value], key: Value, value: Value) -> None:
    if found := m.registrars.tables.get(id(table)):
        hook = found[0]
        given = (
            {str(name): item for name, item in value.items() if isinstance(name, str)}
            if isinstance(value, dict)
            else {}
        )
        if entry := registering.add(m, registering.Request(hook, hook.options[0], given), key, primary(value)):
            entry.forced, entry.arguments = False, {name: registering.argument(item) for name, item in given.items()}


def note_removal(m: Machine, table: dict[Value, Value], key: Value) -> None:
    if (found := m.registrars.tables.get(id(table))) and isinstance(key, str):
        option = found[0].options[0]
        m.ledger.removals.append(
            Removal(m.site, m.owner, m.guards, (option.registry, option.kind, key), len(m.ledger.entries))
        )
