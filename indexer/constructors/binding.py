"""Gives a call's arguments to a function's parameters, and says which of a config's keys do not fit."""

import shlex
from collections.abc import Callable, Hashable, Mapping, Sequence

from indexer.configs.operations import GAP
from indexer.configs.tree import UNKNOWN, ConfigTable
from indexer.constructors.code import Function
from indexer.constructors.uses import Fault, Use
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import CLOSE
from indexer.plumbing.findings import suggest
from indexer.plumbing.key_advice import advise_on_key
from indexer.plumbing.spelling import intended, is_misspelling
from indexer.source import facts
from indexer.source.argument_map import map_arguments


@dataclass(frozen=True)
class Offer:
    """A parameter that a config can set."""

    function: Function
    parameter: facts.Parameter


def bind(
    use: Use,
    function: Function,
    args: Sequence[object],
    keywords: ConfigTable,
    variables: ConfigTable,
    offers: dict[str, Offer],
    evaluate_default: Callable[[facts.Expression], object],
) -> list[Fault]:
    """Fill `variables` with the parameters' values, add the parameters to `offers`, and return the call's faults."""
    parameters = function.definition.parameters
    has_unknown_args = GAP in args  # as after `*args` of an unknown length
    if has_unknown_args:
        args = args[: args.index(GAP)]
    mapped = map_arguments(parameters, len(args), keywords)

    for parameter in parameters:
        is_set_by_code = parameter.name in keywords and parameter.name not in keywords.places
        if "*" not in parameter.kind and parameter.name not in mapped.positions and not is_set_by_code:
            offers.setdefault(parameter.name, Offer(function, parameter))

    for name, position in mapped.positions.items():
        variables[name] = args[position]
    if mapped.rest_of_positions:
        variables[mapped.rest_of_positions] = UNKNOWN if has_unknown_args else tuple(args[len(mapped.positions) :])

    extra = keywords.without(*mapped.given_twice)
    extra.has_attributes = False  # `**kwargs` is a plain dict
    for name in mapped.by_keyword:
        variables[name] = extra.pop(name)
        extra.places.pop(name, None)

    missing = []
    for parameter in mapped.unfilled:
        variables[parameter.name] = UNKNOWN
        if keywords.is_open or (has_unknown_args and parameter.kind != "keyword"):
            continue
        if parameter.default is None:
            missing.append(parameter.name)
        else:
            variables[parameter.name] = evaluate_default(parameter.default)

    faults = []
    for name in mapped.given_twice:
        faults += key_given_twice(use, function, keywords, name)
    if mapped.rest_of_keywords:
        variables[mapped.rest_of_keywords] = extra
    else:
        for key in extra:
            faults += key_not_taken(use, function, keywords, key, offers)
    if keywords.place:
        for name in missing:
            problem = f"{_callee_in_words(use, function)} needs {name!r}"
            faults.append(Fault("missing-key", keywords.place, f"{use.name}.{name}", problem, "add it here"))
    return faults


def key_given_twice(use: Use, function: Function, keywords: ConfigTable, key: Hashable) -> list[Fault]:
    """Return the fault of a key that the code passes as well. There is none unless a config wrote the key."""
    place = keywords.places.get(key)
    if place is None:
        return []
    problem = f"{_callee_in_words(use, function)} gets {key!r} from the code as well"
    return [Fault("unknown-key", place, f"{use.name}.{key}", problem, "remove it here")]


def key_not_taken(
    use: Use, function: Function | None, keywords: ConfigTable, key: Hashable, offers: Mapping[str, Offer]
) -> list[Fault]:
    """Return the fault of a key that no parameter takes. There is none unless a config wrote the key."""
    place = keywords.places.get(key)
    if place is None:
        return []
    subject = f"{use.name}.{key}"
    problem = f"{_callee_in_words(use, function)} takes no {key!r}"
    if key in keywords.leftovers and keywords.place:
        advice = "it is left over from the base's component: add _delete_=True here, and give every key that is needed"
        written = place.location(f"{key!r} is set at")
        cause = f"no _delete_ at {keywords.place}"
        return [Fault("unknown-key", keywords.place, subject, problem, advice, (written,), cause=cause)]
    if place == use.place:
        advice = "the code that builds it passes that, so accept it there"
        return [Fault("unknown-key", place, subject, problem, advice)]
    if key == "_delete_":
        return [Fault("unknown-key", place, subject, problem, "no base has a dict here to replace, so remove it")]
    unset = [name for name in offers if name not in (use.arguments or ())]
    # A slip in a later file or an override is meant for a key that an earlier one has set.
    set_in_this_file = {name for name, other in keywords.places.items() if other.file == place.file}
    replaceable = [name for name in offers if name in unset or name not in set_in_this_file]
    suggestion = suggest(str(key), intended(str(key), offers) or replaceable, CLOSE)
    advice = suggestion.question or advise_on_key(str(key), unset, f"zoo-index describe {shlex.quote(use.name)}")
    is_slip = is_misspelling(str(key), unset)
    return [Fault("unknown-key", place, subject, problem, advice, is_misspelling=is_slip, suggestion=suggestion)]


def _callee_in_words(use: Use, function: Function | None) -> str:
    """Return the component by the name that was used, and the code that objects if that is something else."""
    if function is None:
        return use.name
    owner = function.target.removesuffix(".__init__").rpartition(".")[2]
    if owner == use.name.rpartition(".")[2]:
        return use.name
    return f"{use.name} (through {owner})"
