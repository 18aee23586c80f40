"""The lockfile: its records, its bytes, and the index that is read from it.

A build hands it records, and gets the text to write. A query hands it a path, and gets an `Index`, which decodes only
the records that are asked for. Nothing here reads source. docs/reference/lockfile.md describes the format for users.

Start at `records.py`, which defines every key, and then `index.py`. `members.py` joins a class with what it inherits,
`network.py` makes the networkx graph, and `file.py` turns records into text and back, with `format_2/` and, for
the lockfiles of earlier releases, `format_1.py`.
"""
