"""Imports by name: importlib, pkgutil, `__import__` and `sys`."""

from collections.abc import Iterator
from functools import partial

from indexer.interpreter import arithmetic, trace
from indexer.interpreter.context import Context
from indexer.interpreter.known import has_gap, possible_items, text_of
from indexer.interpreter.models import define, define_attribute, model
from indexer.interpreter.places import as_value
from indexer.interpreter.stdlib.classes import partly_known
from indexer.interpreter.stdlib.os import inside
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

_MOST_DOTS = 99

define_attribute("sys.modules", lambda context: context.module_table)
define_attribute("sys.path", lambda context: context.search_path)


def _vague(context: Context, start: str, *values: Value) -> Value:
    context.trace.imports.append(trace.ImportEvent(context.now(), start, None, is_vague=True))
    context.may_raise(on_import=True)
    return context.unknown(*values)


@model("importlib.import_module")
def _import(context: Context, name: Value, package: Value = None) -> Value:
    if isinstance(name, Either):
        imports = [Partial(External("importlib.import_module"), [option, package]) for option in name.options]
        return context.call(Either([*imports]), [])
    text = text_of(name) or (name.prefix if isinstance(name, Unknown) else "")
    if level := len(text) - len(text.lstrip(".")):
        if (anchor := text_of(package)) is None:
            return _vague(context, "", name, package)
        text = f"{anchor.rsplit('.', level - 1)[0]}.{text[level:]}"
    if text_of(name) is None or not text.strip("."):
        return _vague(context, text, name)
    return context.import_module(text.rstrip("."))


@model("builtins.__import__", "importlib.__import__")
def _dunder_import(
    context: Context, name: Value, globals: Value = None, locals: Value = None, fromlist: Value = (), level: Value = 0
) -> Value:
    if not isinstance(level, int) or abs(level) > _MOST_DOTS:
        return _vague(context, "", level)
    package = context.scope.module.scope.names.get("__package__")
    module = _import(context, arithmetic.binary(context, "+", "." * level, name) if level > 0 else name, package)
    wanted = context.items(fromlist or ())
    if isinstance(module, Module):
        for item in possible_items(wanted):
            if isinstance(item, str) and context.can_import(f"{module.name}.{item}"):
                context.import_module(f"{module.name}.{item}")
    if wanted or not isinstance(name, str):
        return module
    return _import(context, "." * level + name.partition(".")[0], package)


@model("importlib.util.find_spec")
def _find_spec(context: Context, name: Value, package: Value = None) -> Value:
    text = text_of(name)
    return partly_known(context, name=text) if text and context.can_import(text) else MISSING


@model("importlib.util.spec_from_file_location")
def _spec_for_file(context: Context, name: Value, location: Value = None, **options: Value) -> Value:
    path = inside(context, location)
    if path is None or path not in context.library.names:
        return _vague(context, "", location)
    run = Native(lambda args, keywords: context.import_file(path))
    return partly_known(context, name=name, loader=partly_known(context, exec_module=run, load_module=run))


@model("runpy.run_module", "runpy.run_path", "builtins.exec")
def _run_unseen(context: Context, /, *args: Value, **keywords: Value) -> Value:
    context.open(context.scope.module.scope.names, "it may be set by code that is given as text")
    return _vague(context, "", *args)


@model("pkgutil.extend_path")
def _extend_path(context: Context, path: Value, name: Value) -> Value:
    return context.new_list([*context.items(path), Gap("more may be installed")])


def _modules_in(context: Context, directory: str, prefix: str, is_deep: bool) -> Iterator[Value]:
    library = context.library
    for entry in sorted(library.entries.get(directory, ())):
        name = entry.removesuffix(".py")
        is_package = library.exists(f"{directory}/{name}/__init__.py")
        is_module = name != entry
        if is_package == is_module or name == "__init__" or "." in name:  # a package hides a module of its name
            continue
        finder = partly_known(context, path=as_value(directory))
        info = Instance(External("builtins.tuple"), [], {}, content=(finder, prefix + name, is_package))
        info.attributes.entries.update(module_finder=finder, name=prefix + name, ispkg=is_package)
        yield info
        if is_package and is_deep and context.can_import(prefix + name):
            context.import_module(prefix + name)
            yield from _modules_in(context, f"{directory}/{name}", f"{prefix}{name}.", is_deep)


def _modules(is_deep: bool, context: Context, path: Value = None, prefix: Value = "", onerror: Value = None) -> Value:
    given = context.items(path)
    places = [place for item in given if (place := inside(context, item))]
    if has_gap(given) or len(places) < len(given) or not isinstance(prefix, str):
        return MISSING
    found = (info for place in places for info in _modules_in(context, place, prefix, is_deep))
    return Stream(partial(context.hand_over, found))


define("pkgutil.iter_modules", partial(_modules, False))
define("pkgutil.walk_packages", partial(_modules, True))
