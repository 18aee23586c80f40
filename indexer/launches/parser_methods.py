"""What the methods of a parser do to what we know of it."""

from collections.abc import Sequence

from indexer.launches.parsers import SUBCOMMAND, UNSEEN, DeclaredParser, Keywords, Known, Option, add_option, new_parser
from indexer.launches.scopes import Leftovers, Subcommands
from indexer.lookups.queries import Evidence

_GROUPS = ("add_argument_group", "add_mutually_exclusive_group")
_CHANGE_NOTHING = ("set_defaults", "get_default", "error", "exit", "print_help", "print_usage", "format_help")


def call_method(
    parser: DeclaredParser, method: str, names: Sequence[object], keywords: Keywords, call: Evidence, is_sure: bool
) -> object:
    """Apply a method other than those that parse, and return what it gives. `is_sure` says that every run calls it."""
    if method == "add_argument":
        add_option(parser, names, keywords, call, is_sure)
    elif method in _GROUPS:
        return parser
    elif method == "add_subparsers":
        option = Option((), "command", SUBCOMMAND, call, is_required=keywords.get("required") is True)
        parser.add(option)
        parser.is_open |= "parser_class" in keywords or None in keywords
        return Subcommands(parser, option)
    elif method not in _CHANGE_NOTHING:
        parser.is_open = True
    return UNSEEN


def add_subcommand(owner: Subcommands, method: str, names: Sequence[object], keywords: Keywords) -> DeclaredParser:
    """Return the parser that `add_parser` makes."""
    aliases = keywords.get("aliases", ())
    inner = new_parser(keywords)
    for name in [*(names or [keywords.get("name")]), *(aliases if isinstance(aliases, tuple) else [UNSEEN])]:
        owner.parser.is_open |= method != "add_parser" or not isinstance(name, str)
        owner.option.subcommands[str(name)] = inner
    return inner


def as_it_parses(parser: DeclaredParser, method: str, words: object) -> DeclaredParser:
    """Return a parser as the whole command line meets it, given the `words` that its parsing method is called with."""
    parser = parser.copy()
    if isinstance(words, Leftovers):  # what the earlier parser took is no fault here
        earlier = [option for option in words.parser.options if not option.ends_the_run]
        parser.is_open |= words.parser.is_open or not all(option.flags for option in earlier)
        for option in earlier:
            parser.add(option)
    elif words is not None and words is not Known.COMMAND_LINE:
        parser.is_open = True
    parser.is_open |= "intermixed" in method
    return parser
