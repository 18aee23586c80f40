"""What a constructor takes, through `**kwargs` to its parents, and what its docstrings say of each parameter."""

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, Method, ParameterRecord
from indexer.query.docstrings import parameter_docs

Owned = list[tuple[ParameterRecord, str]]
"""Parameters, each with the class or function that declares it."""


def _initializer(cls: ClassRecord) -> Method | None:
    return next((method for method in cls.methods if method.name == "__init__"), None)


def _declared(index: Index, cls: ClassRecord) -> tuple[ParameterRecord, ...] | None:
    """The parameters after `self`, or None if the class leaves construction to its parents."""
    if method := _initializer(cls):
        has_self = method.parameters and "*" not in method.parameters[0].kind
        return method.parameters[1:] if has_self else method.parameters
    if cls.dataclass:
        fields = (field for field, _ in members.fields(index, cls.target).values() if field.init)
        return tuple(
            ParameterRecord(it.name, None if it.required else it.default_source or "...", it.type) for it in fields
        )
    return None


def own(index: Index, target: str) -> Owned:
    """Those of a function, or of the `__init__` that a class has or inherits."""
    if function := index.functions.get(target):
        return [(parameter, target) for parameter in function.definition.parameters]
    cls = next(filter(_initializer, index.lineage(target)), None)
    return [(parameter, cls.target) for parameter in _declared(index, cls) or ()] if cls else []


def inherited(index: Index, target: str) -> Owned:
    """The further keywords of each parent in turn, for as long as the constructors take `**kwargs`."""
    nearest = own(index, target)
    if not nearest or nearest[-1][0].kind != "**" or target not in index.classes:
        return []
    order = index.mro(target)
    unread = members.unread_bases(index, target)
    taken = {parameter.name for parameter, _ in nearest if "*" not in parameter.kind}
    found = []
    for name in order[order.index(nearest[0][1]) + 1 :]:
        if name in unread:
            break
        declared = _declared(index, index.classes[name]) if name in index.classes else None
        if declared is None:
            continue
        found += [(it, name) for it in declared if it.kind in ("either", "keyword") and it.name not in taken]
        taken.update(it.name for it in declared if "*" not in it.kind)
        if not declared or declared[-1].kind != "**":
            break
    return found


def doc_of(index: Index, target: str, name: str, owner: str, default: str | None = None) -> str | None:
    """The nearest text for a parameter or field. It may tell the default, so above `owner` that must be the same."""
    is_above = False
    for cls in index.lineage(target):
        method = _initializer(cls)
        if not is_above or (method and any((it.name, it.default) == (name, default) for it in method.parameters)):
            text = parameter_docs(method and method.doc).get(name) or parameter_docs(cls.doc).get(name)
            if text:
                return text
        is_above = is_above or cls.target == owner
    return None
