"""Turns the pattern of a `case` into a test, so that a `match` statement is an `if` to all that comes later.

case "gpt" | "bert":        subject == "gpt" or subject == "bert"
case Config() as config:    isinstance(subject, Config) and (config := subject,)
"""

import libcst as cst

from indexer.source import facts
from indexer.source.expressions import ExpressionReader, identifier

_UNKNOWN = facts.Opaque("...")


def pattern_as_test(
    pattern: cst.CSTNode | None, subject: facts.Expression, reader: ExpressionReader
) -> facts.Expression:
    """Return a test that holds where the pattern matches, and binds what it captures. None stands for `_`."""
    if pattern is None:
        return facts.Constant(True)
    if isinstance(pattern, cst.MatchValue):
        return facts.Chain(["=="], [subject, reader.read(pattern.value)])
    if isinstance(pattern, cst.MatchSingleton):
        return facts.Chain(["is"], [subject, reader.read(pattern.value)])
    if isinstance(pattern, cst.MatchOr):
        options = [pattern_as_test(option.pattern, subject, reader) for option in pattern.patterns]
        return facts.Chain(["or"] * (len(options) - 1), options)
    if isinstance(pattern, cst.MatchAs):
        test = pattern_as_test(pattern.pattern, subject, reader)
        return _capturing(test, [identifier(pattern.name)], subject) if pattern.name else test
    if isinstance(pattern, cst.MatchClass) and not (pattern.patterns or pattern.kwds):
        return facts.Call(facts.Name("isinstance"), [subject, reader.read(pattern.cls)], [], reader.site(pattern))
    # A pattern that takes its subject apart may or may not match, and what it captures is unknown.
    undecided = facts.Opaque("case " + cst.Module([]).code_for_node(pattern))
    return _capturing(undecided, _captured_names(pattern), _UNKNOWN)


def _capturing(test: facts.Expression, names: list[str], value: facts.Expression) -> facts.Expression:
    if not names:
        return test
    bindings = facts.Display("tuple", [facts.Walrus(name, value) for name in names])  # true, as it is not empty
    return facts.Chain(["and"], [test, bindings])


def _captured_names(pattern: cst.CSTNode) -> list[str]:
    names = []
    if isinstance(pattern, (cst.MatchAs, cst.MatchStar)) and pattern.name:
        names.append(identifier(pattern.name))
    elif isinstance(pattern, cst.MatchMapping) and pattern.rest:
        names.append(identifier(pattern.rest))
    for child in pattern.children:
        names += _captured_names(child)
    return names
