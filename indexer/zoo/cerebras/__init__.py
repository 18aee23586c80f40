"""Reads what the Cerebras Model Zoo has beyond its registrations, as the `cerebras` profile describes it.

It takes the simulation and its ledger. It gives more entries, and the records and fields that only this zoo has.

- `manifests.py`: the models that `registry.yaml` lists, from release 2.4 on. Start here.
- `links.py`: each model's config class, losses and run path. `params_files.py`: its YAML files.
- `converters.py`: the table of checkpoint converters.
- `layouts.py`: the keys that a params file may have, which `frameworks/cerebras/` checks files against.

What the simulation runs `aside` answers a question of ours and is part of no program. It is put down to a stand-in
module, the *questioner*.
"""
