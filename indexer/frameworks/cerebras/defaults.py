"""The defaults of the config classes that a params file leaves unsaid."""

import yaml

from indexer.frameworks.cerebras.sections import Section
from indexer.lock.records import Field
from indexer.plumbing.codec import ABSENT
from indexer.source.yamltree import MappingEntry


def unsaid_in(entry: MappingEntry, section: Section) -> dict[str, str]:
    """Return the keys that a mapping could have and lacks, each with its default as the file would spell it."""
    unsaid = {}
    for name, field in section.fields.items():
        keys = section.spellings[name]
        is_given = any(key in entry.node.value for key in keys)
        if not is_given and not field.deprecated and (default := _default_of(field)):
            unsaid[name if name in keys else keys[0]] = default
    return unsaid


def _default_of(field: Field) -> str | None:
    """A default that is no plain value is given as its Python source."""
    if field.default is ABSENT:
        return field.default_source
    # Inside a list, since PyYAML ends a document that is a lone scalar with `...`.
    return yaml.safe_dump([field.default], default_flow_style=True, allow_unicode=True, width=2**30).strip()[1:-1]
