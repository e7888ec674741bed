"""Sheets played on the same seasons, each resumed where it departs from the sheet in hand."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rules
from rules import RuleSheet
from xitek.extraction.rule_policy import RulePolicy
from xitek.learning import PairedEvaluator
from xitek.learning.branching import StagewisePolicy
from xitek.process import BATCH, Episodes, Floats, Policy, Position, Process, Stream, Values

MAX_BATCHES = 8  # the process keeps this many at hand
FINALISTS = 4


def seasons_for(seed: int, stream: Stream, effort: float) -> Episodes:
    wanted = BATCH * MAX_BATCHES * min(effort, 1)
    unit = BATCH if wanted > BATCH / 2 else BATCH // 2
    return Episodes(seed, stream, 0, unit * math.ceil(wanted / unit))


class SheetEvaluator:
    """Holds a sheet, and where each season stands under it as each stage opens.

    A `stage` is an index into the vocabulary. Its cases are its due visits: those of every
    season at its first visit, then at the next.
    """

    def __init__(self, process: Process[Any], episodes: Episodes, sheet: RuleSheet) -> None:
        self.process = process
        self.count = episodes.count
        self.sheet = sheet
        self._paired = PairedEvaluator(process, RulePolicy(sheet), episodes)

    def adopt(self, sheet: RuleSheet) -> None:
        self._paired.switch(RulePolicy(sheet), self._departure(sheet))
        self.sheet = sheet

    def seasons(self, stage: int) -> NDArray[np.intp]:
        """The season of each case."""
        return np.flatnonzero(self._due(stage)) % self.count

    def due_stages(self) -> list[int]:
        """The stages that decide something in at least one season."""
        return [stage for stage in self.sheet.deciding_stages if self._due(stage).any()]

    def known(self, stage: int) -> Values:
        """What the held sheet may use in each case."""
        return self._by_case(stage, self.sheet.vocabulary.known_at(stage), self._openings(stage))

    def fired(self, stage: int) -> NDArray[np.intp]:
        held, count = self.sheet.stages[stage], len(self.seasons(stage))
        return rules.first_match(held, self.sheet.vocabulary, self.known(stage), count)

    def fired_in(self, stage: int) -> NDArray[np.bool_]:
        """[rules, seasons]: whether the rule fires at any visit."""
        fires = np.zeros((len(self.sheet.stages[stage]), self.count), np.bool_)
        fires[self.fired(stage), self.seasons(stage)] = True
        return fires

    def applied(self, stage: int, rival: RuleSheet | None = None) -> Values:
        """The decisions applied in each case, by the held sheet or by a rival in its place."""
        policy, vocabulary = RulePolicy(rival or self.sheet), self.sheet.vocabulary
        ends = [end for v in vocabulary.visits(stage) for end in self._paired.after(policy, v)]
        return self._by_case(stage, vocabulary.stages[stage].decisions, ends)

    def returns(self) -> Floats:
        return self._paired.returns()

    def gains(self, rival: RuleSheet, batches: int | None = None) -> Floats:
        """By season, what `rival` earns more than the held sheet."""
        return self._paired.gains(RulePolicy(rival), self._departure(rival), batches)

    def case_gains(self, stage: int, rival: RuleSheet) -> Floats:
        """By case, what is gained if `rival` decides at that visit alone."""
        gains, vocabulary = [], self.sheet.vocabulary
        for visit in vocabulary.visits(stage):
            by_stage: list[Policy] = [RulePolicy(self.sheet)] * len(vocabulary.order)
            by_stage[visit] = RulePolicy(rival)
            gains.append(self._paired.gains(StagewisePolicy(by_stage), visit))
        return np.concatenate(gains)[self._due(stage)]

    def best_of(self, rivals: Iterable[RuleSheet]) -> tuple[RuleSheet, Floats]:
        """The rival that earns most, and its gains. One batch picks a few to play every season."""
        ranked = list(dict.fromkeys(rivals))
        if len(ranked) > FINALISTS and self.count > BATCH:
            ranked = sorted(ranked, key=lambda rival: -self.gains(rival, 1).mean())[:FINALISTS]
        return max(((rival, self.gains(rival)) for rival in ranked), key=lambda p: p[1].mean())

    def _openings(self, stage: int) -> list[Position[Any]]:
        return [p for visit in self.sheet.vocabulary.visits(stage) for p in self._paired.at(visit)]

    def _due(self, stage: int) -> NDArray[np.bool_]:
        return np.concatenate([position.due for position in self._openings(stage)])

    def _by_case(
        self, stage: int, variables: Sequence[rules.Variable], positions: Sequence[Position[Any]]
    ) -> Values:
        due = self._due(stage)
        return {
            v.name: np.concatenate([p.known[v.name] for p in positions])[due] for v in variables
        }

    def _departure(self, rival: RuleSheet) -> int:
        order = self.sheet.vocabulary.order
        differs = (i for i, s in enumerate(order) if self.sheet.stages[s] != rival.stages[s])
        return next(differs, len(order))
