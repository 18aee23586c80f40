"""Finds the commands in shell scripts and Markdown that run a Python script with a config."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

COMMAND_FILES = (".sh", ".md")

_CONTINUED_LINE = re.compile(rb"\\\r?\n")
# A path that follows a variable, as in `$HOME/a.yaml` or `${name}.yaml`, is only the end of one.
_WORD_START = rb"(?<![\w./+$}-])"
_SCRIPT = re.compile(_WORD_START + rb"([\w./-]{1,300}\.py)\b")
_CONFIG = re.compile(_WORD_START + rb"([\w./+-]{1,300}\.(?:ya?ml|json|toml))\b")


@dataclass(frozen=True)
class ScriptCommand:
    """The paths of a command such as `python train.py --config configs/a.yaml`, as they are written."""

    script: str
    configs: tuple[str, ...]


def script_commands(text: bytes) -> Iterator[ScriptCommand]:
    """Yield each line that names one script. Where it names two, we cannot tell which gets the config."""
    for line in _CONTINUED_LINE.sub(b" ", text).splitlines():
        scripts = _SCRIPT.findall(line) if b".py " in line else []
        if len(scripts) == 1:
            configs = tuple(config.decode() for config in _CONFIG.findall(line))
            yield ScriptCommand(scripts[0].decode(), configs)
