"""Random scripts and command lines get the verdict that the real argparse gives."""

import random
import runpy
import sys

import pytest
from kit import seeds, write
from trainer import faults

ARGUMENTS = [
    '"--batch-size", "-b", type=int',
    '"--batch-norm", action="store_true"',
    '"--rate", type=float',
    '"--mode", choices=["fit", "score"]',
    '"--depth", type=int, choices=(18, 50)',
    '"--size", nargs=2',
    '"--tags", nargs="+"',
    '"--skip", nargs="*"',
    '"--resume", nargs="?"',
    '"--data", required=True',
    '"--amp", action=argparse.BooleanOptionalAction',
    '"-v", action="count"',
    '"source"',
    '"target", nargs="?"',
    '"opts", nargs=argparse.REMAINDER',
]
PHRASES = """
    --batch-size 4|--batch-size=4|-b4|-b x|--batch-s 4|--batch 4|--batch-norm|--batch-norm=1|--rate -0.5|--rate=1e-3|--rate
    |--mode fit|--mode=scor|--mo fit|--depth 50|--depth 34|--size 1 2|--size 1|--tags a b|--tags|--skip|--resume|--resume a
    |--data d|--amp|--no-amp|-vv|--unknown|--unknown=1|word|KEY 1
    """.replace("\n    ", "").split("|")
SHAPES = [
    "parser = argparse.ArgumentParser({options})\nadd(parser)\nparser.{parse}()",
    "base = argparse.ArgumentParser(add_help=False)\nadd(base)\nargparse.ArgumentParser(parents=[base], {options}).{parse}()",
    "parser = argparse.ArgumentParser({options})\nadd(parser.add_argument_group())\nparser.{parse}(sys.argv[1:])",
    "parser = argparse.ArgumentParser()\ncommands = parser.add_subparsers(required=True, dest='command')\n"
    "add(commands.add_parser('go', {options}))\ncommands.add_parser('stop')\nparser.{parse}()",
]


def is_refused(script, words, monkeypatch):
    monkeypatch.setattr(sys, "argv", [script, *words])
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        return bool(stop.code)
    return False


@pytest.mark.parametrize("seed", seeds(3))
def test_a_command_has_a_finding_just_if_argparse_refuses_it(seed, cli, monkeypatch):
    chance = random.Random(seed)
    commands = []
    for number, shape in enumerate(SHAPES * 2):
        chosen = [argument for argument in ARGUMENTS if chance.random() < (0.8 if argument.startswith('"-') else 0.3)]
        adding = "".join(f"    parser.add_argument({argument})\n" for argument in chosen)
        options = chance.choice(["", "allow_abbrev=False"])
        parsing = shape.format(options=options, parse=chance.choice(["parse_args", "parse_args", "parse_known_args"]))
        write({f"script{number}.py": f"import argparse, sys\ndef add(parser):\n{adding}{parsing}\n"})
        for _ in range(25):
            words = " ".join(chance.sample(PHRASES, chance.randrange(4))).split()
            words = chance.choice([[], ["--data", "d"], ["--data", "d"]]) + words
            words = [chance.choice(["go"] * 8 + ["stop", "og"])] * ("subparsers" in shape) + words
            commands.append((f"script{number}.py", words))
    write({"run.sh": "".join(f"python {script} {' '.join(words)}\n" for script, words in commands)})

    reported = {int(fault.split(":")[1]) for fault in faults(cli)}
    refused = {line for line, command in enumerate(commands, 1) if is_refused(*command, monkeypatch)}
    assert [(commands[line - 1], line in refused) for line in reported ^ refused] == []
    assert 0 < len(reported) < len(commands)
