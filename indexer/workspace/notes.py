"""What a run notes, as it goes, of the functions and the variables that it looks at. A `Footprint` is made of it."""

from collections import defaultdict
from collections.abc import Container, Hashable

from indexer.workspace.walks import FunctionKey, Walks


class RunNotes:
    def __init__(self) -> None:
        self.functions: set[FunctionKey] = set()
        """The functions whose bodies were read, with any effect on the result."""
        self.holders: dict[str, dict[str, list[int]]] = defaultdict(dict)
        """What `Library.functions_holding` answered, by file and text."""
        self.last_lines: dict[str, int] = {}
        """The last line of each file on which a position was looked up."""
        self.names: set[Hashable] = set()
        """Each name that was looked up in any module, whether or not it was there."""
        self.listed: set[str] = set()
        """The files whose module had all its variables gone through, as by `dir` or `globals()`."""
        self.star_importers: dict[str, set[str]] = defaultdict(set)
        """For each file, those that `import *` from it."""
        self.walks = Walks(self.functions)

    def files_listed(self, watched: Container[str]) -> set[str]:
        """Return the files of which any variable may have been read, without a lookup of its name.

        These are the `listed` files, and those whose variables `import *` has copied to such a file, or to one
        outside `watched`, whose lookups are not noted.
        """
        found = set(self.listed)
        while True:
            count = len(found)
            for source, importers in self.star_importers.items():
                if any(importer in found or importer not in watched for importer in importers):
                    found.add(source)
            if len(found) == count:
                return found
