"""A rename changes the bytes of the name and nothing else about a file, whether it writes them or git does."""

import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from kit import TOOL, commit, git
from shed import files, lay_out

from indexer.refactor import writing

CONFIG = "model: {name: drill}\nloss: {name: mse}\n"
LOOKUP = "from shed import MODELS\né = 1; MODELS['drill']\n"
ODD_FILES = {
    "latin.py": ("# coding: latin-1\n" + LOOKUP).encode("latin-1"),
    "paged.py": ("\f\n" + LOOKUP + "\f\n").encode(),
    "windows.py": LOOKUP.replace("\n", "\r\n").encode("utf-8-sig"),
    "configs/with space é.yaml": CONFIG.rstrip(),
    "configs/real.yaml": CONFIG,
}
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")


def with_new_name(before):
    return {path: data.replace(b"drill", b"auger") for path, data in before.items()}


@on_posix
def test_the_printed_diff_applies_whatever_the_encoding_and_through_links():
    lay_out(ODD_FILES | {'configs/"quoted".yaml': CONFIG})
    os.symlink("real.yaml", "configs/link.yaml")
    commit()
    before = files()
    Path("../rename.diff").write_bytes(subprocess.run([TOOL, "rename", "drill", "auger"], capture_output=True).stdout)
    assert files() == before
    git("apply", "../rename.diff")
    assert files() == with_new_name(before)
    assert os.path.islink("configs/link.yaml")


def test_a_diff_that_reaches_above_the_working_directory_starts_there(cli, monkeypatch):
    lay_out({"configs/a.yaml": CONFIG})
    monkeypatch.chdir("configs")
    done = cli("rename", "drill", "auger", "..")
    assert "--- a/shed/tools.py" in done.out
    assert "the paths of this diff start from .." in done.err


@on_posix
def test_writing_keeps_encodings_links_modes_and_owners(renamed):
    lay_out(ODD_FILES)
    os.symlink("real.yaml", "configs/link.yaml")
    os.link("configs/real.yaml", "configs/twin.yaml")
    os.chmod("latin.py", 0o751)
    if os.geteuid() == 0:
        os.chown("latin.py", 1234, 1234)
    before, owner = files(), os.stat("latin.py").st_uid

    renamed("drill", "auger")
    assert files() == with_new_name(before)
    assert os.path.islink("configs/link.yaml")
    assert os.path.samefile("configs/real.yaml", "configs/twin.yaml")
    assert (stat.S_IMODE(os.stat("latin.py").st_mode), os.stat("latin.py").st_uid) == (0o751, owner)


def test_a_name_that_a_file_s_encoding_cannot_hold_is_refused(refusal):
    lay_out(ODD_FILES)
    assert "latin.py:3:16: the file's encoding does not allow the change" in refusal("drill", "сверло")


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_half_way_leaves_every_file_as_it_was(failure, cli, monkeypatch):
    lay_out(ODD_FILES)
    before = files()
    overwrite = writing._overwrite

    def fail_in_the_middle_of_tools(path, data):
        if path.endswith("tools.py") and b"auger" in data:
            overwrite(path, data[:10])
            raise failure
        overwrite(path, data)

    monkeypatch.setattr(writing, "_overwrite", fail_in_the_middle_of_tools)
    assert cli("rename", "drill", "auger", "--write").status != 0
    assert files() == before
