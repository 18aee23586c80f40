"""Decides when to find out whether a skimmed file is valid Python.

A skimmed sketch has not parsed most function bodies (see `source/skimming.py`), so before the file's facts are used, a
worker must check it whole. On a first run that is a wait for hundreds of files, of which nearly all are valid. So such
a run goes on in hope, and is made again if the hope proves wrong:

    validation.hope()            # from here on, every file passes
    ...                          # meanwhile a worker checks them, whenever a core is free
    validation.disappointed()    # the files that should not have passed
"""

from collections.abc import Callable


class Validation:
    """Unless it is told to `hope`, it waits for each answer."""

    def __init__(self, ask: Callable[[str], None], is_valid: Callable[[str], bool]) -> None:
        """`ask` sets a worker going on a file, and `is_valid` waits for the answer."""
        self.expect = ask
        """Starts on a file whose facts will be wanted."""
        self._is_valid = is_valid
        self.is_hoping = False
        self._passed_in_hope: list[str] = []

    def passes(self, path: str) -> bool:
        """Tell whether the facts of a file's outline may be used."""
        if not self.is_hoping:
            return self._is_valid(path)
        self._passed_in_hope.append(path)
        self.expect(path)
        return True

    def hope(self) -> None:
        self.is_hoping = True

    def disappointed(self) -> list[str]:
        """Stop hoping, and return the files that passed and are not valid."""
        self.is_hoping = False
        invalid = [path for path in self._passed_in_hope if not self._is_valid(path)]
        self._passed_in_hope = []
        return invalid
