"""Finds every place that means one registration, and gives the registration another name.

It takes the sources of a zoo and one of its registrations. It gives the places (`usages.py`), or a `Rename`: edits,
and the obstacles that forbid writing them. Start at `rename.py`.

`references.py` makes the one list of places that both commands use, from three parts: where the name is registered
(`origins.py`), what asks for it (`asking.py`), and what names its class (`identifiers.py`). Text that none of them
explains goes to `leftovers.py`, and if it is a Python string, to `strings.py`. `rehearsal.py` analyses the edited files
in memory, and only `writing.py` changes any.
"""
