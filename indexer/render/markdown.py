"""Keeps text from indexed code from being read as Markdown."""

import re

from indexer.render.terminal import printable


def code_span(text: str) -> str:
    """Return a text between backticks, where nothing is markup. The fence is longer than any run of them inside."""
    text = printable(text)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    if not longest_run:
        return f"`{text}`"
    fence = "`" * (longest_run + 1)
    return f"{fence} {text} {fence}"
