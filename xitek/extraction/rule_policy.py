"""A rule sheet as a policy."""

from dataclasses import dataclass

import numpy as np

import rules
from xitek.process import Values, reading


@dataclass(frozen=True)
class RulePolicy:
    sheet: rules.RuleSheet

    def decide(self, stage: int, known: Values, count: int) -> Values:
        index, ones = self.sheet.vocabulary.order[stage], np.ones(count)
        read = {reading(name): ones for rule in self.sheet.stages[index] for name in rule.variables}
        return {**rules.decide(self.sheet, index, known, count), **read}
