"""The ways in which libraries write a dotted path and its arguments."""

from indexer.plumbing.dataclass import dataclass


@dataclass(frozen=True)
class Dialect:
    path_key: str
    arguments_key: str | None = None
    """The key of the mapping of arguments. If None, they stand beside the path."""
    has_known_arguments: bool = True
    """False for a project's own loader if we cannot tell what it passes."""
    own_keys: tuple[str, ...] = ()
    """The keys beside the path that the library keeps for itself."""
    positional_key: str = ""
    partial_key: str = ""
    """If it is true, the call is only prepared, and gets more arguments later."""
    recursive_key: str = ""
    """If it is false, the mappings inside are handed over as they are."""
    builders: tuple[str, ...] = ()
    """The functions that build such a mapping, and pass their own further arguments on."""
    importers: tuple[str, ...] = ()
    """The functions that only import a path, so that their caller passes what it likes."""
    is_complete: bool = False
    """Whether the config surely has all the arguments. If not, that is told from the calls of `builders`."""
    is_common_word: bool = False
    """Whether other mappings may have the path's key as well, for a file's name or the like."""


HYDRA = Dialect(
    "_target_",
    own_keys=("_args_", "_convert_", "_partial_", "_recursive_"),
    positional_key="_args_",
    partial_key="_partial_",
    recursive_key="_recursive_",
    builders=("hydra.utils.instantiate", "hydra.utils.call", "hydra_zen.instantiate"),
    importers=("hydra.utils.get_class", "hydra.utils.get_method", "hydra.utils.get_object"),
)
TORCHTUNE = Dialect("_component_", builders=("torchtune.config.instantiate",))
# `link_arguments` supplies arguments from code, so none is ever known to be missing.
JSONARGPARSE = Dialect("class_path", arguments_key="init_args")

LIBRARY_DIALECTS = (HYDRA, TORCHTUNE, JSONARGPARSE)
