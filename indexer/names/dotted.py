"""What a dotted path in a config names, for a program that is run from the config's own project."""

import re

from indexer.constructors.catalogue import Holdings
from indexer.constructors.code import Class, Code, Function
from indexer.constructors.uses import NO_REGISTRY, Answer, Use
from indexer.interpreter.standard_names import fixed_names
from indexer.interpreter.values import External
from indexer.plumbing.errors import did_you_mean, near
from indexer.plumbing.paths import relative
from indexer.registries.ledger import Simulation
from indexer.source import facts as f

NOT_HERE = "there is no such module here"
_OPEN = Answer("open")
_DYNAMIC = re.compile(rb"import \*|__getattr__|globals\(\)|locals\(\)|vars\(|sys\.modules|setattr\(|exec\(|[Ll]azy")


def find_dotted(code: Code, holdings: Holdings, m: Simulation, use: Use) -> Answer:
    dotted, config = str(use.name), use.place.file if use.place else "/"
    parts = dotted.split(".")
    # The longest start of it that is a module. What follows are attributes.
    tries = ((count, holdings.import_from(config, ".".join(parts[:count]))) for count in range(len(parts) - 1, 0, -1))
    if not m.finder.top(parts[0], config, [m.library.tree.home]):
        return _outside(code, m, dotted)
    refusal = holdings.import_from(config, ".".join(parts[:-1]))
    count, found = next(((count, it) for count, it in tries if not it.problem), (0, refusal))
    is_file = bool(found.files) and found.files[-1].removesuffix(".py").removesuffix("/__init__").endswith(
        f"/{parts[count - 1]}"
    )
    if found.is_absent or not is_file:
        return _refused(dotted, refusal.problem, refusal.advice) if refusal.problem else _moved(m, dotted)
    path, name = found.files[-1], parts[count]
    with m.aside():
        module = m.import_file(path)
    statements = m.library.statements(path)
    bound = {it for statement in statements for it in f.bound_names(statement)} | set(module.scope.names.named())
    if name in bound:
        value = code.reveal(code.attribute(module, name))
        # A method is left unfollowed, as it is not called the way that it is written.
        return _answer(value, dotted) if count == len(parts) - 1 else _OPEN
    text = m.library.content(path)
    is_dynamic = (
        module.stars
        or module.scope.names.gap
        or "__getattr__" in bound
        or re.search(rb"globals\(\)|sys\.modules", text)
    )
    is_module = holdings.import_from(config, dotted).problem == ""
    if is_dynamic or is_module or not isinstance(m.library.facts(path), f.FileFacts):
        return _OPEN
    if count < len(parts) - 1:
        return _refused(dotted, refusal.problem, refusal.advice)
    return _refused(dotted, f"{'.'.join(parts[:count])} has no {name!r}", did_you_mean(name, bound - {"*"}, 0.7))


def _outside(code: Code, m: Simulation, dotted: str) -> Answer:
    (module, _, name), top = dotted.rpartition("."), dotted.partition(".")[0]
    if m.finder.installed(top):
        answer = _answer(code.reveal(External(dotted)), dotted)
        place = m.finder.installed(module) if answer is _OPEN else None
        # A package that never spells a name, and brings in no others wholesale, does not have it.
        text = m.library.content(place.path) if place and place.path and place.path.endswith(".py") else None
        if text is None or name.encode(errors="replace") in text or _DYNAMIC.search(text) or m.library.locate(dotted):
            return answer
        return _refused(dotted, f"{module} has no {name!r}", did_you_mean(name, _words(text), 0.8))
    imports = re.compile(rb"^\s*(?:import|from) +%b\b" % top.encode(), re.MULTILINE)
    is_known = top in fixed_names("standard_library") or any(
        f"/{top}/" in path or path.endswith(f"/{top}.py") or (top.encode() in text and imports.search(text))
        for path, text in m.library.tree.contents.items()
    )
    return _OPEN if is_known or m.library.locate(top) else _moved(m, dotted)


def _words(text: bytes) -> set[str]:
    return {word.decode() for word in re.findall(rb"\w+", text)}


def _moved(m: Simulation, dotted: str) -> Answer:
    """A module that is not here may be installed elsewhere, unless the tree has that very file under another path."""
    *_, file, name = dotted.split(".")
    defines = re.compile(rb"^(?:class|def) %b\b" % re.escape(name.encode(errors="replace")), re.MULTILINE)
    for path in m.library.names if dotted.count(".") > 1 else ():
        if path.endswith(f"/{file}.py") and defines.search(m.library.content(path)):
            right = relative(path, m.library.tree.home).removesuffix(".py").replace("/", ".") + f".{name}"
            if near(dotted, [right], 0.8) and not right.endswith(f".{dotted}"):
                return _refused(dotted, NOT_HERE, f"did you mean {right!r}?")
    return _OPEN


def _answer(target: object, dotted: str) -> Answer:
    return Answer("found", target, NO_REGISTRY, dotted) if isinstance(target, Class | Function) else _OPEN


def _refused(dotted: str, cause: str, advice: str) -> Answer:
    problem = f"cannot import {dotted}: {cause}"
    return Answer("unknown", None, NO_REGISTRY, dotted, problem, advice or "define it there, or name another")
