"""An interpreter that notes the defaults at each `merge_from_file`, in place of merging a file."""

from collections.abc import Callable, Iterable
from functools import partial

from indexer.configs.tree import ConfigTable
from indexer.frameworks.yacs import stand_in
from indexer.frameworks.yacs.defaults import DeclaredNode, Defaults, Unread
from indexer.frameworks.yacs.nodes import (
    CHANGED_BY,
    MERGED_VALUE,
    NodeReader,
    entries_of,
    is_node,
    options_of,
    package_behind,
)
from indexer.interpreter.hierarchy import ancestry
from indexer.interpreter.known import primary
from indexer.interpreter.machine import Machine
from indexer.interpreter.places import in_snapshot
from indexer.interpreter.trace import Site
from indexer.interpreter.values import (
    MISSING,
    Dict,
    External,
    Function,
    Instance,
    Keywords,
    Module,
    OutsideAttribute,
    Partial,
    Scope,
    Unknown,
    Value,
    either,
)
from indexer.plumbing.dataclass import dataclass
from indexer.plumbing.paths import absolute
from indexer.source import facts
from indexer.workspace.finder import ModuleSpec
from indexer.workspace.library import Library

MERGE = "merge_from_file"

_NODE_CLASSES = ("yacs.config.CfgNode", "fvcore.common.config.CfgNode")
_STAND_IN = absolute(stand_in.__file__)
_MAX_DEPTH = 20
"""A node may hold itself."""


Override = Callable[[ConfigTable], tuple[Defaults, Defaults] | None]
"""Takes a config, and returns the defaults and the config that reach yacs's own merge, if that can be told."""


@dataclass(frozen=True)
class MergeCall:
    """One call of `merge_from_file` that the interpreter came to."""

    site: Site
    owner: Module
    """The module, or the program, whose top level was running."""
    defaults: Defaults | None
    """None if the method is not one that refuses keys, and only has the same name."""
    made_at: int = 0
    """When the node was made, if that is known."""
    config: str | None = None
    """The file that is merged, if the code says which."""
    override: Override | None = None
    """Set if the node's class has a `merge_from_file` of its own, on top of yacs's."""


