"""Puts what yacs refuses, and what we could not see of the defaults, into words."""

from indexer.constructors.uses import Fault
from indexer.frameworks.yacs.defaults import Unread
from indexer.frameworks.yacs.judging import Objection, Refusal
from indexer.plumbing.doubts import Doubt, Reason
from indexer.plumbing.findings import Location, suggest
from indexer.workspace.library import Library


def fault_for(refusal: Refusal) -> Fault:
    name = refusal.name
    if refusal.objection is Objection.WRONG_TYPE:
        expected = " or ".join(refusal.choices)
        problem = f"{name} is {refusal.given_type} here and {expected} in the defaults, which yacs refuses"
        is_whole_number = (refusal.given_type, expected) == ("an int", "a float")
        advice = "write it with a decimal point" if is_whole_number else f"write {expected}, or change the default"
        return Fault("wrong-type", refusal.place, name, problem, advice)
    if refusal.objection is Objection.RENAMED:
        new_name = refusal.choices[0]
        advice = f"write {new_name}" if new_name else "write its new name"
        return Fault("unknown-key", refusal.place, name, f"the defaults have renamed {name}", advice)
    suggestion = suggest(refusal.keys[-1], refusal.choices, 0.75)
    advice = suggestion.question or "remove it, or add it to the defaults"
    return Fault("unknown-key", refusal.place, name, f"the defaults declare no {name}", advice, suggestion=suggestion)


def doubt_for(unread: Unread, place: Location, subject: str, library: Library) -> Doubt:
    package = unread.package
    if package and not library.locate(package) and package not in library.packages.values():
        return Doubt(Reason.NOT_INSTALLED, place, subject, package)
    return Doubt(Reason.NOT_FOLLOWED, place, subject, "what the defaults declare")
