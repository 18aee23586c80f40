"""Decides when to find out whether a skimmed file is valid Python.

A skimmed sketch has not parsed most function bodies (see `source/skimming.py`), so before the file's facts are used, a
worker must check it whole. On a first run that is a wait for hundreds of files, of which nearly all are valid. So such
a run goes on in hope, and is made again if the hope proves wrong:

    validation.hope()            # from here on, every file passes, and nothing is asked
    ...                          # the workers are busy with facts
    validation.start_asking()    # they have time now
    ...
    validation.disappointed()    # the files that should not have passed
"""

from collections.abc import Callable


class Validation:
    """Unless it is told to `hope`, it asks at once and waits for each answer."""

    def __init__(self, ask: Callable[[str], None], is_valid: Callable[[str], bool]) -> None:
        """`ask` sets a worker going on a file, and `is_valid` waits for the answer."""
        self._ask = ask
        self._is_valid = is_valid
        self._is_hoping = False
        self._is_asking = True
        self._passed_in_hope: list[str] = []

    def expect(self, path: str) -> None:
        """Start on a file whose facts will be wanted."""
        if self._is_asking:
            self._ask(path)

    def passes(self, path: str) -> bool:
        """Tell whether the facts of a file's outline may be used."""
        if not self._is_hoping:
            return self._is_valid(path)
        self._passed_in_hope.append(path)
        self.expect(path)
        return True

    def hope(self) -> None:
        self._is_hoping = True
        self._is_asking = False

    def start_asking(self) -> None:
        self._is_asking = True
        for path in self._passed_in_hope:
            self._ask(path)

    def disappointed(self) -> list[str]:
        """Stop hoping, and return the files that passed and are not valid."""
        self.start_asking()
        invalid = [path for path in self._passed_in_hope if not self._is_valid(path)]
        self._is_hoping = False
        self._passed_in_hope = []
        return invalid
