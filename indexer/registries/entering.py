"""Makes the ledger's entry for one name of a registrar's call, with all that the call's other arguments say."""

from dataclasses import field

from indexer.interpreter import operators
from indexer.interpreter.known import possible_items, primary, sequence_items, text_of, to_json, unwrapped
from indexer.interpreter.values import Keywords, Value
from indexer.plumbing.codec import ABSENT
from indexer.plumbing.dataclass import dataclass
from indexer.registries import refusals
from indexer.registries.arguments import argument_as_json
from indexer.registries.hooks import CallForm, Hook, SourceRun
from indexer.registries.ledger import Entry, Simulation
from indexer.registries.profiles.schema import Registrar
from indexer.registries.targets import target_name
from indexer.registries.unknowns import note_unknown, note_unnamed


@dataclass(frozen=True)
class RegistrarCall:
    """One call of a registrar: its arguments by their names in the profile, and what its source did with them."""

    hook: Hook
    form: CallForm
    given: Keywords
    run: SourceRun = field(default_factory=SourceRun)

    @property
    def registrar(self) -> Registrar:
        return self.form.registrar

    def argument(self, parameter: str) -> Value:
        """Return a parameter's value: None if it is left out, and unknown if a `**` may hold it."""
        return self.given.get(parameter, self.given.get("**"))


def enter_name(simulation: Simulation, call: RegistrarCall, name: Value, target: Value) -> Entry | None:
    """Add the entry of one name to the ledger and return it, or note that the name cannot be worked out."""
    hook, form, registrar = call.hook, call.form, call.registrar
    text = text_of(name)
    if text is None or to_json(text) is ABSENT:
        note_unnamed(simulation, form.registry, form.kind, name, target)
        return None
    refusals.check_name(simulation, hook, registrar, text)
    simulation.renew_budget()  # a loop that registers is followed to its end, however long
    entry = Entry(simulation.now(), hook.profile, form.registry, form.kind, text, registrar.repeat)
    if entry.repeat == "unknown" and refusals.keeps_no_names(hook, call.run):
        entry.repeat = "allowed"
    entry.value = unwrapped(target)
    entry.target = target_name(simulation, target)
    if registrar.force in call.given:
        entry.forced = operators.truth(simulation, call.given[registrar.force]) is not False
    entry.refused_for = registrar.refuses
    entry.config = primary(call.given.get(registrar.config))
    for parameter, value in call.given.items():
        if parameter not in (registrar.target, "**"):
            entry.arguments[parameter] = argument_as_json(value)
    for parameter, kind in registrar.references.items():
        entry.references[kind] = _listed_names(simulation, entry, kind, call.given.get(parameter) or ())
        if refusals.lacks_kind(hook, kind):
            entry.unregistrable_kinds += (kind,)
    simulation.ledger.entries.append(entry)
    return entry


def one_or_many(value: Value) -> list[Value]:
    """Return the items that a list or a tuple may have, or else the value alone."""
    items = sequence_items(value)
    return possible_items([value] if items is None else items)


def _listed_names(simulation: Simulation, entry: Entry, kind: str, listed: Value) -> tuple[str, ...]:
    """Return the names in an argument such as `datasetprocessor=["Text"]`, and note those that are not known."""
    names = []
    for item in one_or_many(listed):
        name = text_of(item)
        if name is None:
            note_unknown(simulation, f"a {kind} name that {entry.subject} lists", item)
        elif name not in names:
            names.append(name)
    return tuple(names)
