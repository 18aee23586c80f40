"""The `[tool.zoo-index]` table of pyproject.toml."""

import os
import sys
from dataclasses import dataclass, field
from typing import Literal

from indexer.checks import RULES
from indexer.configs import RULES as CONFIG_RULES
from indexer.plumbing import codec
from indexer.plumbing.codec import Json
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.plumbing.paths import absolute, relative, upward
from indexer.plumbing.storage import read_text
from indexer.workspace.disk import WHOLE_DISK, Disk


@dataclass(frozen=True)
class Settings:
    roots: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    profile: tuple[str, ...] = ()
    upstream: tuple[str, ...] = ()
    baseline: str | None = None
    python: str | None = None
    severity: dict[str, Literal["error", "warning", "note", "off"]] = field(default_factory=dict)
    configs: bool = True
    registrars: tuple[Json, ...] = ()
    tables: tuple[Json, ...] = ()
    names: tuple[Json, ...] = ()
    registries: dict[str, str] = field(default_factory=dict)


def find_settings(disk: Disk = WHOLE_DISK) -> tuple[Settings, str | None]:
    """The nearest settings upward from the working directory, and the file that they are in."""
    for path in upward("pyproject.toml"):
        if disk.hides(path):
            continue
        if "zoo-index" in (text := read_text(path)) and (settings := parse(text, path)) is not None:
            return settings, path
    return Settings(), None


def parse(text: str, path: str) -> Settings | None:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        tool = tomllib.loads(text).get("tool")
        if not isinstance(tool, dict) or "zoo-index" not in tool:
            return None
        settings = codec.decode(Settings, tool["zoo-index"], strict=True)
        for rule in settings.severity.keys() - RULES.keys() - CONFIG_RULES.keys():
            advice = did_you_mean(rule, [*RULES, *CONFIG_RULES])
            raise codec.MisfitError(sentence("there is no such rule", advice), f"severity.{rule}")
        for key in ("roots", "profile", "upstream", "baseline", "python"):
            if "\0" in "".join(getattr(settings, key) or ""):
                raise codec.MisfitError("a path cannot hold a NUL character", key)
    except (ValueError, RecursionError) as error:
        raise ZooIndexError(f"{relative(path)} is not valid TOML: {error}") from None
    except codec.MisfitError as error:
        raise ZooIndexError(f"{relative(path)}: [tool.zoo-index] {error}") from None
    return settings


def beside(origin: str | None, path: str) -> str:
    """A path written in the file `origin`, made absolute."""
    return absolute(path.replace("\\", "/"), os.path.dirname(origin or ""))
