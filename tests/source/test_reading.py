"""Sources as people save them, and sources that no parser likes."""

import ast
import os
import random
import resource
import warnings
from pathlib import Path

import pytest
from kit import IMPORT, ROOT, model, process, seeds, write, zoo

from indexer.source import facts, wire
from indexer.source.parse import answer
from indexer.source.printer import show

SOURCE = (
    IMPORT
    + '@registry.register_model("café")\nclass Model:\n    """Naïve.\n\n    More.\n    """\n    def run(self, x=[1, "a"]):\n        return x\n'
)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + SOURCE.encode(),
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        b"# -*- coding: latin-1 -*-\n" + SOURCE.encode("latin-1"),
        SOURCE.replace("    ", "\t").encode(),
        SOURCE.rstrip().encode(),
        (
            "# a comment\n\n\x0c\n"
            + SOURCE.replace('[1, "a"]', "[\n 1,  # one\n 'a',\n]").replace("return x", "return (x)")
        ).encode(),
    ],
    ids=["bom", "crlf", "cr", "coding line", "tabs", "no last newline", "reformatted"],
)
def test_the_lockfile_does_not_depend_on_how_a_file_is_saved(saved, cli, names):
    zoo()
    write({"zoo/a.py": SOURCE.encode()})
    assert names("zoo") == ["café"]
    write({"zoo/a.py": saved})
    assert cli("build", "--check").status == 0


@pytest.mark.parametrize("name", ["pyproject.toml", "zoo-index.lock"])
def test_utf_16_is_refused_by_name(name, cli):
    zoo(a=model("a"))
    write({"pyproject.toml": "[tool.zoo-index]\nroots = ['zoo']\n"})
    cli("build")
    write({name: Path(name).read_text().encode("utf-16")})
    refused = cli("check") if name == "pyproject.toml" else cli("list")
    assert refused.status == 2 and f"{name}: it is not UTF-8 text; save it as UTF-8" in refused.err


def test_spaces_and_accents_in_paths_under_a_c_locale(monkeypatch):
    os.mkdir("mon répertoire")
    monkeypatch.chdir("mon répertoire")
    zoo()
    write({"zoo/modèle un.py": SOURCE.encode()})
    process("build", "zoo")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert process("build", "--check", env=ascii_only).status == 0
    assert process("list", env=ascii_only).out.startswith("model  caf")


@pytest.mark.parametrize(
    "code",
    [
        "TOTAL = " + " + ".join(["1"] * 450),
        "import sys\nif sys.argv == 0: pass\n" + "".join(f"elif sys.argv == {n}: pass\n" for n in range(1, 450)),
        "type Pair[T] = tuple[T, T]\nclass Box[T = int]:\n    def get[U](self): return f'{f'{'a'}'}'\ntry: pass\nexcept* OSError: pass",
        "text = t'{1}'\ntry: pass\nexcept OSError, ValueError: pass",
    ],
    ids=["450 terms", "450 branches", "3.13", "3.14"],
)
def test_long_or_new_syntax_is_read(code, names, findings):
    zoo(a=f"{code}\n{model('a')}")
    assert (names("zoo"), findings()) == (["a"], [])


@pytest.mark.parametrize(
    "code",
    [
        "(x): int = 1",
        "class K(metaclass=type, *()): ...",
        "x = 1\n\\\ny = 2",
        "x = (" + "'a'\n" * 3500 + ")",
        "def f():\n    (x): int\n    return 1",
    ],
    ids=["bracketed target", "keyword before bases", "lone backslash", "adjacent strings", "in a function"],
)
def test_valid_python_that_libcst_rejects_is_read_with_its_true_lines(code, cli, names):
    twice = """
# A comment, and blank lines.


@registry.register_model(
    "a",
)
class First: ...
class Second: ...

def add(name):
    (unused): int = 1

    é = 1;   registry.register_model(name)(Second)

add("a")
"""
    zoo(a=code + twice)
    assert names("zoo") == ["a", "a"]
    (finding,) = cli("check", "--format", "json").json
    zoo(a="pass" + "\n" * code.count("\n") + twice.replace("(unused)", "unused"))
    assert [finding] == cli("check", "--format", "json").json
    assert finding["related"][0]["line"] == code.count("\n") + 6


