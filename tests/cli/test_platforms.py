"""What differs on Windows and macOS, as far as any system can show it."""

import errno
import ntpath
import os
import re
import subprocess
import sys
import types

import pytest
from kit import TOOL, commit, model, write, zoo

from indexer.plumbing import paths
from indexer.source.commands.reading import read_commands
from indexer.source.commands.records import kind_of

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="only some users may make links")


def test_redirected_output_is_utf_8_whatever_the_system_s_code_page():
    write({"a.yaml": "label: café 猫\n"})
    done = subprocess.run(
        [TOOL, "config", "a.yaml"], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert done.stdout == "label: café 猫\n".encode()


def test_wildcards_that_the_shell_has_left_are_expanded(cli):
    write({"[old]/a.yaml": "a: 1\n", "[old]/b.yaml": "b: 2\n", "[old]/deep/c.yaml": "c: 3\n"})
    assert cli("config", "[old]/*.yaml", "--json").out.split() == '{ "a": 1 } { "b": 2 }'.split()
    assert cli("config", "**/c.y?ml", "--json").json == {"c": 3}
    assert "none/*.yaml does not exist" in cli("config", "none/*.yaml").err


def test_validate_and_check_expand_wildcards(sample, cli):
    assert "checked 1 file" in cli("validate", "modelzoo/models/vit/configs/*.yaml").err
    assert cli("check", "model*").status == 0


def test_a_closed_pipe_as_windows_reports_it_changes_no_status(cli, monkeypatch):
    def refuse(*_args, **_options):
        raise OSError(errno.EINVAL, "Invalid argument")

    zoo(a=model("a"))
    monkeypatch.setattr("click.echo", refuse)
    monkeypatch.setattr("indexer.cli.output._discard", lambda stream: None)
    assert cli("check", "--format", "json").status == 0


@needs_links
def test_diff_against_a_ref_needs_no_right_to_make_links(cli, names, monkeypatch):
    def refuse(*_args, **_options):
        raise OSError(errno.EINVAL, "A required privilege is not held by the client")

    zoo(a="@registry.register_model(__name__)\nclass Model: ...\n")
    write({"zoo/__init__.py": "from . import far\n"})
    os.symlink("a.py", "zoo/near.py")
    os.symlink("near.py", "zoo/far.py")
    os.symlink("circle.py", "zoo/circle.py")
    commit()
    assert "zoo.far" in names()
    monkeypatch.setattr(os, "symlink", refuse)
    assert cli("diff", "HEAD", "--json").json == []


@pytest.fixture
def windows(monkeypatch):
    """Has `paths` work as on Windows, in `C:\\proj\\src`, where `C:\\link` leads to `C:\\proj`."""

    def abspath(path):
        return ntpath.normpath(ntpath.join("c:\\proj\\src", path))

    def realpath(path):
        return abspath(path).capitalize().replace("C:\\link", "C:\\proj")

    path = types.SimpleNamespace(**vars(ntpath) | {"abspath": abspath, "realpath": realpath})
    monkeypatch.setattr(paths, "os", types.SimpleNamespace(path=path, sep="\\", getcwd=lambda: "c:\\proj\\src"))
    yield
    paths._ancestors.cache_clear()


@pytest.mark.parametrize(
    ("given", "spelt"),
    [
        ("zoo\\a.py", "C:/proj/src/zoo/a.py"),
        ("c:\\proj\\a.py", "C:/proj/a.py"),
        ("C:/link/a.py", "C:/proj/a.py"),
        ("c:\\other\\a.py", "C:/other/a.py"),
        ("d:\\a.py", "D:/a.py"),
    ],
)
def test_a_windows_path_has_one_spelling(given, spelt, windows):
    assert paths.absolute(given) == spelt


def test_a_resolved_link_can_be_compared_with_a_root_on_windows(windows):
    assert paths.is_within(paths.real("C:/link/zoo/a.py"), paths.real("C:/proj"))


def test_a_script_on_a_drive_finds_its_own_folder():
    path = "C:/proj/tools/run.sh"
    text = 'cd data\ncd "$(dirname "$0")/.."\npython "$(dirname "$0")/train.py"\n'
    (command,) = read_commands(path, kind_of(path), text, re.compile("python")).commands
    assert (command.directory, command.words[1].text) == ("C:/proj", "C:/proj/tools/train.py")
