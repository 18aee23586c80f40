"""A cheap summary of one file. It filters files and gives import edges; no registration is taken from it.

Code is summed up by its words: the dotted names that it mentions, joined by spaces. A word that starts with a dot is an
attribute of something local or computed.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from indexer.source import facts
from indexer.source.placeholders import HEADER

SKETCH = facts.WHOLE + 1
VALIDITY = facts.WHOLE + 2
"""These stand in a worker's job where a view would. The second asks whether Python takes the skimmed bodies."""


class BoundName(NamedTuple):
    """A name that a module or a class binds, other than by importing it."""

    name: str
    owner: str
    """The class whose body binds it, if any."""
    kind: Literal["function", "class", "variable", "table"]
    """A table is a variable that may hold a mapping from text to components."""
    words: str
    """For a class, those of its bases."""
    stores: bool = False
    """It may put a component into a mapping that outlives it."""
    metaclass: str = ""
    function: int = 0
    """A function's number, if known. Then only its text says that it `stores`, and `Library.stores` is more exact."""


class Sketch(NamedTuple):
    """What is known of a file before LibCST has read it. That of a file which is not Python is empty."""

    is_readable: bool = False
    imports: Sequence[facts.Import] = ()
    """Those that importing the file may run. What is under `if TYPE_CHECKING` never runs, and is in no list."""
    lazy_imports: Sequence[facts.Import] = ()
    """Those inside functions."""
    script_imports: Sequence[facts.Import] = ()
    """Those under `if __name__ == "__main__"`."""
    is_skimmed: bool = False
    """Some function bodies were read only as text, so a syntax error in one has not been seen."""
    is_script: bool = False
    edits_path: bool = False
    imports_by_name: bool = False
    imports_by_name_later: bool = False
    """It does so in a function or under the main test, where importing the file does not show what is imported."""
    runs_text: bool = False
    """It uses `exec`."""
    bindings: Sequence[BoundName] = ()
    mentioned: str = ""
    """Every word of the code that importing runs."""
    called: str = ""
    """Those that it calls, decorates with, or passes to a call."""
    offered: str = ""
    """Those that it gives what may be a definition, or calls only for the effect, with some text."""
    stores: bool = False
    """Importing the file may itself put a component into a mapping."""
    looked_up: str = ""
    """The bare names that its functions subscript, or `get` from, with a key that is not constant."""
    outline: str = ""
    """The file without its bodies and plain statements, for LibCST. Empty where the file itself must be parsed."""
    functions: Sequence[Sequence[int]] = ()
    """Of each function that is not inside another: its first line, its last line and its column.

    Then the first line of the body that was cut from the outline, or 0 if none was.
    """
    plain: bytes = b""
    """The facts that the outline's placeholders stand for. Few files need them, so `wire.load_runs` is left to do."""

    def function_text(self, lines: Sequence[str], number: int) -> str:
        """Return one function of the file as a source of its own. `lines` are the file's."""
        first, last, column, _ = self.functions[number - 1]
        opening = "if 1:" if column else ""  # under which a method can keep its indentation
        return "\n".join([opening, *lines[first - 1 : last], "", ""])

    def is_cut(self, number: int) -> bool:
        """Tell whether the outline lacks the body of a function."""
        return self.functions[number - 1][3] > 0

    def view_text(self, lines: Sequence[str], number: int) -> str:
        """Return what LibCST gets of one function. The signature is at hand already, and may be half of the work."""
        _, last, _, first_of_body = self.functions[number - 1]
        if not self.is_cut(number):
            return self.function_text(lines, number)
        return "\n".join([HEADER, *lines[first_of_body - 1 : last], "", ""])

    def view_offset(self, number: int) -> int:
        """Return how many lines further down a function's code lies in the file than in its `view_text`."""
        first, _, _, first_of_body = self.functions[number - 1]
        return (first_of_body or first) - 2

    def spellings(self, name: str) -> set[str]:
        """Return a name, and those that the file imports it as."""
        imports = (*self.imports, *self.lazy_imports, *self.script_imports)
        aliases = [statement.alias for statement in imports if statement.name == name and statement.alias]
        return {name, *aliases}
