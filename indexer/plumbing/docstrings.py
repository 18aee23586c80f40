"""A docstring's summary, and its text for each parameter, in the Google, NumPy and Sphinx styles."""

import functools
import re
from collections.abc import Iterable

_SECTION = re.compile(
    r"^(?:(?P<google>(?:Args|Arguments|Parameters|Params|Attributes|Keyword Args|Keyword Arguments):)[ \t]*$"
    r"|(?P<numpydoc>(?:Parameters|Attributes)[ \t]*\n---)"
    r"|(?P<rest>:(?:param|arg|key)))",
    re.MULTILINE,
)
"""The start of a list of parameters. Each group is named for its style, as docstring_parser calls it."""
_NEXT_PARAGRAPH = re.compile(r"\n\n(?=[^\s:])(?!\S+(?:, \S+)* : )")
"""A paragraph at the margin that is no entry of a Sphinx list (`:param x:`) or a NumPy one (`x, y : int`)."""
_HEADINGS = re.compile(r"(?:\s*(?:#{1,6}[ \t].*|.+\n[ \t]*(?:={3,}|-{3,}|~{3,})[ \t]*)(?:\n|\Z))+")
"""A run of headings, in Markdown (`## Description`) or underlined."""
_SENTENCE_END = re.compile(r"(?<=[^A-Z\s][.!?])\s+(?=[A-Z])")
"""The space after a sentence, and not that after an initial."""


def summary(doc: str | None) -> str:
    """Return the first paragraph of a docstring, short of any list of parameters.

    One that opens with a heading is a document with no summary of its own, and gives its first sentence.
    """
    text = doc or ""
    section = _SECTION.search(text)
    if section:
        text = text[: section.start()]
    headings = _HEADINGS.match(text)
    if headings and text[headings.end() :].strip():  # a heading alone is better than nothing
        text = _SENTENCE_END.split(text[headings.end() :].strip(), maxsplit=1)[0]
    return text.partition("\n\n")[0].strip()


def without_parameters(doc: str) -> str:
    """Return the prose before a docstring's list of parameters, and whatever paragraphs at the margin follow it."""
    section = _SECTION.search(doc)
    if section is None:
        return doc
    prose = doc[: section.start()]
    following = _NEXT_PARAGRAPH.search(doc, section.end())
    if following:
        prose += doc[following.end() :]
    return prose.strip()


@functools.lru_cache(maxsize=1024)
def parameter_docs(doc: str | None) -> dict[str, str]:
    """Return a docstring's text for each parameter. It is empty if there is no list, or the list cannot be read."""
    section = _SECTION.search(doc or "")
    if section is None:
        return {}
    import docstring_parser

    style = docstring_parser.DocstringStyle[str(section.lastgroup).upper()]
    try:
        parameters = docstring_parser.parse(_for_the_parser(section), style).params
    except docstring_parser.ParseError:
        return {}
    docs: dict[str, str] = {}
    for parameter in parameters:
        if parameter.description:
            for name in parameter.arg_name.split(","):
                docs.setdefault(name.strip("\\*` \n"), parameter.description.strip())
    return docs


def documented(parameter: str, docs: Iterable[str | None]) -> str:
    """Return, in one line, what the first docstring that lists a parameter says of it."""
    for doc in docs:
        if text := parameter_docs(doc).get(parameter):
            return " ".join(text.split())
    return ""


def declaration(parameter: str, annotation: str | None, default: str | None) -> str:
    """Return words such as `depth: int = 50`. A parameter with no default is marked as required."""
    annotated = f"{parameter}: {annotation}" if annotation else parameter
    return f"{annotated} (required)" if default is None else f"{annotated} = {default}"


def _for_the_parser(section: re.Match[str]) -> str:
    """Return a docstring from its list of parameters onward, without what the parser would stumble on."""
    text = section.string[section.start() :]
    # It takes the colon of a role, as in :class:`Name`, for the one that ends a parameter's type.
    text = re.sub(r"(?::\w+)+:(?=`)", "", text)
    text = re.sub(r"(?m)^Keyword (?:Args|Arguments):", "Params:", text)
    # A title on a docstring's first line leaves its entries at the margin.
    entries_are_indented = text.partition("\n")[2].startswith(" ")
    if section.lastgroup == "google" and section.start() == 0 and not entries_are_indented:
        text = text.replace("\n", "\n    ")
    return "\n" + text
