"""Reads Python as tokens, where it cannot be parsed or need not be, without its comments and docstrings."""

import tokenize
from collections.abc import Iterator
from tokenize import TokenInfo

_LAYOUT = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)


def code_tokens(source: bytes) -> Iterator[TokenInfo]:
    """Yield the tokens of a file, less its comments and the strings that stand alone."""
    starts_statement = True
    for token in _all_tokens(source):
        if token.type in _LAYOUT or (token.type == tokenize.STRING and starts_statement):
            continue
        starts_statement = token.type == tokenize.NEWLINE
        yield token


def _all_tokens(source: bytes) -> Iterator[TokenInfo]:
    """Yield every token, and start afresh after each line that the tokenizer refuses."""
    # A file that Python cannot read may be UTF-16, or badly indented.
    text = source.replace(b"\0", b"").decode("utf-8-sig", errors="replace")
    lines = [line.lstrip() + "\n" for line in text.splitlines()]
    start = 0
    while start < len(lines):
        lines_done = 0
        remaining = (lines[number] for number in range(start, len(lines)))
        try:
            for token in tokenize.generate_tokens(remaining.__next__):
                lines_done = token.end[0]
                yield token
            return
        except (tokenize.TokenError, SyntaxError):
            start += max(lines_done, 1)


def is_in_code(text: str, source: bytes) -> bool:
    """Tell whether a file's code has a text, in which one space stands for any white space between two tokens."""
    recent = ""
    previous_end = (0, 0)
    for token in code_tokens(source):
        if token.start != previous_end:
            recent += " "
        recent += token.string
        if text in recent:
            return True
        recent = recent[-len(text) :]
        previous_end = token.end
    return False


def dotted_names(source: bytes) -> set[str]:
    """Return the dotted names in a file's code. One that starts with an alias is also given by what that stands for."""
    names: list[str] = []
    originals: dict[str, str] = {}
    previous = ""
    for token in code_tokens(source):
        if token.type == tokenize.NAME and previous == "." and names:
            names[-1] += f".{token.string}"
        elif token.type == tokenize.NAME:
            if previous == "as" and len(names) > 1:
                originals[token.string] = names[-2]
            names.append(token.string)
        previous = token.string
    found = set(names)
    for name in names:
        first, dot, rest = name.partition(".")
        if first in originals:
            found.add(originals[first] + dot + rest)
    return found
