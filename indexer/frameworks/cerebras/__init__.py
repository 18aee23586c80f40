"""The params files of the Cerebras Model Zoo: YAML that names a model and its data processors, and sets their configs.

It takes an index, whose records describe the config classes and the layouts of a params file, and a YAML file. It gives
the findings that the zoo's own loader and pydantic would give, a JSON Schema that says the same, or a new file.

Start at `files.py`, which reads a file and hands it to `params.py`. That finds the file's model (`model_choice.py`) and
data processors (`processors.py`), and has `values.py` compare each value with its type. `sections.py` says which keys a
config class takes. How the zoo registers its models is another matter, and lies in `indexer/zoo/cerebras/`.
"""
