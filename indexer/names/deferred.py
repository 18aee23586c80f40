"""The registrations that no import makes: those in a function that start-up never calls, or under `__main__`."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from indexer.lookups.records import RegistryKey
from indexer.lookups.search import LookupSearch
from indexer.registries.ledger import Simulation
from indexer.source import facts as f

_CHANGES = r"\w*regist\w*|update|setdefault|add\w*"
_NAME_KEYWORDS = ("id", "key", "name")


@dataclass(frozen=True)
class DeferredRegistration:
    path: str
    function: str
    """Empty under `__main__`."""
    site: int
    name: str
    """The name, or how it starts."""
    is_whole: bool

    def may_be(self, name: str) -> bool:
        """A registrar may change the case of a name, or put a prefix or a suffix to it."""
        return self.name.casefold() in name.casefold()


def find_late(
    m: Simulation, search: LookupSearch, registry_key: RegistryKey, having: Callable[[str, str], Iterator[str]]
) -> list[DeferredRegistration]:
    """`having` gives the files that match a pattern, in which `{}` stands for a word."""
    entries = [it for it in search.entries if (it.registry, it.kind) == registry_key]
    called = {call.function for it in entries if it.at.frame for call in it.at.frame.stack()}
    ran = {(it.scope.module.path, it.definition.name) for it in called}
    registrars = {it.definition.name for it in called if it.scope.kind == "module"}
    for function in (it for it in called if it.scope.kind == "function" and it.scope.module.path):
        # The function that made a decorator has returned by the time that it registers.
        path = function.scope.module.path or ""
        makers = set(re.findall(r"(\w+)\.<locals>", function.scope.prefix))
        ran.update((path, name) for name in makers)
        registrars.update(
            it.name for it in m.library.statements(path) if type(it) is f.FunctionDef and it.name in makers
        )
    variables = set(search.variables(registry_key)) or {registry_key.registry.rpartition(".")[2]}
    for profile in {it.profile.name: it.profile for it in entries}.values() if entries else m.profiles:
        calls = (call for it in profile.registrars if it.kind == registry_key.kind for call in it.call)
        registrars.update(call.rpartition(".")[2] for call in calls if not call.endswith(".register"))
    is_shared = sum(it.registry == registry_key.registry for it in search.tables) > 1
    changes = rf"\w*regist\w*_{re.escape(registry_key.kind)}" if is_shared else _CHANGES
    lead = r"^[ \t]+(?!def |#|>>>)[^\n]*\b{}"
    searches = [(it, rf"{lead}(?:\.(?:{changes})\b|\[[^\n]*\] *=[^=])") for it in variables]
    searches += [(it, rf"^[ \t]+@(?:\w+\.)*{{}}\b|{lead}\(") for it in registrars]
    ways = [rf"{re.escape(it)}\.(?:{changes})" for it in variables] + [re.escape(it) for it in registrars]
    finder = _Finder(re.compile(rf"(?:.*\.)?(?:{'|'.join(ways)})"), set() if is_shared else variables)
    found: list[DeferredRegistration] = []
    for path in sorted({path for word, pattern in searches for path in having(word, pattern)}):
        for piece in _pieces(m.library.statements(path)):
            if (path, piece.name) not in ran and not (variables | registrars).isdisjoint(re.split("[ .]", piece.words)):
                body = (m.library.body(path, piece) if piece.name else piece.body) or []
                found += (DeferredRegistration(path, piece.name, *it) for it in finder.registrations(body))
    return found


@dataclass(frozen=True)
class _Finder:
    registrar: re.Pattern[str]
    variables: set[str]

    def _registers(self, node: f.Expression) -> bool:
        return bool(self.registrar.fullmatch(f.dotted(node) or ""))

    def registrations(self, body: f.Block) -> Iterator[tuple[int, str, bool]]:
        """The site of each, its name or the start of that, and whether the name is whole."""
        decorating = set()
        for node in f.walk(body):
            match node:
                case f.FunctionDef() | f.ClassDef():
                    for it in node.decorators:
                        is_bare = isinstance(it.value, f.Call) and not it.value.args and not it.value.keywords
                        if self._registers(it.value.function if isinstance(it.value, f.Call) and is_bare else it.value):
                            decorating.add(id(it.value))
                            yield it.site, node.name, True
                case f.Call(function, args, keywords, site) if id(node) not in decorating and self._registers(function):
                    given = [*(it.value for it in keywords if it.name in _NAME_KEYWORDS), *args]
                    is_plain = not any(isinstance(it.value, f.Display) for it in keywords if "alias" in (it.name or ""))
                    yield site, *_spelling(given[0] if given and is_plain else None)
                case f.Assign(targets):
                    for target in targets:
                        owner = f.dotted(target.value) if isinstance(target, f.Subscript) else None
                        if isinstance(target, f.Subscript) and (owner or "").rpartition(".")[2] in self.variables:
                            yield node.site, *_spelling(target.key)


def _spelling(node: f.Expression | None) -> tuple[str, bool]:
    match node:
        case f.Constant(str(name)):
            return name, True
        case f.Formatted([str(start), *_]) | f.Chain(["+", *_], [f.Constant(str(start)), *_]):
            return start, False
    return "", False


def _pieces(statements: Sequence[f.Statement]) -> Iterator[f.FunctionDef]:
    """The code that importing a file does not run by itself. What is under `__main__` is a function with no name."""
    for statement in statements:
        if isinstance(statement, f.FunctionDef):
            yield statement
        elif isinstance(statement, f.ClassDef):
            yield from _pieces(statement.body)
        elif isinstance(statement, f.If) and "__name__" in f.words(statement.arms[0].test):
            body = statement.arms[0].body
            yield f.FunctionDef("", (), None, (), None, False, " ".join(f.words(body)), body, 0)
