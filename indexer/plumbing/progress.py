"""How long work tells a terminal or an editor how far it has come."""

from collections.abc import Callable, Iterator, Sequence

Progress = Callable[[str, int, int], None]
"""Is told an activity, such as "reading files", how much of it is done, and how much is known to be needed.

It is called thousands of times in a run, so it decides itself when there is something to show. The total may grow.
"""


def no_progress(activity: str, done: int, total: int) -> None:
    """Stand in for a `Progress` where nobody watches."""


def counted(paths: Sequence[str], activity: str, progress: Progress) -> Iterator[str]:
    """Yield the paths, and report before each how many have been dealt with."""
    for done, path in enumerate(paths):
        progress(activity, done, len(paths))
        yield path
