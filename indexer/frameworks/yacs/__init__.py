"""Checks the YAML configs of yacs, as detectron2 and many others use it.

yacs merges a file into defaults that code has built, and refuses a key that they lack or a value of another type. This
package takes the tree's code and a config's values, and gives faults and doubts. Start at `configs.py`, which asks:

- `matching.py`, for the merges that may get a config.
- `merges.py`, for each call of `merge_from_file` and the `Defaults` that it has. It runs the code that leads there on
  `interpreter.py`, with `stand_in.py` in place of yacs, and `nodes.py` reads the result.
- `judging.py`, for what yacs would say to a config, and `overrides.py` for the `KEY VALUE` pairs of a command line.
- `launches.py`, for which words of a command are such pairs.
- `reporting.py`, for the words.
"""
