"""Tells which script is run with which arguments, and what is wrong with that. Nothing is ever run.

It takes the commands of a tree's scripts and documents, or one that was typed, and the facts of the tree's code. It
gives a `Launch` for each command that runs one of the tree's scripts. Start at `pairing.py`, which joins these parts:

    which script    `commands.py` reads the files, `launchers.py` looks past `srun` and `torchrun`, and `finding.py`
                    finds the script, with `entry_points.py` for a console script, and `other_projects.py`
    its arguments   `arguments.py`: `parser_search.py` reads the script's parser, and `matching.py` gives it the words
    its configs     `given_configs.py`, with `readers.py` for what the code does with a path
    what is absent  `files.py` says what is known of such a path, and `absent.py` whether that is a fault

`calling.py` tells what a script's code leads to, and `masks.py` which typed commands may share a verdict.
"""
