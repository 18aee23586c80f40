"""Turns a zoo, and the uses of its names, into the findings of `check`.

It takes a `Zoo` or its `Uses`, and gives `Results`: findings, and doubts about what could not be checked.

- Start at `run.py`, which runs the rules about registrations. Each rule in `RULES` has a module of its name, whose
  `check(zoo)` yields a `Report` (`report.py`) for each fault. `missing_path.py` is a short one.
- `uses.py` makes findings of the faults in configs and in code that names a component.
- `ignoring.py` and `baseline.py` are the two ways in which a user accepts a finding.

docs/reference/rules.md describes the rules for users.

An *upstream* is the lockfile of a library that the tree extends.
"""

RULES = {
    "duplicate-registration": "A name is registered more than once.",
    "unreadable-file": "A file that may register something cannot be read.",
    "dynamic-registration": "A registration cannot be worked out from the source.",
    "missing-target": "A registration points at a module or class that is not there.",
    "never-loaded": "The library's start-up never makes a registration.",
    "unknown-reference": "A registration names another that is not available.",
    "invalid-registration": "The registry would refuse a call.",
    "broken-import": "An import on the way to a registration fails.",
    "imported-twice": "A registering file is imported under two names.",
    "unmatched-declaration": "A declaration in the settings matches nothing.",
    "missing-path": "A registered directory does not exist.",
    "unpaired-config": "A config is registered under a name that nothing else has.",
    "name-mismatch": "A config's discriminator refuses the registered name.",
    "copied-model": "A model's folder is not registered, or its params files name another model.",
}
