"""A rule sheet as a policy."""

from dataclasses import dataclass

import rules
from xitek.process import Values


@dataclass(frozen=True)
class RulePolicy:
    sheet: rules.RuleSheet

    def decide(self, stage: int, known: Values, count: int) -> Values:
        return rules.decide(self.sheet, self.sheet.vocabulary.order[stage], known, count)
