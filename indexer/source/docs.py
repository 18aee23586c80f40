"""Takes the indentation off a docstring."""

import sys


def clean_doc(text: str) -> str:
    """Return what `inspect.cleandoc` does, without the spaces at the ends of lines and of the whole."""
    first, *rest = map(str.rstrip, text.expandtabs().split("\n"))
    margin = min([len(line) - len(line.lstrip()) for line in rest if line], default=sys.maxsize)
    return "\n".join([first, *[line[margin:] for line in rest]]).strip()
