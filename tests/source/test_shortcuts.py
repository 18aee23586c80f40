"""A sketch skims function bodies, and plain statements go past LibCST. Neither changes an answer."""

import ast
import random
import textwrap
from pathlib import Path

import pytest
from kit import ROOT, model, seeds, write, zoo

from indexer.source import facts, sketching, skimming
from indexer.source.parse import answer

OWN_SOURCES = [path for path in sorted(ROOT.glob("indexer/**/*.py")) if 1000 < path.stat().st_size < 6000]
PIECES = [
    "\\\n",
    "\n",
    "\n)\n",
    "(\n1)",
    "  # '''\n",
    "\n# def gone():\n",
    '; """\ndef ghost():\n    a\n    b\n"""',
    "; '\\\n'",
    "; x = 1",
    "\t",
    "\n\x0c",
    "; é = 'é'",
    ":",
    " ",
]


def damaged_source(rng):
    text = rng.choice(OWN_SOURCES).read_text(encoding="utf-8")
    for _ in range(rng.randint(0, 2)):
        at = text.find("\n", rng.randrange(len(text)))
        text = text[:at] + rng.choice(PIECES) + text[at:]
    return text.encode()


def is_python(data):
    try:
        return bool(ast.parse(data))
    except SyntaxError:
        return False


def sketch(data, monkeypatch, *, skims):
    monkeypatch.setattr(skimming, "_MIN_CHARACTERS", 0 if skims else len(data) + 1)
    return sketching.of_file(data)


@pytest.mark.parametrize("seed", seeds(3))
def test_skimming_changes_no_sketch_of_a_valid_file(seed, monkeypatch):
    rng = random.Random(seed)
    skimmed = 0
    for data in filter(is_python, [damaged_source(rng) for _ in range(40)]):
        quick = sketch(data, monkeypatch, skims=True)
        skimmed += quick.is_skimmed
        assert quick._replace(is_skimmed=False) == sketch(data, monkeypatch, skims=False), data.decode()
    assert skimmed > 5


@pytest.mark.parametrize("seed", seeds(3))
def test_the_bodies_of_a_skimmed_file_are_valid_just_if_the_file_is(seed, monkeypatch):
    rng = random.Random(seed)
    sources = [damaged_source(rng) for _ in range(60)] + [b"def make(x):\n    x += 1\n    return x x\n"]
    verdicts = [(is_python(data), data) for data in sources if sketch(data, monkeypatch, skims=True).is_skimmed]
    assert {is_valid for is_valid, _ in verdicts} == {True, False}
    for is_valid, data in verdicts:
        assert skimming.is_valid(data) == is_valid, data.decode()


@pytest.mark.parametrize("statement", ["def inner():\n        nonlocal x", "await x", "yield from x"])
def test_a_body_that_needs_its_own_signature_is_valid(statement):
    assert skimming.is_valid(f"def make(x):\n    {statement}\n    return x\n".encode())


@pytest.mark.parametrize(
    "source",
    [
        'TEMPLATE = """\ndef make():\n    first()\n    second()\n"""\n',
        "def make():\n    first(\n        1,\n)\n    second()\nregister(make)\n",
        "def make():\n    first()\n    second = 'a\\\nregister(make)'\n",
        'def make():\n    first()\n    return """\nregister(make)\n"""\n',
    ],
    ids=["a def in a string", "a bracket at the margin", "a continued string", "a long string"],
)
def test_what_only_looks_like_the_end_of_a_body_is_not_taken_for_it(source, monkeypatch):
    data = f"import os\n{source}".encode()
    assert sketch(data, monkeypatch, skims=True) == sketch(data, monkeypatch, skims=False)


@pytest.mark.parametrize(
    ("statements", "imported"),
    [
        ("from .acts import (\n        relu,\n        gelu as act,\n    )  # lazily", ["relu", "gelu"]),
        ("if x:\n        import os.path, sys", [None, None]),
        ("if x: from .acts import relu", ["relu"]),
        ("# import gone\n    x = 'from here import that'", []),
        ("x = 'a\\\n    import ghost\\\n    '", []),
    ],
    ids=["in brackets", "in a branch", "behind a test", "only the word", "in a continued string"],
)
def test_the_imports_of_a_skimmed_body_are_kept(statements, imported, monkeypatch):
    data = f"def other(x):\n    x += 1\n    return x\ndef make(x):\n    {statements}\n    return x\n".encode()
    quick = sketch(data, monkeypatch, skims=True)
    assert quick.is_skimmed and [statement.name for statement in quick.lazy_imports] == imported
    assert quick._replace(is_skimmed=False) == sketch(data, monkeypatch, skims=False)


