"""`inspect`: the tests of what an object is, and the list of its members."""

from functools import partial

from indexer.interpreter.context import Context
from indexer.interpreter.hierarchy import abstract_names, is_fully_read, is_standard_class
from indexer.interpreter.known import is_unclear, resolve_pending, unwrapped
from indexer.interpreter.models import define, model
from indexer.interpreter.stdlib.iteration import pass_on_if
from indexer.interpreter.stdlib.reflection import list_names
from indexer.interpreter.values import Class, Consumer, Function, Module, Native, Partial, Stream, Unknown, Value


def _is_a(kind: type, context: Context, subject: Value) -> Value:
    subject = resolve_pending(subject)
    if is_standard_class(subject):
        return kind is Class
    # Whether a wrapper of the standard library's is a real function depends on how that is written.
    is_wrapper = isinstance(subject, Native) or (isinstance(subject, Function) and subject.memo is not None)
    if is_unclear(subject) or (is_wrapper and kind is Function):
        return context.unknown(subject, via=kind.__name__)
    if isinstance(subject, Function) and subject.binding == "property":
        return False
    return isinstance(subject, kind)


define("inspect.isclass", partial(_is_a, Class))
define("inspect.isfunction", partial(_is_a, Function))
define("inspect.ismodule", partial(_is_a, Module))


@model("inspect.ismethod")
def _is_method(context: Context, subject: Value) -> Value:
    if isinstance(subject, Partial) and subject.is_method:
        return True if isinstance(subject.function, Function) else context.unknown()
    return context.unknown(subject, via="ismethod") if is_unclear(subject) else False


@model("inspect.unwrap")
def _unwrap(context: Context, func: Value) -> Value:
    return unwrapped(func)


@model("inspect.getmro")
def _mro(context: Context, cls: Value) -> Value:
    return context.attribute(cls, "__mro__")


@model("inspect.isabstract")
def _is_abstract(context: Context, cls: Value) -> Value:
    if not isinstance(cls, Class):
        return context.unknown(cls) if is_unclear(cls) else False
    if abstract_names(cls):
        return True
    if is_fully_read(cls):
        return False
    return Unknown("it depends on a base outside the tree", key=("abstract", cls))


@model("inspect.getmembers")
def _members(context: Context, owner: Module | Class, predicate: Value = None) -> Value:
    def visit(consumer: Consumer, name: Value) -> None:
        if isinstance(name, Unknown) and name.prefix and predicate is not None:
            return  # what Python adds by itself is no class or function of the module
        member = context.attribute(owner, name) if isinstance(name, str) else Unknown()
        is_wanted = True if predicate is None else context.call(predicate, [member])
        pass_on_if(context, is_wanted, (name, member), consumer)

    def produce(consumer: Consumer) -> None:
        context.each(list_names(context, owner), partial(visit, consumer))

    return context.new_list(context.items(Stream(produce)))
