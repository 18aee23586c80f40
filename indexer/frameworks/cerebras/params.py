"""Checks one params file: finds its layout, its model and its data processors."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from indexer.frameworks.cerebras import sections
from indexer.frameworks.cerebras.sections import Section
from indexer.frameworks.cerebras.values import MAX_ADVISED, Checker, Issue, as_warnings, one_of
from indexer.lock import members
from indexer.lock import records as r
from indexer.lock.index import Index, in_force
from indexer.lock.records import PROCESSOR
from indexer.plumbing.errors import did_you_mean, sentence
from indexer.plumbing.findings import Severity
from indexer.plumbing.paths import is_within
from indexer.source.yamltree import MappingEntry, Node


def layouts_of(index: Index) -> list[r.Layout]:
    """The more deeply nested first: a file that has a trainer is a trainer's, whatever else it has."""
    return sorted(index.all(r.Layout), key=lambda layout: any(it.shape.kind == "model" for it in layout.shape.fields))


def registered(index: Index, kind: str, name: object) -> r.Registration | None:
    return next(iter(in_force(index.named(name, kind))), None) if isinstance(name, str) else None


def is_enforced(index: Index, entry: r.Registration) -> bool:
    """Whether a run is refused when its section does not fit. A zoo of dataclasses and decorators is laxer."""
    return entry.pinned is not None or members.style(index, entry.config or "") == "pydantic"


def model_route(shape: r.Shape) -> tuple[list[str], r.Shape] | None:
    """The keys that lead from a layout to its model section, and that section's shape."""
    if shape.kind == "model":
        return [], shape
    inner = [(field.name, field.shape) for field in shape.fields] if shape.kind == "keys" else []
    return next((([name, *found[0]], found[1]) for name, part in inner if (found := model_route(part))), None)


def model_section(index: Index, config: str, section_of: Callable[[str], Section]) -> Section:
    """What a model's config takes under `model`. The config may be that of a whole file."""
    own = members.section_config(index, config, "model")
    if (
        own != config and "any" in section_of(config).fields["model"].shape.rewrites
    ):  # it builds the section its own way
        return replace(section_of(own), rewritten_unless=("",))
    return section_of(own)


def handled_elsewhere(index: Index, model: r.Registration | None, shape: r.Shape) -> tuple[str, ...]:
    """The keys of a section that are taken out or filled in before its own config sees it."""
    keys = [*shape.values, *(field.name for field in shape.fields)]
    if model and model.pinned is None and (config := model.config):
        keys += [key for it in members.validators(index, config) if it.effect == "nested" for key in it.keys]
        for field, _ in members.fields(index, config).values() if shape.kind == "processor" else ():
            wrappers = (members.fields(index, target) for target in members.configs_in(field.shape))
            keys += [name for names in wrappers if keys[0] in names for name in names]
    return tuple(keys)


