"""How a lever writes its part of `practice`, the strategy that advisers recommend."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import rules

Plan = Mapping[str, float]


@dataclass(frozen=True)
class Clauses:
    """Writes the actions of one stage. What it is not told follows the best fixed plan."""

    vocabulary: rules.Vocabulary
    stage: rules.StageVocabulary
    plan: Plan

    @property
    def known(self) -> list[str]:
        index = self.vocabulary.stages.index(self.stage)
        return [variable.name for variable in self.vocabulary.known_at(index)]

    def within_range(self, name: str, value: float) -> float:
        decision = self.vocabulary[name]
        return min(max(value, decision.low), decision.high)

    def actions(self, **decided: float | str) -> str:
        """A text is a formula. Both numbers and formulas are held to the decision's range."""

        def action(decision: rules.Variable) -> str:
            # A repeated stage has no constant in the plan.
            value = decided.get(decision.name, self.plan.get(decision.name, decision.low))
            if isinstance(value, str):
                least = f"min {decision.low}"
                if decision.smallest and not decision.low:
                    least = f"0 sous {decision.smallest}"
                return f"{decision.name} = {value} ({least} ; max {decision.high})"
            constant = rules.constant_action(decision, self.within_range(decision.name, value))
            return rules.Printer(self.vocabulary).action(constant)

        return " ET ".join(map(action, self.stage.decisions))


@dataclass(frozen=True)
class Practice:
    """By default a lever follows the fixed plan, so that no gain rests on a poor guess at it."""

    def rules(self, clauses: Clauses) -> Iterator[str]:
        """The lines of one of the lever's stages."""
        yield f"TOUJOURS {clauses.actions()}"

    @property
    def heading(self) -> str:
        return ""

    def choices(self, has_charges: bool, has_limits: bool) -> Mapping[str, Sequence[Any]]:
        """What the method leaves open: attributes, and values among which the best is kept."""
        return {}
