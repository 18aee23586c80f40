"""Finds what names a class or function that is registered under its own name, and so must be renamed with it.

A variable *follows* the rename if one of its bindings is the definition, or imports it from a module whose variable
follows. So a fallback follows too, and a variable that only holds the class does not:

    try:
        from shed import Saw    # follows
    except ImportError:
        Saw = None              # follows, as it is the same variable
    class Kit:
        Saw = Saw               # `Kit.Saw` stays
"""

from posixpath import dirname

from indexer.configs.tree import Place
from indexer.interpreter.known import primary, unwrapped
from indexer.interpreter.values import Class, External, Function, Module, Value
from indexer.refactor.python import PythonFile, PythonFiles
from indexer.refactor.records import PlaceSurvey
from indexer.refactor.spelling import Spelling, Spellings
from indexer.refactor.variables import Identifiers, WordAttribute, WordVariable
from indexer.source import facts
from indexer.zoo.assemble import Zoo

_UNKNOWN = "what it stands for is not known"


class IdentifierSearch:
    def __init__(self, zoo: Zoo, definition: Class | Function, spellings: Spellings, python: PythonFiles) -> None:
        self._zoo = zoo
        self._machine = zoo.machine
        self._library = zoo.machine.library
        self._definition = definition
        self._spellings = spellings
        self._python = python
        self._word = spellings.word
        self._identifiers: dict[str, Identifiers] = {}
        self._exporters: dict[str, bool] = {}

    def add_to(self, survey: PlaceSurvey) -> None:
        for path in self._spellings.files:
            spellings = self._spellings.in_file(path)
            texts = [spelling for spelling in spellings if not (spelling.in_code or spelling.is_in_comment)]
            if file := self._python.get(path):
                self._add_identifiers(survey, file)
                texts += [string.spelling for string in file.strings]
            for spelling in texts:
                if self._is_path_to_definition(spelling):
                    survey.accept(spelling.place, "path")

    def _add_identifiers(self, survey: PlaceSurvey, file: PythonFile) -> None:
        identifiers = self._identifiers_of(file)
        for variable in identifiers.variables:
            self._add_variable(survey, file.path, variable)
        for place, module in identifiers.aliased_imports.items():
            _add(survey, place, self._is_imported_from(file.path, module))
        # `self.Saw` is most likely what the file's own classes bind.
        has_own_attribute = any(attribute.is_assigned for attribute in identifiers.attributes) or any(
            not self._follows(file.path, variable) for variable in identifiers.class_variables
        )
        for attribute in identifiers.attributes:
            is_ours = self._is_attribute_ours(file, attribute)
            _add(survey, attribute.place, False if is_ours is None and has_own_attribute else is_ours)

    def _add_variable(self, survey: PlaceSurvey, path: str, variable: WordVariable) -> None:
        follows = self._follows(path, variable)
        for place, module in variable.imports.items():
            is_ours = self._is_imported_from(path, module)
            if is_ours is None:
                survey.doubt(place, _UNKNOWN)
            elif follows and not is_ours:
                survey.doubt(place, f"the variable is renamed, and here it gets another {self._word}")
        is_also_starred = not follows and variable is self._variable_in(path) and self._is_starred_into(path)
        if is_also_starred and variable.is_bound:
            survey.doubt(min(variable.places), "a star import binds this variable too")
        for place in variable.places:
            _add(survey, place, follows)

    # Variables

    def _identifiers_of(self, file: PythonFile) -> Identifiers:
        if file.path not in self._identifiers:
            self._identifiers[file.path] = Identifiers(file)
        return self._identifiers[file.path]

    def _variable_in(self, path: str, scope: str = "") -> WordVariable | None:
        file = self._python.get(path)
        return self._identifiers_of(file).variable_of(scope) if file else None

    def _follows(self, path: str, variable: WordVariable) -> bool:
        if not variable.is_bound:
            return self._has_it_unbound(_module_file(path))
        if variable.definitions and self._defines_it(path, variable):
            return True
        return any(self._is_imported_from(path, module) for module in variable.imports.values())

    def _defines_it(self, path: str, variable: WordVariable) -> bool:
        """Tell whether a variable is the definition's own, or what a stub has in its place."""
        is_stub = path.endswith(".pyi")
        if is_stub and variable is self._variable_in(path):
            return self._exports(_module_file(path))
        home = self._definition.scope.module
        return _module_file(path) == home.path and variable is self._variable_in(path, scope_name(self._definition))

    def _exports(self, path: str) -> bool:
        """Tell whether `from module import Word` must change, for the module in a file."""
        if path not in self._exporters:
            self._exporters[path] = False  # for now, in case it imports the word from itself
            self._exporters[path] = self._follows(path, self._variable_in(path) or WordVariable())
        return self._exporters[path]

    def _has_it_unbound(self, path: str) -> bool:
        """Tell whether a module has the definition by a star import, or by its `__getattr__`."""
        if path not in self._library.names:
            return False
        value: Value = None
        with self._machine.aside():
            value = unwrapped(primary(self._machine.take(self._machine.import_file(path), self._word)))
        if not self._star_modules(path):
            return value is self._definition
        # A decorator that we cannot follow leaves an unknown value under the name.
        is_another = value is not self._definition and isinstance(value, Class | Function | Module | External)
        return self._is_starred_into(path) and not is_another

    def _star_modules(self, path: str) -> list[str]:
        statements = self._library.statements(path) if path in self._library.names else []
        imports = [statement for statement in statements if isinstance(statement, facts.Import)]
        return ["." * statement.level + statement.module for statement in imports if statement.name == "*"]

    def _is_starred_into(self, path: str) -> bool:
        return any(self._is_imported_from(path, module) for module in self._star_modules(path))

    # Modules and attributes

    def _is_imported_from(self, path: str, module: str) -> bool | None:
        """Tell whether a file gets the definition from a module. None if it may, by a `sys.path` that we don't know."""
        if source := self._file_of_module(path, module):
            return self._exports(source)
        may_be_home = self._definition.scope.module.name.endswith(f".{module}")
        return None if may_be_home else False

    def _file_of_module(self, path: str, module: str) -> str | None:
        """Return the file of the tree that a module's name, which may start with dots, means in another file."""
        name = module.lstrip(".")
        level = len(module) - len(name)
        if not level:
            value = self._find(path, name)
            is_in_tree = isinstance(value, Module) and value.path in self._library.names
            return value.path if isinstance(value, Module) and is_in_tree else self._library.files.get(name)
        folder = path
        for _ in range(level):
            folder = dirname(folder)
        stem = "/".join([folder, *filter(None, name.split("."))])
        return next((file for file in (f"{stem}/__init__.py", f"{stem}.py") if file in self._library.names), None)

    def _find(self, path: str, dotted: str) -> Value:
        """Return what a dotted name is to the imports of a file."""
        path = _module_file(path)
        if path not in self._library.names:
            return self._machine.find(dotted)
        name = dotted.lstrip(".")
        if level := len(dotted) - len(name):
            name = f"{self._machine.finder.package_above(path, level).name}.{name}".strip(".")
        return self._machine.find(name, self._zoo.loading.module_of(path))

    def _is_attribute_ours(self, file: PythonFile, attribute: WordAttribute) -> bool | None:
        if imported := file.imported(attribute.owner):
            if module := self._file_of_module(file.path, imported):
                return self._exports(module)
            return self._is_member_ours(self._find(file.path, imported))
        if attribute.owner and file.path in self._library.names:
            return self._is_member_ours(self._machine.find(f"{self._library.names[file.path]}.{attribute.owner}"))
        return None

    def _is_member_ours(self, owner: Value) -> bool | None:
        owner = unwrapped(owner)
        if isinstance(owner, Module):
            return owner.path is not None and owner.path in self._library.names and self._exports(owner.path)
        if isinstance(owner, Class):
            return self._is_class_member_ours(owner)
        return False if isinstance(owner, External) else None

    def _is_class_member_ours(self, cls: Class) -> bool | None:
        for base in cls.order or [cls]:
            if isinstance(base, Class) and (path := base.scope.module.path):
                variable = self._variable_in(path, f"{scope_name(base)}.{base.definition.name}".lstrip("."))
                if variable:
                    return self._follows(path, variable)
        return None

    def _is_path_to_definition(self, spelling: Spelling) -> bool:
        """Tell whether a text names the definition, as `package.module.Word` or `package.module:Word` do."""
        module = spelling.dotted_path
        # In `package.Word.Word`, the first is the file that holds the second.
        is_module = spelling.after.startswith((".", ":")) and f"{module}.{self._word}" in self._library.files
        if not module or is_module or module.partition(".")[0] not in (*self._library.namespaces, *self._library.files):
            return False
        if module in self._library.files:
            return self._exports(self._library.files[module])
        return bool(self._is_member_ours(self._machine.find(module)))


def scope_name(definition: Class | Function) -> str:
    """Return the dotted name of the classes and functions around a definition, inside its module."""
    own_name = definition.target.removeprefix(f"{definition.scope.module.name}.")
    return own_name.replace("<locals>.", "").rpartition(".")[0]


def _module_file(path: str) -> str:
    """Return the file that a stub describes, and any other file itself."""
    return path.removesuffix("i") if path.endswith(".pyi") else path


def _add(survey: PlaceSurvey, place: Place, is_ours: bool | None) -> None:
    if is_ours:
        survey.accept(place, "identifier")
    elif is_ours is None:
        survey.doubt(place, _UNKNOWN)
    else:
        survey.dismiss(place)