class ParamsChecker:
    def __init__(self, index: Index, default_model: r.Registration | None) -> None:
        self._index, self._default_model = index, default_model
        self.layouts = layouts_of(index)
        self.checker = Checker(index, self._special)
        self.unchecked: set[str] = set()
        self.named: dict[Node, r.Registration] = {}
        """The names of models and data processors that were met, with what they name."""
        self.has_model = True
        """Whether the file just checked names its model, or lies in the run path of one."""
        self._model: r.Registration | None = None
        self._model_issues: list[Issue] = []
        self._enclosing = r.Shape("named")
        """The last choice of classes. One that lists none is nested in it, and has the same."""

    @property
    def refuses_repeats(self) -> bool:
        """Whether the zoo of the file just checked loads it with a loader that refuses a repeated key."""
        return self._index.has_table or (self._model is not None and is_enforced(self._index, self._model))

    def runs(self, root: Node) -> Iterator[tuple[Node, r.Layout]]:
        """Each run that a file describes. Several are a list, at the top or under the layout's key."""
        first = root.value[0] if isinstance(root.value, list) and root.value else root
        for layout in self.layouts:
            if (inner := first.get(layout.key)) is not None:
                listed = next((node.value for node in (root, inner) if isinstance(node.value, list)), [root])
                yield from ((node, layout) for node in listed)
                return

    def looks_like_params(self, root: Node) -> bool:
        """Other tools' files may have a `model` or a `trainer` too, so a second key of the layout must be there."""
        for node, layout in self.runs(root):
            fields = {field.name: field.shape for field in layout.shape.fields}
            inner = node.get(layout.key)
            if any(node.get(name) for name in fields if name not in (layout.key, "optimizer")):
                return True
            if inner and any(inner.get(field.name) for field in fields[layout.key].fields):
                return True
        return False

    def check(self, root: Node, path: str, *, is_named: bool) -> list[Issue]:
        self.checker.start_file()
        issues = []
        for node, layout in self.runs(root):
            self._choose_model(node, layout, path, is_named)
            issues += self.checker.check(MappingEntry(node, node), layout.shape)
        return [*map(self._with_right_section, issues[:MAX_ADVISED]), *issues[MAX_ADVISED:]]

    def _choose_model(self, node: Node, layout: r.Layout, path: str, is_named: bool) -> None:
        keys, shape = model_route(layout.shape) or ([], r.Shape())
        entry: MappingEntry | None = MappingEntry(node, node)
        for key in keys:
            entry = entry.node.value.get(key) if entry and isinstance(entry.node.value, dict) else None
        self._model, self._model_issues = self._default_model or self._model_at(path), []
        self.has_model = self._model is not None
        if entry is None or not isinstance(given := entry.node.value, dict):
            return
        names = [given[key] for key in shape.values if key in given]
        self.has_model |= bool(names) and self._index.has_table
        # Without a table, a zoo chooses the model by its run script, and a name in the file means something else.
        if self._model and not is_enforced(self._index, self._model):
            self.named.update((it.node, self._model) for it in names if it.node.value == self._model.name)
            return
        has_table = self._index.has_table
        named = registered(self._index, "model", names[0].node.value) if names else None
        self.named.update((it.node, named) for it in names if named and it.node.value == named.name)
        self.has_model |= named is not None
        if names and (has_table or named or is_named):
            self._model, self._model_issues = named, list(self._name_issues(named, names, str(shape.values[0])))
        elif has_table and len(keys) > 1 and not self._default_model:
            problem = f"the model section needs the key {shape.values[0]!r}"
            self._model_issues = [Issue("missing-key", "error", entry.key, problem, "add it, with the model's name")]
        elif self._model is None:
            problem, advice = "cannot tell which model this is for", "pass --model, or move it into a model's run path"
            self._model_issues = [Issue("unknown-name", "error" if is_named else "warning", entry.key, problem, advice)]

    def _name_issues(self, model: r.Registration | None, names: list[MappingEntry], proper: str) -> Iterator[Issue]:
        at, name = names[0].key, names[0].node.value
        if model is None:
            known = {it.name for it in self._index.registrations if it.kind == "model"}
            advice = did_you_mean(str(name), known) or "`zoo-index list model` shows those that are"
            yield Issue("unknown-name", "error", at, f"no model named {name!r} is registered", advice)
        elif model.missing:
            yield Issue(
                "unknown-name", "error", at, f"the class of the model {name!r} is missing", "see `zoo-index check`"
            )
        for other in names:
            if other.node.value != name:
                yield Issue(
                    "repeated-key",
                    "error",
                    other.key,
                    f"{other.key.value} and {at.value} name different models",
                    f"keep {proper!r}",
                )
            elif other.key.value != proper and (model is None or is_enforced(self._index, model)):
                yield Issue(
                    "deprecated-key", "warning", other.key, f"{other.key.value!r} is deprecated", f"write {proper!r}"
                )

    def _model_at(self, path: str) -> r.Registration | None:
        """The model in whose run path the file lies; of several, the deepest, and then the one named for it."""
        homes = [
            (self._index.location(it.run_path, it.upstream) or "", it)
            for it in self._index.registrations
            if it.run_path
        ]
        inside = [
            (len(home), home.endswith(f"/{it.name}"), n) for n, (home, it) in enumerate(homes) if is_within(path, home)
        ]
        return homes[max(inside)[2]][1] if inside else None

    def _special(self, entry: MappingEntry, shape: r.Shape) -> list[Issue]:
        value = entry.node.value
        if shape.kind == "unchecked":
            return self._by_whole_config(entry)
        if shape.kind == "named" and shape.values:
            return self._named_within(entry, shape)
        if shape.kind == "many":
            items = [MappingEntry(item, item) for item in value] if isinstance(value, list) else [entry]
            return [issue for item in items for issue in self.checker.check(item, shape.of[0])]
        if not isinstance(value, dict):
            return self.checker.check(entry, r.Shape("dict"))
        check = {"keys": self._keys, "named": self._named, "model": self._model_section, "processor": self._processor}
        return check[shape.kind](entry, shape) if shape.kind in check else []

    def _by_whole_config(self, entry: MappingEntry) -> list[Issue]:
        """A model's config may describe the whole file. The command line gives some of what that requires."""
        config = self._model.config if self._model else None
        is_whole = (
            config in self._index.classes and members.section_config(self._index, config or "", "model") != config
        )
        field = self.checker.section(config).fields.get(str(entry.key.value)) if config and is_whole else None
        if field is None or not isinstance(entry.node.value, dict) or len(own := members.configs_in(field.shape)) != 1:
            self.unchecked.add(str(entry.key.value))
            return []
        issues = self.checker.mapping(entry, self.checker.section(own[0]))
        return [it for it in issues if it.rule != "missing-key"]

    def _keys(self, entry: MappingEntry, shape: r.Shape) -> list[Issue]:
        only = shape.fields[0] if shape.name and len(shape.fields) == 1 else None
        if only and only.shape.kind == "config" and list(entry.node.value) != [only.name]:
            return self.checker.check(entry, only.shape)  # a constructor of one config takes that config's keys
        return self.checker.mapping(entry, sections.from_signature(shape))

    def _named(self, entry: MappingEntry, shape: r.Shape) -> list[Issue]:
        if len(entry.node.value) != 1:
            problem = (
                f"each item is a mapping of one class name to its arguments, but this has {len(entry.node.value)} keys"
            )
            return [Issue("wrong-type", "error", entry.key, problem, "indent the arguments under the name")]
        (inner,) = entry.node.value.values()
        self._enclosing = shape if shape.fields else self._enclosing
        # No value switches it off.
        return [] if inner.node.value is None else self._one_of(inner, inner, str(inner.key.value), self._enclosing)

    def _named_within(self, entry: MappingEntry, shape: r.Shape) -> list[Issue]:
        """A mapping in which one key names the class, and may be left out."""
        naming = entry.node.value.get(shape.values[0]) if isinstance(entry.node.value, dict) else None
        return self._one_of(entry, naming, str(naming.node.value), shape) if naming else []

    def _one_of(self, arguments: MappingEntry, inner: MappingEntry, name: str, shape: r.Shape) -> list[Issue]:
        if options := tuple(field.shape for field in shape.fields if field.name.lower() == name.lower()):
            return self.checker.check(arguments, r.Shape("union", options))
        names = [field.name.lower() if name.islower() else field.name for field in shape.fields]
        near = did_you_mean(name, names, 0.85)
        advice = near or "it is fine if the program that runs this file defines it"
        return [
            Issue(
                "unknown-name",
                "error" if near else "warning",
                inner.key,
                f"{shape.name or 'the tree'} has no class {name!r} for this {'section' if shape.name else 'list'}",
                advice,
            )
        ]

    def _model_section(self, entry: MappingEntry, shape: r.Shape) -> list[Issue]:
        if self._model is None or self._model.config not in self._index.classes:
            self.unchecked.add(str(entry.key.value))
            return self._model_issues
        section = model_section(self._index, self._model.config or "", self.checker.section)
        known = handled_elsewhere(self._index, self._model, shape)
        return self._model_issues + self.checker.mapping(entry, section, known)

    def _processor(self, entry: MappingEntry, shape: r.Shape) -> list[Issue]:
        key = str(shape.values[0]) if shape.values else ""
        named = entry.node.value.get(key)
        listed = self._model.references.get(PROCESSOR, ()) if self._model else ()
        is_closed = self._model is not None and self._model.pinned is not None
        is_only = is_closed and len(listed) == 1
        if named is None and self._model is None:
            return []
        if named is None and not is_only:
            advice = f"it is {one_of(listed)}" if listed else "add it"
            severity: Severity = "error" if is_closed else "warning"
            return [
                Issue(
                    "missing-key", severity, entry.key, f"a data section needs the key {key!r}", advice, key, entry.node
                )
            ]
        name = named.node.value if named else listed[0]
        if self._model and is_closed:
            chosen = listed[0] if is_only and (name in listed or not registered(self._index, PROCESSOR, name)) else name
            found = self._index.referenced(self._model, PROCESSOR, chosen) if chosen in listed else []
            processor = next(iter(found), None)
        else:
            processor = registered(self._index, PROCESSOR, name)
        if processor is None:
            return [self._unknown_processor(named or entry, listed, is_closed)]
        if named and named.node.value == processor.name:
            self.named[named.node] = processor
        if processor.config not in self._index.classes:
            self.unchecked.add(str(entry.key.value))
            return []
        known = handled_elsewhere(self._index, self._model, shape)
        issues = self.checker.mapping(entry, self.checker.section(processor.config or ""), known)
        # Before the table, the zoo only logs what a processor's config refuses, and the run goes on.
        return issues if is_closed or is_enforced(self._index, processor) else as_warnings(issues)

    def _unknown_processor(self, named: MappingEntry, listed: tuple[str, ...], is_closed: bool) -> Issue:
        name = named.node.value
        if self._model and registered(self._index, PROCESSOR, name):
            problem = f"the model {self._model.name!r} does not support the data processor {name!r}"
            return Issue("unsupported-processor", "error", named.key, problem, f"it takes {one_of(listed)}")
        known = listed if is_closed else [it.name for it in self._index.registrations if it.kind == PROCESSOR]
        near = did_you_mean(str(name), known, 0.6 if is_closed else 0.9)
        advice = near or (f"the model takes {one_of(listed)}" if is_closed else "so this section is not checked")
        return Issue(
            "unknown-name",
            "error" if near or (self._model and is_enforced(self._index, self._model)) else "warning",
            named.key,
            f"no data processor named {name!r} is registered",
            advice,
        )

    def _with_right_section(self, issue: Issue) -> Issue:
        """Says where a stray key belongs, if another section of the file, or one nested in it, takes it."""
        if issue.rule not in ("unknown-key", "ignored-key"):
            return issue
        homes = []
        for entry, section in self.checker.visited:
            if issue.key in section.keys and entry.key is not entry.node:
                homes.append(str(entry.key.value))
            for name, field in section.fields.items():
                nested = [
                    self.checker.section(target).keys
                    for target in members.configs_in(field.shape)[:1]
                    if len(members.configs_in(field.shape)) == 1
                ]
                nested += [
                    {it.name: it.name for it in part.fields}
                    for part in (field.shape, *field.shape.of)
                    if part.kind == "keys"
                ]
                if any(issue.key in keys for keys in nested):
                    homes.append(name)
        where = "it belongs under " + " or ".join(list(dict.fromkeys(homes))[:3]) if homes else ""
        return replace(issue, advice=sentence(where, issue.advice) or "remove it")
