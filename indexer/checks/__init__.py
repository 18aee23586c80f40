"""The rules of `check`, one to a file. docs/rules.md describes them."""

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
}
