"""Goes through a function's statements with a config's values, to see what becomes of them. Nothing is executed."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from indexer.configs import operations
from indexer.configs.tree import UNKNOWN
from indexer.constructors.branching import Ending, SurelyRaisesError
from indexer.constructors.evaluating import MAX_STEPS, CallFrame, Evaluating
from indexer.constructors.uses import Certainty
from indexer.source import facts


class TooManyStepsError(Exception):
    """The constructor is too long to follow to its end."""


class Walking(Evaluating):
    """Statements. Each method returns how its block was left."""

    @abstractmethod
    def on_sure_raise(self, test: facts.Expression, error: facts.Expression | None, frame: CallFrame) -> None:
        """Take note that a test surely holds, and that its branch raises this error."""

    def run(self, block: facts.Block, frame: CallFrame) -> Ending:
        for position, statement in enumerate(block):
            self.steps += 1
            if self.steps > MAX_STEPS:
                raise TooManyStepsError
            ending = self._statement(statement, frame)
            if ending == "perhaps":
                # One way has left, and did what it did in place of the rest.
                first_event = len(self.events)
                self.either([partial(self.run, block[position + 1 :], frame), _do_nothing])
                self.lower_certainty(first_event, Certainty.POSSIBLE)
            if ending:
                return ending
        return None

    def _statement(self, node: facts.Statement, frame: CallFrame) -> Ending:
        if type(node) is facts.Assign:
            self._assignment(node, frame)
        elif type(node) is facts.If:
            return self._if(node.arms, node.otherwise, frame)
        elif type(node) is facts.Evaluate:
            self.value(node.value, frame)
        elif type(node) is facts.Exit:
            return self._exit(node, frame)
        elif type(node) is facts.Loop:
            return self._loop(node, frame)
        elif type(node) is facts.Augment:
            self._augmented_assignment(node, frame)
        elif type(node) is facts.With:
            return self._with(node, frame)
        elif type(node) is facts.Try:
            return self._try(node, frame)
        elif type(node) is facts.Delete:
            self._delete(node.target, frame)
        elif type(node) is facts.Import:
            name = facts.Name(facts.bound_names(node)[0])
            self.assign(name, self.code.imported(frame.function, node), frame)
        elif isinstance(node, (facts.FunctionDef, facts.ClassDef)):
            self.escape_into(node, frame)
            self.assign(facts.Name(node.name), UNKNOWN, frame)
        return None

    def _assignment(self, node: facts.Assign, frame: CallFrame) -> None:
        if node.value is None:  # a bare annotation
            return
        value = self.value(node.value, frame)
        for target in node.targets:
            self.assign(target, value, frame)

    def _augmented_assignment(self, node: facts.Augment, frame: CallFrame) -> None:
        before = self.value(node.target, frame)
        change = self.value(node.value, frame)
        self.before_change(before)
        self.assign(node.target, operations.augmented(node.operator, before, change), frame)

    def _delete(self, target: facts.Expression, frame: CallFrame) -> None:
        if not isinstance(target, (facts.Subscript, facts.Attribute)):
            return
        container = self.value(target.value, frame)
        self.before_change(container)
        if isinstance(target, facts.Subscript):
            operations.delete_item(container, self.value(target.key, frame))
        else:
            operations.delete_item(container, target.name)

    def _exit(self, node: facts.Exit, frame: CallFrame) -> Ending:
        if node.kind == "raise":
            raise SurelyRaisesError
        if node.kind == "return":
            frame.results.append(self.value(node.value, frame) if node.value else None)
        return node.kind

    def _with(self, node: facts.With, frame: CallFrame) -> Ending:
        manager = self.value(node.manager, frame)
        if node.target:
            self.assign(node.target, manager, frame)
        return self.run(node.body, frame)

    def _if(self, arms: Sequence[facts.Arm], otherwise: facts.Block, frame: CallFrame) -> Ending:
        for position, arm in enumerate(arms):
            holds = operations.truth(self.value(arm.test, frame))
            final_raise = facts.final_raise(arm.body)
            if holds:
                if final_raise:
                    self.on_sure_raise(arm.test, final_raise.value, frame)
                return self.run(arm.body, frame)
            if holds is False or final_raise:  # a branch that may only raise is taken not to happen
                continue
            later_arms = arms[position + 1 :]
            if not later_arms and facts.final_raise(otherwise):
                return self.run(arm.body, frame)
            first_event = len(self.events)
            ending = self.either([partial(self.run, arm.body, frame), partial(self._if, later_arms, otherwise, frame)])
            if ending == "perhaps":
                self.lower_certainty(first_event, Certainty.POSSIBLE)
            return ending
        return self.run(otherwise, frame)

    def _try(self, node: facts.Try, frame: CallFrame) -> Ending:
        def succeed() -> Ending:
            return self.run(node.body, frame) or self.run(node.otherwise, frame)

        recoveries = [partial(self.run, arm.body, frame) for arm in node.handlers if not facts.final_raise(arm.body)]
        # What a handler recovers from is no fault.
        ending = self.either([succeed, *recoveries], Certainty.POSSIBLE) if recoveries else succeed()
        return self.run(node.final, frame) or ending

    def _loop(self, node: facts.Loop, frame: CallFrame) -> Ending:
        source = self.value(node.source, frame)
        is_while = node.target is None
        items = None if is_while else self.rounds_of(source)
        if node.target is None or items is None:
            return self._loop_of_unknown_length(node, source, frame)
        for item in items:
            self.assign(node.target, item, frame)
            ending = self.run(node.body, frame)
            if ending == "break":
                return None
            if ending in ("return", "perhaps"):
                return ending
        return self.run(node.otherwise, frame)

    def _loop_of_unknown_length(self, node: facts.Loop, source: object, frame: CallFrame) -> Ending:
        """Follow the body once, for an item of which nothing is known, or else not at all."""

        def one_round() -> Ending:
            if node.target:
                self.assign(node.target, UNKNOWN, frame)
            if self.run(node.body, frame) in ("return", "perhaps"):
                return "perhaps"
            return None

        self.escape([source])
        # What changes from round to round is not known in any of them.
        for statement in facts.statements(node.body):
            if isinstance(statement, facts.Augment) and isinstance(statement.target, facts.Name):
                self.assign(statement.target, UNKNOWN, frame)
        return self.either([one_round, _do_nothing], Certainty.SURE)


def _do_nothing() -> Ending:
    return None
