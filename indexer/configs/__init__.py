"""Config files as trees with positions.

It takes the bytes of YAML, JSON and TOML files, and gives their values, merged over the files that they inherit from.
Start at `tree.py`, which has the values. `formats/` reads one file, `loading.py` follows its bases, and `operations/`
has what Python code can do to such values; `watched_numbers.py` tells whether that depended on a number's size.
`documents.py` is the loader for configs that belong to no framework, and `salvage.py` reads what it can of one that
does not parse. `parts.py` and `differences.py` pick out and compare values for the commands. `RULES` names what may be
wrong in a config, or in a command that uses one.
"""

RULES = {
    "invalid-yaml": "A file is not YAML that can be read safely.",
    "not-params": "A file has none of the layouts of a params file.",
    "unknown-key": "A key is not one that its section takes.",
    "ignored-key": "A key is accepted and then not used.",
    "missing-key": "A required key is left out.",
    "repeated-key": "A key is given twice.",
    "deprecated-key": "A key is deprecated.",
    "wrong-type": "A value has the wrong type.",
    "wrong-choice": "A value is not one of those allowed.",
    "out-of-bounds": "A value is outside its bounds.",
    "unknown-name": "A name is not in the registry that is asked for it.",
    "unloaded-name": "A name is registered by a module that its user never imports.",
    "unknown-import": "A config asks for the import of a module that is not there.",
    "invalid-config": "A config does not load.",
    "unresolved-reference": "An interpolation in a config leads to no value.",
    "missing-file": "A command or the code names a script, a module or a config that is not there.",
    "unknown-argument": "A command gives a script an argument that its parser refuses.",
    "missing-argument": "A command leaves out an argument that the script requires.",
    "absent-bases": "Configs inherit from a folder that is not here.",
    "unchecked": "Something could not be checked.",
    "unsupported-processor": "A model does not take this data processor.",
}
