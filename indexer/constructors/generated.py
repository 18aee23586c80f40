"""The signature of the constructor that `dataclasses.dataclass` makes for a class."""

from indexer.interpreter.hierarchy import is_fully_read, resolution_order
from indexer.interpreter.known import dotted_name
from indexer.interpreter.stdlib.dataclasses import dataclass_fields
from indexer.interpreter.values import Class, Deferred, Function
from indexer.registries.ledger import Simulation
from indexer.source import facts


def generated_constructor(machine: Simulation, cls: Class) -> Function | None:
    """Return a function with no body that takes what a dataclass does, or None for any other class."""
    ancestors = [base for base in resolution_order(cls) if isinstance(base, Class)]
    # The nearest class with a constructor: one that `dataclass` generated, or one that is written in its body.
    maker = next((base for base in ancestors if "__init__" in base.generated or "__init__" in base.scope.names), None)
    if maker is None or "__init__" in maker.scope.names or not is_fully_read(cls):
        return None
    if not all(_has_no_other_decorator(machine, base) for base in ancestors):
        return None
    written = {}
    for base in reversed(ancestors):
        written.update({name: statement.value for name, (statement, _) in base.scope.annotated.items()})

    parameters = [facts.Parameter("self", "positional", annotation=None, default=None)]
    for name, field in dataclass_fields(machine, maker).items():
        if field.is_parameter:
            has_default = "default" in field.options or "default_factory" in field.options
            default = (written[name] or facts.Name("...")) if has_default else None
            parameters.append(facts.Parameter(name, "keyword" if field.options["kw_only"] else "either", None, default))
    definition = facts.FunctionDef(
        "__init__", parameters, returns=None, decorators=[], doc=None, is_async=False, words="", body=[], number=0
    )
    return Function(f"{maker.target}.__init__", definition, maker.scope)


def _has_no_other_decorator(machine: Simulation, cls: Class) -> bool:
    """Pydantic's decorator of the same name, for one, makes a constructor that takes aliases and unknown keys."""
    for decorator in cls.definition.decorators:
        callee = decorator.value.function if isinstance(decorator.value, facts.Call) else decorator.value
        scope_around_class = cls.scope.parent or cls.scope
        decorating_function = machine.final(Deferred(callee, scope_around_class))
        if dotted_name(decorating_function) != "dataclasses.dataclass":
            return False
    return True