class NodeInterpreter(Machine):
    """It is kept apart from the zoo's interpreter, so that the functions which it calls register nothing there."""

    def __init__(self, library: Library, packages: Iterable[str]) -> None:
        """`packages` are the installed ones whose code is followed."""
        super().__init__(library)
        self.followed.update(packages)
        self.merge_calls: list[MergeCall] = []
        self._file_content: Value = MISSING
        """While a method named `merge_from_file` is being run: what the file holds."""
        self._merged: list[tuple[Defaults, Defaults]] = []
        module = self.module_at(ModuleSpec("yacs.config", _STAND_IN, is_dependency=True))
        self.run_module(module)
        self._node_class = module.scope.names.get("CfgNode")

    def outside(self, name: str, *, from_module: bool = False) -> Value:
        if name in _NODE_CLASSES:
            return self._node_class
        return super().outside(name, from_module=from_module)

    # Merging a file

    def evaluate_call(self, node: facts.Call, scope: Scope, *, is_for_effect: bool = False) -> Value:
        callee = node.function
        if not isinstance(callee, facts.Attribute) or callee.name != MERGE or self._file_content is not MISSING:
            return super().evaluate_call(node, scope, is_for_effect=is_for_effect)
        receiver = self.evaluate(callee.value, scope)
        arguments = [*self.spread(node.args, scope), *self.keywords(node.keywords, scope).values()]
        site = Site(scope.module.path or "", node.site)
        config = in_snapshot(self.library, arguments[0], near=site.path) if arguments else None
        for option in options_of(receiver):
            if option is not None:
                self.merge_calls.append(self._merge_call(site, option, config))
                self._allow_for_merge(option)
        return None

    def _merge_call(self, site: Site, receiver: Value, config: str | None) -> MergeCall:
        is_yacs = isinstance(receiver, Instance) and self._node_class in ancestry(receiver.of)
        method = self.find_attribute(receiver, MERGE)
        if not isinstance(method, Partial) or not isinstance(method.function, Function):
            unread = DeclaredNode(unread=Unread(package_behind(receiver)))
            made_at = receiver.time if isinstance(receiver, Instance) else 0
            return MergeCall(site, self.owner, Defaults(unread), made_at, config)
        if not is_node(receiver) or not (is_yacs or self._refuses_keys(receiver)):
            return MergeCall(site, self.owner, None)
        defaults = NodeReader(self, checks_types=is_yacs).defaults(receiver)
        is_overridden = is_yacs and method.function.scope.module.path != _STAND_IN
        override = partial(self._run_override, self._copy(receiver)) if is_overridden else None
        return MergeCall(site, self.owner, defaults, receiver.time, config, override)

    def _refuses_keys(self, node: Instance) -> bool:
        """Return whether a class that is modelled on yacs's, or copied from it, raises KeyError for some file."""
        known = len(self.trace.raised)
        self._run_merge(self._copy(node), Unknown())
        return any(error.is_explicit and error.type == "KeyError" for error in self.trace.raised[known:])

    def _run_override(self, node: Instance, config: ConfigTable) -> tuple[Defaults, Defaults] | None:
        """detectron2's, for one, merges a config of an old version into a downgraded copy of the defaults."""
        self._merged = []
        with self.aside():
            self._run_merge(self._copy(node), self._as_value(config))
        return self._merged[0] if len(self._merged) == 1 else None

    def _as_value(self, written: object) -> Value:
        if isinstance(written, dict):
            table = self.new_dict()
            table.entries.update({str(key): self._as_value(value) for key, value in written.items()})
            return table
        if isinstance(written, str):
            return str(written)
        return written if written is None or isinstance(written, int | float) else Unknown()

    def _run_merge(self, node: Instance, content: Value) -> None:
        self._file_content = content
        try:
            with self.perhaps_failing():
                self.call(self.find_attribute(node, MERGE), [Unknown()])
        finally:
            self._file_content = MISSING

    def _copy(self, node: Instance) -> Instance:
        copied = self.call(External("copy.deepcopy"), [node])
        return copied if is_node(copied) else node

    def call_function(self, function: Function, args: list[Value], keywords: Keywords) -> Value:
        """Supply the methods that the stand-in leaves empty."""
        if function.scope.module.path != _STAND_IN or not args:
            return super().call_function(function, args, keywords)
        content = Unknown() if self._file_content is MISSING else self._file_content
        match function.definition.name:
            case "load_yaml_with_base":
                return content
            case "load_cfg":
                return self.call(args[0], [content])
            case "merge_from_other_cfg" | "merge_from_list":
                if self._file_content is not MISSING and len(args) == 2:
                    self._merged.append((self._read(args[0]), self._read(args[1])))
                self._allow_for_merge(args[0])
                return None
        return super().call_function(function, args, keywords)

    def _read(self, node: Value) -> Defaults:
        if isinstance(node, Dict):
            node = self.call(self._node_class, [node])
        if is_node(node):
            return NodeReader(self, checks_types=True).defaults(node)
        return Defaults(DeclaredNode(unread=Unread()))

    def _allow_for_merge(self, node: Value, depth: int = 0) -> None:
        """After a merge any value may differ, and a node that allows new keys may have some."""
        if not is_node(node) or depth > _MAX_DEPTH:
            return
        entries = entries_of(node)
        for key in list(entries.entries):
            held = self.read(entries, key)
            if is_node(held):
                self._allow_for_merge(held, depth + 1)
            elif held is not MISSING:
                self.write(entries, key, either([held, MERGED_VALUE]))
        if self.read(node.attributes, stand_in.CfgNode.NEW_ALLOWED) not in (False, MISSING):
            self.open(entries, "a merged config may have added keys")

    # Nodes of packages that are not followed

    def call_dependency(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        if not self.is_modelled(callee):
            for node in filter(is_node, [*args, *keywords.values()]):
                self.write(node.attributes, CHANGED_BY, package_behind(callee))
        return super().call_dependency(callee, args, keywords)

    def set_attribute(self, owner: Value, name: str, value: Value, *, plainly: bool = False) -> None:
        """Keep a node that is put into the defaults of a package which is not here, since it is closed all the same.

        cfg = absent.get_cfg()
        cfg.TRAINER.MINE = CfgNode()
        """
        if is_node(value):
            owner = self._as_unread_node(primary(owner)) or owner
        super().set_attribute(owner, name, value, plainly=plainly)

    def _as_unread_node(self, value: Value) -> Instance | None:
        """Turn the result of an outside call, or an attribute of one, into a node that may have any key."""
        if isinstance(value, Instance) and value.is_opaque:
            blank = self._unread_node(package_behind(value))
            # It is changed in place, for every variable that holds it.
            value.of = blank.of
            value.content = blank.content
            value.attributes = blank.attributes
            value.is_opaque = False
        if isinstance(value, OutsideAttribute) and (parent := self._as_unread_node(value.owner)):
            child = self._unread_node(self.read(parent.attributes, CHANGED_BY))
            self.write(entries_of(parent), value.name, child)
            return child
        return value if is_node(value) else None

    def _unread_node(self, package: Value) -> Instance:
        node = self.call(self._node_class, [])
        assert is_node(node)
        self.open(entries_of(node), "it is made outside the tree")
        self.write(node.attributes, CHANGED_BY, package)
        return node

    def find_attribute(self, owner: Value, name: str, *, plainly: bool = False) -> Value:
        found = super().find_attribute(owner, name, plainly=plainly)
        if is_node(owner) and entries_of(owner).gap and name not in entries_of(owner).entries:
            is_unknown = all(isinstance(option, Unknown) for option in options_of(found))
            return OutsideAttribute(owner=owner, name=name) if is_unknown else found
        return found
