"""Where commands and code name a script or a config, and which commands ask for a registration."""

from collections.abc import Collection, Iterator
from posixpath import basename

from indexer.configs.tree import Place
from indexer.uses.gathering import Uses


def commands_naming(uses: Uses, files: Collection[str]) -> Iterator[tuple[Place, str]]:
    """Yield each word of a command that names one of some files, and that file."""
    for path in uses.commands.paths:
        yield from ((place, file) for place, file in uses.commands.checked(path).files if file in files)


def code_naming(uses: Uses, config: str) -> Iterator[Place]:
    """Yield each string constant in the tree's code that is the path of a config."""
    for path in uses.codebase.resolver.queries.files_holding(basename(config)):
        yield from (place for place, file in uses.code_paths.files_named(path) if file == config)


def commands_asking(uses: Uses, names: Collection[str]) -> Iterator[tuple[Place, str]]:
    """Yield each word of a command that is one of some registered names, and that name."""
    if not names:
        return
    for path in uses.commands.paths:
        for verdict in uses.verdicts(path, words=tuple(names)):
            place, answer = verdict.use.place, verdict.answer
            if place and place.file == path and answer.verdict == "found" and answer.name in names:
                yield place, answer.name
