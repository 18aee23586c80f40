"""Adds the hooks to the text of a `.pre-commit-config.yaml`, and changes nothing else in it.

Loading the file and dumping it again would lose the user's comments and layout. So the YAML parser only says where the
list of repositories ends, and our lines are put in there.
"""

import json
import textwrap
from importlib import metadata
from typing import cast
from urllib.parse import urlsplit

import yaml

from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError

NAME = ".pre-commit-config.yaml"
HOOK_TYPES = ["pre-commit", "pre-merge-commit"]
"""Two branches may each add the same name, so the hooks must run on a merge too."""

_STAGES = [*HOOK_TYPES, "manual"]
_WHOLE_TREE = {"always_run": True, "pass_filenames": False}
LOCAL_HOOKS: list[dict[str, Json]] = [
    {"id": "zoo-index-check", "entry": "zoo-index check --tracked", **_WHOLE_TREE, "verbose": True},
    {"id": "zoo-index-build", "entry": "zoo-index build --tracked --fail-on-change", **_WHOLE_TREE},
]
"""The published hooks, written out for a zoo-index that is run from the PATH. The first one checks the configs too."""


def has_hooks(text: str) -> bool:
    """Tell whether a config runs zoo-index already."""
    for repository in _load(text).get("repos") or []:
        for hook in repository.get("hooks") or []:
            if str(hook.get("id")).startswith("zoo-index") or "zoo-index " in str(hook.get("entry")):
                return True
    return False


def repository_entry() -> dict[str, Json]:
    """Return the entry of `repos` that runs this zoo-index.

    One that was installed from a git URL is named by that URL and commit, so that pre-commit installs the same for the
    whole team. Any other is run from the PATH.
    """
    origin = _git_origin()
    if origin:
        url, commit = origin
        return {"repo": url, "rev": commit, "hooks": [{"id": hook["id"]} for hook in LOCAL_HOOKS]}
    hooks = []
    for hook in LOCAL_HOOKS:
        name = hook["id"].replace("zoo-index-", "zoo-index ")
        hooks.append({"id": hook["id"], "name": name, "language": "system", **hook, "stages": list(_STAGES)})
    return {"repo": "local", "hooks": hooks}


def _git_origin() -> tuple[str, str] | None:
    """Return the URL and the commit that this zoo-index was installed from, if they are fit to be committed."""
    try:
        origin = json.loads(metadata.distribution("zoo-index").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    if origin.get("vcs_info", {}).get("vcs") != "git" or "subdirectory" in origin:
        return None
    url = urlsplit(origin["url"])
    may_hold_a_token = url.password or url.query or (url.username and url.scheme != "ssh")
    if url.scheme == "file" or may_hold_a_token:
        return None
    return origin["url"], origin["vcs_info"]["commit_id"]


def with_entry(text: str, entry: dict[str, Json]) -> str:
    """Return a config's text with one more repository. Raises ZooIndexError if that cannot be done safely."""
    before = _load(text)
    # What the edited text must load as. Hook types that the file sets itself are kept.
    expected = {"default_install_hook_types": HOOK_TYPES} | before | {"repos": [*(before.get("repos") or []), entry]}
    if text and not text.endswith("\n"):
        text += "\n"
    if "repos" not in before:
        text += "repos:\n"
        _load(text)  # which refuses a file that is one table in braces
    root = cast(yaml.MappingNode, yaml.compose(text))
    key, repositories = next(pair for pair in root.value if pair[0].value == "repos")
    text = _with_item(text, key, repositories, entry)
    if "default_install_hook_types" not in before:
        start = _above_comments(text, key.start_mark.line)
        text = f"{text[:start]}default_install_hook_types: [{', '.join(HOOK_TYPES)}]\n{text[start:]}"

    try:
        is_as_expected = yaml.safe_load(text) == expected
    except yaml.YAMLError:
        is_as_expected = False
    if not is_as_expected:
        problem = f"{NAME} is laid out in a way that cannot be added to safely, so nothing was changed"
        raise ZooIndexError(f"{problem}; put this under `repos`, and run `init` again: {json.dumps(entry)}")
    return text


def _load(text: str) -> dict[str, Json]:
    try:
        config = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise ZooIndexError(f"{NAME} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict) or not _is_list_of_tables(config.get("repos")):
        raise ZooIndexError(f"{NAME} has no list of `repos`; `pre-commit migrate-config` updates an old file")
    if not all(_is_list_of_tables(repository.get("hooks")) for repository in config.get("repos") or []):
        raise ZooIndexError(f"{NAME} has `hooks` that are no list of hooks; `pre-commit validate-config` says where")
    return config


def _is_list_of_tables(value: Json) -> bool:
    return value is None or (isinstance(value, list) and all(isinstance(item, dict) for item in value))


def _with_item(text: str, key: yaml.Node, repositories: yaml.Node, entry: dict[str, Json]) -> str:
    """Return the text with an entry at the end of the list of repositories, in the style of the others."""
    if not isinstance(repositories, yaml.SequenceNode) or not repositories.value:
        line_end = text.index("\n", repositories.end_mark.index)
        comment = text[repositories.end_mark.index : line_end]
        return f"{text[: key.end_mark.index]}:{comment}\n{_as_item(entry, '  ')}{text[line_end + 1 :]}"
    if repositories.flow_style:
        end = repositories.value[-1].end_mark.index
        return f"{text[:end]}, {json.dumps(entry)}{text[end:]}"
    first_line = text.split("\n")[repositories.value[0].start_mark.line]
    indentation = first_line.removesuffix(first_line.lstrip())
    end = _above_comments(text, repositories.end_mark.line)
    return text[:end] + _as_item(entry, indentation) + text[end:]


def _as_item(entry: dict[str, Json], indentation: str) -> str:
    lines = [f"- repo: {json.dumps(entry['repo']) if entry['repo'] != 'local' else 'local'}"]
    if "rev" in entry:
        lines.append(f"  rev: {json.dumps(entry['rev'])}")
    lines.append("  hooks:")
    for hook in entry["hooks"]:
        settings = [f"{key}: {_as_scalar(value)}" for key, value in hook.items()]
        lines.append("    - " + "\n      ".join(settings))
    return textwrap.indent("\n".join(lines), indentation) + "\n"


def _as_scalar(value: Json) -> str:
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    return value if isinstance(value, str) else json.dumps(value)


def _above_comments(text: str, line_number: int) -> int:
    """Return the offset of a line, or of the comments and blank lines right above it, which belong with it."""
    lines = text.split("\n")[:line_number]
    while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
        lines.pop()
    return sum(len(line) + 1 for line in lines)
