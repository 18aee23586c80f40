"""Checks the Python configs of OpenMMLab's libraries, on mmengine and on mmcv 1.x.

It takes config files and the tree's registrations, and gives loaded configs, and the uses of names that they make.
`framework.py` is the way in. A config then goes through these steps:

1. `files.py` tells a config from code.
2. `loading.py` loads it over its bases. `source.py` parses it, `statements.py` and `expressions.py` work out its
   variables without running it, and `merging.py` lays them over those of the bases.
3. `configs.py` turns it into uses: `imports.py` says what its `custom_imports` load, and `runner.py`, with `engine.py`,
   what is built from its keys. `launching.py` knows the scripts that load it.
4. `scopes.py` answers for each name, from the registries that `registries.py` finds.

`calls.py` gives the uses that code makes of the same registries, and `overrides.py` applies `--cfg-options`.
"""
