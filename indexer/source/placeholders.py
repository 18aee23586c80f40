"""What stands in an outline for the text that LibCST is spared, and how the plain statements get back into the facts.

import torch                          __zoo_index_plain_0_0
WIDTH = 64
@register("small")              ->    @register("small")
def small(depth=2):                   def _():__zoo_index_plain_1_0
    return Net(depth, WIDTH)
def stem(width=WIDTH // 2):           def stem(width=WIDTH // 2):
    return Stem(width)                    return'__zoo_index_cut__ Stem width'
"""

from collections.abc import Sequence

from indexer.source import facts

CUT = "__zoo_index_cut__ "
"""Starts the string that stands for a function's body, and holds its words."""
PLAIN = "__zoo_index_plain_"
"""Starts the name that stands for a run of plain statements."""
HEADER = "def _():"
"""Stands for a signature that LibCST is spared: below a function's decorators, or above its body."""


def placeholder(run: int, functions: int) -> str:
    """Return the name for the run of this number, which has so many functions.

    A file's functions are numbered in order, so the visitor must know how many it has not been shown.
    """
    return f"{PLAIN}{run}_{functions}"


def read_placeholder(name: str) -> tuple[int, int] | None:
    """Return what `placeholder` was given, or None for any other name."""
    if not name.startswith(PLAIN):
        return None
    run, _, functions = name.removeprefix(PLAIN).partition("_")
    return (int(run), int(functions)) if run.isdecimal() and functions.isdecimal() else None


def filled(outline: facts.FileFacts, runs: Sequence[facts.Block]) -> facts.FileFacts:
    """Return the facts of an outline, with its plain statements in the places of their names."""
    return facts.FileFacts(outline.doc, _filled_block(outline.body, runs)) if runs else outline


def _filled_block(block: facts.Block, runs: Sequence[facts.Block]) -> facts.Block:
    statements: list[facts.Statement] = []
    for statement in block:
        if type(statement) is facts.ClassDef:
            statement = statement._replace(body=_filled_block(statement.body, runs))
        elif type(statement) is facts.FunctionDef and statement.body:
            match _run_for(statement.body[0], runs):
                case [facts.FunctionDef() as function]:
                    statement = function._replace(decorators=statement.decorators)
        statements += _run_for(statement, runs) or [statement]
    return statements


def _run_for(statement: facts.Statement, runs: Sequence[facts.Block]) -> facts.Block:
    """Return the statements that a statement stands for. There are none unless it is a placeholder."""
    if type(statement) is not facts.Evaluate or type(statement.value) is not facts.Name:
        return ()
    numbers = read_placeholder(statement.value.id)
    return runs[numbers[0]] if numbers else ()
