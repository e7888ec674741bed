"""A strategy with one of its decisions changed in every season."""

from dataclasses import dataclass

import numpy as np

import rules
from xitek.process import Policy, Values


@dataclass(frozen=True)
class Nudged:
    """A policy with one decision shifted by `change`, or for a choice, set to that label."""

    policy: Policy
    decision: rules.Variable
    change: float
    is_repeated: bool

    def decide(self, stage: int, known: Values, count: int) -> Values:
        decisions = dict(self.policy.decide(stage, known, count))
        name = self.decision.name
        if name in decisions:
            is_label = self.decision.kind is rules.Kind.CHOICE
            held = np.clip(decisions[name], self.decision.low, self.decision.high)
            # A repeated stage keeps its rhythm: only the passes that it makes are changed.
            moves = held > 0 if self.is_repeated and self.decision.resource else True
            shifted = held + self.change * moves
            decisions[name] = np.full(count, self.change) if is_label else shifted
        return decisions
