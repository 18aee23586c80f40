"""The words that are read from shell text, documents and Makefiles."""

import re
import subprocess
import textwrap

import pytest

from indexer.source.commands.reading import read_commands
from indexer.source.commands.records import SOME_TEXT, SOME_WORDS, kind_of


def read(name, text):
    path = f"/project/jobs/{name}"
    return read_commands(path, kind_of(path), textwrap.dedent(text), re.compile("run"))


def runs(name, text):
    """The arguments of each `run`, with ? for unknown text and * for any number of words."""
    commands = [command for command in read(name, text).commands if command.words[0].text == "run"]
    marks = str.maketrans({SOME_TEXT: "?", SOME_WORDS: "*"})
    return [[word.text.translate(marks) for word in command.words[1:]] for command in commands]


@pytest.mark.parametrize(
    "script",
    [
        r"""run 'a b' "c \"d\" e" f\ g '' "" x=[1,2] '+tags={a:b}' ~net.width -1 a#b""",
        "run a \\\n  b\\\n  c\\\nd",
        'A="x y"; run $A "$A" p${A}q "1 $A 2"',
        "export A=1 B=2; C=$A$B; C+=3; run $C",
        'ALL=(a "b c"); ALL+=(d); run "${ALL[@]}" ${ALL[1]}',
        'for name in a b; do run "configs/$name.yaml"; done',
        'SETS="a b"; for name in $SETS; do OUT=out/$name; run $OUT; done',
        'go() { local first=$1; shift; run "$@" $first; }; go a b "c d"',
        "run ${NOT_SET:-default} a 2>&1 b",
        "A=1; (A=2); run $A",
        r"""A=1; B=2; C=$A/x/$B/y; run $C $A-$B-$A "$A"/x_$B/y \$A '$A' "\$A" """,
        "A=1; A=2 run $A; run $A x",
        "run a `# a remark` b # another",
        "cat <<END >/dev/null\nrun hidden\nEND\nrun shown",
    ],
)
def test_words_are_those_that_bash_makes(script):
    printing = 'run() { printf "%s|" "$@"; echo; }\n' + script
    printed = subprocess.run(["bash", "-c", printing], capture_output=True, text=True, check=True).stdout
    assert runs("job.sh", script) == [line.split("|")[:-1] for line in printed.splitlines()]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('run $1 "$2" lr=$RATE "$@" $(date)', ["*", "?", "lr=*", "*", "*"]),
        ("if [ -n x ]; then A=1; else A=2; fi; run $A", ["*"]),
        ("A=1; while true; do run $A; A=2; done", ["*"]),
        ("A=1; read A; run $A", ["*"]),
        ("A=1; ((A++)); run $A", ["*"]),
        ("A=; run $A", ["*"]),
        ("run $(pwd)/sizes/a_<size>_512.yaml", ["./sizes/a_*.yaml"]),
        ('for A in 1 2; do [ $A = 1 ] && continue; run "$A"; done', ["?"]),
        ("run configs/*.yaml lr={1,2}", ["*", "lr=*"]),
        ("DATA=<your data>; run $DATA /path/to/x", ["*", "?"]),
    ],
)
def test_what_hangs_on_the_run_is_unknown(script, words):
    assert runs("job.sh", script) == [words]


def test_nothing_in_a_command_is_run(tmp_path):
    assert runs("job.sh", f"run $(touch {tmp_path}/a) `touch {tmp_path}/b`") == [["*", "*"]]
    assert not (tmp_path / "a").exists() and not (tmp_path / "b").exists()


@pytest.mark.parametrize(
    ("script", "directory"),
    [
        ("cd tools && run", "tools"),
        ("(cd tools); run", "."),
        ("pushd tools; popd; run", "."),
        ("cd $SLURM_SUBMIT_DIR; run", "."),
        ('cd "$(dirname "$0")/.." || exit; run', "/project"),
        ('HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null && pwd); cd $HERE; run', "/project/jobs"),
        ("if true; then cd tools; fi; run", f"/{SOME_TEXT}"),
    ],
)
def test_cd_is_followed(script, directory):
    assert read("job.sh", script).commands[-1].directory == directory


def test_a_value_lies_where_its_variable_got_it():
    word = read("job.sh", 'NET="small"\nrun --net=$NET').commands[0].words[1]
    value = word.part(len("--net=")).stretch
    assert (value.line, value.column, value.length) == (1, 6, 5)
    assert (word.stretch.line, word.stretch.column) == (2, 5)


def test_a_sweep_has_each_value_and_not_each_combination():
    found = runs("job.sh", "for a in 1 2 3; do for b in 4 5 6; do run $a $b; done; done")
    assert found == [["1", "4"], ["1", "5"], ["1", "6"], ["2", "4"], ["3", "4"]]


def test_a_script_is_read_as_far_as_it_parses():
    script = "run a\nrun b (c\nrun d\n"
    assert runs("job.sh", script) == [["a"]]
    assert [stretch.line for stretch in read("job.sh", script).unparsed] == [2]


@pytest.mark.parametrize(
    "script",
    [
        "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}\n" for n in range(60)) + "f0; run",
        "(" * 5000 + " run " + ")" * 5000,
        "run " + "a " * 200_000,
    ],
    ids=["calls", "depth", "length"],
)
def test_a_script_past_the_limits_is_given_up(script):
    assert read("job.sh", script).unparsed


def test_a_variable_that_doubles_itself_becomes_unknown():
    [[word]] = runs("job.sh", "A=ab\n" + "A=$A$A\n" * 64 + "run $A")
    assert set(word) == {"*"}


def test_markdown_has_fenced_indented_and_quoted_blocks():
    text = """\
        To run prose is no command.

        ```python
        run fenced
        ```

            run indented

        > ~~~
        > run quoted
        > ~~~

        1. ```sh
           run listed
           ```

        <!--
        ```
        run hidden
        ```
        -->
        """
    assert runs("README.md", text) == [["fenced"], ["indented"], ["quoted"], ["listed"]]


def test_restructured_text_has_literal_blocks_and_directives():
    text = """\
        Like this::

            run literal

        run prose

        .. code-block:: console
           :linenos:

           $ run directive

        .. note::

           run remark
        """
    assert runs("guide.rst", text) == [["literal"], ["directive"]]


@pytest.mark.parametrize(
    ("block", "words"),
    [
        ("$ run a\nrun is the output", ["a"]),
        ("run a\n  --more b", ["a", "*"]),
        ("(env)[project]$ run a", ["a"]),
        ("run a \\ # why\n  # and how\n  b \\", ["a", "b"]),
        ("run <path to data> [--seed N | --fast]", ["*", "*"]),
        ("run CONFIG_FILE net=NET logger=logger_name {data} ...", ["*", "net=*", "logger=*", "?", "*"]),
        ("model = Net(depth=3\nrun a", ["a"]),
    ],
)
def test_a_block_is_read_as_it_would_be_typed(block, words):
    assert runs("README.md", f"```\n{block}\n```") == [words]


def test_each_line_of_a_recipe_has_a_shell_of_its_own():
    text = "PROGRAM ?= run\nNAME := a\nPATHS = $(NAME)/b\n\nall: x\n\t@cd tools\n\t-$(PROGRAM) $(PATHS) \\\n\t  $$NAME $@ $(OTHER)\n"
    assert runs("Makefile", text) == [["a/b", "*", "*", "*"]]
    assert read("Makefile", text).commands[-1].directory == "."
