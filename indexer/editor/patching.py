"""Gives a zoo that has been read the new text of a Python file, where the edit cannot change what start-up did.

Reading a zoo takes a second or more, and most edits are to functions that start-up only defines:

    @MODELS.register_module()          # start-up ran this line and the next
    class Stem(Part):
        def __init__(self, depth):     # but it never looked into this function, so that can be replaced
            self.depth = depth

The same goes for comments, docstrings, and a constant that nothing has read. Any other edit is refused, and the zoo is
read again. So is one that renumbers a file's sites, since the ledger and the trace refer to those.

Only a *cut* function can be replaced. That is one whose body is left out of the file's outline and parsed by itself,
so that its `FunctionDef.body` is None. Its `words` are the dotted names that the body mentions.
"""

from collections import Counter
from collections.abc import Collection

from indexer.editor.freshness import Freshness
from indexer.interpreter.values import Class, Function, Module
from indexer.source import facts
from indexer.source.facts import Assign, ClassDef, Constant, FunctionDef
from indexer.source.sketch import Sketch
from indexer.workspace.library import Library
from indexer.workspace.notes import RunNotes
from indexer.zoo.assemble import Zoo


class ReadAtStart:
    """What had been looked at when the zoo was whole. The checks of uses look at more, but they can be made again."""

    def __init__(self, notes: RunNotes) -> None:
        self.functions = set(notes.functions)
        self._names = set(notes.names)
        self._files_with_all_names = {*notes.listed, *notes.star_importers}

    def has_constant(self, path: str, name: str) -> bool:
        return name in self._names or path in self._files_with_all_names


class _FileVersion:
    """What a library says of a file, while it has one text for it."""

    def __init__(self, library: Library, path: str) -> None:
        self.sketch = library.sketch(path)
        file_facts = library.facts(path)
        self.is_comparable = isinstance(file_facts, facts.FileFacts) and bool(self.sketch.outline)
        self.body = file_facts.body if isinstance(file_facts, facts.FileFacts) else ()
        nodes = list(facts.walk(self.body))
        self.classes = {node.site: node for node in nodes if isinstance(node, ClassDef)}
        self.functions = {node.number: node for node in nodes if isinstance(node, FunctionDef) and node.body is None}
        """The cut functions, by their numbers. Any other function is a part of `body`."""
        self.texts = {number: library.parser.function_text(path, number) for number in self.functions}
        self.constants = _constants_in(self.body)

    def as_start_up_sees_it(self, constants: Collection[str]) -> object:
        """Return what is equal for two versions that import alike, if these constants and no cut function are read."""
        left_out = [self.constants[name] for name in constants if name in self.constants]
        statements = [statement for statement in self.body if statement not in left_out]
        return _skeleton(statements), _without_words(self.sketch, constants)


def patch(zoo: Zoo, path: str, data: bytes, read_at_start: ReadAtStart) -> Freshness:
    """Give a file a new text, and return how well the zoo then fits. If it is outdated, nothing has been changed."""
    library = zoo.machine.library
    old = _FileVersion(library, path)
    undo = library.replace_text(path, data)
    new = _FileVersion(library, path)
    constants = [name for name in old.constants | new.constants if old.constants.get(name) != new.constants.get(name)]
    is_alike = old.as_start_up_sees_it(constants) == new.as_start_up_sees_it(constants)
    was_read = any(read_at_start.has_constant(path, name) for name in constants)
    if was_read or not (old.is_comparable and new.is_comparable and is_alike):
        undo()
        return Freshness.OUTDATED

    modules = _modules_run_from(zoo, path)
    classes = [cls for cls in zoo.machine.trace.classes if cls.scope.module.path == path]
    functions = _cut_functions([*modules, *classes])
    at_hand = {function.definition.number for function in functions}
    edited = [number for number in old.functions if old.texts[number] != new.texts[number]]
    for number in edited:
        # A property's setter, or what `if` and `else` both define, is not to be found again by its name.
        is_lost = bool(modules) and number not in at_hand
        if is_lost or (path, number) in read_at_start.functions or _may_load_or_register(zoo, old, new, number):
            undo()
            return Freshness.OUTDATED

    for module in modules:
        for name in constants:
            _rebind(module, name, new.constants.get(name))
    for cls in classes:
        cls.definition = new.classes.get(cls.definition.site, cls.definition)
    for function in functions:
        _redefine(zoo, function, new.functions[function.definition.number])

    has_new_signature = any(old.functions[number].parameters != new.functions[number].parameters for number in edited)
    was_checked = any((path, number) in library.notes.functions for number in edited)
    may_affect_other_files = bool(constants) or has_new_signature or was_checked
    return Freshness.PATCHED_FAR if may_affect_other_files else Freshness.PATCHED


