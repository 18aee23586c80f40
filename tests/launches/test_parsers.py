"""How a script comes by its parser. A parser that may take more than we see gives no finding."""

import pytest
from kit import write
from trainer import faults, notes

OPTIONS = """
    import argparse

    shared = argparse.ArgumentParser()
    shared.add_argument("--seed")


    def add_seed(parser):
        parser.add_argument("--seed")
        return parser


    def make(parser=None):
        if parser is None:
            parser = argparse.ArgumentParser()
        return add_seed(parser)


    def parse(argv=None):
        return make().parse_args(argv)
    """
CLOSED = {
    "a function of another module": "import options\noptions.parse()",
    "an alias": "from options import parse as read\ndef main():\n    read()\nif __name__ == '__main__':\n    main()",
    "a star import": "from options import *\nparse()",
    "an imported global": "from options import shared\nshared.parse_args()",
    "a module that parses as it is imported": "from parsed import args",
    "a helper": "from argparse import ArgumentParser as P\nfrom options import add_seed\np = P()\nadd_seed(p)\np.parse_args()",
    "a nested helper": "import argparse\ndef main():\n    p = argparse.ArgumentParser()\n    def add(name):\n        p.add_argument(f'--{name}')\n    add('seed')\n    p.parse_args()\nmain()",
    "an earlier parser's leftovers": "import argparse, options\n_, rest = options.make().parse_known_args()\nargparse.ArgumentParser().parse_args(rest)",
    "a branch": "import argparse, os\np = argparse.ArgumentParser()\nif os.sep:\n    p.add_argument('--seed', required=True)\np.parse_args()",
}
OPEN = {
    "a library adds to it": "import options, library\np = options.make()\nlibrary.add_arguments(p)\np.parse_args()",
    "a library makes it": "import library\nlibrary.Parser().parse_args()",
    "a computed flag": "import options, library\np = options.make()\nfor name in library.NAMES:\n    p.add_argument('--' + name)\np.parse_args()",
    "a method is taken from it": "import options\np = options.make()\nadd = p.add_argument\nadd('--sede')\np.parse_args()",
    "it is kept in an object": "import options, library\np = options.make()\nlibrary.state.parser = p\nlibrary.load()\np.parse_args()",
    "a callback adds to it": "import argparse, library\np = argparse.ArgumentParser()\n@library.hook\ndef more():\n    p.add_argument('--sede')\np.parse_args()",
    "the words are changed first": "import sys, options\nsys.argv = sys.argv[:1]\noptions.parse()",
    "a word is taken first": "import sys, options\nsys.argv.pop(1)\noptions.parse()",
    "it gets other words": "import options\noptions.parse([])",
    "one of two parsers": "import argparse, os, options\np = options.make()\nif os.sep:\n    p = argparse.ArgumentParser()\n    p.add_argument('--sede')\np.parse_args()",
    "a parent from a library": "import argparse, library\nargparse.ArgumentParser(parents=[library.parser()]).parse_args()",
}


@pytest.mark.parametrize("script", CLOSED.values(), ids=CLOSED)
def test_a_parser_is_followed_through(script, cli):
    write({"parsed.py": "from options import shared\nargs = shared.parse_args()"})
    write({"options.py": OPTIONS, "go.py": script, "run.sh": "python go.py --seed 1\npython go.py --sede 1\n"})
    assert faults(cli) == ["run.sh:2:14: error: go.py has no option --sede; did you mean '--seed'?"]


@pytest.mark.parametrize("script", OPEN.values(), ids=OPEN)
def test_an_open_parser_gives_a_note_and_no_finding(script, cli):
    write({"options.py": OPTIONS, "go.py": script, "run.sh": "python go.py --sede 1\n"})
    assert faults(cli) == []
    assert notes(cli) == [
        "this command line is not checked: the script's parser cannot be worked out without running it"
    ]


REQUIRING = """
    import argparse

    parser = argparse.ArgumentParser()
    parser.add_argument("data")
    parser.add_argument("--local_rank", required=True)
    parser.parse_args()
    """


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python go.py d", ["run.sh:1:8: error: go.py requires --local_rank; add it to the command"]),
        ("python -m torch.distributed.launch --nproc_per_node 2 go.py d", []),
        ('python go.py "$@"', []),
        ("python go.py $OPTIONS a b", []),
        (
            "python go.py --local_rank $RANK",
            ["run.sh:1:8: error: go.py requires a value for 'data'; add it to the command"],
        ),
        ("python go.py --help", []),
    ],
)
def test_what_is_required_may_come_from_a_launcher_or_a_variable(command, expected, cli):
    write({"go.py": REQUIRING, "run.sh": command})
    assert faults(cli) == expected
