"""What a dotted path in a config names, for a program that is run from the config's own project."""

from indexer.configs.catalogue import Holdings
from indexer.configs.code import Class, Code, Function
from indexer.configs.uses import NO_REGISTRY, Answer, Use
from indexer.interpreter.values import External
from indexer.plumbing.errors import did_you_mean
from indexer.registries.ledger import Simulation
from indexer.source import facts as f

_OPEN = Answer("open")


def find_dotted(code: Code, holdings: Holdings, m: Simulation, use: Use) -> Answer:
    dotted, config = str(use.name), use.place.file if use.place else "/"
    parts = dotted.split(".")
    # The longest start of it that is a module. What follows are attributes.
    tries = ((count, holdings.import_from(config, ".".join(parts[:count]))) for count in range(len(parts) - 1, 0, -1))
    if not m.finder.top(parts[0], config, [m.library.tree.home]):
        return _answer(code.reveal(External(dotted)), dotted)
    refusal = holdings.import_from(config, ".".join(parts[:-1]))
    count, found = next(((count, it) for count, it in tries if not it.problem), (0, refusal))
    is_file = bool(found.files) and found.files[-1].removesuffix(".py").removesuffix("/__init__").endswith(
        f"/{parts[count - 1]}"
    )
    if found.is_absent or not is_file:
        return _refused(dotted, refusal.problem, refusal.advice) if refusal.problem else _OPEN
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
        or b"globals()" in text
        or b"sys.modules" in text
    )
    is_module = holdings.import_from(config, dotted).problem == ""
    if is_dynamic or is_module or not isinstance(m.library.facts(path), f.FileFacts):
        return _OPEN
    if count < len(parts) - 1:
        return _refused(dotted, refusal.problem, refusal.advice)
    return _refused(dotted, f"{'.'.join(parts[:count])} has no {name!r}", did_you_mean(name, bound - {"*"}, 0.7))


def _answer(target: object, dotted: str) -> Answer:
    return Answer("found", target, NO_REGISTRY, dotted) if isinstance(target, Class | Function) else _OPEN


def _refused(dotted: str, cause: str, advice: str) -> Answer:
    problem = f"cannot import {dotted}: {cause}"
    return Answer("unknown", None, NO_REGISTRY, dotted, problem, advice or "define it there, or name another")
