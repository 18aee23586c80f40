"""The standard library's classes, as fixed data, so that no answer depends on the Python that runs us."""

# A name with no dot is one of `builtins`.
_CHILDREN = {
    "builtins.object": "type str int float list tuple range set frozenset bytes NoneType BaseException property"
    " abc.ABC enum.Enum typing.Generic typing.Protocol typing.NamedTuple collections.abc.Mapping"
    " types.FunctionType types.MethodType types.ModuleType types.SimpleNamespace functools.partial pathlib.Path"
    " re.Match re.Pattern os.scandir",
    "builtins.int": "bool",
    "builtins.type": "abc.ABCMeta enum.EnumMeta typing.NamedTupleMeta",
    "enum.Enum": "enum.IntEnum enum.StrEnum",
    "collections.abc.Mapping": "collections.abc.MutableMapping",
    "collections.abc.MutableMapping": "dict collections.UserDict",
    "builtins.dict": "collections.OrderedDict collections.defaultdict weakref.WeakValueDictionary",
    "builtins.BaseException": "Exception SystemExit KeyboardInterrupt GeneratorExit",
    "builtins.Exception": "ArithmeticError AssertionError AttributeError EOFError ImportError LookupError MemoryError"
    " NameError OSError RuntimeError StopIteration SyntaxError TypeError ValueError Warning",
    "builtins.ArithmeticError": "OverflowError ZeroDivisionError",
    "builtins.ImportError": "ModuleNotFoundError",
    "builtins.LookupError": "IndexError KeyError",
    "builtins.NameError": "UnboundLocalError",
    "builtins.OSError": "FileExistsError FileNotFoundError NotADirectoryError PermissionError",
    "builtins.RuntimeError": "NotImplementedError RecursionError",
    "builtins.Warning": "DeprecationWarning FutureWarning RuntimeWarning UserWarning",
}


def _parents() -> dict[str, str]:
    parents = {}
    for parent, children in _CHILDREN.items():
        for child in children.split():
            parents[child if "." in child else f"builtins.{child}"] = parent
    return parents


PARENTS = _parents()
"""The base of each standard class that we know."""

SECOND_PARENTS = {"enum.IntEnum": "builtins.int", "enum.StrEnum": "builtins.str", "typing.NamedTuple": "builtins.tuple"}

METACLASSES = {"enum.Enum": "enum.EnumMeta", "abc.ABC": "abc.ABCMeta", "typing.NamedTuple": "typing.NamedTupleMeta"}

CLASS_ALIASES = {
    **{f"typing.{name}": f"builtins.{name.lower()}" for name in ("Dict", "List", "Set", "Tuple", "Type")},
    **{f"typing.{name}": f"collections.abc.{name}" for name in ("Mapping", "MutableMapping")},
    **{f"typing.{name}": f"collections.abc.{name}" for name in ("Callable", "Iterable", "Sequence")},
    "typing.OrderedDict": "collections.OrderedDict",
    "typing.DefaultDict": "collections.defaultdict",
    "enum.EnumType": "enum.EnumMeta",
    "six.string_types": "builtins.str",
    "types.LambdaType": "types.FunctionType",
    "builtins.EnvironmentError": "builtins.OSError",
    "builtins.IOError": "builtins.OSError",
}
"""Other names for a class, each with the one that we use."""
