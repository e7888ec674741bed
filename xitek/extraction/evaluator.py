"""Sheets played on the same seasons, each resumed where it departs from the sheet in hand."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

import rules
from rules import RuleSheet
from xitek.estimate import Estimate
from xitek.extraction.rule_policy import RulePolicy
from xitek.grouping import over_variants
from xitek.known import Deferred, Known
from xitek.learning import PairedEvaluator
from xitek.process import (
    BATCH,
    Episodes,
    Floats,
    Policy,
    Position,
    Process,
    Stream,
    Values,
    variants_of,
)

MAX_BATCHES = 8  # the process keeps this many for training, and twice as many for validation
FINALISTS = 3
SURE_STANDARD_ERRORS = 3
NEGLIGIBLE_EUR_HA = 0.05


def seasons_for(seed: int, stream: Stream, effort: float) -> Episodes:
    """The first seasons of a stream, as many as an effort pays for."""
    wanted = BATCH * MAX_BATCHES * min(effort, 1 if stream is Stream.TRAINING else 2)
    unit = BATCH if wanted > BATCH / 2 else BATCH // 2
    return Episodes(seed, stream, 0, unit * math.ceil(wanted / unit))


@dataclass(frozen=True)
class _Forced:
    """A policy, but for one decision."""

    policy: Policy
    name: str
    level: float

    def decide(self, stage: int, known: Values, count: int) -> Values:
        return {**self.policy.decide(stage, known, count), self.name: np.full(count, self.level)}


def _may_lead(gains_over_leader: Floats) -> bool:
    gain = Estimate.of(gains_over_leader)
    return gain.mean + gain.margin > NEGLIGIBLE_EUR_HA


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
        self._variants = variants_of(process, episodes)

    def adopt(self, sheet: RuleSheet) -> None:
        if differing := self._differing(sheet):
            self._paired.switch(RulePolicy(sheet), differing[0], rejoins=len(differing) == 1)
        self.sheet = sheet

    def seasons(self, stage: int) -> NDArray[np.intp]:
        """The season of each case."""
        return np.flatnonzero(self._due(stage)) % self.count

    def due_stages(self) -> list[int]:
        """The stages that decide something in at least one season."""
        return [stage for stage in self.sheet.deciding_stages if self._due(stage).any()]

    def levels(self, name: str) -> Floats:
        """The values that a search may give a decision."""
        return next(d.levels for s in self.process.stages for d in s.decisions if d.name == name)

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

    def gains(self, rival: RuleSheet) -> Floats:
        """By season, what `rival` earns more than the held sheet."""
        return self.gains_of([rival]).ravel()

    def estimate(self, by_season: Floats, among: NDArray[np.bool_] | None = None) -> Estimate:
        """The mean of a figure of the first seasons, or of those `among` them, by variant."""
        chosen = slice(len(by_season)) if among is None else among
        variants = None if self._variants is None else self._variants[chosen]
        return over_variants(by_season[chosen], variants)

    def gains_of(self, rivals: Sequence[RuleSheet], batches: range | None = None) -> Floats:
        """[rivals, seasons]. Rivals that differ at the same single visit share simulations."""
        policies, differing = list(map(RulePolicy, rivals)), list(map(self._differing, rivals))
        if len(visits := set().union(*differing)) == 1:
            return self._paired.gains_at(visits.pop(), policies, batches)
        end = len(self.process.stages)
        departures = (min(own, default=end) for own in differing)
        return self._paired.gains(list(zip(policies, departures, strict=True)), batches)

    def case_gains(self, stage: int, name: str, levels: Floats) -> Floats:
        """[cases, levels]: what is gained if a decision takes each level at that visit alone."""
        forced = [_Forced(RulePolicy(self.sheet), name, level) for level in levels]
        by_visit = [self._paired.gains_at(v, forced) for v in self.sheet.vocabulary.visits(stage)]
        return np.hstack(by_visit).T[self._due(stage)]

    def ranked(
        self, rivals: Iterable[RuleSheet], price: Callable[[RuleSheet], float] = lambda sheet: 0.0
    ) -> list[RuleSheet]:
        """Best first, net of their price. Those that fall well behind play no further seasons."""
        running = list(dict.fromkeys(rivals))
        nets = np.empty((len(running), 0))
        dropped: list[RuleSheet] = []
        for batches in self._paired.widening():
            if len(running) < 2:
                break
            prices = np.array([[price(rival)] for rival in running])
            nets = np.hstack([nets, self.gains_of(running, batches) - prices])
            order = np.argsort(-nets.mean(axis=1), kind="stable")
            kept = [order[0], *(i for i in order[1:] if _may_lead(nets[i] - nets[order[0]]))]
            kept = kept[: max(len(running) // 3, FINALISTS)]
            dropped = [running[i] for i in order if i not in kept] + dropped
            running, nets = [running[i] for i in kept], nets[kept]
        return running + dropped

    def gains_against(self, prices: Mapping[RuleSheet, float]) -> dict[RuleSheet, Estimate]:
        """Each rival's gain, on no more seasons than it takes to tell if it passes its price."""
        running, gains = list(prices), np.empty((len(prices), 0))
        found: dict[RuleSheet, Estimate] = {}
        for batches in self._paired.widening(first=2):
            if not running:
                break
            gains = np.hstack([gains, self.gains_of(running, batches)])
            found |= dict(zip(running, map(self.estimate, gains), strict=True))
            # On few seasons, noise also passes for doubt on the model, and would hide a real loss.
            is_unsure = [
                abs(gain.mean - prices[rival])
                <= max(SURE_STANDARD_ERRORS * gain.se, found[rival].margin)
                for rival, gain in zip(running, map(Estimate.of, gains), strict=True)
            ]
            running, gains = list(compress(running, is_unsure)), gains[np.flatnonzero(is_unsure)]
        return found

    def adopt_if_it_gains(self, rival: RuleSheet, price: float) -> float:
        """The gain made, which is 0 unless it is above both `price` and its standard error."""
        gain = self.gains_against({rival: price})[rival]
        if gain.mean <= max(price, gain.se):
            return 0.0
        self.adopt(rival)
        return gain.mean

    def _openings(self, stage: int) -> list[Position[Any]]:
        return [p for visit in self.sheet.vocabulary.visits(stage) for p in self._paired.at(visit)]

    def _due(self, stage: int) -> NDArray[np.bool_]:
        return np.concatenate([position.due for position in self._openings(stage)])

    def _by_case(
        self, stage: int, variables: Sequence[rules.Variable], positions: Sequence[Position[Any]]
    ) -> Values:
        due = self._due(stage)

        def by_case(name: str) -> Floats:
            return np.concatenate([position.known[name] for position in positions])[due]

        return Known({v.name: Deferred(partial(by_case, v.name)) for v in variables})

    def _differing(self, rival: RuleSheet) -> list[int]:
        """The visits at which a rival has other rules."""
        order = self.sheet.vocabulary.order
        return [visit for visit, s in enumerate(order) if self.sheet.stages[s] != rival.stages[s]]