@pytest.mark.parametrize("padding", ["", "# padding\n" * 1000], ids=["short", "long"])
@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("x = dict(a=1, a=2)", "keyword argument repeated"),
        ("def f(a, a): pass", "'a' in function definition"),
        ("return", "'return' outside function"),
        ("from __future__ import annotations", "beginning of the file"),
        ("__debug__ = 1", "__debug__"),
        ("import os as __debug__", "__debug__"),
    ],
)
def test_what_python_refuses_to_compile_is_reported(code, said, padding, cli):
    zoo(a=model("a"), b=f"{padding}\n{code}\n{model('b')}")
    (finding,) = cli("check", "zoo", "--format", "json").json
    assert (finding["rule"], finding["line"]) == ("unreadable-file", padding.count("\n") + 3)
    assert said in finding["message"]


@pytest.mark.parametrize("code", ["size = 1\nglobal size", "class Shed:\n    from os import *"])
def test_a_statement_that_python_refuses_for_its_place_is_reported(code, findings):
    zoo(a=model("a"), b=f"{model('b')}\n{code}\n")
    assert findings("zoo") == [("unreadable-file", "error")]


def test_a_syntax_error_inside_a_method_is_reported(findings):
    zoo(a=model("a"), b=model("b") + "class B:\n    def run(self):\n        return dict(a=1 b=2)\n")
    assert findings("zoo") == [("unreadable-file", "error")]


def limited():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (b"\nx = = 1", "zoo/bad.py:3"),
        (b"\nx = '\xff'", "zoo/bad.py:3"),
        (b"x = " + b"(" * 3000 + b")" * 3000, "nested"),
        (b"x = " + b"+".join([b"1"] * 20_000), "zoo/bad.py"),
        (b"type T = int\nx = " + b"[" * 5000 + b"]" * 5000, "zoo/bad.py"),
        (b"x = y" + b".z" * 500, "limit of 100 levels"),
        (b"#" * 3 * 2**20, "limit of 2 MiB"),
        (b"x = 1\0", "null bytes"),
    ],
    ids=["syntax", "encoding", "brackets", "sum", "brackets after new syntax", "attributes", "size", "nul"],
)
def test_a_file_that_cannot_be_read_costs_only_itself(code, said):
    zoo(a=model("a"), z=model("z"))
    write({"zoo/bad.py": IMPORT.encode() + code + b"\n" + model("lost").encode()})
    built = process("build", "zoo", preexec_fn=limited, timeout=120)
    assert built.status == 0 and said in built.err
    listed = process("list", "--json")
    assert [row["name"] for row in listed.json] == ["a", "z"]
    assert "incomplete: zoo/bad.py" in listed.err
    checked = process("check", "--format", "json")
    assert (checked.status, [it["rule"] for it in checked.json]) == (1, ["unreadable-file"])


@pytest.mark.parametrize(
    "code",
    [
        "N = 'x'\n" + "N = N + N\n" * 80,
        "N = [0]\n" + "N = [N, N]\n" * 200 + "N == N\n{N: 1}\nsorted(N)\n",
        "N = 9 ** 9 ** 9 ** 9\nN = 1 << 10**12\nN = f'{1:>999999999999}'\nN = '%999999999999d' % 1\nN = 'a'.zfill(10**12)",
        "def f(n): return f(n + 1) + f(n + 2)\nN = f(0)",
        "N = [[[0 for _ in range(9999)] for _ in range(9999)] for _ in range(9999)]",
        "N = [0]\n" + "N = [N, N]\n" * 30 + "for _ in range(99999): N == N",
        "import os\nfor N in range(99999):\n    if os.f(N): break",
        "N = []\nwhile True: N.append(N)",
        "N = 'a' * 99999\nN = N.replace('a', N)\nM = 'a' * 99999\nK = [M.join(M) for _ in M]",
    ],
    ids=["doubling", "sharing", "numbers", "recursion", "loops", "comparing", "breaking", "forever", "replace"],
)
def test_evaluation_has_a_budget(code):
    zoo(a=f"{code}\n@registry.register_loss(N)\nclass X: ...\n{model('a')}")
    result = process("check", "zoo", "--format", "json", preexec_fn=limited, timeout=120)
    assert result.json[0]["rule"] == "dynamic-registration"


