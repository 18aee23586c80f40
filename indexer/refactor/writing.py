"""Turns a rename's edits into new files, checks them, and writes all of them or none."""

import contextlib
import difflib
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from indexer.configs.tree import read_disk
from indexer.explain.names import Sources
from indexer.frameworks import is_python_config
from indexer.pipeline.reading import read_zoo
from indexer.plumbing.errors import ZooIndexError
from indexer.plumbing.paths import relative
from indexer.refactor.python import rewritten
from indexer.refactor.rename import Edit, Rename
from indexer.workspace.cache import Cache
from indexer.workspace.contents import Contents
from indexer.zoo.assemble import Zoo

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Change(NamedTuple):
    before: bytes
    after: bytes


def changed_files(sources: Sources, rename: Rename) -> dict[str, Change]:
    """Raises ZooIndexError unless reading the changed zoo shows this one name changed, and no other."""
    changes = {}
    for path, edits in sorted(rename.edits.items()):
        before = sources.uses.read(path) or b""
        if path.endswith(".py") and not is_python_config(path, before):
            after = rewritten(before, {edit.place: edit.text for edit in edits})
        else:
            after = _spliced(before, edits)
        if after is None:
            raise ZooIndexError(f"cannot change {relative(path)} and keep the rest of it as it is; nothing was changed")
        changes[path] = Change(before, after)
    _confirm(sources, rename, changes)
    return changes


def _spliced(data: bytes, edits: list[Edit]) -> bytes:
    text = data.decode("utf-8", "surrogateescape")
    lines = _LINE.findall(text.removeprefix(_BOM))
    for edit in sorted(edits, reverse=True):
        _, number, column, _, end = edit.place
        lines[number - 1] = lines[number - 1][: column - 1] + edit.text + lines[number - 1][end - 1 :]
    return (_BOM * text.startswith(_BOM) + "".join(lines)).encode("utf-8", "surrogateescape")


def _confirm(sources: Sources, rename: Rename, changes: Mapping[str, Change]) -> None:
    def names(zoo: Zoo) -> Counter[tuple[str, str]]:
        return Counter((entry.kind, entry.name) for entry in zoo.entries if not entry.missing)

    tree = sources.zoo.machine.library.tree
    contents = {path: changes[path].after if path in changes else data for path, data in tree.contents.items()}
    with read_zoo(sources.request, replace(tree, contents=Contents(contents)), Cache()) as zoo:
        before, after = names(sources.zoo), names(zoo)
    renamed = {(entry.kind, entry.name) for entry in rename.entries if not entry.missing}
    wanted = {(kind, rename.new) for kind, _ in renamed}
    lost, gained = set(before - after), set(after - before)
    effects = [f"lose {kind} {name!r}" for kind, name in sorted(lost - renamed)]
    effects += [f"register {kind} {name!r}" for kind, name in sorted(gained - wanted)]
    effects += [f"not register {kind} {name!r}" for kind, name in sorted(wanted - gained)]
    if effects:
        problem = f"cannot rename {rename.old!r}: changing it where it is written would {' and '.join(effects[:3])}"
        raise ZooIndexError(f"{problem}; nothing was changed")


def diff_lines(changes: Mapping[str, Change]) -> Iterator[str]:
    """A unified diff that `git apply` takes. Each line keeps its own ending."""
    for path, change in changes.items():
        before, after = (re.findall(r".*\n|.+", data.decode("utf-8", "replace")) for data in change)
        for line in difflib.unified_diff(before, after, f"a/{relative(path)}", f"b/{relative(path)}"):
            yield from [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]


def write_all(changes: Mapping[str, Change]) -> None:
    """Every new file is written beside the old one before any takes its place, and a failure puts the old ones back."""
    files = {os.path.realpath(path): change for path, change in changes.items()}
    mark = os.urandom(6).hex()
    drafts = {path: f"{os.path.dirname(path)}/.{mark}.{number}" for number, path in enumerate(files)}
    done, path = [], ""
    try:
        for path, change in files.items():
            if read_disk(path) != change.before:
                raise ZooIndexError(f"{relative(path)} has changed since it was read; nothing was changed")
            with open(path, "r+b"):  # a file that may not be written to could still be replaced
                pass
            for suffix, data in zip((".old", ".new"), change, strict=True):
                with open(drafts[path] + suffix, "xb") as file:
                    file.write(data)
                shutil.copymode(path, drafts[path] + suffix)
        for path in files:
            done.append(path)
            os.replace(drafts[path] + ".new", path)
    except BaseException as error:
        for written in done:
            if not os.path.exists(drafts[written] + ".new"):
                os.replace(drafts[written] + ".old", written)
        if isinstance(error, OSError):
            raise ZooIndexError(f"cannot write {relative(path)}: {error.strerror}; nothing was changed") from None
        raise
    finally:
        for draft in (it + suffix for it in drafts.values() for suffix in (".old", ".new")):
            with contextlib.suppress(OSError):
                os.unlink(draft)
