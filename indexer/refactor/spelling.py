"""Every place where a zoo's files spell one word, whatever it means there."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from importlib.util import decode_source

from indexer.configs.tree import Place
from indexer.explain.usages import files_spelling
from indexer.interpreter.known import primary, unwrapped
from indexer.interpreter.values import Module, Value
from indexer.refactor.python import Occurrence, occurrences
from indexer.uses.gathering import Uses
from indexer.zoo.assemble import Zoo

_PATH_BEFORE = re.compile(r"(?<![\w./-])[A-Za-z_]\w*(?:\.\w+)*[.:]$")
_QUOTE_BEFORE = re.compile(r"""(["'])(?:[\w.-]+[.:/])?$""")
_QUOTE_AFTER = re.compile(r"""(?:[.:][\w.-]+)?(["'])""")
_GIVEN_BEFORE = re.compile(r"(?:=|--[\w-]+ +|^\s*[\w-]+: +)$")
_LONGEST_LEAD = 300


def lines_of(path: str, data: bytes) -> list[str]:
    """As places count them: without a BOM, and ended in any of the three ways."""
    if path.endswith(".py"):
        with contextlib.suppress(SyntaxError, ValueError, LookupError):
            return decode_source(data).split("\n")
    return re.split(r"\r\n|\r|\n", data.decode("utf-8-sig", "replace"))


def places_of(files: Mapping[str, bytes], word: str) -> dict[Place, tuple[str, str]]:
    """Each with the text before and after it on its line."""
    pattern, found = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)"), {}
    for path, data in files.items():
        for number, line in enumerate(lines_of(path, data), 1) if word.encode() in data else ():
            for match in pattern.finditer(line) if word in line else ():
                start, end = match.span()
                around = line[max(start - _LONGEST_LEAD, 0) : start], line[end : end + _LONGEST_LEAD]
                found[Place(path, number, start + 1, number, end + 1)] = around
    return found


def looks_like_a_name(place: Place, before: str, after: str) -> bool:
    """Whether it is a value of its own, and not a word in a sentence or a part of a file's name."""
    opening, closing = _QUOTE_BEFORE.search(before), _QUOTE_AFTER.match(after)
    if opening and closing and opening[1] == closing[1]:
        return not (before.endswith("/") and after.startswith("."))
    if place.file.endswith((".py", ".json")) or before.endswith(("/", "-")) or after.startswith(("/", "-")):
        return False
    if place.file.endswith((".md", ".sh")):
        return bool(_GIVEN_BEFORE.search(before))
    is_whole = re.search(r"(?:^|[-:=\[{,])\s*(?:[&!]\S+\s+|[\w.]+\.)?$", before) and re.match(
        r"[\w.]*\s*(?:$|[#:=,\]}])", after
    )
    return bool(is_whole) and "#" not in before


class Spellings:
    def __init__(self, zoo: Zoo, uses: Uses, word: str) -> None:
        self._zoo, self._word = zoo, word
        self.files = files_spelling(zoo, uses, word)
        self.places = places_of(self.files, word)
        self._parsed: dict[str, list[Occurrence] | None] = {}

    def in_python(self, path: str) -> list[Occurrence] | None:
        """None if the file cannot be parsed."""
        if path not in self._parsed:
            is_python = path in self.files and path.endswith(".py")
            self._parsed[path] = occurrences(path, self.files[path], self._word) if is_python else []
        return self._parsed[path]

    def is_variable(self, place: Place) -> bool:
        """Whether an identifier is a name in its file: neither an attribute, nor imported under another name."""
        before, after = self.places.get(place, ("", ""))
        is_aliased = after.startswith(" as ") and not before.lstrip().startswith(("with ", "except "))
        return not before.endswith(".") and not is_aliased

    def ending(self, place: Place) -> Place | None:
        """The word at the end of a range, which may hold a scope or a module before it."""
        last = place._replace(line=place.end_line, column=place.end_column - len(self._word))
        return last if last in self.places else None

    def dotted_paths(self) -> Iterator[tuple[Place, str]]:
        """Where text gives the word as the end of an import path, as in `package.module.Word` or `module:Word`."""
        for place, (before, after) in self.places.items():
            if not place.file.endswith((".md", ".sh")) and (path := _PATH_BEFORE.search(before)):
                lead = before[: path.start()]
                is_text = not place.file.endswith(".py") or (lead[-1:] in ("'", '"') and after[:1] == lead[-1:])
                if is_text and "#" not in lead and ">>>" not in lead:
                    yield place, f"{path[0][:-1]}.{self._word}"

    def values(self, path: str, meaning: str) -> Iterator[Value]:
        """What one of an occurrence's `meanings`, or an import path, may stand for in a file."""
        m = self._zoo.machine
        is_module = path in m.library.names
        if meaning.startswith(":"):
            if is_module:
                with m.aside():
                    value: Value = m.import_file(path)
                    for part in meaning[1:].split("."):
                        value = primary(m.take(value, part) if isinstance(value, Module) else m.attribute(value, part))
                yield unwrapped(value)
            return
        if level := len(meaning) - len(meaning.lstrip(".")):
            package = m.finder.package_above(path, level) if is_module else None
            meaning = f"{package.name if package else ''}.{meaning[level:]}".lstrip(".")
        if is_module:
            yield unwrapped(m.find(meaning, self._zoo.loading.module_of(path)))
        yield unwrapped(m.find(meaning))
