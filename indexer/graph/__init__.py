"""The import graph: which program loads a module, and which registrations can clash.

It takes in the interpreter's trace of imports and the ledger of registrations. It gives each registration its
`loaded`, `loaded_by` and `shadowed`, and answers the checks' questions about programs.

Start with `loading.py`, the graph itself, which is made of `links.py`. `written_imports.py` and `lazy_registries.py`
add the imports of code that was not run. `clashes.py` says whether one program can make two registrations, and
`load_order.py` which of them then wins.
"""
