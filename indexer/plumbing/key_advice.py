"""The advice for a key that a component does not take, where no key is spelt nearly alike.

"Remove it" would be harmful: the user meant to set something, and the run would go on with that thing's default.
"""

from collections.abc import Collection

from indexer.plumbing.findings import Suggestion

_MAX_OFFERED = 3
MAX_LISTED = 10


def advise_on_key(key: str, unset_keys: Collection[str], listing: str) -> str:
    """Return the keys that may be meant, and where to see them all. `listing` is the command that prints them."""
    question = Suggestion(key, with_same_words(key, unset_keys)).question
    if not unset_keys:
        return "every key that it takes is set already, so remove this one"
    if len(unset_keys) <= MAX_LISTED or not listing:
        return question or f"it also takes {', '.join(sorted(unset_keys))}"
    if question:
        return f"{question} `{listing}` lists the keys"
    return f"`{listing}` lists the keys"


def with_same_words(key: str, others: Collection[str]) -> tuple[str, ...]:
    """Return the keys that have only words more, or only words fewer: `num_heads` for `num_attention_heads`."""
    words = set(key.lower().split("_"))
    ranked = []
    for other in others:
        other_words = set(other.lower().split("_"))
        shared, differing = words & other_words, words ^ other_words
        if shared in (words, other_words) and len(differing) <= len(shared):
            ranked.append((len(differing), other))
    return tuple(other for _, other in sorted(ranked)[:_MAX_OFFERED])
