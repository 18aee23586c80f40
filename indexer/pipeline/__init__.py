"""Takes a tree through every stage, from settings to lockfile and findings.

It takes a command's arguments, which `request` joins with the `settings` and the `dependencies`. It gives an `Outcome`.
Start with `run.py`: that takes the snapshot, and has `outcomes` return a kept result or `reading` build the zoo anew.

`configs` and `inputs` open the config files for a run. `history` runs on an earlier commit, `committing` keeps the
lockfile in step with git, and `api` is what Python programs call. `preflight` checks one command, and `sweeps` lets
similar ones share an outcome.
"""
