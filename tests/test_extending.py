"""Follows each walkthrough of docs/internals/extending.md, on a copy of the package.

A `diff` block adds its `+` line after its other line. A `text` block has a command, and a part of what that prints.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from kit import ROOT, write

BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)
SECTIONS = re.split(r"^## ", (ROOT / "docs/internals/extending.md").read_text(), flags=re.M)
WALKTHROUGHS = {section.splitlines()[0]: section for section in SECTIONS if "```diff" in section}


@pytest.mark.parametrize("title", ["Add a rule", "Add a framework", "Add a command"])
def test_a_walkthrough_gives_what_it_shows(title, sample, tmp_path):
    shutil.copytree(ROOT / "indexer", tmp_path / "indexer")
    blocks = BLOCK.findall(WALKTHROUGHS[title])
    for language, name, body in blocks[:-1]:
        path = tmp_path / name if name.startswith("indexer/") else Path(name)
        if language == "diff":
            anchor, added = (line[1:] for line in body.splitlines(keepends=True))
            assert path.read_text().count(anchor) == 1
            body = path.read_text().replace(anchor, anchor + added)
        write({path: body.encode()})

    command, shown = blocks[-1][2].splitlines()
    program = [sys.executable, "-c", "from indexer.cli import main; main()", *command.split()[2:]]
    done = subprocess.run(program, env=os.environ | {"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
    assert shown in done.stdout, done.stdout + done.stderr
