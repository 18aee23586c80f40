"""A docstring's summary, and its text for each parameter, in the Google, NumPy and Sphinx styles."""

import functools
import re

_SECTION = re.compile(
    r"^(?:(?P<google>(?:Args|Arguments|Parameters|Params|Attributes|Keyword Args|Keyword Arguments):)[ \t]*$"
    r"|(?P<numpydoc>(?:Parameters|Attributes)[ \t]*\n---)"
    r"|(?P<rest>:(?:param|arg|key)))",
    re.MULTILINE,
)


def summary(doc: str | None) -> str:
    """The first paragraph, short of any list of parameters."""
    section = _SECTION.search(doc or "")
    return (doc or "")[: section.start() if section else None].partition("\n\n")[0].strip()


def without_parameters(doc: str) -> str:
    """The prose before the list of parameters, and whatever paragraphs at the margin follow it."""
    if (section := _SECTION.search(doc)) is None:
        return doc
    following = re.search(r"\n\n(?=[^\s:])(?!\S+(?:, \S+)* : )", doc[section.end() :])
    return (doc[: section.start()] + (doc[section.end() + following.end() :] if following else "")).strip()


@functools.lru_cache(maxsize=1024)
def parameter_docs(doc: str | None) -> dict[str, str]:
    """Nothing, if the docstring lists no parameters or its list cannot be read."""
    if doc is None or (section := _SECTION.search(doc)) is None:
        return {}
    import docstring_parser

    # The parser takes the colon of a role, as in :class:`Name`, for the one that ends a parameter's type.
    text = re.sub(r"(?::\w+)+:(?=`)", "", doc[section.start() :])
    text = re.sub(r"(?m)^Keyword (?:Args|Arguments):", "Params:", text)
    if section.lastgroup == "google" and section.start() == 0 and not text.partition("\n")[2].startswith(" "):
        text = text.replace("\n", "\n    ")  # a title on a docstring's first line leaves its entries at the margin
    style = docstring_parser.DocstringStyle[str(section.lastgroup).upper()]
    try:
        described = docstring_parser.parse("\n" + text, style).params
    except docstring_parser.ParseError:
        return {}
    found: dict[str, str] = {}
    for parameter in described:
        for name in parameter.arg_name.split(",") if parameter.description else ():
            found.setdefault(name.strip("\\*` \n"), (parameter.description or "").strip())
    return found
