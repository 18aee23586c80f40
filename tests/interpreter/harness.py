"""Reads the programs, really runs them, and judges the interpreter's answers.

In `programs/<topic>.txt`, `## name` starts a program and its `main.py`, and `# file: path` starts another of its files.
A program leaves JSON data in `main.result`, the same on every supported Python. One that mentions `environ` or the
module `outside` is run with each of the variables A and B set and unset.
"""

import enum
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from interpreter.simulate import UNKNOWN, simulate

HERE = Path(__file__).parent
ENVIRONMENTS = [{}, {"A": "1"}, {"B": "1"}, {"A": "1", "B": "1"}]


class Verdict(enum.Enum):
    RIGHT = "right"
    UNDECIDABLE = "rightly unknown"  # the real runs disagree, so no definite answer is right
    UNKNOWN = "unknown"
    WRONG = "wrong"
    BROKEN = "not runnable"  # the program itself raises


@dataclass(frozen=True)
class Program:
    name: str
    files: dict[str, str]

    @property
    def is_undecided(self):
        return any(re.search(r"environ|getenv|outside", text) for text in self.files.values())

    def __str__(self):
        return "\n".join(f"# file: {path}\n{text}" for path, text in self.files.items())


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    detail: str


def _read(topic):
    programs = []
    for section in re.split(r"^## ", topic.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        name, _, text = section.partition("\n")
        main, *others = re.split(r"^# file: (.+)\n", text, flags=re.MULTILINE)
        files = {"main.py": main, **dict(zip(others[::2], others[1::2], strict=True))}
        programs.append(Program(f"{topic.stem}: {name}", files))
    return programs


def load_programs():
    return [program for topic in sorted((HERE / "programs").glob("*.txt")) for program in _read(topic)]


def load_assumptions():
    """Return the programs that show what the interpreter takes for granted."""
    return _read(HERE / "assumptions.txt")


def write_programs(programs, scratch):
    """Write each program into a directory of its own, and return those."""
    directories = [scratch.resolve() / f"program{number}" for number in range(len(programs))]
    for program, directory in zip(programs, directories, strict=True):
        for path, text in program.files.items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_text(text, encoding="utf-8")
    return directories


def really_run(programs, directories, python=sys.executable):
    """Return each program's outcome in each environment: `{"result": JSON text}` or `{"error": text}`."""
    outcomes = {directory: [] for directory in directories}
    undecided = [directory for program, directory in zip(programs, directories, strict=True) if program.is_undecided]
    inherited = {name: value for name, value in os.environ.items() if name not in ("A", "B", "PYTHONPATH")}
    for variables in ENVIRONMENTS:
        chosen = undecided if variables else directories
        output = subprocess.check_output(
            [python, "-B", "-S", HERE / "real" / "run.py"],
            input="".join(f"{directory}\n" for directory in chosen),
            env=inherited | variables,
            text=True,
        )
        for directory, line in zip(chosen, output.splitlines(), strict=True):
            outcomes[directory].append(json.loads(line))
    return list(outcomes.values())


def judge(directory, outcomes):
    """Return how the interpreter's answer for the program in a directory compares with its real outcomes."""
    for outcome in outcomes:
        if "error" in outcome:
            return Judgement(Verdict.BROKEN, outcome["error"])
    # Compared as text, so that True is not 1 and a dict's order counts.
    results = {outcome["result"] for outcome in outcomes}
    really = f"Python gives {' or '.join(sorted(results))}"
    try:
        answer = simulate(directory)
    except Exception as error:
        return Judgement(Verdict.WRONG, f"the interpreter crashed with {error!r}")
    if answer is UNKNOWN:
        return Judgement(Verdict.UNKNOWN if len(results) == 1 else Verdict.UNDECIDABLE, really)
    text = json.dumps(answer)
    return Judgement(Verdict.RIGHT if results == {text} else Verdict.WRONG, f"{really}, the interpreter {text}")


def judge_all(programs, scratch):
    directories = write_programs(programs, scratch)
    return list(map(judge, directories, really_run(programs, directories)))


def share_right(judgements):
    """Return the share of right answers, among the programs that have one answer."""
    verdicts = [judgement.verdict for judgement in judgements if judgement.verdict is not Verdict.UNDECIDABLE]
    return verdicts.count(Verdict.RIGHT) / len(verdicts)
