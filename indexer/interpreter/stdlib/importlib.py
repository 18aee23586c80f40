"""Imports by name: importlib, pkgutil, `__import__` and `sys`."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from indexer.interpreter import arithmetic
from indexer.interpreter.context import Context
from indexer.interpreter.known import possible_items, text_of
from indexer.interpreter.models import define, define_attribute, model
from indexer.interpreter.places import as_value
from indexer.interpreter.stdlib.classes import partly_known
from indexer.interpreter.stdlib.listings import listed_path
from indexer.interpreter.trace import ImportEvent
from indexer.interpreter.values import (
    MISSING,
    Either,
    External,
    Gap,
    Instance,
    Module,
    Native,
    Partial,
    Stream,
    Unknown,
    Value,
)

_MAX_LEVEL = 99

define_attribute("sys.modules", lambda context: context.module_table)
define_attribute("sys.path", lambda context: context.search_path)


def _vague_import(context: Context, prefix: str, *causes: Value) -> Value:
    """Note the import of a module of whose name only the prefix is known, and return an unknown for the module."""
    context.trace.imports.append(ImportEvent(context.now(), prefix, None, is_vague=True))
    context.may_raise(on_import=True)
    return context.unknown(*causes)


@model("importlib.import_module")
def _import(context: Context, name: Value, package: Value = None) -> Value:
    if isinstance(name, Either):
        # Calling one of several callables imports each name under a guard of its own.
        import_module = External("importlib.import_module")
        imports: list[Value] = [Partial(import_module, [option, package]) for option in name.options]
        return context.call(Either(imports), [])
    text = name.prefix if isinstance(name, Unknown) else (text_of(name) or "")
    level = len(text) - len(text.lstrip("."))
    if level:
        package_name = text_of(package)
        if package_name is None:
            return _vague_import(context, "", name, package)
        anchor = package_name.rsplit(".", level - 1)[0]
        text = f"{anchor}.{text[level:]}"
    if text_of(name) is None or not text.strip("."):
        return _vague_import(context, text, name)
    return context.import_module(text.rstrip("."))


@model("builtins.__import__", "importlib.__import__")
def _dunder_import(
    context: Context, name: Value, globals: Value = None, locals: Value = None, fromlist: Value = (), level: Value = 0
) -> Value:
    if not isinstance(level, int) or abs(level) > _MAX_LEVEL:
        return _vague_import(context, "", level)
    package = context.scope.module.scope.names.get("__package__")
    dots = "." * level
    full_name = arithmetic.binary(context, "+", dots, name) if dots else name
    module = _import(context, full_name, package)

    wanted = context.items(fromlist or ())
    if isinstance(module, Module):
        for item in possible_items(wanted):
            if isinstance(item, str) and context.can_import(f"{module.name}.{item}"):
                context.import_module(f"{module.name}.{item}")
    if wanted or not isinstance(name, str):
        return module
    # With no `fromlist` it gives the top package, as `import a.b` binds `a`.
    return _import(context, dots + name.partition(".")[0], package)


@model("importlib.util.find_spec")
def _find_spec(context: Context, name: Value, package: Value = None) -> Value:
    text = text_of(name)
    if text and context.can_import(text):
        return partly_known(context, name=text)
    return MISSING


@model("importlib.util.spec_from_file_location")
def _spec_for_file(context: Context, name: Value, location: Value = None, **options: Value) -> Value:
    path = listed_path(context, location)
    if path is None or path not in context.library.names:
        return _vague_import(context, "", location)
    load = Native(lambda args, keywords: context.import_file(path))
    loader = partly_known(context, exec_module=load, load_module=load)
    return partly_known(context, name=name, loader=loader)


@model("runpy.run_module", "runpy.run_path", "builtins.exec")
def _run_unseen(context: Context, /, *args: Value, **keywords: Value) -> Value:
    """Code that we do not see may set any global, and import any module."""
    context.open(context.scope.module.scope.names, "it may be set by code that is given as text")
    return _vague_import(context, "", *args)


@model("pkgutil.extend_path")
def _extend_path(context: Context, path: Value, name: Value) -> Value:
    return context.new_list([*context.items(path), Gap("more may be installed")])


def _modules_in(context: Context, directory: str, prefix: str, is_deep: bool) -> Iterator[Value]:
    """Yield a `ModuleInfo` for each module in a directory. With `is_deep`, import each package and go on inside it."""
    library = context.library
    for entry in sorted(library.entries.get(directory, ())):
        name = entry.removesuffix(".py")
        if name == "__init__" or "." in name:
            continue
        is_package = library.exists(f"{directory}/{name}/__init__.py")
        is_file = name != entry
        if is_package == is_file:
            continue  # a folder that is no package, or a file that a package of its name hides
        yield _module_info(context, directory, prefix + name, is_package)
        if is_package and is_deep and context.can_import(prefix + name):
            context.import_module(prefix + name)
            yield from _modules_in(context, f"{directory}/{name}", f"{prefix}{name}.", is_deep)


def _module_info(context: Context, directory: str, name: str, is_package: bool) -> Instance:
    finder = partly_known(context, path=as_value(directory))
    named_tuple = Instance(External("builtins.tuple"), [], {}, content=(finder, name, is_package))
    named_tuple.attributes.entries.update(module_finder=finder, name=name, ispkg=is_package)
    return named_tuple


def _list_modules(
    is_deep: bool, context: Context, path: Value = None, prefix: Value = "", onerror: Value = None
) -> Value:
    entries = context.items(path)
    snapshot_paths = [listed_path(context, entry) for entry in entries]
    directories = [directory for directory in snapshot_paths if directory]
    if len(directories) < len(entries) or not isinstance(prefix, str):
        return MISSING
    modules = chain.from_iterable(_modules_in(context, directory, prefix, is_deep) for directory in directories)
    return Stream(partial(context.hand_over, modules))


define("pkgutil.iter_modules", partial(_list_modules, False))
define("pkgutil.walk_packages", partial(_list_modules, True))
