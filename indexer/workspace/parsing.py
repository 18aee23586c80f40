"""Gets each parse of a file once: from memory, from the cache, or from a worker."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import decode_source
from typing import cast

from indexer.plumbing.progress import Progress
from indexer.source import facts, wire
from indexer.source.placeholders import filled
from indexer.source.pool import Job, Pool
from indexer.source.sketch import SKETCH, VALIDITY, Sketch
from indexer.source.worker import JOB, SECONDS_PER_FILE
from indexer.workspace.cache import Cache, digest
from indexer.workspace.tree import Tree
from indexer.workspace.validation import Hope

Question = tuple[str, int, bool]
"""A file, a view of it, and whether the positions of its sites are wanted in place of facts.

A view is the number of one function, or one of the constants `OUTLINE`, `WHOLE`, `PLAIN`, `SKETCH` and `VALIDITY`.
"""

Answers = dict[Question, facts.Answer | Sketch]

_KILLED = facts.Unreadable(
    f"the parser was killed, or ran past its limit of memory or of {SECONDS_PER_FILE} CPU seconds"
)


class Parser:
    """Answers questions about files. `ask` sets the workers going and returns; `get` waits for the answer.

    An *excerpt* is the text of one view alone: the outline, or one function. Parsing it is not noted as reading the
    whole file, since a footprint compares the sketch and each function by themselves.
    """

    def __init__(
        self, tree: Tree, content: Callable[[str], bytes], cache: Cache, pool: Pool, progress: Progress
    ) -> None:
        """`content` gives the bytes of any file, in the tree or installed."""
        self._tree = tree
        self._content = content
        self._cache = cache
        self._pool = pool
        self._progress = progress
        self._answers: Answers = {}
        self._started: set[Question] = set()
        self._sketches_behind: dict[Question, Sketch] = {}
        """For each question that is put to an excerpt, the sketch that it was cut by."""
        self._hope: Hope | None = None
        self._unconfirmed: list[str] = []
        """The files that were hoped to be valid, and are not yet known to be."""
        self._taken: set[Question] = set()
        """The questions whose answers have been handed out. They measure progress even when all come from the cache."""

    def ask(self, question: Question) -> None:
        """Start on a question, unless that has been done."""
        path = question[0]
        if path in self._tree.problems:
            self._answers.setdefault(question, facts.Unreadable(self._tree.problems[path]))
        elif question not in self._answers and question not in self._started:
            self._start(question, self._excerpt(question))
        if self._hope is None and self._rests_on_skimming(question):
            self.ask((path, VALIDITY, False))

    def ask_soon(self, question: Question) -> None:
        """Start on a question, ahead of those that are waiting for a worker."""
        self.ask(question)
        if question not in self._answers:
            self._pool.hurry(question)

    def is_with_worker(self, question: Question) -> bool:
        return question in self._started and question not in self._answers

    def get(self, question: Question) -> facts.Answer | Sketch:
        if question not in self._taken:
            self._wait_for(question)
            if self._rests_on_skimming(question) and not self._passes_as_valid(question[0]):
                del self._answers[question]
                self._start(question)  # with the whole file this time, which gives its syntax error
                self._wait_for(question)
            self._taken.add(question)
            if self._hope and not self._pool.has_queue:  # until then no core is free, and it would only be in the way
                self._hope.start_checks()
            self._progress("reading files", len(self._taken), max(len(self._started), len(self._answers)))
        return self._answers[question]

    # Files whose sketch was skimmed: see `validation.py`

    def is_valid(self, path: str) -> bool:
        """Return False if a file may have a syntax error that its sketch does not show."""
        return not self._is_skimmed(path) or self.get((path, VALIDITY, False)) == facts.Validity(True)

    @contextmanager
    def hoping(self) -> Iterator[None]:
        """Run a block in which every file is taken to be valid. What it works out counts only after `confirm`."""
        self._hope = Hope(self._cache)
        try:
            yield
        finally:
            self._unconfirmed = self._hope.end()
            self._hope = None

    def confirm(self) -> bool:
        """Return whether each file that was taken to be valid is."""
        for path in self._unconfirmed:
            self.ask((path, VALIDITY, False))
        invalid = [path for path in self._unconfirmed if not self.is_valid(path)]
        self._unconfirmed = []
        self._taken.difference_update((path, facts.OUTLINE, False) for path in invalid)
        return not invalid

    def _passes_as_valid(self, path: str) -> bool:
        if self._hope is None:
            return self.is_valid(path)
        self._hope.add(path, self._unnoted_content(path), self._file_digest(path))
        return True

    def _is_skimmed(self, path: str) -> bool:
        sketch = self._answers.get((path, SKETCH, False))
        return isinstance(sketch, Sketch) and sketch.is_skimmed

    def _rests_on_skimming(self, question: Question) -> bool:
        path, view, wants_positions = question
        return view == facts.OUTLINE and not wants_positions and self._is_skimmed(path)

    # Other texts

    def inherit(self, earlier: "Parser", is_unchanged: Callable[[str], bool]) -> None:
        """Take over another parser's answers about the files that are unchanged."""
        for question, answer in earlier._answers.copy().items():  # a copy, as a server's thread may be adding to it
            if answer is not _KILLED and is_unchanged(question[0]):
                self._answers[question] = answer

    def exchange(self, path: str, answers: Answers) -> Answers:
        """Put other answers about a file in the place of those that there are, and return these."""
        for question in sorted(question for question in self._started if question[0] == path):
            self.get(question)  # or a worker's answer about the old text would come in later
            self._started.remove(question)
        earlier = {question: answer for question, answer in self._answers.items() if question[0] == path}
        for question in earlier:
            del self._answers[question]
            self._taken.discard(question)
        self._answers |= answers
        return earlier

    def cut_short(self) -> dict[str, str]:
        """Return the files whose reading a limit of resources ended, and how. Another machine might read them.

        What was only parsed ahead does not count, since it is chance how much of that gets done.
        """
        killed = [question for question, answer in self._answers.items() if answer is _KILLED]
        return {question[0]: _KILLED.problem for question in killed if question in self._taken}

    # What a footprint is made of

    def kept_sketch(self, file_digest: bytes) -> Sketch | None:
        """Return the sketch of the text that had this digest, if the cache still has it."""
        kept = self._cache.get(JOB.pack(SKETCH, False, False) + file_digest)  # the key that `_start` gives it
        if not kept:
            return None
        answer = wire.loads(kept)
        return answer if isinstance(answer, Sketch) else None

    def function_text(self, path: str, number: int) -> str:
        """Return one function as a source of its own, or nothing if the file's sketch is not at hand to tell."""
        sketch = self._answers.get((path, SKETCH, False))
        if not isinstance(sketch, Sketch) or not sketch.outline:
            return ""
        return sketch.function_text(_lines_of(self._unnoted_content(path)), number)

    def function_digest(self, path: str, number: int) -> str:
        """Return a digest of one function's text, wherever in its file that lies."""
        return digest(self.function_text(path, number).encode(errors="surrogatepass")).hex()

    # The work

    def _excerpt(self, question: Question) -> bytes:
        """Return the text of just the view, if the file's sketch is at hand to give it, and otherwise nothing.

        Most edits leave an excerpt as it was, so its facts stay in the cache.
        """
        path, view, wants_positions = question
        sketch = self._answers.get((path, SKETCH, False))
        if view in (facts.WHOLE, facts.PLAIN, SKETCH, VALIDITY) or not isinstance(sketch, Sketch) or not sketch.outline:
            return b""
        if view == facts.OUTLINE and wants_positions:
            return b""
        self._sketches_behind[question] = sketch
        if view == facts.OUTLINE:
            return sketch.outline.encode(errors="surrogatepass")
        return sketch.view_text(_lines_of(self._unnoted_content(path)), view).encode(errors="surrogatepass")

    def _start(self, question: Question, excerpt: bytes = b"") -> None:
        path, view, wants_positions = question
        if excerpt:
            data = excerpt
        elif view in (SKETCH, VALIDITY) or wants_positions:  # `Library.span` notes the lines that a position rests on
            data = self._unnoted_content(path)
        else:
            data = self._content(path)

        header = JOB.pack(view, wants_positions, bool(excerpt))
        key = header + (digest(excerpt) if excerpt else self._file_digest(path))
        kept = self._cache.get(key)
        self._started.add(question)
        if kept is None:
            if view != SKETCH:  # facts are wanted only when interpreting is about to begin
                self._pool.leave_a_core_free()
            self._pool.submit(question, Job(header, data, self._cache.address_of(key)))
        else:
            self._accept(question, wire.loads(kept))

    def _wait_for(self, question: Question) -> None:
        self.ask_soon(question)
        while question not in self._answers:
            self._wait_for_any_answer()

    def _wait_for_any_answer(self) -> None:
        job, data = self._pool.take()
        self._accept(cast(Question, job), _KILLED if data is None else wire.loads(data))

    def _accept(self, question: Question, answer: facts.Answer | Sketch) -> None:
        _, view, _ = question
        sketch = self._sketches_behind.pop(question, None)
        if answer == facts.NEEDS_THE_FILE:  # the excerpt was refused, and the file itself may tell why
            self._start(question)
        elif sketch and isinstance(answer, facts.FileFacts) and view == facts.OUTLINE:
            self._answers[question] = filled(answer, wire.load_runs(sketch))
        elif sketch and isinstance(answer, facts.Positions):
            offset = sketch.view_offset(view)
            spans = [(first + offset, column, last + offset) for first, column, last in answer.spans]
            self._answers[question] = facts.Positions(spans)
        else:
            self._answers[question] = answer

    def _file_digest(self, path: str) -> bytes:
        if path in self._tree.contents:
            return self._tree.contents.digest(path)  # which has been worked out already
        return digest(self._content(path))

    def _unnoted_content(self, path: str) -> bytes:
        if path in self._tree.contents:
            return self._tree.contents.unnoted(path)
        return self._content(path)


@lru_cache(maxsize=32)  # the functions of one file are mostly asked for together
def _lines_of(data: bytes) -> list[str]:
    return decode_source(data).split("\n")
