"""Answers questions from a lockfile alone: what is there, what is this, what has changed.

It takes an `Index` and what the user typed. It gives the JSON that the commands print with `--json`, from which
`indexer.render` makes text. Nothing here reads source, so an answer needs neither LibCST nor the zoo's dependencies.

Start at `names.py`, which finds what a name means, and `answers.py`, which describes it. `registry.py` is the same for
Python programs, and `search.py` and `diff.py` stand behind the commands of their names.
"""
