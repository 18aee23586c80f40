"""The `[tool.zoo-index]` table of pyproject.toml."""

import os
import sys
from dataclasses import field
from typing import Literal

from indexer.checks import RULES
from indexer.configs import RULES as CONFIG_RULES
from indexer.plumbing import codec
from indexer.plumbing.codec import Json
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.errors import ZooIndexError, did_you_mean, sentence
from indexer.plumbing.paths import absolute, relative, upward
from indexer.plumbing.storage import read_text
from indexer.workspace.disk import WHOLE_DISK, Disk

BASELINE = "zoo-index-baseline.json"


@dataclass(frozen=True)
class Settings:
    """Each field is the key of that name in docs/reference/settings.md. Paths are as they were written."""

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
    """Return the nearest settings upward from the working directory, and the file that they are in."""
    for path in upward("pyproject.toml"):
        if disk.hides(path):
            continue
        text = read_text(path)
        if "zoo-index" not in text:  # which spares most runs the import of a TOML parser
            continue
        settings = parse(text, path)
        if settings is not None:
            return settings, path
    return Settings(), None


def parse(text: str, path: str) -> Settings | None:
    """Return the settings in a pyproject.toml, or None if it has none. Raises ZooIndexError on any mistake in them."""
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        tools = tomllib.loads(text).get("tool")
    except (ValueError, RecursionError) as error:
        raise ZooIndexError(f"{relative(path)} is not valid TOML: {error}") from None
    if not isinstance(tools, dict) or "zoo-index" not in tools:
        return None
    try:
        settings = codec.decode(Settings, tools["zoo-index"], strict=True)
        _refuse_unknown_rules(settings)
        _refuse_impossible_paths(settings)
    except codec.MisfitError as error:
        raise ZooIndexError(f"{relative(path)}: [tool.zoo-index] {error}") from None
    return settings


def _refuse_unknown_rules(settings: Settings) -> None:
    rules = [*RULES, *CONFIG_RULES]
    for rule in settings.severity:
        if rule not in rules:
            raise codec.MisfitError(sentence("there is no such rule", did_you_mean(rule, rules)), f"severity.{rule}")


def _refuse_impossible_paths(settings: Settings) -> None:
    for key in ("roots", "profile", "upstream", "baseline", "python"):
        one_or_several = getattr(settings, key) or ""
        if "\0" in "".join(one_or_several):
            raise codec.MisfitError("a path cannot hold a NUL character", key)


def find_baseline(settings: Settings, settings_file: str | None) -> str | None:
    """Return the baseline in force: the one that the settings name, or else the nearest with the usual name."""
    if settings.baseline:
        return beside(settings_file, settings.baseline)
    return next(upward(BASELINE), None)


def beside(origin: str | None, path: str) -> str:
    """Return a path that is written in the file `origin`, made absolute. With no file, it starts from here."""
    return absolute(path.replace("\\", "/"), os.path.dirname(origin or ""))
