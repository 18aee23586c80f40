"""Shallow and deep copies."""

from dataclasses import replace

from indexer.interpreter.context import Context
from indexer.interpreter.known import is_unclear
from indexer.interpreter.models import model
from indexer.interpreter.values import MISSING, Dict, EnumMember, Gap, Instance, List, Partial, Set, Value


class _Copier:
    """One call of `copy` or `deepcopy`. It remembers what it has copied, since a collection may hold itself."""

    def __init__(self, context: Context, *, is_deep: bool) -> None:
        self._context = context
        self._is_deep = is_deep
        self._copies: dict[Value, Value] = {}

    def copy(self, value: Value) -> Value:
        """Return a copy of a value, or the value itself if it cannot change or is not known."""
        if isinstance(value, tuple):
            return tuple(map(self._copy_part, value))
        if isinstance(value, Set):
            return self._context.new_set(self._context.items(value), value.type_name)
        if not isinstance(value, (List, Dict, Instance)) or is_unclear(value) or isinstance(value, EnumMember):
            return value
        if value in self._copies:
            return self._copies[value]
        if isinstance(value, List):
            return self._copy_list(value)
        if isinstance(value, Dict):
            return self._copy_dict(value)
        return self._copy_instance(value)

    def _copy_part(self, value: Value) -> Value:
        self._context.spend()
        if not self._is_deep:
            return value
        if isinstance(value, Gap):  # it stands for items that may or may not be there
            return replace(value, item=self.copy(value.item))
        return self.copy(value)

    def _copy_list(self, original: List) -> List:
        copy = self._context.new_list([])
        self._copies[original] = copy
        copy.items += [self._copy_part(item) for item in original.items]
        return copy

    def _copy_dict(self, original: Dict) -> Dict:
        context = self._context
        copy = context.new_dict(is_namespace=original.is_namespace)
        copy.type_name = original.type_name
        copy.factory = original.factory
        self._copies[original] = copy
        context.each_pair(original, lambda key, value: context.put(copy, key, self._copy_part(value)))
        return copy

    def _copy_instance(self, original: Instance) -> Value:
        context = self._context
        hook = context.special(original, "__deepcopy__" if self._is_deep else "__copy__")
        if isinstance(hook, Partial):  # a bound method that we can follow
            args: list[Value] = [context.new_dict()] if self._is_deep else []  # `__deepcopy__` takes a memo
            return context.call(hook, args)
        copy = Instance(original.of, original.args, original.keywords)
        self._copies[original] = copy
        copy.attributes = self._copy_dict(original.attributes)
        if original.content is not MISSING:  # as when its class extends `dict` or `list`
            copy.content = self.copy(original.content)
        return copy


@model("copy.copy")
def _shallow_copy(context: Context, x: Value) -> Value:
    return _Copier(context, is_deep=False).copy(x)


@model("copy.deepcopy")
def _deep_copy(context: Context, x: Value, memo: Value = None) -> Value:
    return _Copier(context, is_deep=True).copy(x)
