"""Makes a file's sketch from the standard library's tree, or from LibCST's facts where the syntax is too new."""

import ast
import warnings
from importlib.util import decode_source

from indexer.source import abilities, facts, outlines, skimming, syntax, wire
from indexer.source.scanning import scan
from indexer.source.sketch import BoundName, Sketch
from indexer.source.sketch_reader import Draft, SketchReader


def of_file(data: bytes) -> Sketch:
    """Return the sketch of a file. That of one which is not Python is empty."""
    try:
        text = decode_source(data)
    except (SyntaxError, LookupError, ValueError):
        return Sketch()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of odd escapes in the user's strings
            skimmed = skimming.parse_skimmed(text)
            return _from_tree(text, skimmed or ast.parse(text))._replace(is_skimmed=skimmed is not None)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        from indexer.source.parse import answer  # LibCST, which most sketches do without

        file_facts = answer(data, facts.WHOLE)
    return _from_facts(text, file_facts) if isinstance(file_facts, facts.FileFacts) else Sketch()


def _from_tree(text: str, tree: ast.Module) -> Sketch:
    draft = SketchReader(text.split("\n"), syntax.outer_functions(tree)).read(tree)
    outline = outlines.outline(text, tree, _global_names(text, draft))
    scan.cache_clear()
    sketch = draft.finish(text)
    return sketch._replace(outline=outline.text, functions=outline.functions, plain=wire.dump_runs(outline.runs))


def _global_names(text: str, draft: Draft) -> set[str] | None:
    """Return every name that a file's functions may find in its module, or None if there is no telling."""
    names = draft.bound_names()
    if "*" in names or "globals(" in text:
        return None
    return names


def _from_facts(text: str, file_facts: facts.FileFacts) -> Sketch:
    """Return a far coarser sketch than a tree gives: all of the file is taken to store, and to run only later."""
    body = file_facts.body
    draft = Draft()
    draft.imports = [statement for statement in facts.statements(body) if isinstance(statement, facts.Import)]
    all_imports = [fact for fact in facts.walk(body) if isinstance(fact, facts.Import)]
    draft.lazy_imports = [statement for statement in all_imports if statement not in draft.imports]
    draft.looked_up |= scan(text).looked_up
    draft.stores = True
    draft.is_script = abilities.has_main_test(body)
    draft.run_later = facts.words(body)

    pending = [("", body)]
    while pending:
        owner, block = pending.pop()
        for statement in facts.statements(block):
            if isinstance(statement, facts.Assign):
                for name in sorted(facts.words(statement.targets)):
                    draft.bind(BoundName(name, owner, "table", "", stores=True))
            elif isinstance(statement, (facts.FunctionDef, facts.ClassDef)):
                draft.bind(BoundName(statement.name, owner, "function", "", stores=True))
            if isinstance(statement, facts.ClassDef):
                pending.append((statement.name, statement.body))
    return draft.finish(text)
