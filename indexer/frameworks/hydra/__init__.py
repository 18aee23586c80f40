"""Hydra and OmegaConf: configs that are composed from groups of files and a command line.

It takes a tree's YAML files and what its code says of them (`hydra.main`, the ConfigStore, `instantiate`), and gives
composed configs, and the faults of each composition. Hydra itself is never imported, and no resolver or plug-in is run.

    composing.py     one composition: `defaults.py` chooses the files, and `merging.py` merges them
    overrides.py     the grammar of a command line, and `interpolation.py` and `resolving.py` that of `${...}`
    project.py       a tree's apps, with their search paths
    trials.py        which compositions `check` tries
    source.py        what they come to, as a source of uses: `refusals.py`, `references.py`, `instantiation.py`,
                     `reads.py` and `swept_keys.py` each judge one thing
    runs.py          the faults of one command that runs an app
    meanings.py      what an editor shows and completes
    records.py       the groups and options, for the lockfile

Start reading at `composing.py`.
"""
