"""Prints the score: `PYTHONPATH=tests python -m interpreter [TEXT]`, for the programs with TEXT in their name."""

import sys
import tempfile
from pathlib import Path

from interpreter.harness import Verdict, judge_all, load_assumptions, load_programs


def main(text=""):
    programs = [program for program in load_programs() if text in program.name]
    assumptions = [program for program in load_assumptions() if text in program.name]
    with tempfile.TemporaryDirectory() as scratch:
        judgements = judge_all(programs, Path(scratch, "programs"))
        for program, judgement in zip(assumptions, judge_all(assumptions, Path(scratch, "assumptions")), strict=True):
            print(f"not counted: {program.name}\n    {judgement.detail}")
    for verdict in (Verdict.UNKNOWN, Verdict.WRONG, Verdict.BROKEN):
        for program, judgement in zip(programs, judgements, strict=True):
            if judgement.verdict is verdict:
                print(f"{verdict.value}: {program.name}\n    {judgement.detail}")
    verdicts = [judgement.verdict for judgement in judgements]
    print(", ".join(f"{verdicts.count(verdict)} {verdict.value}" for verdict in Verdict), f"of {len(verdicts)}")
    return Verdict.WRONG in verdicts or Verdict.BROKEN in verdicts


if __name__ == "__main__":
    sys.exit(int(main(*sys.argv[1:])))
