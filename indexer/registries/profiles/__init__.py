"""Each library's conventions, as data: one YAML file for a library, with its precedence in its name.

`schema.py` says what a profile can hold. `choose.py` takes a tree's files and gives the profiles that apply to it.
docs/reference/profiles.md is the users' reference.
"""
