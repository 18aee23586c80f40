"""Answers one question: is this name registered, for this program?

It takes a zoo and its lookups. It gives an `Answer` for each use: found, unknown, unloaded, or open with the reason
why we cannot tell. It also says which strings in a YAML, JSON or TOML config are meant as names.

Start with `resolver.py`. Before that calls a name unknown, it asks `unseen.py` whether code that we did not run may
register it: in a function (`deferred.py`) or in another package (`plug_ins.py`). `config_names.py` finds the names in
a config, and `dotted.py` answers for import paths. `registrations.py`, on top of `modules.py`, is the view of a zoo
that frameworks share.
"""
