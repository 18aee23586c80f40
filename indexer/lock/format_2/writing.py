"""Spells blocks of logical lines as text, and wraps the long lines.

Every line of a block carries the block's tag. When git merges two blocks that were added at one place, it keeps only
one copy of the lines that they have in common; with the tags they have none.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator

from indexer.lock.format_2 import shorthand
from indexer.lock.format_2.sharing import CUTS, KEEP, LABEL, PART, ROW, SENTENCE, digest, share, without_marks
from indexer.lock.format_2.shorthand import LogicalLine
from indexer.plumbing.codec import Json

_WRAP = "\1"
"""Marks where a line may be wrapped. It is also a place to cut it into parts."""
_LONGEST_LINE = 480
"""This counts the marks, and the text that is then shared. The usual line comes to a quarter of it."""
_NO_BREAK = 2**32
"""Stands for the checksum of a piece after which no line may end. It is greater than any."""
_MARKS = KEEP + "".join(CUTS)

_SHAREABLE = ("shape", "exports", "dependencies", "loaded_by", "formats", "pinned", "references", "options")
"""The keys whose values are often repeated, and which a reviewer can do without."""
_RAW_BYTES = "[\udc80-\udcff]+"
_UNSAFE = "[\x7f-\x9f\u2028\u2029\ud800-\udfff]"
"""Characters that some tools take for a line break or a command, and those that UTF-8 cannot hold."""
_PARAMETER = re.compile(r"(?<=[(\t])(\*{0,2}\w+(?::| =) |-> )([^\t]*?)(?=,\t|\)\t|\)?$)")

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def write_lines(rows: Iterable[Json]) -> list[str]:
    """Return the lines for some rows: that of the build first, then the blocks in order, then the shared texts."""
    starts, texts = _marked_lines(rows)
    texts, definitions = share(texts)
    return [start + text for start, text in zip(starts, texts, strict=True)] + definitions


def _marked_lines(rows: Iterable[Json]) -> tuple[list[str], list[str]]:
    """Return how each physical line starts, with its keyword and tag; and the rest of each, with marks."""
    spelt = {tuple(map(_spell, block)): block[0] for block in shorthand.to_blocks(rows)}
    starts = []
    texts = []
    for block in sorted(spelt, key=lambda block: (spelt[block].keyword != "build", spelt[block].keyword, block)):
        head = spelt[block]
        tag = digest(_json(head.title), 2)
        for position, (keyword, text) in enumerate(block):
            lines = _wrap(text)
            starts.append(f" {tag} {keyword} " if position else f"{keyword} {tag} ")
            if len(lines) > 1:
                starts += [f" {tag} {sign}" for sign in _continuation_signs(lines[1:])]
            texts += lines
    return starts, texts


def _continuation_signs(lines: list[str]) -> Iterator[str]:
    """Yield `|` for each line, or `+` for one that says the same as an earlier one, lest it be taken for a merge's."""
    seen = set()
    for line in map(without_marks, lines):
        yield "+" if line in seen else "|"
        seen.add(line)


def _spell(line: LogicalLine) -> tuple[str, str]:
    """Return a logical line's keyword, and the rest of it with marks."""
    if line.keyword == shorthand.METHOD:
        text = f'{KEEP}"{_marked_signature(line.title)}{PART}"{KEEP}'
    elif line.title or line.doc is not None or not line.details:
        text = KEEP + _json(line.title)
    else:
        return line.keyword, _marked_details(line.details)
    if line.details:
        text += f" {_marked_details(line.details)}"
    if line.doc is not None:
        text += f'{_WRAP} "{PART}{_marked_doc(line.doc)}{PART}"'
    return line.keyword, text


def _json(value: Json) -> str:
    """Return a value as JSON that is safe in any tool, and that has no `$`, which starts a reference."""
    text = _encode(value).replace("$", "\\u0024")
    if text.isascii() and "\x7f" not in text:
        return text
    text = re.sub(_RAW_BYTES, _as_utf8, text)
    return re.sub(_UNSAFE, lambda match: f"\\u{ord(match.group()):04x}", text)


