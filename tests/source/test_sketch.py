"""The summary that is made of every file."""

from textwrap import dedent

from indexer.source import sketching, wire


def sketch(source):
    return wire.loads(wire.dumps(sketching.of_file(dedent(source).encode())))


def modules(imports):
    return [it.module for it in imports]


def test_imports_are_told_apart_by_when_they_run():
    found = sketch("""
        import first
        try:
            from .second import name as other
        except ImportError:
            class Fallback:
                import third
        if TYPE_CHECKING:
            import never
        def later():
            with lock:
                import lazy
        if __name__ == "__main__":
            import scripted
    """)
    assert modules(found.imports) == ["first", "second", "third"]
    assert found.imports[1][:4] == ("second", 1, "name", "other")
    assert (modules(found.lazy_imports), modules(found.script_imports)) == (["lazy"], ["scripted"])
    assert found.is_script and not found.edits_path and not found.imports_by_name


def test_changes_to_how_modules_are_found_are_noticed():
    found = sketch("""
        from sys import path
        path.append("extras")
        importlib.import_module(name)
    """)
    assert found.edits_path and found.imports_by_name and not found.is_script


def test_syntax_newer_than_this_python_keeps_its_imports():
    found = sketch("""
        import first
        type Pair[T] = tuple[T, T]
        def later():
            import lazy
    """)
    assert found.is_readable
    assert (modules(found.imports), modules(found.lazy_imports)) == (["first"], ["lazy"])


def test_a_broken_file_is_marked():
    assert not sketch("def broken(:").is_readable
