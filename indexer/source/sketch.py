"""A cheap summary of one file. It filters files and gives import edges; no registration is taken from it."""

from collections.abc import Sequence
from typing import NamedTuple

from indexer.source import facts as f

SKETCH = f.WHOLE + 1
"""Stands in a worker's job where a view would."""


class Sketch(NamedTuple):
    is_readable: bool = False
    imports: Sequence[f.Import] = ()
    """Those that importing the file may run. What is under `if TYPE_CHECKING` never runs, and is in no list."""
    lazy_imports: Sequence[f.Import] = ()
    """Those inside functions."""
    script_imports: Sequence[f.Import] = ()
    """Those under `if __name__ == "__main__"`."""
    is_script: bool = False
    edits_path: bool = False
    imports_by_name: bool = False
