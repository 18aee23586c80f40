"""Shallow and deep copies."""

from dataclasses import replace

from indexer.interpreter.context import Context
from indexer.interpreter.known import is_unclear
from indexer.interpreter.models import model
from indexer.interpreter.values import MISSING, Dict, EnumMember, Gap, Instance, List, Partial, Set, Value


class _Copier:
    def __init__(self, context: Context, *, is_deep: bool) -> None:
        self._context, self._is_deep = context, is_deep
        self._copies: dict[Value, Value] = {}

    def copy(self, value: Value) -> Value:
        if isinstance(value, tuple):
            return tuple(map(self._part, value))
        if isinstance(value, Set):
            return self._context.new_set(self._context.items(value), value.type_name)
        if not isinstance(value, List | Dict | Instance) or is_unclear(value) or isinstance(value, EnumMember):
            return value
        if value in self._copies:
            return self._copies[value]
        if isinstance(value, List):
            self._copies[value] = made = self._context.new_list([])
            made.items += [self._part(item) for item in value.items]
            return made
        return self._dict(value) if isinstance(value, Dict) else self._instance(value)

    def _part(self, value: Value) -> Value:
        self._context.spend()
        if not self._is_deep:
            return value
        return replace(value, item=self.copy(value.item)) if isinstance(value, Gap) else self.copy(value)

    def _dict(self, original: Dict) -> Dict:
        context = self._context
        self._copies[original] = made = context.new_dict(is_namespace=original.is_namespace)
        made.type_name, made.factory = original.type_name, original.factory
        context.each_pair(original, lambda key, item: context.put(made, key, self._part(item)))
        return made

    def _instance(self, original: Instance) -> Value:
        hook = self._context.special(original, "__deepcopy__" if self._is_deep else "__copy__")
        if isinstance(hook, Partial):
            return self._context.call(hook, [self._context.new_dict()] if self._is_deep else [])
        self._copies[original] = made = Instance(original.of, original.args, original.keywords)
        made.attributes = self._dict(original.attributes)
        if original.content is not MISSING:
            made.content = self.copy(original.content)
        return made


@model("copy.copy")
def _shallow(context: Context, x: Value) -> Value:
    return _Copier(context, is_deep=False).copy(x)


@model("copy.deepcopy")
def _deep(context: Context, x: Value, memo: Value = None) -> Value:
    return _Copier(context, is_deep=True).copy(x)
