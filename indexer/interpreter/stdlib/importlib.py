"""Imports by name: importlib, pkgutil, `__import__` and `sys`."""

from collections.abc import Iterator
from functools import partial

from indexer.interpreter import arithmetic, trace
from indexer.interpreter.context import ATTRIBUTES, MODELS, Context, argument, model
from indexer.interpreter.known import has_gap, possible, text_of
from indexer.interpreter.places import as_value
from indexer.interpreter.stdlib.os import inside
from indexer.interpreter.values import (
    MISSING,
    Either,
    External,
    Gap,
    Instance,
    Keywords,
    Module,
    Native,
    Partial,
    Stream,
    Unknown,
    Value,
)

ATTRIBUTES["sys.modules"] = lambda context, owner: context.module_table
ATTRIBUTES["sys.path"] = lambda context, owner: context.search_path


def _vague(context: Context, start: str, *values: Value) -> Value:
    context.trace.imports.append(trace.Import(context.now(), start, None, is_vague=True))
    context.may_raise(on_import=True)
    return context.unknown(*values)


def _import(context: Context, wanted: Value, package: Value) -> Value:
    if isinstance(wanted, Either):
        return context.call(Either([_importer(option, package) for option in wanted.options]), [])
    text = text_of(wanted) or (wanted.prefix if isinstance(wanted, Unknown) else "")
    if level := len(text) - len(text.lstrip(".")):
        if (anchor := text_of(package)) is None:
            return _vague(context, "", wanted, package)
        text = f"{anchor.rsplit('.', level - 1)[0]}.{text[level:]}"
    if text_of(wanted) is None or not text.strip("."):
        return _vague(context, text, wanted)
    return context.import_module(text.rstrip("."))


def _importer(name: Value, package: Value) -> Value:
    return Partial(External("importlib.import_module"), [name, package])


@model("importlib.import_module")
def _import_module(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return _import(context, argument(args, keywords, 0, "name"), argument(args, keywords, 1, "package"))


@model("builtins.__import__", "importlib.__import__")
def _dunder_import(context: Context, args: list[Value], keywords: Keywords) -> Value:
    name, level = argument(args, keywords, 0, "name"), argument(args, keywords, 4, "level", 0)
    if not isinstance(level, int) or level > 99:
        return _vague(context, "", level)
    package = context.scope.module.scope.names.get("__package__")
    module = _import(context, arithmetic.binary(context, "+", "." * level, name) if level > 0 else name, package)
    wanted = context.items(argument(args, keywords, 3, "fromlist") or ())
    for item in possible(wanted) if isinstance(module, Module) else ():
        if isinstance(item, str) and isinstance(module, Module) and context.can_import(f"{module.name}.{item}"):
            context.import_module(f"{module.name}.{item}")
    if wanted or not isinstance(name, str):
        return module
    return _import(context, "." * level + name.partition(".")[0], package)


@model("importlib.util.find_spec")
def _find_spec(context: Context, args: list[Value], keywords: Keywords) -> Value:
    is_there = (name := text_of(argument(args, keywords, 0, "name"))) and context.can_import(name)
    return context.call(External("types.SimpleNamespace"), [], {"name": name, "**": Gap()}) if is_there else MISSING


@model("importlib.util.spec_from_file_location")
def _spec_for_file(context: Context, args: list[Value], keywords: Keywords) -> Value:
    path = inside(context, argument(args, keywords, 1, "location"))
    if path not in context.library.names:
        return _vague(context, "", *args)
    run = Native(lambda given, named: context.import_file(path or ""))
    loader = context.call(External("types.SimpleNamespace"), [], {"exec_module": run, "load_module": run})
    return context.call(External("types.SimpleNamespace"), [], {"loader": loader, "**": Gap()})


@model("runpy.run_module", "runpy.run_path", "builtins.exec")
def _run_unseen(context: Context, args: list[Value], keywords: Keywords) -> Value:
    context.open(context.scope.module.scope.names, "it may be set by code that is given as text")
    return _vague(context, "", *args)


@model("pkgutil.extend_path")
def _extend_path(context: Context, args: list[Value], keywords: Keywords) -> Value:
    return context.new_list([*context.items(argument(args, keywords, 0, "path")), Gap("more may be installed")])


def _modules(is_deep: bool, context: Context, args: list[Value], keywords: Keywords) -> Value:
    def listing(directory: str, prefix: str) -> Iterator[Value]:
        library = context.library
        for entry in sorted(library.entries.get(directory, ())):
            is_package = library.exists(f"{directory}/{entry}/__init__.py")
            stem = entry if is_package else entry.removesuffix(".py")
            is_hidden = stem != entry and library.exists(f"{directory}/{stem}/__init__.py")
            if (is_package or stem != entry) and stem != "__init__" and "." not in stem and not is_hidden:
                yield _module_info(context, as_value(directory), prefix + stem, is_package)
                if is_package and is_deep and context.can_import(prefix + stem):
                    context.import_module(prefix + stem)
                    yield from listing(f"{directory}/{entry}", f"{prefix}{stem}.")

    given, prefix = context.items(argument(args, keywords, 0, "path")), argument(args, keywords, 1, "prefix", "")
    places = [inside(context, place) for place in given]
    if has_gap(given) or None in places or not isinstance(prefix, str):
        return MISSING
    return Stream(partial(context.hand_over, (info for place in places for info in listing(place or "", prefix))))


def _module_info(context: Context, directory: str, name: str, is_package: bool) -> Value:
    finder = context.call(External("types.SimpleNamespace"), [], {"path": directory, "**": Gap()})
    made = Instance(External("builtins.tuple"), [], {}, content=(finder, name, is_package))
    made.attributes.entries.update(module_finder=finder, name=name, ispkg=is_package)
    return made


MODELS["pkgutil.iter_modules"], MODELS["pkgutil.walk_packages"] = partial(_modules, False), partial(_modules, True)
