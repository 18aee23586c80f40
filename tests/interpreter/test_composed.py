"""Programs put together at random, and wrapped in other code, are not answered wrongly either."""

import random
import textwrap

from interpreter.harness import Program, Verdict, judge_all, load_programs
from kit import seeds

# Each runs BODY, which sets `result`. NAME is a name that nothing else uses.
WRAPPERS = [
    "def NAME():\n    BODY\n    return result\nresult = NAME()",
    "class NAME:\n    def run(self):\n        BODY\n        return result\nresult = NAME().run()",
    "def NAME():\n    BODY\n    yield result\nresult = next(NAME())",
    "if len('ab') == 2:\n    BODY\nelse:\n    result = 'skipped'",
    "result = 'skipped'\nif not 'ab':\n    BODY",
    "for NAME in range(2):\n    BODY",
    "try:\n    BODY\nexcept ZeroDivisionError:\n    result = 'caught'",
    "try:\n    raise KeyError('k')\nexcept LookupError:\n    BODY",
    "try:\n    pass\nfinally:\n    BODY",
    "import os as NAME\nresult = 'skipped'\nif NAME.environ.get('B'):\n    BODY",
    "import os as NAME\nif NAME.environ.get('B'):\n    BODY\nelse:\n    BODY",
]
# Functions cannot see the names of a class around them, so this one holds only an import.
CLASS_BODY = "class NAME:\n    BODY\nresult = NAME.result"


def wrap(body, wrapper, name):
    lines = []
    for line in wrapper.replace("NAME", name).splitlines():
        lines.append(textwrap.indent(body, line.removesuffix("BODY")) if line.endswith("BODY") else line)
    return "\n".join(lines)


def compose(seed, programs):
    rng = random.Random(seed)
    files, main, taken, results = {}, [], set(), []
    for number, program in enumerate(rng.sample(programs, 3)):
        others = {path: text for path, text in program.files.items() if path != "main.py"}
        top_names = {path.split("/")[0].removesuffix(".py") for path in others}
        if top_names & taken:
            continue
        taken |= top_names
        files |= others
        body = program.files["main.py"]
        if rng.random() < 0.4:
            files[f"part{number}.py"] = body
            body = f"from part{number} import result"
            if rng.random() < 0.5:
                body = wrap(body, CLASS_BODY, f"Holder{number}")
        for depth in range(rng.randint(0, 2)):
            body = wrap(body, rng.choice(WRAPPERS), f"wrapper{number}_{depth}")
        main += [body, f"result{number} = result"]
        results.append(f"result{number}")
    # One unknown part makes the whole unknown, so some parts are only there to disturb the others.
    main.append(f"result = [{', '.join(rng.sample(results, rng.randint(1, len(results))))}]\n")
    return Program(f"seed {seed}", {"main.py": "\n".join(main), **files})


def test_composed_programs_are_not_answered_wrongly(tmp_path):
    parts = load_programs()
    programs = [compose(seed, parts) for seed in seeds(60)]
    judgements = judge_all(programs, tmp_path)
    for program, judgement in zip(programs, judgements, strict=True):
        assert judgement.verdict is not Verdict.WRONG, f"{program.name}: {judgement.detail}\n{program}"
    # Some programs cannot be wrapped (`global`, `import *`) and prove nothing, but most must run.
    verdicts = [judgement.verdict for judgement in judgements]
    assert verdicts.count(Verdict.BROKEN) < len(verdicts) / 3
    assert Verdict.RIGHT in verdicts
