"""Runs the examples in the README and the docs.

Each `##` section starts in a fresh copy of the sample. One that brings the package `shed` starts empty.
So does one that imports gymnasium, Hydra or timm, and the first is installed for it.
A fenced block with `title="PATH"` is written to that file, a `console` block is run and its output compared,
and a `pycon` block is a doctest. `...` stands for any text.
"""

import doctest
import re
import subprocess

import pytest
from kit import ROOT, commit, write

from indexer.checks import RULES
from indexer.configs import RULES as CONFIG_RULES

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)
SECTIONS = [
    pytest.param(section, id=f"{page.stem}: {section.splitlines()[0]}")
    for page in PAGES
    for section in re.split(r"^## ", page.read_text(), flags=re.M)
    if "```console" in section or "```pycon" in section
]


def run(command):
    return subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


@pytest.mark.parametrize("section", SECTIONS)
def test_the_examples_do_what_they_show(section, request, monkeypatch):
    if "import gymnasium" in section:
        monkeypatch.setenv("PYTHONPATH", str(request.getfixturevalue("gymnasium_site")))
    if re.search('title="shed/|^import (gymnasium|hydra|timm)', section, re.M):
        write({"README.md": ""})
    else:
        request.getfixturevalue("sample")
    commit()
    for language, title, body in BLOCK.findall(section):
        if title:
            write({title: body})
        elif language == "pycon":
            examples = doctest.DocTestParser().get_doctest(body, {}, "example", None, 0)
            assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0
        elif language == "console":
            for step in re.split(r"^\$ ", body, flags=re.M)[1:]:
                command, _, shown = step.partition("\n")
                printed = run(command)
                assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), f"{command}\n{printed}"


def test_the_readme_shows_the_samples_own_graph(sample, cli):
    assert f"```mermaid\n{cli('graph', 'gptj').out}```" in PAGES[0].read_text()


def test_every_rule_is_documented():
    rules, validation = ((ROOT / "docs/reference" / name).read_text() for name in ("rules.md", "validation.md"))
    assert [rule for rule in RULES if f"## {rule}" not in rules or f"[{rule}]" not in rules] == []
    assert [rule for rule in CONFIG_RULES if f"`{rule}`" not in validation + rules] == []


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:*]+)[)#]", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []
