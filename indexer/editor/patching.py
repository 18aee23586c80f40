"""Gives a zoo that has been read the new text of a Python file, where the edit cannot change what start-up did.

Reading a zoo takes a second or more, and most edits are to functions that start-up only defines:

    @MODELS.register_module()          # start-up ran this line and the next
    class Stem(Part):
        def __init__(self, depth):     # but it never looked into this function, so that can be replaced
            self.depth = depth

The same goes for comments, docstrings and layout. Any other edit is refused, and the zoo is read again.
"""

from collections.abc import Collection

from indexer.editor.freshness import Freshness
from indexer.interpreter.values import Class, Function
from indexer.source import facts
from indexer.source.facts import ClassDef, FileFacts, FunctionDef
from indexer.source.sketch import Sketch
from indexer.workspace.library import Library
from indexer.workspace.notes import FunctionKey
from indexer.zoo.assemble import Zoo


class _Version:
    """What a library says of a file, while it has one text for it."""

    def __init__(self, library: Library, path: str) -> None:
        self.sketch = library.sketch(path)
        self.facts = library.facts(path)
        nodes = list(facts.walk(self.facts))
        self.classes = {node.site: node for node in nodes if isinstance(node, ClassDef)}
        self.functions = {node.number: node for node in nodes if isinstance(node, FunctionDef) and node.body is None}
        """Those whose bodies are parsed by themselves. Any other is a part of `facts`."""
        self.texts = {number: library.parser.function_text(path, number) for number in self.functions}

    def runs_like(self, other: "_Version") -> bool:
        """Tell whether importing the two does the same, as long as it calls none of their functions."""
        if not (isinstance(self.facts, FileFacts) and self.sketch.outline and other.sketch.outline):
            return False
        is_sketched_alike = _without_words(self.sketch) == _without_words(other.sketch)
        return is_sketched_alike and _skeleton(self.facts) == _skeleton(other.facts)


def patch(zoo: Zoo, path: str, data: bytes, read_at_start: Collection[FunctionKey]) -> Freshness:
    """Give a file a new text, and return how well the zoo then fits. If it is outdated, nothing has been changed."""
    library = zoo.machine.library
    old = _Version(library, path)
    undo = library.replace_text(path, data)
    new = _Version(library, path)
    if not old.runs_like(new):
        undo()
        return Freshness.OUTDATED

    classes, functions = _definitions_in(zoo, path)
    edited = [number for number in old.functions if old.texts[number] != new.texts[number]]
    # What `if` and `else` both define, or a property's setter, is not to be found again by its name.
    is_replaceable = path not in zoo.machine.modules or {function.definition.number for function in functions} >= {
        *edited
    }
    was_read = any((path, number) in read_at_start for number in edited)
    if was_read or not is_replaceable or any(_may_load_or_register(zoo, old, new, number) for number in edited):
        undo()
        return Freshness.OUTDATED

    for cls in classes:
        cls.definition = new.classes.get(cls.definition.site, cls.definition)
    for function in functions:
        _redefine(zoo, function, new.functions[function.definition.number])

    for number in edited:
        has_other_parameters = old.functions[number].parameters != new.functions[number].parameters
        if has_other_parameters or (path, number) in library.notes.functions:
            return Freshness.PATCHED_FAR
    return Freshness.PATCHED


def _skeleton(node: object) -> object:
    """Return facts without docstrings, and with only the name and the decorators of a function that was cut."""
    if isinstance(node, FunctionDef) and node.body is None:
        return node._replace(parameters=(), returns=None, doc=None, words="")
    if isinstance(node, ClassDef):
        node = node._replace(doc=None)
    if isinstance(node, tuple | list):
        return type(node), [_skeleton(part) for part in node]
    return node


def _without_words(sketch: Sketch) -> Sketch:
    """Return a sketch without what any edit to a function may change. Its imports and its stores stay."""
    bindings = [binding._replace(words="") if binding.kind == "function" else binding for binding in sketch.bindings]
    return sketch._replace(bindings=bindings, mentioned="", looked_up="", outline="", functions=())


def _may_load_or_register(zoo: Zoo, old: _Version, new: _Version, number: int) -> bool:
    """Tell whether a function has gained or lost a word by which the rules would judge it, even if it never runs."""
    changed = set(old.functions[number].words.split()) ^ set(new.functions[number].words.split())
    return "import" in changed or any(map(zoo.reading.may_register, changed))


def _definitions_in(zoo: Zoo, path: str) -> tuple[list[Class], list[Function]]:
    """Return the classes that running a file has made, and its functions whose bodies were cut."""
    machine = zoo.machine
    classes = [cls for cls in machine.trace.classes if cls.scope.module.path == path]
    scopes = [cls.scope for cls in classes]
    scopes += [module.scope for module in machine.modules.values() if module.path == path]
    functions = []
    for scope in scopes:
        functions += [function for function in scope.definitions.values() if function.definition.body is None]
    return classes, functions


def _redefine(zoo: Zoo, function: Function, definition: FunctionDef) -> None:
    if function.definition.parameters != definition.parameters:
        with zoo.machine.aside():
            function.defaults = zoo.machine.make_function(definition, function.scope).defaults
    function.definition = definition
