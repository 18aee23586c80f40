"""What the zoo's own tool for converting checkpoints takes: its other names for formats, and its command line."""

import re
import shlex
from collections.abc import Iterable

from indexer.lock.records import Converter

CURRENT = "cs-current"
"""It stands for the release that is installed, which is the zoo's own."""
DETECTED = "cs-auto"
"""It stands for the release that wrote a checkpoint, which only that file can tell."""

_RELEASE = re.compile(r"cs-(\d+)\.(\d+)")
_TOOLS = "cerebras.modelzoo.tools"


def newest_release(formats: Iterable[str]) -> str | None:
    """Return the last of the formats such as `cs-2.3`, or None if there are none."""
    releases = filter(None, map(_RELEASE.fullmatch, formats))
    newest = max(releases, key=lambda release: (int(release[1]), int(release[2])), default=None)
    return newest[0] if newest else None


def command_line(converter: Converter, source: str, goal: str) -> str | None:
    """Return the command that runs a converter. None for another zoo's, whose tool we do not know.

    Every release has this module, and only the later ones offer it as `cszoo checkpoint` too.
    """
    if not converter.target.startswith(f"{_TOOLS}."):
        return None
    words = ["python", "-m", f"{_TOOLS}.convert_checkpoint", "convert", "--model", converter.key]
    return shlex.join([*words, "--src-fmt", source, "--tgt-fmt", goal, "--config", "CONFIG", "CHECKPOINT"])