# Whether start-up can have seen the edit


def _constants_in(body: facts.Block) -> dict[str, Assign]:
    """Return the statements such as `MAX_LENGTH = 512` that are all that binds their name in a module."""
    times_bound: Counter[str] = Counter()
    for statement in facts.statements(body):
        times_bound.update(facts.bound_names(statement))
    constants = {}
    for statement in body:
        match statement:
            # Python itself reads such names as `__path__`.
            case Assign([facts.Name(name)], Constant(), None) if times_bound[name] == 1 and not name.startswith("__"):
                constants[name] = statement
    return constants


def _skeleton(node: object) -> object:
    """Return facts without docstrings, and with only the name and the decorators of a function that was cut."""
    if isinstance(node, FunctionDef) and node.body is None:
        return node._replace(parameters=(), returns=None, doc=None, words="")
    if isinstance(node, ClassDef):
        node = node._replace(doc=None)
    if isinstance(node, tuple | list):
        return type(node), [_skeleton(part) for part in node]
    return node


def _without_words(sketch: Sketch, constants: Collection[str]) -> Sketch:
    """Return a sketch without some constants, and without what any edit to a function may change."""
    bindings = []
    for binding in sketch.bindings:
        if binding.kind == "function":
            bindings.append(binding._replace(words=""))
        elif binding.owner or binding.name not in constants:
            bindings.append(binding)
    return sketch._replace(
        bindings=bindings,
        mentioned="",  # the words of the code that importing runs
        looked_up="",  # the names that functions use as tables
        outline="",  # the text outside the bodies, whose facts `_skeleton` compares
        plain=b"",  # the statements that were taken out of that text
        functions=(),  # the lines at which functions start and end
    )


def _may_load_or_register(zoo: Zoo, old: _FileVersion, new: _FileVersion, number: int) -> bool:
    """Tell whether a function has gained or lost a word by which the rules would judge it, even if it never runs."""
    changed = set(old.functions[number].words.split()) ^ set(new.functions[number].words.split())
    return "import" in changed or any(map(zoo.reading.may_register, changed))


# Replacing


def _modules_run_from(zoo: Zoo, path: str) -> list[Module]:
    """Return a file's modules, less those that were only located and never run, which have defined nothing."""
    return [module for module in zoo.machine.modules.values() if module.path == path and module.state != "found"]


def _cut_functions(owners: list[Module | Class]) -> list[Function]:
    functions = []
    for owner in owners:
        functions += [function for function in owner.scope.definitions.values() if function.definition.body is None]
    return functions


def _rebind(module: Module, name: str, statement: Assign | None) -> None:
    scope = module.scope
    if statement and isinstance(statement.value, Constant):
        scope.names.entries[name] = statement.value.value
        scope.assigned[name] = statement
    else:
        scope.names.entries.pop(name, None)
        scope.assigned.pop(name, None)


def _redefine(zoo: Zoo, function: Function, definition: FunctionDef) -> None:
    if function.definition.parameters != definition.parameters:
        with zoo.machine.aside():
            function.defaults = zoo.machine.make_function(definition, function.scope).defaults
    function.definition = definition
