"""Judges a Python string that is a registered name, and that no lookup was followed to.

It means the registration if it is kept under, or compared with, a key that lookups read. Code holds configs too:

    def __init__(self, loss=dict(type="Saw")): ...
    if cfg.type in SHARP: ...                           # SHARP = {"Saw", "Axe"}

A word such as `bert` has other meanings in a large tree, so the string must also be *in reach* of the registry, in code
that has to do with it. With both signs it is renamed, with one it is an obstacle, and with neither it is only listed.
"""

import ast
import re
from collections import defaultdict

from indexer.explain.usages import naming_keys
from indexer.refactor.asking import how_asked
from indexer.refactor.keys import key_of
from indexer.refactor.origins import Renamed
from indexer.refactor.python import PythonFile, PythonFiles, WordString, dotted_name
from indexer.refactor.reach import RegistryReach
from indexer.refactor.records import How, PlaceSurvey
from indexer.refactor.spelling import Spellings
from indexer.uses.gathering import Uses

NO_LOOKUP = "this string has the name, but is not known to reach the registry"
UNDER_NAMING_KEY = "a lookup reads this key, and whether it reads it here is not known"
_GIVEN_TO_KEY = re.compile(r"""(?:--(?P<option>[\w-]+)[ =]|(?P<key>\w+)[\\"']*(?:=|: ))[ \\"']*$""")


class StringSearch:
    def __init__(self, uses: Uses, renamed: Renamed) -> None:
        self._uses = uses
        self._renamed = renamed
        self._zoo = uses.codebase.zoo
        self._library = self._zoo.machine.library
        self._reach = RegistryReach(uses, renamed.entries)
        self.naming_keys: set[str] = set()
        self.full_names: set[str] = set()
        """The name, alone and after its scope."""
        for entry in renamed.entries:
            self.naming_keys |= naming_keys(uses, entry)
            self.full_names.add(entry.name)
            if entry.profile.scope:
                self.full_names.add(f"{self._zoo.scope_of(entry.registry)}.{entry.name}")

    def add_to(self, survey: PlaceSurvey, file: PythonFile) -> None:
        how = how_asked(file.path, self._uses.read(file.path) or b"")
        for string in file.strings:
            if survey.is_settled(string.place):
                continue
            if string.value in self.full_names:
                self._add_name(survey, file, string, how)
            elif self._is_name_in_longer_text(file, string):
                survey.doubt(
                    string.place, NO_LOOKUP, is_obstacle=self._is_in_reach(file, string) or _is_command(string)
                )
            elif string.spelling.is_quoted:
                survey.doubt(string.place, NO_LOOKUP, is_obstacle=False)

    def _add_name(self, survey: PlaceSurvey, file: PythonFile, string: WordString, how: How) -> None:
        is_config = how == "config"
        keys_by_file = self._keys_of(file, string, is_config=is_config)
        keys = set().union(*keys_by_file.values()) - {""}
        is_in_reach = self._is_in_reach(file, string) or any(map(self._reach.deals_with_registry, keys_by_file))
        if not keys or not keys <= self.naming_keys:
            # What a config sets is followed to its uses, as in `kind = "Saw"`. This one has none.
            survey.doubt(string.place, NO_LOOKUP, is_obstacle=is_in_reach and not is_config)
        elif self._renamed.rivals:
            survey.doubt(string.place, "another registration has this name, and which is meant is not known")
        elif is_in_reach:
            survey.accept(string.place, how)
        else:
            survey.doubt(string.place, UNDER_NAMING_KEY)

    def _is_name_in_longer_text(self, file: PythonFile, string: WordString) -> bool:
        """Tell whether a text holds the name as a value: `"Saw Axe".split()`, `"train --type Saw"`, `"type: Saw"`."""
        if string.spelling.is_part_of_a_name:
            return False
        holder = file.parents[string.node]
        if isinstance(holder, ast.Attribute) and holder.attr == "split":
            return True
        given = _GIVEN_TO_KEY.search(string.spelling.before)
        return given is not None and (given["option"] or given["key"]).replace("-", "_") in self.naming_keys

    # Keys

    def _keys_of(self, file: PythonFile, string: WordString, *, is_config: bool) -> dict[str, set[str]]:
        """Return the keys that a string is used with, by the file that does so. A use with no key gives ""."""
        is_assigned = isinstance(file.parents[file.outermost_display(string.node)], ast.Assign | ast.AnnAssign)
        if is_assigned and string.variable.isidentifier() and not string.within:
            return self._keys_of_constant(file.path, string.variable, is_config=is_config)
        return {file.path: {key_of(file, string.node)}}

    def _keys_of_constant(self, home: str, variable: str, *, is_config: bool) -> dict[str, set[str]]:
        """Return the key of each read of a module's variable, there and in the files that import it."""
        module = self._library.names.get(home, "").rpartition(".")[2]
        files = {home: self._uses.read(home) or b""}
        if module and not is_config:
            for path in self._library.names:
                if self._library.holds(path, variable) and self._library.holds(path, module):
                    files[path] = self._library.content(path)
        readers = PythonFiles(Spellings(files, variable))
        imported_as = f"{module}.{variable}"
        keys = defaultdict(set)
        for reader in filter(None, map(readers.get, files)):
            for node in reader.parents:
                if not (isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)):
                    continue
                written = dotted_name(node)
                is_own = reader.path == home and written == variable
                if is_own or reader.imported(written).endswith(imported_as):
                    keys[reader.path].add(key_of(reader, node))
        return keys

    # Reach

    def _is_in_reach(self, file: PythonFile, string: WordString) -> bool:
        if self._renamed.definition:  # the name of a class has no other meaning, wherever it stands
            return True
        if self._reach.deals_with_registry(file.path):
            return True
        # A file that is merely imported may hand the name over, or test the one that it is handed. What the methods
        # of its classes merely store or pass on is most often their own affair.
        kinds = {type(parent) for _, parent in file.ancestry(string.node)}
        is_in_method = {ast.ClassDef, ast.FunctionDef} <= kinds
        if is_in_method and kinds.isdisjoint({ast.Compare, ast.MatchValue}):
            return False
        return file.path in self._reach.imported_by_askers


def _is_command(string: WordString) -> bool:
    """A program that starts another need not import anything of it."""
    return "--" in string.value
