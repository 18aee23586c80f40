"""Config files as trees with positions, and their check against what a class accepts."""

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
    "absent-bases": "Configs inherit from a folder that is not here.",
    "unchecked": "Something could not be checked.",
    "unsupported-processor": "A model does not take this data processor.",
}
