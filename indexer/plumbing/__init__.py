"""What every layer needs, and what knows nothing of zoos. It imports no other package of ours.

`errors` has the one error that users see, `findings` and `doubts` what a check reports, and `spelling` the rule for
misspelt names. `paths`, `storage` and `shelves` stand between us and the file system, and `codec` between records
and JSON. `dataclass` makes those records cheap to import, and `stack` makes room for deep recursion.
Start with `findings`, though each file can be read by itself.
"""
