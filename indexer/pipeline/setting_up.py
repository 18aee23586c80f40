"""Works out what `init` must add to a repository, and has pre-commit install its git hooks.

Each step looks at what is there first, so a second run finds nothing to do.
"""

import codecs
import os
import shutil
import subprocess
import sys

from indexer.lock import file as lockfile
from indexer.pipeline import pre_commit_config
from indexer.plumbing import storage
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import absolute, is_within, relative, repository_root
from indexer.workspace.git import git

_MERGE_RULE = f"{lockfile.NAME} merge=union eol=lf"


@dataclass(frozen=True)
class FileAddition:
    """One of the user's files, before and after some lines are added. Both texts have `\\n` for any line ending."""

    path: str
    before: str
    after: str

    def write(self) -> None:
        """Write the new text, with the line endings and the byte-order mark that the file has."""
        text = self.after
        if os.path.exists(self.path):
            with open(self.path, "rb") as file:
                data = file.read()
            if b"\r\n" in data:
                text = text.replace("\n", "\r\n")
            if data.startswith(codecs.BOM_UTF8):
                text = "\ufeff" + text
        storage.write_text(self.path, text)


def require_top_of_repository() -> None:
    """Raise ZooIndexError unless the working directory is where the hooks will run."""
    here = absolute(".")
    top = repository_root(here)
    if top is None:
        raise ZooIndexError("this is no git repository, so it has no hooks; run `git init` first")
    if top != here:
        advice = f"run `zoo-index init {relative(here, top)}` in {relative(top)}"
        raise ZooIndexError(f"hooks run at the top of the repository; {advice}")


def add_hooks() -> FileAddition | None:
    """Return the change that makes pre-commit run zoo-index, or None if it does so already."""
    path = absolute(pre_commit_config.NAME)
    text = _text_of(path)
    if pre_commit_config.has_hooks(text):
        return None
    return FileAddition(path, text, pre_commit_config.with_entry(text, pre_commit_config.repository_entry()))


def add_merge_rule() -> FileAddition | None:
    """Return the change that lets git merge the lockfile, or None if `.gitattributes` has a rule for it."""
    path = absolute(".gitattributes")
    text = _text_of(path)
    for line in text.split("\n"):
        pattern, *attributes = line.split() or [""]
        if pattern.rpartition("/")[2] == lockfile.NAME and any("merge" in attribute for attribute in attributes):
            return None
    ending = "\n" if text and not text.endswith("\n") else ""
    return FileAddition(path, text, f"{text}{ending}{_MERGE_RULE}\n")


def _text_of(path: str) -> str:
    return storage.read_text(path) if os.path.exists(path) else ""


def missing_git_hooks() -> list[str]:
    """Return the types of hook for which git does not call pre-commit in this clone."""
    directory = os.fsdecode(git(".", "rev-parse", "--git-path", "hooks")).removesuffix("\n")
    missing = []
    for hook_type in pre_commit_config.HOOK_TYPES:
        try:
            with open(os.path.join(directory, hook_type), "rb") as script:
                is_installed = b"hook-impl" in script.read()  # the command that pre-commit's script calls
        except OSError:
            is_installed = False
        if not is_installed:
            missing.append(hook_type)
    return missing


def install_git_hooks(hook_types: list[str]) -> str:
    """Run `pre-commit install`, which keeps and still runs any hook that is there. Return why it failed, or nothing."""
    beside_us = shutil.which("pre-commit", path=os.path.dirname(sys.executable))
    program = beside_us or shutil.which("pre-commit")
    if program is None:
        return "pre-commit is not installed"
    if not beside_us and is_within(absolute(program), absolute(".")):
        return "the pre-commit on the PATH lies in this repository, from which zoo-index runs nothing"
    options = [f"--hook-type={hook_type}" for hook_type in hook_types]
    done = subprocess.run([program, "install", *options], capture_output=True, text=True, errors="replace")
    if done.returncode:
        return " ".join(f"pre-commit says: {done.stdout} {done.stderr}".split())
    return ""
