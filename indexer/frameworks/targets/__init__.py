"""The mappings of a config that name a class or a function by its dotted path, and give it arguments.

`_target_`, `_component_`, `class_path` with `init_args` and `target` with `params` are dialects of this one thing.
It takes a config's values and the queries on a tree's code, and gives uses for the checker of constructors.
`dialects.py` has the differences as data; start reading at `nodes.py`.
"""
