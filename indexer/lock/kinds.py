"""A kind is spelt as its registry spells it: `models`, `ARCH_REGISTRY`, `lr_scheduler`. This reads it as words."""

import re

_CONTAINERS = ("registry", "registries", "register", "registered", "reg", "map", "mapping", "table", "dict", "catalog")
"""Words that say what holds the components, and nothing of what they are."""
_ALREADY_SINGULAR = ("ss", "us", "sis", "bias", "alias", "series", "nms")
_ADDS_ES = ("sses", "xes", "shes", "tches", "nches", "rches", "biases", "aliases", "tuses")


def in_words(kind: str) -> str:
    """Return what one registration of a kind is called: `model` for `models`, `meta arch` for `META_ARCH_REGISTRY`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", kind)
    words = re.findall(r"[^\W_]+", spaced.lower())
    while len(words) > 1 and words[-1] in _CONTAINERS:
        words.pop()
    if len(words) > 1 and words[0] in ("registered", "registry"):
        words.pop(0)
    if not words:
        return kind
    words[-1] = _singular(words[-1])
    return " ".join(words)


def _singular(word: str) -> str:
    if len(word) < 3 or word.endswith(_ALREADY_SINGULAR):
        return word
    if word.endswith("ies"):
        return word.removesuffix("ies") + "y"
    if word.endswith(_ADDS_ES):
        return word.removesuffix("es")
    return word.removesuffix("s")
