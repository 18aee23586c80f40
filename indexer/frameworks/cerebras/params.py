"""Checks one params file against its layout: the trainer's own keys, the model's section and the data sections."""

from dataclasses import replace

from indexer.frameworks.cerebras import sections
from indexer.frameworks.cerebras.issues import MAX_ADVISED, Issue, as_warnings
from indexer.frameworks.cerebras.layout import (
    handled_elsewhere,
    is_enforced,
    layouts_of,
    model_section,
    registered,
    runs_in,
)
from indexer.frameworks.cerebras.model_choice import ModelChoice, choose_model
from indexer.frameworks.cerebras.processors import ProcessorChoices
from indexer.frameworks.cerebras.values import ShapeChecker
from indexer.lock import members
from indexer.lock.index import Index
from indexer.lock.records import Registration, Shape
from indexer.plumbing.errors import sentence
from indexer.plumbing.findings import Severity, suggest
from indexer.plumbing.spelling import is_misspelling
from indexer.source.yamltree import MappingEntry, Node

_MAX_HOMES_NAMED = 3


class ParamsChecker:
    """Checks the params files of one zoo, one after another."""

    def __init__(self, index: Index, given_model: Registration | None) -> None:
        """`given_model` is that of `--model`, for files that name none."""
        self.layouts = layouts_of(index)
        self.checker = ShapeChecker(index, self._check_layout_part)
        self.unchecked: list[Node] = []
        """The keys of the last file's sections that no class in the index describes."""
        self.named: dict[Node, Registration] = {}
        """The names of models and data processors in the last file, with what they name."""
        self._choice: ModelChoice | None = None
        self._index = index
        self._given_model = given_model
        self._enclosing_classes = Shape("named")
        """The last choice of classes. A choice that lists none is nested in it, and has the same."""

    def start_file(self) -> None:
        """Forget what was learnt of the last file."""
        self.checker.start_file()
        self.unchecked = []
        self.named = {}
        self._choice = None

    @property
    def has_model(self) -> bool:
        """False if the last file describes a run, and neither its text nor its place says for which model."""
        return self._choice is None or self._choice.is_told

    @property
    def _model(self) -> Registration | None:
        return self._choice.model if self._choice else None

    @property
    def refuses_repeats(self) -> bool:
        """Whether the zoo loads the last file with a YAML loader that refuses a repeated key."""
        model = self._model
        return self._index.has_table or (model is not None and is_enforced(self._index, model))

    def check(self, root: Node, path: str, *, is_named: bool) -> list[Issue]:
        """Return the issues of every run in a file. `is_named` means that the user asked for this very file."""
        self.start_file()
        issues = []
        for run, layout in runs_in(root, self.layouts):
            self._choice = choose_model(self._index, run, layout, path, self._given_model, is_named=is_named)
            self.named.update(self._choice.names)
            issues += self.checker.check(MappingEntry(run, run), layout.shape)
        advised = [self._with_right_section(issue) for issue in issues[:MAX_ADVISED]]
        return advised + issues[MAX_ADVISED:]

    # The parts of a layout

    def _check_layout_part(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        if shape.kind == "unchecked":
            return self._by_config_of_whole_file(entry)
        if shape.kind == "named" and shape.values:
            return self._class_named_by_key(entry, shape)
        if shape.kind == "many":
            return self._one_or_many(entry, shape.of[0])
        if not isinstance(entry.node.value, dict):
            return self.checker.check(entry, Shape("dict"))
        match shape.kind:
            case "keys":
                return self._constructor_keys(entry, shape)
            case "named":
                return self._class_with_arguments(entry, shape)
            case "model":
                return self._model_section(entry, shape)
            case "processor":
                return self._data_section(entry, shape)
        return []

    def _one_or_many(self, entry: MappingEntry, item_shape: Shape) -> list[Issue]:
        if not isinstance(entry.node.value, list):
            return self.checker.check(entry, item_shape)
        issues = []
        for item in entry.node.value:
            issues += self.checker.check(MappingEntry(item, item), item_shape)
        return issues

    def _by_config_of_whole_file(self, entry: MappingEntry) -> list[Issue]:
        """Check a section that the layout leaves open, such as `runconfig`, if the model's config describes it."""
        key = str(entry.key.value)
        configs = self._configs_for_top_level_key(key)
        if len(configs) != 1 or not isinstance(entry.node.value, dict):
            self.unchecked.append(entry.key)
            return []
        issues = self.checker.mapping(entry, self.checker.section(configs[0]))
        # The command line gives some of what that config requires.
        return [issue for issue in issues if issue.rule != "missing-key"]

    def _configs_for_top_level_key(self, key: str) -> list[str]:
        config = self._model_config()
        if config is None or members.section_config(self._index, config, "model") == config:
            return []
        field = self.checker.section(config).fields.get(key)
        if field is None:
            return []
        return members.configs_in(field.shape)

    def _constructor_keys(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        if shape.name and len(shape.fields) == 1:
            # A constructor whose one parameter is a config also takes that config's keys directly.
            parameter = shape.fields[0]
            if parameter.shape.kind == "config" and list(entry.node.value) != [parameter.name]:
                return self.checker.check(entry, parameter.shape)
        return self.checker.mapping(entry, sections.from_signature(shape))

    def _class_with_arguments(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        """Check a mapping such as `{CheckLoss: {threshold: 3}}`, whose one key names a class."""
        key_count = len(entry.node.value)
        if key_count != 1:
            problem = f"each item is a mapping of one class name to its arguments, but this has {key_count} keys"
            return [Issue("wrong-type", "error", entry.key, problem, "indent the arguments under the name")]
        (arguments,) = entry.node.value.values()
        if shape.fields:
            self._enclosing_classes = shape
        if arguments.node.value is None:  # which switches the class off
            return []
        return self._call_of(str(arguments.key.value), arguments.key, arguments, self._enclosing_classes)

    def _class_named_by_key(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        """Check a mapping such as `{optimizer_type: Adam, eps: 0.1}`. The key that names the class may be left out."""
        if not isinstance(entry.node.value, dict):
            return []
        name_entry = entry.node.value.get(shape.values[0])
        if name_entry is None:
            return []
        return self._call_of(str(name_entry.node.value), name_entry.key, entry, shape)

    def _call_of(self, name: str, at: Node, arguments: MappingEntry, classes: Shape) -> list[Issue]:
        """Check arguments against the class of a name, which the zoo looks up without regard to case."""
        options = tuple(field.shape for field in classes.fields if field.name.lower() == name.lower())
        if options:
            return self.checker.check(arguments, Shape("union", options))
        names = [field.name for field in classes.fields]
        if name.islower():
            names = [known.lower() for known in names]
        problem = f"the tree has no class {name!r} for this list"
        if classes.name:
            problem = f"{classes.name} has no class {name!r} for this section"
        # The zoo finds any subclass that is loaded, so only a slip of the hand is an error.
        suggestion = suggest(name, names, 0.8)
        severity: Severity = "error" if is_misspelling(name, names) else "warning"
        advice = suggestion.question or "it is fine if the program that runs this file defines it"
        return [Issue("unknown-name", severity, at, problem, advice, suggestion=suggestion)]

    def _model_config(self) -> str | None:
        """Return the config class of the run's model, if the index describes it."""
        model = self._model
        if model and model.config in self._index.classes:
            return model.config
        return None

    def _model_section(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        name_issues = self._choice.issues if self._choice else []
        config = self._model_config()
        if config is None:
            self.unchecked.append(entry.key)
            return name_issues
        section = model_section(self._index, config, self.checker.section)
        handled = handled_elsewhere(self._index, self._model, shape)
        issues = self.checker.mapping(entry, section, handled)
        self._note_inner_models(shape)
        return name_issues + issues

    def _note_inner_models(self, model_shape: Shape) -> None:
        """Note the names in the sections that are checked against another model's config, as a policy model is."""
        for entry, section in self.checker.visited:
            for key in model_shape.values:
                name = entry.node.get(str(key))
                model = registered(self._index, "model", name.value) if name else None
                if name and model and model.config == section.target:
                    self.named[name] = model

    def _data_section(self, entry: MappingEntry, shape: Shape) -> list[Issue]:
        model = self._model
        choices = ProcessorChoices(self._index, model)
        naming_key = str(shape.values[0]) if shape.values else ""
        name_entry = entry.node.value.get(naming_key)
        if name_entry:
            processor = choices.find(name_entry.node.value)
        elif choices.only_name:
            processor = choices.find(choices.only_name)
        elif model:
            return [choices.unnamed(entry, naming_key)]
        else:
            return []
        if processor is None:
            return [choices.unknown(name_entry or entry)]
        if name_entry and name_entry.node.value == processor.name:
            self.named[name_entry.node] = processor
        if processor.config is None or processor.config not in self._index.classes:
            self.unchecked.append(entry.key)
            return []
        handled = handled_elsewhere(self._index, model, shape)
        issues = self.checker.mapping(entry, self.checker.section(processor.config), handled)
        if choices.are_closed or is_enforced(self._index, processor):
            return issues
        # Before the table, the zoo only logs what a processor's config refuses, and the run goes on.
        return as_warnings(issues)

    # Advice

    def _with_right_section(self, issue: Issue) -> Issue:
        """Add to the issue of an unknown key where that key belongs, if another section of the file takes it."""
        if issue.rule not in ("unknown-key", "ignored-key"):
            return issue
        homes = self._sections_that_take(issue.key)
        if not homes:
            return issue
        where = "it belongs under " + " or ".join(homes[:_MAX_HOMES_NAMED])
        return replace(issue, advice=sentence(where, issue.suggestion.question if issue.suggestion else ""))

    def _sections_that_take(self, key: str) -> list[str]:
        """Return the names of the file's sections that take a key, and of those that could be added inside them."""
        homes = []
        for entry, section in self.checker.visited:
            has_name = entry.key is not entry.node
            if has_name and key in section.keys:
                homes.append(str(entry.key.value))
            for name, field in section.fields.items():
                if self._takes_key(field.shape, key):
                    homes.append(name)
        return list(dict.fromkeys(homes))

    def _takes_key(self, shape: Shape, key: str) -> bool:
        configs = members.configs_in(shape)
        if len(configs) == 1 and key in self.checker.section(configs[0]).keys:
            return True
        for part in (shape, *shape.of):
            if part.kind == "keys" and any(field.name == key for field in part.fields):
                return True
        return False
