"""Finds, behind `srun`, `torchrun`, `python -m` and their like, what a command runs in the end."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import Enum, auto

from indexer.plumbing.dataclass import dataclass
from indexer.source.commands.records import FileKind, Word, kind_of

_PYTHON = re.compile(r"i?python[\d.]*(?:\.exe)?|%run")
_PYTHON_OPTIONS_WITH_VALUES = ("-W", "-X", "--check-hash-based-pycs")
_LOCAL_RANK = ("--local_rank", "--local-rank")
_SCRIPT_RUNNERS = {
    "torchrun": (),
    "torch.distributed.run": (),
    "torch.distributed.launch": _LOCAL_RANK,
    "deepspeed": _LOCAL_RANK,
    "accelerate launch": (),
    "accelerate-launch": (),
    "accelerate.commands.launch": (),
}
"""The programs and modules that run a Python script, each with the flags that it adds."""
_WRAPPERS = {
    *("env", "exec", "time", "nohup", "nice", "timeout", "stdbuf", "sudo", "taskset", "numactl", "xvfb-run"),
    *("srun", "sbatch", "mpirun", "mpiexec", "horovodrun", "bash", "sh", "zsh"),
    *(f"{tool} run" for tool in ("uv", "poetry", "pipenv", "pdm", "pixi", "conda", "mamba", "micromamba")),
}
"""The programs that run the rest of their command line."""
_MODULE_FLAGS = ("-m", "--module")
_DIRECTORY_FLAGS = ("--chdir", "--directory", "--cwd", "-C", "-D", "-wdir")
_INLINE_FLAGS = ("-c", "--wrap")
PROGRAM_PATTERN = r"python[\d.]*|torchrun|deepspeed|accelerate|\.py|\.sh|\.slurm|\.sbatch| -m"
"""Every launch but that of a console script has one of these, with white space after it."""


class Runs(Enum):
    SCRIPT = auto()
    MODULE = auto()
    CONSOLE_SCRIPT = auto()
    SHELL_SCRIPT = auto()


@dataclass(frozen=True)
class Invocation:
    runs: Runs
    target: Word
    arguments: tuple[Word, ...]
    supplied: tuple[str, ...] = ()
    """The flags that the launcher adds."""
    is_guess: bool = False
    """A variable before the target may itself be what is run."""
    is_elsewhere: bool = False
    """A launcher is told to change directory."""


def unwrap(words: Sequence[Word], console_scripts: Collection[str]) -> Invocation | None:
    """Return what a command runs, or None if that is not, or may not be, a program of a Python project."""
    if not words:
        return None
    program, *rest = words
    name = program.name
    if rest and f"{name} {rest[0].text}" in (*_WRAPPERS, *_SCRIPT_RUNNERS):
        name = f"{name} {rest.pop(0).text}"
    if _PYTHON.fullmatch(name):
        return _after_python(rest, console_scripts)
    if name in _SCRIPT_RUNNERS or name in _WRAPPERS:
        return _after_options(name, rest, console_scripts)
    if _is_assignment(program):
        return unwrap(rest, console_scripts)
    if name in console_scripts:
        return Invocation(Runs.CONSOLE_SCRIPT, program, tuple(rest))
    return _of_file(program, rest) if "/" in program.text else None


def _of_file(target: Word, arguments: Sequence[Word]) -> Invocation | None:
    if target.text.endswith(".py"):
        return Invocation(Runs.SCRIPT, target, tuple(arguments))
    if kind_of(target.text) is FileKind.SCRIPT and "." in target.name:
        return Invocation(Runs.SHELL_SCRIPT, target, tuple(arguments))
    return None


def _after_python(words: list[Word], console_scripts: Collection[str]) -> Invocation | None:
    while words and words[0].text.startswith("-"):
        flag = words.pop(0).text
        if flag in _PYTHON_OPTIONS_WITH_VALUES:
            words = words[1:]
        elif re.fullmatch(r"-[a-zA-Z]*m", flag) and words:
            if words[0].text in _SCRIPT_RUNNERS:
                return _after_options(words[0].text, words[1:], console_scripts)
            return Invocation(Runs.MODULE, words[0], tuple(words[1:]))
        elif not re.fullmatch(r"-[bBdEiIOPqsSuv]+|-[WX].+", flag):  # such as `-c` or `--version`
            return None
    if words and (words[0].text.endswith(".py") or not words[0].is_known):
        return Invocation(Runs.SCRIPT, words[0], tuple(words[1:]))
    return None


def _after_options(launcher: str, words: Sequence[Word], console_scripts: Collection[str]) -> Invocation | None:
    """Pass over a launcher's own options. Which take a value is not known, so each does unless a program follows."""
    flags: list[str] = []
    is_guess = False
    may_be_value = False
    for position, word in enumerate(words):
        rest = words[position + 1 :]
        found = _of_file(word, rest) if "=" not in word.text else None
        if word.text.startswith("-"):
            flags.append(word.text.partition("=")[0])
            if flags[-1] in _INLINE_FLAGS and launcher != "srun":
                return None
            may_be_value = "=" not in word.text and word.text != "--"
            continue
        takes_modules = launcher in _SCRIPT_RUNNERS or launcher == "uv run"
        is_module_flag = takes_modules and position > 0 and words[position - 1].text in _MODULE_FLAGS
        if is_module_flag or (takes_modules and not may_be_value and set(flags) & set(_MODULE_FLAGS)):
            found = Invocation(Runs.MODULE, word, tuple(rest))
        elif not found and not _is_assignment(word):
            found = unwrap(words[position:], console_scripts)
        if found:
            return replace(
                found,
                supplied=(*found.supplied, *_SCRIPT_RUNNERS.get(launcher, ())),
                is_guess=found.is_guess or (is_guess and found.target is word),
                is_elsewhere=found.is_elsewhere or not set(flags).isdisjoint(_DIRECTORY_FLAGS),
            )
        if not (may_be_value or _is_assignment(word) or word.text[:1].isdigit() or not word.is_known):
            return None  # some other program
        is_guess |= not (may_be_value or word.is_known or _is_assignment(word))
        may_be_value = False
    return None


def _is_assignment(word: Word) -> bool:
    return bool(re.match(r"\w+=", word.text))
