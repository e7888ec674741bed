"""Rules as data. Numbers are plain floats: a date is a season day, a choice an index."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property

from rules.vocabulary import Variable, Vocabulary

FORMAT_VERSION = 1
DECIMALS = 6  # kept by the parser and written by the printer, so that text is exact


def tidy(number: float) -> float:
    return round(float(number), DECIMALS) + 0.0  # the sum turns -0 into 0


class Operator(Enum):
    BELOW = "<"
    AT_MOST = "<="
    ABOVE = ">"
    AT_LEAST = ">="
    EQUAL = "="
    DIFFERENT = "!="
    WITHIN = "in"  # two ends, both included; for a choice, any number of labels


@dataclass(frozen=True)
class Condition:
    variable: str
    operator: Operator
    values: tuple[float, ...]


@dataclass(frozen=True)
class Term:
    """coefficient × variable, or coefficient × (variable − origin)."""

    variable: str
    coefficient: float = 1.0
    origin: float | None = None


@dataclass(frozen=True)
class Action:
    """decision = constant + terms, held between `floor` and `ceiling`.

    An amount under `skip_below`, once rounded, is not worth a pass and becomes 0.
    `nearly_as_good` informs the reader and changes nothing: it holds the two ends between
    which the constant may move or, for a choice, the labels that may stand in.
    """

    decision: str
    constant: float
    terms: tuple[Term, ...] = ()
    floor: float | None = None
    ceiling: float | None = None
    nearly_as_good: tuple[float, ...] = ()
    skip_below: float | None = None


@dataclass(frozen=True)
class Rule:
    """Conditions and actions, in the study's order. With no condition, it covers what is left."""

    conditions: tuple[Condition, ...]
    actions: tuple[Action, ...]
    comment: str = ""
    line: int = field(default=0, compare=False)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        tested = [condition.variable for condition in self.conditions]
        used = [term.variable for action in self.actions for term in action.terms]
        return tuple(dict.fromkeys(tested + used))

    def action(self, decision: str) -> Action:
        return next(action for action in self.actions if action.decision == decision)

    def with_action(self, action: Action) -> "Rule":
        actions = (action if old.decision == action.decision else old for old in self.actions)
        return replace(self, actions=tuple(actions))


@dataclass(frozen=True)
class RuleSheet:
    """For each stage of the vocabulary, rules of which the first that matches applies.

    An optional stage that a file left out has none: see `completed_by`.
    """

    vocabulary: Vocabulary = field(repr=False, hash=False)
    stages: tuple[tuple[Rule, ...], ...]
    heading: str = ""

    @property
    def deciding_stages(self) -> list[int]:
        return [index for index, stage in enumerate(self.vocabulary.stages) if stage.decisions]

    def completed_by(self, other: "RuleSheet") -> "RuleSheet":
        """The sheet with the rules of `other` at each stage that it leaves out."""
        pairs = zip(self.stages, other.stages, strict=True)
        return replace(self, stages=tuple(own or given for own, given in pairs))

    def with_stage(self, stage: int, rules: Iterable[Rule]) -> "RuleSheet":
        return replace(self, stages=(*self.stages[:stage], tuple(rules), *self.stages[stage + 1 :]))

    def with_rule(self, stage: int, rank: int, rule: Rule) -> "RuleSheet":
        rules = self.stages[stage]
        return self.with_stage(stage, (*rules[:rank], rule, *rules[rank + 1 :]))


def constant_action(decision: Variable, value: float) -> Action:
    """The action for which `decide` always returns `value`."""
    return Action(decision.name, tidy(value), (Term(decision.anchor),) if decision.anchor else ())
