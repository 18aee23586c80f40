"""What a framework says of its functions that load a config."""

from indexer.plumbing.dataclass import dataclass


@dataclass(frozen=True)
class Loader:
    """A library's function that loads the config whose path is its first argument."""

    name: str
    """The end of its dotted name. With a leading dot, it is a method of anything."""
    keyword: str = ""
    has_own_folder: bool = False
    """The path starts at a folder that the library was given before, and it checks a constant name by itself."""
