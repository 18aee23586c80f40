"""Follows a script's code as far as the call that parses its command line, and notes what the parser is given.

Only the functions that get a parser, or lead to one, are entered. All ways through a branch are taken, and a parser
that goes anywhere out of sight is open.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from indexer.launches.parser_code import PARSING_METHODS, ParserCode
from indexer.launches.parser_methods import add_subcommand, as_it_parses, call_method
from indexer.launches.parsers import (
    REMAINDER,
    UNSEEN,
    DeclaredParser,
    Keywords,
    Known,
    ParseCall,
    new_parser,
)
from indexer.launches.scopes import (
    ImportedName,
    Leftovers,
    ParserScope,
    ScopedFunction,
    Subcommands,
    holds_parser,
    lose_sight_of,
)
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.queries import Evidence
from indexer.source import facts
from indexer.source.abilities import has_main_test

_MAX_CALLS = 200
"""How many calls are entered for one script. Functions may call each other."""
_KNOWN: dict[str, object] = {
    "builtins.int": Known.INT,
    "builtins.float": Known.FLOAT,
    "builtins.str": Known.STR,
    "argparse.REMAINDER": REMAINDER,
    "argparse.OPTIONAL": "?",
    "argparse.ZERO_OR_MORE": "*",
    "argparse.ONE_OR_MORE": "+",
    "argparse.BooleanOptionalAction": Known.BOOLEAN_OPTIONAL,
    "sys.argv": Known.ARGV,
}


class _ParsedError(Exception):
    """Every run has parsed its whole command line by now, so the rest of the script does not matter."""


class ParserSearch:
    """The search in one script."""

    def __init__(self, code: ParserCode, script: str) -> None:
        self._code = code
        self._script = script
        self._modules: dict[str, ParserScope] = {}
        self._entered: list[facts.FunctionDef] = []
        self._in_progress: list[ScopedFunction] = []
        self._fruitless: set[int] = set()
        """The identity of each function that was entered, and that neither gave a parser nor used one."""
        self._calls: list[ParseCall] = []
        self._is_sure = True
        self._reads_argv = False

    def parse_calls(self, entry: str = "") -> list[ParseCall]:
        """Return the calls that parse the command line. `entry` is the function that a console script calls."""
        try:
            scope = self._module(self._script, is_main=not entry)
            if entry:
                self._enter(self._resolved(scope.variables.get(entry)), [], {})
        except _ParsedError:
            pass
        is_changed = self._reads_argv or self._code.may_add_elsewhere(self._modules, self._entered, self._script)
        for call in self._calls:
            call.parser.is_open |= is_changed
        return self._calls

    def _module(self, path: str, *, is_main: bool = False) -> ParserScope:
        if path not in self._modules:
            scope = self._modules[path] = ParserScope(CodeBlock(self._code.library, path))
            self._block([node for node in scope.block.body if is_main or not _is_main_test(node)], scope)
        return self._modules[path]

    # Statements

    def _block(self, block: facts.Block, scope: ParserScope) -> None:
        for statement in block:
            match statement:
                case facts.Import(name="*"):
                    for name, imported in self._code.starred(scope.block.path, statement).items():
                        scope.bind(name, imported)
                case facts.Import():
                    imported = self._code.imported(scope.block.path, statement)
                    scope.bind(facts.bound_names(statement)[0], _KNOWN.get(imported.dotted, imported))
                    for path in self._code.parsing_on_import(imported, self._script):
                        self._module(path)
                case facts.FunctionDef(name):
                    scope.bind(name, ScopedFunction(statement, scope))
                case facts.Assign(targets, value) if value is not None:
                    assigned = self._value(value, scope)
                    for target in targets:
                        self._assign(target, assigned, scope)
                case facts.Augment(target) | facts.Delete(target):
                    self._assign(target, UNSEEN, scope)
                case facts.Evaluate(value):
                    self._value(value, scope)
                case facts.Exit("return", value):
                    scope.returned.append(self._value(value, scope) if value else None)
                    self._is_sure &= scope.branch is None
                case facts.If([arm, *_]) if _is_main_test(statement):
                    self._block(arm.body, scope)
                case facts.If(arms, otherwise):
                    self._branches(arms, otherwise, scope)
                case facts.Loop(target, source, body, otherwise):
                    lose_sight_of(self._value(source, scope))
                    self._assign(target, UNSEEN, scope)
                    self._perhaps(scope, body, otherwise)
                case facts.Try(body, handlers, otherwise, final):
                    self._perhaps(scope, [*body, *otherwise], *(arm.body for arm in handlers))
                    self._block(final, scope)
                case facts.With(manager, target, body):
                    lose_sight_of(self._value(manager, scope))
                    self._assign(target, UNSEEN, scope)
                    self._block(body, scope)
                case facts.ClassDef(name):
                    scope.bind(name, UNSEEN)

    def _branches(self, arms: Sequence[facts.Arm], otherwise: facts.Block, scope: ParserScope) -> None:
        for number, arm in enumerate(arms):
            test = self._value(arm.test, scope)
            if number == 0 and isinstance(test, bool):  # as for `if parser is None:` in a helper
                self._block(arm.body if test else [facts.If(arms[1:], otherwise)], scope)
                return
            self._perhaps(scope, arm.body)
        if arms:
            self._perhaps(scope, otherwise)
        else:
            self._block(otherwise, scope)

    def _perhaps(self, scope: ParserScope, *blocks: facts.Block) -> None:
        for block in blocks:
            with self._in_branch(scope):
                self._block(block, scope)
        self._is_sure &= not scope.returned

    @contextmanager
    def _in_branch(self, scope: ParserScope) -> Iterator[None]:
        outer, was_sure = scope.branch, self._is_sure
        scope.branch, self._is_sure = object(), False
        yield
        scope.branch, self._is_sure = outer, was_sure

    def _assign(self, target: facts.Expression | None, value: object, scope: ParserScope) -> None:
        match target:
            case facts.Name(name):
                scope.bind(name, value)
            case facts.Display(_, items) if isinstance(value, tuple) and len(value) == len(items):
                for item, part in zip(items, value, strict=True):
                    self._assign(item, part, scope)
            case facts.Display(_, items):
                lose_sight_of(value)
                for item in items:
                    self._assign(item, UNSEEN, scope)
            case facts.Attribute() | facts.Subscript():
                lose_sight_of(value)
                self._reads_argv |= self._value(target, scope) in (Known.ARGV, Known.COMMAND_LINE)

    # Expressions

    def _value(self, node: facts.Expression, scope: ParserScope) -> object:
        match node:
            case facts.Constant(value):
                return value
            case facts.Name(name):
                holder = scope.holder(name)
                return holder.variables[name] if holder else _KNOWN.get(f"builtins.{name}", UNSEEN)
            case facts.Attribute(owner, name):
                return self._attribute(self._value(owner, scope), name)
            case facts.Display(_, items):
                return tuple(self._value(item, scope) for item in items)
            case facts.Call():
                return self._call(node, scope)
            case facts.Subscript(owner, key):
                sequence = self._value(owner, scope)
                lose_sight_of(sequence)
                if sequence is not Known.ARGV:
                    return UNSEEN
                if isinstance(key, facts.Slice) and key.bounds[0] == facts.Constant(1) and not any(key.bounds[1:]):
                    return Known.COMMAND_LINE
                self._reads_argv |= key != facts.Constant(0)
                return UNSEEN
            case facts.Chain(operators, operands):
                return self._chain(operators, [self._value(operand, scope) for operand in operands])
            case facts.Formatted(parts):
                return self._chain(["+"], [self._text(part, scope) for part in parts])
        with self._in_branch(scope):
            for inner in facts.walk(node):
                if isinstance(inner, facts.Name | facts.Call):
                    lose_sight_of(self._value(inner, scope))
        return UNSEEN

    def _text(self, part: str | facts.FormattedValue, scope: ParserScope) -> object:
        if isinstance(part, str):
            return part
        return UNSEEN if part.conversion or part.spec else self._value(part.value, scope)

    def _chain(self, operators: Sequence[str], values: Sequence[object]) -> object:
        match list(operators), values:
            case ["is" | "is not"], [value, None] if value is None or isinstance(value, DeclaredParser | Known):
                return (value is None) == (operators[0] == "is")
            case ["or"], [None, value] | [DeclaredParser() as value, _]:
                return value
            case ["+", *_], _ if set(operators) == {"+"} and all(isinstance(value, str) for value in values):
                return "".join(map(str, values))
        lose_sight_of(tuple(values))
        self._reads_argv |= Known.ARGV in values or Known.COMMAND_LINE in values
        return UNSEEN

    def _attribute(self, owner: object, name: str) -> object:
        if isinstance(owner, ImportedName):
            dotted = f"{owner.dotted}.{name}"
            return _KNOWN.get(dotted, ImportedName(dotted, owner.importer))
        if name not in ("description", "prog", "epilog", "usage", "formatter_class"):
            lose_sight_of(owner)
        return UNSEEN

    def _resolved(self, value: object) -> object:
        """Return what an imported name is in the module of the tree that defines it."""
        seen = set()
        while isinstance(value, ImportedName) and value not in seen:
            seen.add(value)
            path, name = self._code.definition(value, self._script)
            if path:
                value = self._module(path).variables.get(name, UNSEEN)
        return value

    # Calls

    def _call(self, call: facts.Call, scope: ParserScope) -> object:
        method = call.function.name if isinstance(call.function, facts.Attribute) else ""
        owner = self._value(call.function.value if isinstance(call.function, facts.Attribute) else call.function, scope)
        arguments = [self._value(argument, scope) for argument in call.args]
        keywords: Keywords = {keyword.name: self._value(keyword.value, scope) for keyword in call.keywords}
        if method.startswith("add_") or method in PARSING_METHODS:
            owner = self._resolved(owner)
        if method in PARSING_METHODS and isinstance(owner, DeclaredParser):
            return self._parse(owner, method, arguments, keywords)
        if isinstance(owner, DeclaredParser):
            return call_method(owner, method, arguments, keywords, Evidence(scope.block, call.site), self._is_sure)
        if isinstance(owner, Subcommands):
            return add_subcommand(owner, method, arguments, keywords)

        callee = self._attribute(owner, method) if method else owner
        given = (*arguments, *keywords.values())
        if isinstance(callee, ImportedName) and callee.dotted == "argparse.ArgumentParser":
            return new_parser(keywords)
        if isinstance(callee, ImportedName) and (holds_parser(given) or self._code.may_lead_to_parser(callee)):
            callee = self._resolved(callee)
        is_wanted = isinstance(callee, ScopedFunction) and (
            holds_parser(given) or self._code.may_lead_to_parser(callee)
        )
        if is_wanted and not any(isinstance(argument, facts.Starred) for argument in call.args):
            return self._enter(callee, arguments, keywords)

        lose_sight_of(given)
        self._reads_argv |= owner is Known.ARGV
        if method in PARSING_METHODS:
            return self._parse(DeclaredParser(is_open=True), method, arguments, keywords)
        if isinstance(owner, tuple) and isinstance(call.function, facts.Attribute):  # as by `append`
            name = facts.dotted(call.function.value) or ""
            (scope.holder(name) or scope).variables[name] = UNSEEN
        return UNSEEN

    def _parse(self, parser: DeclaredParser, method: str, arguments: Sequence[object], keywords: Keywords) -> object:
        words = arguments[0] if arguments else keywords.get("args")
        parser = as_it_parses(parser, method, words)
        self._calls.append(ParseCall(parser, allows_others="known" in method, is_sure=self._is_sure))
        if self._is_sure and method == "parse_args" and (words is None or not parser.is_open):
            raise _ParsedError
        return (UNSEEN, Leftovers(parser)) if "known" in method else UNSEEN

    def _enter(self, function: object, arguments: Sequence[object], keywords: Keywords) -> object:
        given = (*arguments, *keywords.values())
        if not isinstance(function, ScopedFunction) or not self._is_worth_entering(function, given):
            lose_sight_of(given)
            return UNSEEN
        calls_before = len(self._calls)
        self._in_progress.append(function)
        result = self._run(function, arguments, keywords)
        self._in_progress.pop()
        if len(self._calls) == calls_before and not holds_parser(result) and not self._code.has_parser_words(function):
            self._fruitless.add(id(function.definition))
        return result

    def _is_worth_entering(self, function: ScopedFunction, given: tuple[object, ...]) -> bool:
        if function in self._in_progress or len(self._entered) > _MAX_CALLS:
            return False
        return holds_parser(given) or id(function.definition) not in self._fruitless

    def _run(self, function: ScopedFunction, arguments: Sequence[object], keywords: Keywords) -> object:
        definition = function.definition
        self._entered.append(definition)
        scope = ParserScope(CodeBlock(self._code.library, function.scope.block.path, definition), function.scope)
        remaining, named = list(arguments), dict(keywords)
        for parameter in definition.parameters:
            value: object = UNSEEN
            if remaining and parameter.kind in ("positional", "either"):
                value = remaining.pop(0)
            elif parameter.name in named:
                value = named.pop(parameter.name)
            elif parameter.default and None not in named:
                value = self._value(parameter.default, function.scope)
            scope.bind(parameter.name, value)
        lose_sight_of((*remaining, *named.values()))
        was_sure = self._is_sure
        self._block(scope.block.body, scope)
        self._is_sure = was_sure
        if any(value != scope.returned[0] for value in scope.returned):
            lose_sight_of(tuple(scope.returned))
            return UNSEEN
        return scope.returned[0] if scope.returned else None


def _is_main_test(statement: facts.Statement) -> bool:
    if not isinstance(statement, facts.If) or not statement.arms:
        return False
    return has_main_test([facts.Evaluate(statement.arms[0].test)])