def test_a_chain_of_imports_longer_than_any_stack(names):
    zoo(a="import zoo.m0\n" + model("a"), m1200=model("z"))
    write({f"zoo/m{n}.py": f"import zoo.m{n + 1}" for n in range(1200)})
    assert names("zoo") == ["a", "z"]


def test_nothing_in_the_tree_is_run():
    mark = f"open({str(Path('mark').absolute())!r}, 'w').close()\n"
    zoo(
        a=f"{mark}def name():\n    {mark}    return 'a'\n@registry.register_model(name())\nclass A:\n    x: int = eval({mark!r})\n"
    )
    shadows = ["libcst", "json", "yaml", "networkx", "sitecustomize", "ast", "conftest", "setup", "zoo/__init__"]
    write({f"{name}.py": mark for name in shadows})
    for command in (
        ["build", ".", "--no-cache", "--include", "zoo"],
        ["check"],
        ["impact", "a"],
        ["html"],
        ["describe", "a"],
    ):
        assert process(*command).status == 0
    assert not Path("mark").exists()


def essence(node, data):
    """Facts without what the pre-pass may change: site numbers, and where a body comes from."""
    if isinstance(node, facts.FunctionDef):
        if node.body is None:
            alone = next(it for it in facts.walk(answer(data, node.number)) if isinstance(it, facts.FunctionDef))
            used = {part for word in facts.words(alone.body) for part in word.split(".")} - {""}
            assert used <= {part for word in node.words.split() for part in word.split(".")} | {"..."}
            node = node._replace(body=alone.body)
        node = node._replace(words="", number=0)
    if isinstance(node, tuple):
        return type(node).__name__, [essence(value, data) for name, value in node._asdict().items() if name != "site"]
    return [essence(item, data) for item in node] if isinstance(node, list) else node


PIECES = [
    "\\\n",
    "\n",
    "\n\n",
    "#",
    "  # '''\n",
    "'''",
    '"""\n#\n"""',
    ";",
    "; x = 1",
    "(",
    ")",
    "\t",
    "\x0c",
    "é",
    "@x\n",
    ":",
    " ",
]


@pytest.mark.parametrize("seed", seeds(3))
def test_the_pre_pass_changes_no_fact(seed):
    rng = random.Random(seed)
    sources = [path.read_text() for path in sorted(ROOT.glob("sample_repo/**/*.py")) if path.stat().st_size]
    compared = 0
    for _ in range(120):
        text = rng.choice(sources)
        for _ in range(rng.randint(0, 2)):
            at = rng.choice([rng.randrange(len(text)), text.find("\n", rng.randrange(len(text)))])
            text = text[:at] + rng.choice(PIECES) + text[at + rng.randint(0, 1) :]
        data = text.encode()
        cut, whole = answer(data), answer(data, facts.WHOLE)
        if isinstance(whole, facts.FileFacts):
            compared += 1
            assert essence(cut, data) == essence(whole, data), text
            assert wire.loads(wire.dumps(cut)) == cut
    assert compared > 40


@pytest.mark.parametrize(
    "text",
    [
        "(a + b) * -c ** 2 - (d - e) // (f ** g) ** h",
        "not (a or b) and c if (x if y else z) else lambda p, *q, r=1, **s: p",
        "f(a, *b, k=(1,), **c)[1:2, ::3].d",
        "{k: [v for v in w if v] for k, w in z}, {1, 2}, {**a, 'b': (c < d <= e) == f}",
        """'it\\'s "so"\\n', b'x', 1e-05, 0x10, 'a' 'b', f'{a!r:>{w}}{{}}\\n'""",
    ],
)
def test_the_printer_keeps_the_meaning(text):
    (statement,) = answer(f"x = {text}".encode()).body
    with warnings.catch_warnings():
        assert ast.dump(ast.parse(show(statement.value))) == ast.dump(ast.parse(text))
