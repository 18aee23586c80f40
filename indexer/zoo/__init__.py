"""Builds the zoo: all that a tree registers, which programs load it, and the records that describe it.

It takes in a `Library` of source files and the profiles that apply. It gives a `Zoo`, which the checks and the commands
that read source ask, and whose `records` are the lockfile.

Start with `assemble.py`, which has the `Zoo`. `reading.py` runs the tree's programs in the interpreter, and
`records.py` and `definitions.py` write down what they registered. `scripts.py` and `programs.py` say what one program
may load. `cerebras/` reads what only that zoo has: a table of models, converters and the layout of params files.

The *ledger* is all the registrations that have been read.
An *upstream* is the lockfile of a library that the tree extends.
A registry's *holder* is the object, class or dict by which users know it.
"""
