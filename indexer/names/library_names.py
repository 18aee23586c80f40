"""Turns a name that is handed to an installed library into a use, as that library's own lookup takes it.

create("Net50.tag")  # is a use of `net50`, if that is what `create` seeks in its registry
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from indexer.constructors.uses import Certainty, Use
from indexer.installed.records import LibraryCall
from indexer.installed.service import InstalledLibraries
from indexer.lookups.records import NameLookup, RegistryKey
from indexer.names.unseen import UnseenRegistrations, without_version
from indexer.registries.ledger import Entry


class KnownNames(Protocol):
    """What is needed here of `resolver.NameResolver`, which explains each member."""

    installed: InstalledLibraries

    @property
    def registered(self) -> Mapping[RegistryKey, Mapping[str, Sequence[Entry]]]: ...
    @property
    def unseen(self) -> UnseenRegistrations: ...
    def take_in_plug_ins(self, registry_key: RegistryKey) -> bool: ...


def use_of_library(known: KnownNames, lookup: NameLookup, call: LibraryCall, written: Use) -> Use:
    """Return a use with its registry, and with its name as that is sought. An open reply makes it only possible."""
    name = str(written.name)
    reply = known.installed.ask(call, name)
    if reply.verdict == "refused" and known.take_in_plug_ins(lookup.registry_key):
        reply = known.installed.ask(call, name)
    registry_key = RegistryKey(reply.registry, reply.kind) if reply.registry else lookup.registry_key
    is_registered = reply.name in known.registered.get(registry_key, {})
    is_judged = reply.verdict == ("found" if is_registered else "refused")
    certainty = written.certainty if name and is_judged and lookup.fails_without(name) else Certainty.POSSIBLE
    use = replace(written, registry=registry_key.registry, kind=registry_key.kind, certainty=certainty)

    sought = reply.name if is_registered else None
    if reply.verdict == "refused" and not is_registered:
        # The library was asked without what the tree registers inside functions, which may be what the name means.
        later = [registration.name for registration in known.unseen.deferred(registry_key) if registration.is_whole]
        sought = next((other for other in later if reply.name in (other, without_version(other))), None)
    if sought is None and name.startswith(reply.name):
        sought = reply.name
    return use if sought in (None, name) else _renamed(use, sought or "")


def _renamed(use: Use, name: str) -> Use:
    """Return a use under another name. If that is the written one less a tag, its place leaves the tag out."""
    place = use.place
    if place and use.name.startswith(name):
        place = place._replace(end_column=max(place.column, place.end_column - len(use.name) + len(name)))
    return replace(use, name=name, place=place)