def with_positions(node, data, spans):
    """Facts with a position for each site, and without what depends on whether a body was cut."""
    if isinstance(node, list):
        return [with_positions(item, data, spans) for item in node]
    if not isinstance(node, tuple) or isinstance(node, facts.Quoted):
        return repr(node)
    fields = node._asdict()
    if isinstance(node, facts.FunctionDef):
        del fields["body"], fields["words"]
    if fields.get("site", -1) >= 0:
        view, number = facts.split_site(fields["site"])
        if view not in spans:
            spans[view] = answer(data, view, positions=True).spans
        fields["site"] = spans[view][number]
    return type(node), {name: with_positions(value, data, spans) for name, value in fields.items()}


@pytest.mark.parametrize("seed", seeds(3))
def test_plain_statements_have_the_facts_and_the_positions_that_libcst_gives(seed):
    rng = random.Random(seed)
    for data in filter(is_python, [damaged_source(rng) for _ in range(6)]):
        outline, whole = answer(data), answer(data, facts.WHOLE)
        assert with_positions(outline, data, {}) == with_positions(whole, data, {}), data.decode()


def test_pythons_own_decorators_of_methods_have_the_facts_and_the_positions_that_libcst_gives():
    data = b"""
class Net:
    @ (staticmethod)  # a comment

    def make():
        return 1
    @property
    @checked
    def size(self):
        return 2
    @classmethod
    def load(cls):
        return 3
"""
    outline, whole = answer(data), answer(data, facts.WHOLE)
    decorators = [fact for fact in facts.walk(outline.body) if isinstance(fact, facts.Decorator)]
    assert [facts.split_site(each.site)[0] == facts.PLAIN for each in decorators] == [True, False, False, True]
    assert with_positions(outline, data, {}) == with_positions(whole, data, {})


def test_calls_in_data_and_in_defaults_have_the_facts_and_the_positions_that_libcst_gives():
    data = b"""
SIZES = frozen({"small": Size(2, "x", **BASE), "large": (Size)(
    depth=dict(
        type="BN"))})
NORM = dict(type="BN")
def stem(norm: "Optional[nn.Module]" = dict(type="BN"), size: "Size | None" = SIZES.get("small")):
    return norm
"""
    outline, whole = answer(data), answer(data, facts.WHOLE)
    calls = [fact for fact in facts.walk(outline.body) if isinstance(fact, facts.Call)]
    assert [facts.split_site(call.site)[0] for call in calls] == [facts.PLAIN] * 7
    assert with_positions(outline, data, {}) == with_positions(whole, data, {})


def test_a_decorator_and_a_call_are_read_by_libcst():
    source = """
        from shed import TOOLS
        SIZES = {"small": (1, 2)}

        @TOOLS.add("saw")
        def saw(size="small"):
            return size

        TOOLS.add("axe")(saw)
        awl = TOOLS.add("awl", saw)
    """
    imported, sizes, saw, call, awl = answer(textwrap.dedent(source).encode()).body
    sites = [imported.site, sizes.site, saw.parameters[0].default.site, saw.decorators[0].site, call.value.site]
    sites.append(awl.value.site)
    assert [facts.split_site(site)[0] for site in sites] == [facts.PLAIN] * 3 + [facts.OUTLINE] * 3


LONG_FUNCTION = "def helper(x):\n" + "    x = x + 1\n" * 400 + "    return x\n"


@pytest.mark.parametrize("other_files", [0, 40], ids=["few files", "many files"])
def test_a_syntax_error_in_a_skimmed_body_makes_its_file_unreadable(other_files, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_INDEX_CACHE", str(tmp_path / "empty"))
    zoo(a=model("a") + LONG_FUNCTION.replace("return x", "return x x"), b=model("b"))
    write({f"zoo/other{number}.py": f"NUMBER = {number}\n" for number in range(other_files)})
    assert [row["rule"] for row in cli("check", "zoo", "--format", "json").json] == ["unreadable-file"]
    cli("build", "zoo")
    assert [row["name"] for row in cli("list", "--json").json] == ["b"]


def test_an_edit_that_breaks_a_skimmed_body_keeps_no_result(findings):
    zoo(a=model("a") + LONG_FUNCTION)
    assert findings("zoo") == []
    [path] = [path for path in Path("zoo").rglob("*.py") if "helper" in path.read_text()]
    path.write_text(path.read_text().replace("return x", "return x x"))
    assert findings("zoo") == [("unreadable-file", "error")]
