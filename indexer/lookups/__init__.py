"""Finds where code looks a name up in a registry, and which literal, parameter or config key the name comes from.

It takes a zoo's registrations and the facts of its files. It gives a `NameLookup` for each such place: for

    MODELS[config["model"]["name"]](**config["model"]["args"])

one that says "the name at `model.name` goes to MODELS, and the keys of `model.args` to what is found there".

Start with `records.py`. `search.py` picks the functions to read, and `flow.py` reads one. `patterns.py` finds the
places in a config that a lookup's keys lead to, and `literals.py` makes uses of the names that code writes itself.

Two services here also serve the packages above: `symbols.py` resolves names, and `queries.py` answers questions such
as "does anything call this function?" from facts. It picks code with `picking.py`, and reads single nodes with
`key_paths.py`.
"""
