"""The rules of the design that no import contract can state. Each goes through every file of the package."""

import ast
import re
import sys
from importlib.util import find_spec

import grimp
import pytest
from kit import ROOT

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

PACKAGE = ROOT / "indexer"
MODULES = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}
CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
FRAMEWORKS = {path.parent.name for path in PACKAGE.glob("frameworks/*/__init__.py")}


def places(find, *, outside=()):
    """Return `file:line` for each node that `find` yields of a module, in all files but those under `outside`."""
    for start in outside:
        assert (PACKAGE / start).exists(), f"{start} has moved"
    found = []
    for name, module in sorted(MODULES.items()):
        if not name.startswith(outside):
            found += [f"{name}:{node.lineno}" for node in find(module)]
    return found


# A message is output

MESSAGES = {"problem", "advice", "message", "explanation"}
SEARCHES = {"search", "match", "fullmatch", "findall", "finditer", "split", "sub"}


def examined_by(node):
    """Return the expressions whose value a node looks into or branches on, where it could have passed them on."""
    match node:
        case ast.Compare(left, [operator, *_], others) if not isinstance(operator, ast.Is):
            return [left, *others]
        case ast.Attribute(value) | ast.Subscript(value) | ast.UnaryOp(ast.Not(), value) | ast.Match(value):
            return [value]
        case ast.If(test) | ast.IfExp(test) | ast.While(test):
            return test.values if isinstance(test, ast.BoolOp) else [test]
        case ast.BoolOp(ast.And(), values) | ast.comprehension(ifs=values):
            return values
        case ast.Call(ast.Attribute(_, method), arguments) if method in SEARCHES:
            return arguments
    return []


def readings_of_messages(module):
    for node in ast.walk(module):
        yield from (part for part in examined_by(node) if isinstance(part, ast.Attribute) and part.attr in MESSAGES)


def test_only_the_code_that_prints_a_message_looks_into_it():
    assert places(readings_of_messages, outside=("render/",)) == []


@pytest.mark.parametrize(
    ("code", "is_caught"),
    [
        ("'bases' in error.problem", True),
        ("fault.advice.split('; ')", True),
        ("SUGGESTED.findall(finding.advice)", True),
        ("if found.problem: pass", True),
        ("Finding(fault.problem, fault.advice or 'remove it')", False),
    ],
)
def test_a_reading_of_a_message_is_told_from_passing_it_on(code, is_caught):
    assert any(readings_of_messages(ast.parse(code))) == is_caught


# A library is named only in its profile and its framework

PROFILES = {path.stem.partition("-")[2] for path in PACKAGE.glob("registries/profiles/*.yaml")}
OTHER_LIBRARIES = "basicsr detectron gptj gymnasium lavis lightning llama mmcv mmdet mmengine omegaconf".split()
LIBRARY = re.compile("|".join((FRAMEWORKS | PROFILES | set(OTHER_LIBRARIES)) - {"targets"}), re.IGNORECASE)
"""`targets` is a framework for a habit of many libraries, and an everyday word."""


def namings_of_libraries(module):
    """Yield the names and strings that name a library. Docstrings and help may. Imports have their own test."""
    imported = {node.asname or node.name for node in ast.walk(module) if isinstance(node, ast.alias)}
    prose = {node for node in ast.walk(module) if isinstance(node, ast.Name) and node.id in imported}
    for node in ast.walk(module):
        if isinstance(node, ast.Expr) or (isinstance(node, ast.keyword) and node.arg == "help"):
            prose.add(node.value)
        elif not isinstance(node, ast.ImportFrom | ast.alias) and node not in prose:
            words = [str(value) for _, value in ast.iter_fields(node) if isinstance(value, str | bytes)]
            if any(map(LIBRARY.search, words)):
                yield node


def test_no_code_outside_the_frameworks_names_a_library():
    assert {"hydra", "yacs"} <= FRAMEWORKS and {"timm", "fairseq"} <= PROFILES
    assert any(namings_of_libraries(ast.parse("uses_it = queries.imports('hydra')")))
    assert places(namings_of_libraries, outside=("frameworks/", "zoo/cerebras/")) == []


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("indexer", cache_dir=None)


@pytest.mark.parametrize("framework", sorted(FRAMEWORKS))
def test_the_analysis_knows_a_framework_only_by_the_protocol(framework, imports):
    """The layers above the pipeline serve commands, some of which belong to one framework."""
    layers = next(contract["layers"] for contract in CONTRACTS if contract["type"] == "layers")
    allowed = {"frameworks", *layers[: layers.index("pipeline")]}
    package = f"indexer.frameworks.{framework}"
    importers = set()
    for module in {package, *imports.find_descendants(package)}:
        importers |= imports.find_modules_that_directly_import(module)
    assert importers and [name for name in importers if name.split(".")[1] not in allowed] == []


# Text may choose which files to parse, and only facts decide

SEARCHERS = {
    "checks/absent_modules.py": "searches build files and string constants",
    "frameworks/openmmlab/calls.py": "chooses files",
    "frameworks/openmmlab/files.py": "chooses files",
    "interpreter/dependencies.py": "chooses files",
    "launches/entry_points.py": "searches setup.cfg and string constants",
    "launches/pairing.py": "chooses files",
    "launches/parser_code.py": "chooses functions",
    "lookups/search.py": "chooses files",
    "registries/candidates.py": "judges a file that does not parse, and so has no facts",
    "registries/mentions.py": "chooses Python files, and searches files of other kinds",
    "registries/profiles/choose.py": "chooses profiles, by code without its comments and docstrings",
    "registries/startup.py": "chooses files",
    "uses/code_paths.py": "chooses files",
    "uses/overrides.py": "chooses files",
    "workspace/footprint.py": "tells whether a kept result still holds",
    "workspace/naming.py": "finds the imports by which modules are named, before any file can be parsed",
    "zoo/cerebras/params_files.py": "chooses YAML files",
}
"""The modules of the analysis that match patterns against the tree's files. Before you add one, see that a match only
chooses what is parsed, and give its rule a fault in `checks/test_disguised_code.py`."""


def searches_of_files(module):
    """Yield the uses of `contents.find`, and where a module has regular expressions, each read of a file's text."""
    has_patterns = any(isinstance(node, ast.alias) and node.name == "re" for node in ast.walk(module))
    for node in ast.walk(module):
        match node:
            case ast.Attribute(ast.Name("contents") | ast.Attribute(_, "contents"), "find"):
                yield node
            case ast.Attribute(_, "content" | "unnoted") if has_patterns:
                yield node
            case ast.Subscript(ast.Name("contents") | ast.Attribute(_, "contents")) if has_patterns:
                yield node


def test_each_module_that_searches_the_text_of_files_is_known_to_decide_nothing_by_it():
    without_findings = ("editor/", "explain/", "refactor/", "server/")
    searchers = {place.partition(":")[0] for place in places(searches_of_files, outside=without_findings)}
    assert searchers == set(SEARCHERS)


# The import contracts pass in silence over a package that has moved


def test_each_package_that_an_import_contract_names_is_there():
    named = set(re.findall(r"indexer(?:\.\w+)+", str(CONTRACTS)))
    assert named and [name for name in named if find_spec(name) is None] == []


@pytest.mark.parametrize("package", ["lock", "query"])
def test_an_answer_from_the_lockfile_needs_no_package_that_reads_source(package, imports):
    needed = imports.find_upstream_modules(f"indexer.{package}", as_package=True)
    needed.discard("indexer.interpreter.linearize")  # Python's order of base classes, which imports nothing
    assert {name.split(".")[1] for name in needed} <= {"plumbing", "lock"}
