"""Reads the values that code gives to Hydra, dataclasses among them, as config trees."""

from indexer.configs.tree import MAX_DEPTH, UNKNOWN, ConfigTable, ConfigValue, Place, text_at
from indexer.frameworks.hydra.structured import (
    ANY_TYPE,
    MISSING,
    FieldType,
    Kind,
    Schema,
    Structured,
    converted,
    is_dataclass_node,
)
from indexer.interpreter import values
from indexer.interpreter.hierarchy import resolution_order, standard_name
from indexer.interpreter.known import primary
from indexer.interpreter.places import in_snapshot
from indexer.lookups.blocks import CodeBlock
from indexer.lookups.key_paths import last_name
from indexer.lookups.queries import CodeQueries, Evidence
from indexer.registries.ledger import Simulation
from indexer.source import facts

_SCALAR_KINDS: dict[str, Kind] = {"int": "int", "float": "float", "bool": "bool", "str": "str"}
_MARKS_OF_MISSING = {"omegaconf.MISSING", "omegaconf.omegaconf.MISSING"}
_BASES_WITHOUT_FIELDS = ("builtins.object", "abc.ABC", "typing.Generic")


class CodeValues:
    """Literals come from the facts, which keeps their places. Only for the rest is a module run by the interpreter."""

    def __init__(self, machine: Simulation, queries: CodeQueries) -> None:
        self._machine = machine
        self._queries = queries
        self._nodes: dict[values.Class, Structured | None] = {}
        self._depth = 0

    def value(self, block: CodeBlock, expression: facts.Expression, scope: values.Scope | None = None) -> ConfigValue:
        """Return what an expression gives a config. `scope` is that of the class in whose body it stands."""
        if self._depth > MAX_DEPTH:  # variables may be defined by each other
            return UNKNOWN
        self._depth += 1
        try:
            return self._value(block, expression, scope)
        finally:
            self._depth -= 1

    def path(self, block: CodeBlock, expression: facts.Expression) -> str | None:
        """Return the text of a path, which may be made with `os.path` or `pathlib`, or None if it cannot be told."""
        found: object = self.value(block, expression)
        if not isinstance(found, str):
            found = self._evaluate(block, facts.Call(facts.Name("str"), [expression], [], -1), None)
        if not isinstance(found, str):
            return None
        if found.startswith((values.DISK, values.WORKING_DIRECTORY)):  # it is made from `__file__` or `os.getcwd()`
            return in_snapshot(self._machine.library, found, near=block.path)
        return found

    def _value(self, block: CodeBlock, expression: facts.Expression, scope: values.Scope | None) -> ConfigValue:
        match expression:
            case facts.Constant(str(text), site):
                return text_at(text, Evidence(block, site).place())
            case facts.Constant(constant):
                return constant
            case facts.Display(_, items) if not any(isinstance(item, facts.Starred) for item in items):
                return [self.value(block, item, scope) for item in items]
            case facts.DictDisplay(items):
                return self._table(block, [(item.key, item.value, item.site) for item in items], scope)
            case facts.Call():
                return self._call(block, expression, scope)
            case facts.Name(name) if assigned := self._assigned(block, name):
                found = self.value(*assigned)
                if found is not UNKNOWN:
                    return found
        if not _MARKS_OF_MISSING.isdisjoint(self._queries.symbols.dotted_names(block, expression)):
            return MISSING
        return self._from_interpreter(self._evaluate(block, expression, scope))

    def _assigned(self, block: CodeBlock, name: str) -> tuple[CodeBlock, facts.Expression] | None:
        """Return the one expression that is ever assigned to a variable, with the block in which it stands."""
        binders = block.local_bindings.get(name)
        if binders is None:
            block = self._queries.blocks(block.path)[0]
            binders = list(self._queries.symbols.bindings(block.path, name))
        match binders:
            case [facts.Assign([facts.Name()], value)] if value is not None:
                return block, value
        return None

    def _table(
        self,
        block: CodeBlock,
        items: list[tuple[facts.Expression | None, facts.Expression, int]],
        scope: values.Scope | None,
    ) -> ConfigTable:
        table = ConfigTable()
        for key, value, site in items:
            if isinstance(key, facts.Constant):
                table.put(key.value, self.value(block, value, scope), Evidence(block, site).place())
            else:
                table.is_open = True
        return table

    def _call(self, block: CodeBlock, call: facts.Call, scope: values.Scope | None) -> ConfigValue:
        names = self._queries.symbols.dotted_names(block, call.function)
        if "dataclasses.field" in names:
            return self._field_default(block, call, scope)
        if "omegaconf.II" in names and call.args and isinstance(key := self.value(block, call.args[0]), str):
            return text_at(f"${{{key}}}", Evidence(block, call.site).place())
        if "builtins.list" in names and not call.args:
            return []
        made = ConfigTable() if "builtins.dict" in names else self.value(block, call.function, scope)
        if not isinstance(made, ConfigTable):
            return self._from_interpreter(self._evaluate(block, call, scope))
        keys = [facts.Constant(keyword.name) if keyword.name else None for keyword in call.keywords]
        items = [(key, keyword.value, keyword.site) for key, keyword in zip(keys, call.keywords, strict=True)]
        given = self._table(block, list(items), scope)
        made = made.copy()
        if call.args or given.is_open:
            made.update(dict.fromkeys(made, UNKNOWN))
            made.is_open |= not is_dataclass_node(made)
        for name, value in given.items():
            made.put(name, value, given.places[name])
        return made

    def _field_default(self, block: CodeBlock, call: facts.Call, scope: values.Scope | None) -> ConfigValue:
        for keyword in call.keywords:
            if keyword.name == "default":
                return self.value(block, keyword.value, scope)
            if keyword.name == "default_factory" and isinstance(keyword.value, facts.Lambda):
                return self.value(block, keyword.value.body)
            if keyword.name == "default_factory":
                return self.value(block, facts.Call(keyword.value, [], [], call.site), scope)
        return MISSING

    def _evaluate(self, block: CodeBlock, expression: facts.Expression, scope: values.Scope | None) -> values.Value:
        variables = (node.id for node in facts.walk(expression) if isinstance(node, facts.Name))
        if any(variable in block.local_bindings for variable in variables):
            return values.Unknown()
        if scope is None:
            with self._machine.aside():
                scope = self._machine.import_file(block.path).scope
        return self._machine.final(values.Deferred(expression, scope))

    def _from_interpreter(self, value: values.Value) -> ConfigValue:
        if value is None or isinstance(value, str | int | float):
            return value
        value = primary(value)
        node = self._dataclass(value) if isinstance(value, values.Class) else None
        return UNKNOWN if node is None else node

    # Dataclasses

    def _dataclass(self, cls: values.Class) -> Structured | None:
        """Return a dataclass's fields with their defaults. It is None for another class, or for one inside itself."""
        if cls not in self._nodes:
            self._nodes[cls] = None
            self._nodes[cls] = self._read_dataclass(cls) if cls.is_dataclass else None
        return self._nodes[cls]

    def _read_dataclass(self, cls: values.Class) -> Structured:
        node = Structured(Schema(cls.definition.name, {}))
        for base in reversed(resolution_order(cls)):
            if not isinstance(base, values.Class):
                node.is_open |= not standard_name(base).startswith(_BASES_WITHOUT_FIELDS)
            elif base.is_dataclass and base.scope.module.path:
                block = CodeBlock(self._machine.library, base.scope.module.path)
                node.place = Evidence(block, base.definition.site).place()
                for name, (assignment, _) in base.scope.annotated.items():
                    self._add_field(node, name, assignment, block, base.scope)
        return node

    def _add_field(
        self, node: Structured, name: str, assignment: facts.Assign, block: CodeBlock, scope: values.Scope
    ) -> None:
        annotation = assignment.annotation
        if isinstance(annotation, facts.Subscript) and last_name(annotation.value) == "ClassVar":
            return
        field_type = self._field_type(block, annotation, scope)
        place: Place = Evidence(block, assignment.site).place()
        default = node.get(name, MISSING) if assignment.value is None else self.value(block, assignment.value, scope)
        try:
            default = converted(default, field_type)
        except (ValueError, OverflowError):  # older versions of OmegaConf take `size: int = None`
            field_type = ANY_TYPE
        if isinstance(default, ConfigTable) and field_type.blank is not None and not isinstance(default, Structured):
            entries, default = default, field_type.blank.copy()
            default.update(entries)
        node.schema.fields[name] = field_type
        node.put(name, default, place)

    def _field_type(
        self, block: CodeBlock, annotation: facts.Expression | None, scope: values.Scope, is_optional: bool = False
    ) -> FieldType:
        match annotation:
            case facts.Quoted(inner):
                return self._field_type(block, inner, scope, is_optional)
            case facts.Chain(["|"], [inner, facts.Constant(None)]):
                return self._field_type(block, inner, scope, is_optional=True)
            case facts.Subscript(generic, inner) if last_name(generic) == "Optional":
                return self._field_type(block, inner, scope, is_optional=True)
            case facts.Subscript(generic, inner) if last_name(generic) in ("List", "list"):
                return FieldType("list", is_optional, item=self._field_type(block, inner, scope))
            case facts.Subscript(generic, facts.Display(_, [_, inner])) if last_name(generic) in ("Dict", "dict"):
                schema = Schema("a mapping", {}, other_keys=self._field_type(block, inner, scope))
                return FieldType("mapping", is_optional, blank=Structured(schema))
            case facts.Name(name) if name in _SCALAR_KINDS:
                return FieldType(_SCALAR_KINDS[name], is_optional)
            case facts.Name() | facts.Attribute():
                node = self._from_interpreter(self._evaluate(block, annotation, scope))
                if isinstance(node, Structured):
                    return FieldType("mapping", is_optional, blank=node)
        return ANY_TYPE
