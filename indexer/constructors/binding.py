"""Gives a call's arguments to a function's parameters, and says which of a config's keys do not fit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from indexer.configs import operations as op
from indexer.configs.tree import UNKNOWN, Table, Value
from indexer.constructors.code import Function
from indexer.constructors.uses import Fault, Use
from indexer.plumbing.errors import did_you_mean, near
from indexer.source import facts as f


@dataclass(frozen=True)
class Offer:
    """A parameter that a config can set."""

    function: Function
    parameter: f.Parameter


def bind(
    use: Use,
    function: Function,
    args: Sequence[Value],
    keywords: Table,
    names: Table,
    offers: dict[str, Offer],
    evaluate: Callable[[f.Expression], Value],
) -> list[Fault]:
    """Fills `names` with the parameters' values, and adds to `offers`."""
    faults: list[Fault] = []
    has_gap = op.GAP in args
    waiting = list(args[: args.index(op.GAP)] if has_gap else args)
    rest = keywords.copy()
    rest.has_attributes = False
    missing, takes_rest = [], False
    for parameter in function.definition.parameters:
        name, kind = parameter.name, parameter.kind
        if kind == "*":
            names[name], waiting = UNKNOWN if has_gap else tuple(waiting), []
        elif kind == "**":
            names[name], takes_rest = rest, True
        elif waiting and kind != "keyword":
            names[name] = waiting.pop(0)
            if name in rest and kind != "positional":
                faults += refusal(use, function, keywords, name, None)
                del rest[name]
        else:
            if name not in rest or name in rest.places:
                offers.setdefault(name, Offer(function, parameter))
            if name in rest and kind != "positional":
                names[name] = rest.pop(name)
                rest.places.pop(name, None)
            elif keywords.is_open or (has_gap and kind != "keyword"):
                names[name] = UNKNOWN
            elif parameter.default is not None:
                names[name] = evaluate(parameter.default)
            else:
                names[name] = UNKNOWN
                missing.append(name)
    for key in () if takes_rest else rest:
        faults += refusal(use, function, keywords, key, offers)
    if keywords.place:
        for name in missing:
            problem = f"{_callee(use, function)} needs {name!r}"
            faults.append(Fault("missing-key", keywords.place, f"{use.name}.{name}", problem, "add it here"))
    return faults


def refusal(
    use: Use, function: Function | None, keywords: Table, key: Value, offers: Mapping[str, Offer] | None
) -> list[Fault]:
    """For a key that no parameter takes, or with no `offers`, one that the code passes as well."""
    if (place := keywords.places.get(key)) is None:
        return []
    subject, callee = f"{use.name}.{key}", _callee(use, function)
    if offers is None:
        return [Fault("unknown-key", place, subject, f"{callee} gets {key!r} from the code as well", "remove it here")]
    problem = f"{callee} takes no {key!r}"
    if key in keywords.leftovers and keywords.place:
        advice = "it is left over from the base's component: add _delete_=True here, and give every key that is needed"
        return [Fault("unknown-key", keywords.place, subject, problem, advice, (place.location("set at"),))]
    if place == use.place:
        return [
            Fault("unknown-key", place, subject, problem, "the code that builds it passes that, so accept it there")
        ]
    if key == "_delete_":
        return [Fault("unknown-key", place, subject, problem, "no base has a dict here to replace, so remove it")]
    unset = [name for name in offers if name not in (use.arguments or ())]
    advice, is_close = did_you_mean(str(key), unset, 0.7) or "remove it", bool(near(str(key), unset, 0.88))
    return [Fault("unknown-key", place, subject, problem, advice, is_misspelling=is_close)]


def _callee(use: Use, function: Function | None) -> str:
    """The component by the name that was used, and the code that objects if that is something else."""
    parts = function.target.removesuffix(".__init__").split(".") if function else [use.name]
    return use.name if parts[-1] == use.name.rpartition(".")[2] else f"{use.name} (through {parts[-1]})"
