"""What a constructor takes, through `**kwargs` to its parents, and what its docstrings say of each parameter."""

from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import ClassRecord, Method, ParameterRecord
from indexer.plumbing.docstrings import parameter_docs

DeclaredParameters = list[tuple[ParameterRecord, str]]
"""Parameters, each with the class or function that declares it."""


def own(index: Index, target: str) -> DeclaredParameters:
    """Return the parameters of a function, or of the `__init__` that a class has or inherits."""
    function = index.functions.get(target)
    if function:
        return [(parameter, target) for parameter in function.definition.parameters]
    for cls in index.lineage(target):
        if _initializer(cls):
            return [(parameter, cls.target) for parameter in _declared(index, cls) or ()]
    return []


def inherited(index: Index, target: str) -> DeclaredParameters:
    """Return the further keywords of each parent in turn, for as long as the constructors take `**kwargs`."""
    nearest = own(index, target)
    if not nearest or target not in index.classes:
        return []
    last_parameter, declaring_class = nearest[-1]
    if last_parameter.kind != "**":
        return []
    order = index.mro(target)
    unread = members.unread_bases(index, target)
    taken = {parameter.name for parameter, _ in nearest if "*" not in parameter.kind}
    found = []
    for ancestor in order[order.index(declaring_class) + 1 :]:
        if ancestor in unread:
            break
        if ancestor not in index.classes:
            continue
        declared = _declared(index, index.classes[ancestor])
        if declared is None:
            continue
        for parameter in declared:
            if parameter.kind in ("either", "keyword") and parameter.name not in taken:
                found.append((parameter, ancestor))
            if "*" not in parameter.kind:
                taken.add(parameter.name)
        if not declared or declared[-1].kind != "**":
            break
    return found


def doc_of(index: Index, target: str, name: str, owner: str, default: str | None = None) -> str | None:
    """Return the nearest text for a parameter or field of a class. `owner` is the ancestor that declares it."""
    is_above_owner = False
    for cls in index.lineage(target):
        initializer = _initializer(cls)
        # A text may tell the default, so one from above the owner fits only where the default is the same.
        if not is_above_owner or _has_parameter(initializer, name, default):
            initializer_docs = parameter_docs(initializer.doc) if initializer else {}
            text = initializer_docs.get(name) or parameter_docs(cls.doc).get(name)
            if text:
                return text
        if cls.target == owner:
            is_above_owner = True
    return None


def _initializer(cls: ClassRecord) -> Method | None:
    return next((method for method in cls.methods if method.name == "__init__"), None)


def _has_parameter(method: Method | None, name: str, default: str | None) -> bool:
    if method is None:
        return False
    return any(parameter.name == name and parameter.default == default for parameter in method.parameters)


def _declared(index: Index, cls: ClassRecord) -> tuple[ParameterRecord, ...] | None:
    """Return a constructor's parameters after `self`, or None if the class leaves construction to its parents."""
    initializer = _initializer(cls)
    if initializer:
        parameters = initializer.parameters
        has_self = parameters and "*" not in parameters[0].kind
        return parameters[1:] if has_self else parameters
    if not cls.dataclass:
        return None
    generated = []
    for field, _ in members.fields(index, cls.target).values():
        if field.init:
            default = None if field.required else field.default_source or "..."
            generated.append(ParameterRecord(field.name, default, field.type))
    return tuple(generated)
