"""What the interpreter knows of the standard library: models of its functions, one file for a module or a type.

`interpreter.models` says how a model is written; `lists.py` is a good one to read first. A new file needs a line in
`everything.py`, and a program in `tests/interpreter/programs/` that compares it with real Python.

A model's parameters have the names that the real function gives them, wherever a call may pass them by keyword. The
`.txt` files list the names that Python defines, for `interpreter.standard_names`.
"""
