"""The interpreter gives the answer that Python gives, or says that it does not know. It is never wrong."""

import pytest
from interpreter.harness import Verdict, judge_all, load_assumptions, load_programs, share_right

PROGRAMS = load_programs()
FLOOR = 0.8


@pytest.fixture(scope="module")
def judgements(tmp_path_factory):
    found = judge_all(PROGRAMS, tmp_path_factory.mktemp("conformance"))
    return {program.name: judgement for program, judgement in zip(PROGRAMS, found, strict=True)}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_the_answer_is_not_wrong(program, judgements):
    judgement = judgements[program.name]
    assert judgement.verdict not in (Verdict.WRONG, Verdict.BROKEN), f"{judgement.detail}\n{program}"


def test_most_answers_are_known(judgements):
    assert share_right(judgements.values()) >= FLOOR


def test_no_program_hides_another_of_its_name(judgements):
    assert len(judgements) == len(PROGRAMS)


def test_a_program_is_set_apart_only_while_it_needs_an_assumption(tmp_path):
    programs = load_assumptions()
    judgements = judge_all(programs, tmp_path)
    verdicts = {program.name: judgement.verdict for program, judgement in zip(programs, judgements, strict=True)}
    assert verdicts == dict.fromkeys(verdicts, Verdict.WRONG)