def _as_utf8(match: re.Match[str]) -> str:
    """Return the characters of some raw bytes, which is how Python gives a file's accents under an ASCII locale."""
    return match.group().encode("ascii", "surrogateescape").decode("utf-8", "surrogateescape")


def _with_tabs(text: str) -> str:
    """Return the inside of a JSON string, with tabs for a line break and the indentation after it."""
    inside = _json(text)[1:-1]
    inside = inside.replace("    \\n", "   \\u0020\\n")  # or the tabs of a blank line would join those of the next
    for depth in (3, 2, 1):
        inside = inside.replace("\\n" + "    " * depth, "\t" * depth)
    return inside


def _marked_signature(signature: str) -> str:
    """Mark a signature so that the names stay in sight, while a long annotation or default can be shared."""
    text = _PARAMETER.sub(lambda match: f"{match[1]}{KEEP}{PART}{match[2]}{PART}", _with_tabs(signature))
    return text.replace(",\t", f",{KEEP}{_WRAP}\t")


def _marked_details(details: dict[str, Json]) -> str:
    entries = []
    for key, value in details.items():
        text = _json(value)
        if len(text) > _LONGEST_LINE:
            text = text.replace(',"', f',{_WRAP}{KEEP}"').replace(",{", f",{_WRAP}{KEEP}{{")
        elif key in _SHAREABLE:
            text = PART + text + PART
        entries.append(f'{KEEP}"{key}":{text}')
    return "{" + f",{_WRAP}".join(entries) + "}" + KEEP


def _marked_doc(doc: str) -> str:
    """Mark a docstring's paragraphs and entries, and within them the sentences, the labels and the rows."""
    text = _with_tabs(doc)
    text = text.replace("\\n", f"\\n{ROW}").replace(f"\\n{ROW}\\n{ROW}", f"{PART}\\n\\n{_WRAP}")
    text = text.replace("\t", f"{ROW}\t").replace(f"\t{ROW}", "\t")  # one mark before each run of tabs
    text = text.replace(f".{ROW}\t\t", f".{SENTENCE}\t\t").replace(". ", f".{SENTENCE} ")
    text = text.replace(f".{ROW}\t", f".{_WRAP}\t").replace(f":{ROW}\t", f":{LABEL}\t")
    return text.replace("): ", f"):{LABEL} ").replace(", ", f",{ROW} ")


def _wrap(text: str) -> list[str]:
    """Return the physical lines of a logical one."""
    if len(text) <= _LONGEST_LINE:
        return [text.replace(_WRAP, PART)]
    pieces = list(_short_pieces(text.split(_WRAP), PART, 0))
    return [line.removesuffix(PART) for line in _lines_of(pieces)]


def _short_pieces(pieces: list[str], ending: str, level: int) -> Iterator[str]:
    """Yield pieces with the mark that follows each. One that is longer than a line is cut at the next smaller mark."""
    for piece in pieces:
        if len(piece) <= _LONGEST_LINE or level == len(CUTS):
            yield piece + ending
        else:
            *firsts, last = piece.split(CUTS[level])
            yield from _short_pieces(firsts, CUTS[level], level + 1)
            yield from _short_pieces([last], ending, level + 1)


def _lines_of(pieces: list[str]) -> list[str]:
    """Join pieces into lines, by breaking a run that is too long after the piece with the lowest checksum.

    So an edit moves only the breaks next to it. If lines were filled up in turn, one longer word could move all the
    later breaks, and the diff would be as long as the docstring.
    """
    lines = []
    checksums = [_NO_BREAK if _ends_in_space(piece) else zlib.crc32(piece.encode()) for piece in pieces]
    runs = [range(len(pieces))]
    while runs:
        run = runs.pop()
        text = "".join(pieces[run.start : run.stop])
        lowest = min(checksums[run.start : run.stop - 1], default=_NO_BREAK)
        if lowest != _NO_BREAK and len(text) > _LONGEST_LINE:
            middle = checksums.index(lowest, run.start) + 1
            runs += [range(middle, run.stop), range(run.start, middle)]
        else:
            lines.append(text)
    return lines


def _ends_in_space(piece: str) -> bool:
    """Tell whether a line that ended with a piece would lose something to a hook that strips white space."""
    visible = piece.rstrip(_MARKS)
    return not visible or visible[-1].isspace()
