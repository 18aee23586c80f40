"""What a class accepts: the signatures of its methods, and the fields of a dataclass or a pydantic model.

It takes the interpreter's classes, functions and modules, and gives the records that a lockfile holds for them. So a
params file can be checked later from the lockfile alone.

Start at `describing.py`. For each annotated attribute it calls `fields.py`, which has `shapes.py` resolve the type.
`options.py` reads a config's `model_config`, and `validators.py` what its own code does to the input. Whatever is not
understood is recorded by `unmodelled.py` as code that may accept anything, so that it never causes a false error.
"""
